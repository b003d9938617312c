"""Loads the configuration that a turn needs."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dormouse import clock, library, memory
from dormouse.accounts import store as account_store
from dormouse.accounts.holders import HOLDERS
from dormouse.accounts.record import Accounts, Holders
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.hooks import HOOKS, Hooks
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.credentials import secret_cache
from dormouse.household import people
from dormouse.identity import Caller, Conversation, Role
from dormouse.llm import choices
from dormouse.mcp.server_status import CHECKS, ServerChecks
from dormouse.memory import store
from dormouse.messaging import sent_reminders
from dormouse.messaging.entry import InboxEntry, Job, SentReminder
from dormouse.money.budget import BUDGET, Budget
from dormouse.money.prices import PRICES, UNKNOWN, Prices, Rate
from dormouse.policy.rules import PERMISSIONS, Modes, Permissions, modes_id
from dormouse.reminders.default_tasks import REFLECTION
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext
from dormouse_agent import catalogue, job_tools
from dormouse_agent.adapters.stores import mcp_tools
from dormouse_agent.policy.decision import PolicyConfig, PolicyContext, decide
from dormouse_agent.prompt import Prompt
from dormouse_agent.turn.cache_policy import CachePolicy
from dormouse_agent.turn.ports import MemoryText
from dormouse_agent.turn.rhythm import Rhythm
from dormouse_agent.turn.steps import Block

MAX_NAMED = 12
"""The largest household whose names are worth their place in every request."""
SUGGESTED_SKILLS = 3
SUGGESTION_CHARS = 250
UNDESCRIBED = "(written while outside content was in view)"
UNNAMED = "Files whose names came from outside"
UNMENTIONED = "subagents"
"""The tool group that the model is not told is off, since no request needs it."""


class StoredTurnConfig:
    """The settings, prices, tools, prompt and memory index of a turn, fetched side by side before it begins."""

    access: Access
    accounts: Accounts
    """Those of the person whose private chat this is. A group has none."""
    holders: Holders
    general: preferences.BotPreferences
    chat: preferences.ChatPreferences
    plugins: Plugins
    hooks: Hooks
    permissions: Permissions
    modes: Modes
    budget: Budget
    prices: Prices
    owners_zone: str | None
    tools: catalogue.Catalogue
    """Every tool, also those that are off."""
    prompt: Prompt
    memory_files: Sequence[memory.MemorySummary]
    memories: Mapping[str, str]
    memory_versions: Mapping[str, str]
    sent_reminders: Sequence[SentReminder]
    job_skill: Block | None = None
    job_mentions: tuple[str, ...] = ()
    _owners_id = preferences.person_id(0)
    """The id of the owner's preferences as this process last saw it, so that they are fetched with the rest."""
    _last_access: Access | None = None
    """The same for the access settings, which say whose names to fetch."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self.job: Job | None = None
        self._skills: Sequence[library.SkillSummary] = ()
        self._unlisted_skills: Sequence[library.SkillSummary] = ()

    async def reload(self) -> None:
        chat_id = preferences.chat_id(self._conversation.chat_id)
        persons = {preferences.person_id(self._conversation.chat_id), self._owners_id}
        accounts = account_store.document_id(self._conversation.chat_id)
        common = ACCESS, preferences.GENERAL, PLUGINS, CHECKS, BUDGET, PRICES, HOOKS, HOLDERS, accounts
        assumed = self._last_access
        documents, _, content, self.sent_reminders, household = await asyncio.gather(
            asyncio.to_thread(config_table.Snapshot, *common, chat_id, *persons),
            self.reload_memory(),
            asyncio.to_thread(library.for_prompt),
            asyncio.to_thread(lambda: [] if self._conversation.job else sent_reminders.latest(self._conversation)),
            self._household(assumed),
        )
        self.access, self.chat = documents.read(Access, ACCESS), documents.read(preferences.ChatPreferences, chat_id)
        if self.access != assumed:
            StoredTurnConfig._last_access, household = self.access, await self._household(self.access)
        self.general = documents.read(preferences.BotPreferences, preferences.GENERAL)
        secret_cache.reload(self.general.reloaded_at)
        self.plugins = plugins = documents.read(Plugins, PLUGINS)
        self.hooks, self.accounts = documents.read(Hooks, HOOKS), documents.read(Accounts, accounts)
        self.holders = documents.read(Holders, HOLDERS)
        self.budget, self.prices = documents.read(Budget, BUDGET), documents.read(Prices, PRICES)
        StoredTurnConfig._owners_id = owners = preferences.person_id(self.access.owner_id or 0)
        if owners in persons:
            self.owners_zone = documents.read(preferences.PersonPreferences, owners).zone
        else:
            self.owners_zone = (await asyncio.to_thread(config_table.read, preferences.PersonPreferences, owners)).zone
        self.tools = await mcp_tools.with_declared_tools(plugins, documents.read(ServerChecks, CHECKS))
        specs = self.tools.values()
        known = {UNMENTIONED, *(group for group, is_on in plugins.tool_groups.items() if is_on)}
        content = content.without(plugins.skills_disabled).usable_with(self.accounts)
        self._skills, self._unlisted_skills = content.skills, content.unlisted
        self.prompt = Prompt(
            model=self.chat.model(self.general),
            effort=self.chat.effort or choices.USUAL_EFFORT,
            catalogue={spec.name: spec for spec in specs if plugins.is_on(spec) and self.accounts.meet(spec.account)},
            groups_off=sorted({spec.group for spec in specs if spec.group and spec.group not in known}),
            skills=content.index,
            instructions=content.instructions,
            household=household,
        )
        self.narrow_to(self.job)

    async def _household(self, access: Access | None) -> list[str]:
        ids = people.ids(access) if access else []
        if access is None or not 1 < len(ids) <= MAX_NAMED or self._conversation.chat_id not in ids:
            return []
        return [each.label for each in await asyncio.to_thread(people.everyone, access)]

    async def reload_memory(self) -> None:
        self.memory_files = files = await asyncio.to_thread(memory.index, self._conversation.scope)
        self.memories = _memory_index(files)
        self.memory_versions = {file.path: file.version for file in files if not file.has_outside_path}

    async def read_memory(self, path: str, earlier: str = "") -> MemoryText | None:
        return await asyncio.to_thread(_memory_text, memory.MemoryLocation(self._conversation.scope, path), earlier)

    @property
    def shows_profile(self) -> bool:
        """Whether this is a private chat or one of its tasks. A sub-agent is given only its assignment."""
        return self._conversation.is_private and not (self.job and self.job.origin == "agent")

    @property
    def unconnected_tools(self) -> list[ToolSpec]:
        """The tools that are on, and lack only an account."""
        return [
            spec for spec in self.tools.values() if not self.accounts.meet(spec.account) and self.plugins.is_on(spec)
        ]

    def serves(self, caller: Caller) -> bool:
        is_stranger = self.access.role_of(caller.user_id, self._conversation) is Role.STRANGER
        return not self.access.paused_at and not is_stranger

    @property
    def policy(self) -> PolicyConfig:
        """What the policy applies, as of the last `reload_rules`."""
        return PolicyConfig(self.permissions, self.plugins, self.access, self.prompt.catalogue, self.holders)

    @property
    def is_closed(self) -> bool:
        """Whether this chat is closed to the owner."""
        return self._conversation.chat_id in self.holders.closed_to(self.access.owner_id)

    def with_closed_chats(self, context: CallContext) -> CallContext:
        """Tells a call of the owner's, who may name other chats, which of them are closed."""
        closed = self.holders.closed_to(context.caller.user_id) if context.caller.role is Role.OWNER else ()
        return context.model_copy(update={"closed_chats": closed})

    def with_modes(self, known: PolicyContext) -> PolicyContext:
        """Adds this chat's /yolo, /dryrun and /allowlist to what the policy knows of the conversation."""
        modes = self.modes
        is_yolo = modes.yolo_until > clock.now()
        return replace(known, is_yolo=is_yolo, is_dry_run=modes.dry_run, has_allowlist=modes.allowlist)

    def rate(self, model: str) -> Rate:
        return self.prices.rate(model) or UNKNOWN

    def cache_policy(self, model: str, rhythm: Rhythm) -> CachePolicy:
        return CachePolicy(rhythm, self.rate(model), self.general.keeps_cache_warm)

    def narrow_to(self, job: Job | None) -> None:
        """Gives a job its own model and tools, and a sub-agent the prompt of its profile.

        Self-reflection is a chore, unless it runs on the chat's model.
        """
        if job and job.model:
            effort = choices.CHORE_EFFORT if job.skill == REFLECTION.name else self.prompt.effort
            self.prompt = replace(self.prompt, model=choices.model_id(job.model), effort=effort)
        self.job, prompt = job, self.prompt
        if job:
            tools = job_tools.offered(job, prompt.catalogue)
            instructions = f"{prompt.instructions}\n\n{job.prompt}"
            self.prompt = replace(
                prompt, catalogue=tools, loaded=job_tools.loaded(job, tools), instructions=instructions
            )

    async def prepare_job(self, started: Job | None, waiting: Sequence[InboxEntry]) -> None:
        """Narrows the prompt to this conversation's job. Before that starts, it finds the tools that the job names."""
        entry = next((each for each in waiting if each.job), None)
        if started or entry is None or (job := entry.job) is None:
            self.narrow_to(started)
            return
        self.job_skill = await self._read_skill(entry, job)
        texts = (entry.said.text, job.prompt, self.job_skill["text"] if self.job_skill else "")
        self.job_mentions = job_tools.mentioned("\n".join(texts), job_tools.offered(job, self.prompt.catalogue))
        self.narrow_to(job.model_copy(update={"mentioned": self.job_mentions}))

    async def _read_skill(self, entry: InboxEntry, job: Job) -> Block | None:
        """Returns the skill that a job names, if the job could read it with no approval."""
        from dormouse_agent.adapters.stores import job_skill

        if (name := job_skill.name_in(job, entry.said.text, self._skills)) is None:
            return None
        await self.reload_rules()
        context = CallContext(call_id=f"skill:{entry.id}", conversation=entry.conversation, caller=entry.caller)
        rules = PolicyConfig(self.permissions, self.plugins, self.access, job_tools.offered(job, self.prompt.catalogue))
        decision = decide(self.tools.get("skill_read"), {"name": name}, context, PolicyContext(), rules)
        if decision.verdict != "allow":
            return None
        return await asyncio.to_thread(job_skill.read, name, has_shell="bash" in self.prompt.catalogue)

    def skills_for(self, text: str) -> dict[str, str]:
        if not self._unlisted_skills or "skill_read" not in self.prompt.catalogue:
            return {}
        from dormouse.library import skill_search

        hits = skill_search.best(self._unlisted_skills, text, SUGGESTED_SKILLS, is_guess=True)
        return {each.name: shorten(each.line, SUGGESTION_CHARS) for each in hits}

    async def reload_rules(self) -> None:
        """Reads access, permissions and the tools' switches again.

        It runs before each call, so that what the owner takes back stops a turn that is under way.
        """
        modes = modes_id(self._conversation.scope)
        ids = ACCESS, PERMISSIONS, PLUGINS, HOLDERS, modes, preferences.GENERAL
        documents = await asyncio.to_thread(config_table.Snapshot, *ids)
        secret_cache.reload(documents.read(preferences.BotPreferences, preferences.GENERAL).reloaded_at)
        self.access, self.plugins = documents.read(Access, ACCESS), documents.read(Plugins, PLUGINS)
        self.holders = documents.read(Holders, HOLDERS)
        self.permissions, self.modes = documents.read(Permissions, PERMISSIONS), documents.read(Modes, modes)


def _memory_text(place: memory.MemoryLocation, earlier: str) -> MemoryText | None:
    if (file := memory.read(place)) is None:
        return None
    if file.marked:
        trusted = store.last_trusted(file)
        return MemoryText(file.version, trusted.content if trusted and not trusted.is_deleted else "", is_marked=True)
    old = store.find_version(file, earlier) if earlier else None
    return MemoryText(file.version, file.content, earlier=old.content if old and not old.marked else None)


def _memory_index(files: Sequence[memory.MemorySummary]) -> dict[str, str]:
    """Returns descriptions by path. The index marks no conversation, so it leaves outside content out."""
    index = {file.path: UNDESCRIBED if file.marked else file.description for file in files if not file.has_outside_path}
    if unnamed := len(files) - len(index):
        index[UNNAMED] = f"{unnamed}, which memory_search and memory_list find"
    return index
