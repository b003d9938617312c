"""`hooks.json` and `hooks/`, which are pushed and pulled as one."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dormouse.configuration import hooks
from dormouse.configuration.hooks import HOOKS, OWN_FILE, Event, Hook, Hooks
from dormouse.credentials.redaction import redact
from dormouse.runtime import aws, env_vars
from dormouse.storage import bucket, config_table
from dormouse_cli.home import hook_files, validation
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.home.part import ChangedError, Part, Unit, digest_of

FILE = "hooks.json"
EVENTS = get_args(Event)

Word = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
Program = Annotated[Word, AfterValidator(lambda path: path.strip().removeprefix("./"))]


class HookFile(validation.FileModel):
    """One hook in `hooks.json`."""

    command: Program | None = None
    wasm: Program | None = None
    args: list[Word] = Field(default_factory=list, max_length=50)
    timeout_ms: Annotated[validation.Whole, Field(ge=1, le=30_000)] = hooks.TIMEOUT_MS
    memory_mb: Annotated[validation.Whole, Field(ge=1, le=512)] = hooks.MEMORY_MB

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if bool(self.command) == bool(self.wasm):
            raise ValueError('give either "command" or "wasm"')
        if self.command and "memory_mb" in self.model_fields_set:
            raise ValueError('"memory_mb" is only for "wasm"')
        if redact(arguments := " ".join(self.args)) != arguments:
            raise ValueError("args seems to hold a secret, and this file is stored in the clear")
        return self


def _known_events(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    given = {name: listed for name, listed in given.items() if not name.startswith(("_", "$", "//"))}
    if unknown := [name for name in given if name not in EVENTS]:
        raise ValueError(validation.no_such("event", unknown[0], EVENTS))
    return given


class HooksFile(validation.FileModel):
    """The contents of `hooks.json`."""

    hooks: Annotated[dict[Event, Annotated[list[HookFile], Field(max_length=10)]], BeforeValidator(_known_events)] = (
        Field(default_factory=dict)
    )


class HooksPart(Part):
    """Syncs `hooks.json` with the stored hooks, and `hooks/` with an archive in the bucket."""

    def in_folder(self, folder: Folder) -> dict[str, Unit]:
        if (given := folder.json(FILE)) is None:
            return {}
        listed, shipped = validation.parse(HooksFile, FILE, given).hooks, hook_files.read(folder)
        document = Hooks(
            by_event={
                event: tuple(Hook(**hook.model_dump()) for hook in each) for event, each in listed.items() if each
            },
            files=digest_of(shipped) if shipped else None,
        )
        _needed_commands(document, shipped)
        for path in {hook.wasm for each in document.by_event.values() for hook in each if hook.wasm}:
            hook_files.check_module(path, shipped[path])
        return {FILE: _unit(document, shipped)}

    def in_bot(self) -> dict[str, Unit]:
        document = config_table.read(Hooks, HOOKS)
        packed = bucket.get(hooks.key_of(document.files)) if document.files else None
        return {FILE: _unit(document, hook_files.unpack(packed) if packed else {})}

    def is_blank(self, unit: Unit) -> bool:
        return bool(unit.value == Hooks())

    def check_can_store(self, units: Mapping[str, Unit]) -> None:
        """Raises if the hooks' function lacks a command that a hook needs. Only it knows which it has."""
        if FILE not in units or not (needs := _needed_commands(units[FILE].value, units[FILE].files)):
            return
        reply = aws.invoke_when_active(
            aws.client("lambda", once_within=60),
            FunctionName=aws.function_name(HOOKS),
            TenantId="push",
            Payload=hooks.CommandCheck(commands=tuple(needs)).model_dump_json(),
        )
        if reply.get("FunctionError"):
            raise HomeError(f"{FILE}: the hooks function failed when asked for its commands. See its logs.")
        if lacking := json.load(reply["Payload"]):
            raise HomeError(
                f'{needs[lacking[0]]}: the function that runs hooks has no command "{lacking[0]}". It has sh and '
                f'python3. Put your own program in {OWN_FILE}, and its arguments in "args".'
            )

    def put(self, name: str, new: Unit | None, old: Unit | None) -> None:
        document, before = (unit.value if unit else Hooks() for unit in (new, old))
        if new and document.files:
            shipped = {path: data for path, data in new.files.items() if path != FILE}
            bucket.put(hooks.key_of(document.files), hook_files.pack(shipped), "application/zip")

        def replace(current: Hooks) -> Hooks:
            if current not in (before, document):
                raise ChangedError
            return Hooks.model_validate(document)

        config_table.change(Hooks, HOOKS, replace)
        # A turn that is under way still needs the version before.
        kept = {hooks.key_of(each.files) for each in (document, before) if each.files}
        s3, bucket_name = aws.client("s3"), env_vars.BUCKET()
        for stored in s3.list_objects_v2(Bucket=bucket_name, Prefix=OWN_FILE).get("Contents", ()):
            if stored["Key"] not in kept:
                s3.delete_object(Bucket=bucket_name, Key=stored["Key"])


def _needed_commands(document: Hooks, shipped: hook_files.Files) -> dict[str, str]:
    """Returns the commands that the function must have, each with a place that names it.

    Raises if a hook names a file that is missing.
    """
    needs = {}
    for event, listed in document.by_event.items():
        for index, hook in enumerate(listed):
            place = f"{FILE}: hooks.{event}[{index}]"
            is_own = bool(hook.wasm) or ("/" in hook.name and not hook.name.startswith("/"))
            own = [hook.name] if is_own else []
            if not hook.wasm:
                own += [each for each in hook.args if each.startswith(OWN_FILE)]
            if missing := [path for path in own if path not in shipped]:
                raise HomeError(f"{place}: {validation.no_such('file', missing[0], set(shipped) - {FILE})}")
            if not is_own:
                needs[hook.name] = place
            elif hook.command:
                needs |= dict.fromkeys(hook_files.interpreters(hook.name, shipped[hook.name]), hook.name)
    return needs


def _unit(document: Hooks, shipped: hook_files.Files) -> Unit:
    written = {"hooks": document.model_dump(mode="json", exclude_defaults=True).get("by_event", {})}
    text = json.dumps(written, indent=2, ensure_ascii=False) + "\n"
    return Unit(digest_of([written, shipped]), {FILE: text.encode(), **shipped}, document)
