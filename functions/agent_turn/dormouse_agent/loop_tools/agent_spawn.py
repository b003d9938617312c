import hashlib
from typing import Annotated

from pydantic import Field

from dormouse import clock
from dormouse.agents import tree
from dormouse.agents.profiles import GENERAL, PROFILES, Profiles
from dormouse.agents.tree import Agent
from dormouse.llm import choices
from dormouse.messaging import inbox
from dormouse.messaging.entry import Job, MessageContent
from dormouse.money import model_choice
from dormouse.sdk import Effect, Role, ToolError, ToolResult, tool, translatable
from dormouse.storage import config_table
from dormouse_agent.loop_tools import delegation
from dormouse_agent.loop_tools.context import LoopContext

MAX_DEPTH = 2
MAX_RUNNING = 10
MAX_A_DAY = 100
ALWAYS_GIVEN = ("tool_search", "tool_list", "result_read", "stay_silent", "think")


@tool(
    sentence=translatable("Start a sub-agent: {task}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    harmless="The sub-agent is marked too, so its calls ask as these do. It has a budget, and `/stop` ends it.",
    group=delegation.GROUP,
    icon="🐭",
    keywords="delegate parallel worker background research",
)
def agent_spawn(
    context: LoopContext,
    task: Annotated[str, Field(min_length=1, max_length=20_000)],
    agent: Annotated[str, Field(max_length=64, description="One of agents_list.")] = GENERAL,
    wait: bool = True,
    model: Annotated[
        str,
        Field(max_length=200, description="small for simple work, haiku, sonnet, opus or an id. Default: the agent's."),
    ] = "",
) -> ToolResult:
    """Start a sub-agent on a long or separable task. It sees only this text, so say everything. Spawn several at once.

    It works while your turn ends. With wait you are woken once, when all have finished; without, by each.
    """
    call, own = context.call, context.state.job
    if own and own.origin != "agent":
        raise ToolError("A task cannot start sub-agents. Do the work yourself.")
    profiles = config_table.read(Profiles, PROFILES).all
    if (profile := profiles.get(agent)) is None:
        raise ToolError(f"agent: there is none of that name. Choose from {', '.join(profiles)}.")
    try:
        chosen = model_choice.checked(model, call.conversation, call.caller.role)
    except model_choice.ModelChoiceError as error:
        raise ToolError(f"model: {error}") from None
    id_ = hashlib.sha256(call.call_id.encode()).hexdigest()[:8]
    others = [each for each in tree.listed(call.conversation) if each.id != id_]
    parent = next((each for each in others if own and each.id == own.name), None)
    _require_room(others, parent)
    child = Agent(
        id=id_,
        profile=agent,
        task=task,
        conversation=call.conversation.model_copy(update={"job": tree.PREFIX + id_}),
        parent=call.conversation,
        caller=call.caller,
        depth=parent.depth + 1 if parent else 1,
        started_at=clock.now(),
        marked=call.marked,
    )
    wanted = profile.tools
    offered = [
        name
        for name, spec in context.catalogue.items()
        if wanted is None or name in ALWAYS_GIVEN or any(map(spec.goes_by, wanted))
    ]
    job = Job(
        origin="agent",
        name=id_,
        budget=min(profile.budget_usd, own.budget) if own else profile.budget_usd,
        model=chosen or choices.parse(profile.model or "") or (own.model if own else None),
        prompt=profile.prompt,
        offered=tuple(offered),
        steps=profile.max_steps,
    )
    tree.add(child)
    start = tree.entry("assigned", "job", child.conversation, call.caller, MessageContent(text=task))
    inbox.post(delegation.with_trust(context, start).model_copy(update={"job": job}))
    return ToolResult(text=f"Started {id_}. You will be given its result, so do not poll.", children={id_: wait})


def _require_room(others: list[Agent], parent: Agent | None) -> None:
    if parent and (parent.depth >= MAX_DEPTH or parent.status == "stopped"):
        raise ToolError(f"Sub-agents can be {MAX_DEPTH} deep. Do the work yourself.")
    if sum(each.status == "running" for each in others) >= MAX_RUNNING:
        raise ToolError(f"{MAX_RUNNING} sub-agents are at work in this chat already. Wait for one, or stop one.")
    if sum(each.started_at > clock.now() - 86_400 for each in others) >= MAX_A_DAY:
        raise ToolError(f"This chat has started {MAX_A_DAY} sub-agents in a day, which is the limit.")
