import re
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse_tools.workspace import file_walk, syntax, text_files
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath

MAX_ROWS = 150
LANGUAGES = "Python, JavaScript, TypeScript, Go and Rust"


@reading_tool(
    sentence=translatable("Find {name} in the workspace's code"),
    icon="🧭",
    keywords="lsp function class method callers usages workspace",
)
def find_symbol(
    context: CallContext,
    name: Annotated[str, Field(min_length=1, max_length=200, description="Such as parse, or Reader.parse")],
    path: WorkspacePath = ".",
    references: Annotated[bool, Field(description="Also where code uses this name.")] = False,
) -> ToolResult:
    """Find where a symbol is defined and used, in the workspace's Python, JavaScript, TypeScript, Go and Rust."""
    *qualifiers, short_name = re.split(r"\.|::", name.strip().removesuffix("()"))
    if not short_name:
        raise ToolError("name: it must end with a name.")

    def find(files: WorkspaceFiles) -> str:
        defined, similar, used, skipped = _search(files, path, short_name, qualifiers, references)
        sections = [_section("Definitions", defined) if defined else f"{name} is not defined in {LANGUAGES} here."]
        if similar and not defined:
            sections.append(_section("Similar names", similar, 20))
        if references:
            sections.append(_section(f"References to the name {short_name}, whatever it belongs to", used))
        if skipped:
            sections.append(f"[Not parsed, being too large or in another language: {skipped} files.]")
        return "\n".join(sections)

    return on_disk(context, find)


def _search(
    files: WorkspaceFiles, path: str, short_name: str, qualifiers: list[str], references: bool
) -> tuple[list[str], list[str], list[str], int]:
    """Returns the rows for definitions, for similar names and for references, and how many files were not parsed."""
    defined, similar, used, skipped = list[str](), list[str](), list[str](), 0
    for file, text in file_walk.texts_in(files, file_walk.files_in(files, files.existing(path), syntax.PATTERN)):
        if short_name.lower() not in text.lower():
            continue
        if not syntax.can_parse(file, text):
            skipped += 1
            continue
        source, lines = syntax.Source(file, text), text_files.lines_of(text)
        for symbol in (each for each in source.symbols if short_name.lower() in each.name.lower()):
            enclosing = [*re.split(r"[/.]", file)[:-1], *symbol.within]
            is_match = symbol.name == short_name and all(part in enclosing for part in qualifiers)
            head = text_files.clipped(lines[symbol.line - 1].strip(), 160)
            row = f"{file}:{symbol.line}-{symbol.last_line} {symbol.kind} {symbol.whole_name}: {head}"
            (defined if is_match else similar).append(row)
        for line in dict.fromkeys(source.uses(short_name)) if references else ():
            used.append(f"{file}:{line}: {text_files.clipped(lines[line - 1].strip(), 160)}")
    return defined, similar, used, skipped


def _section(title: str, rows: list[str], max_rows: int = MAX_ROWS) -> str:
    more = [f"[{len(rows) - max_rows:,} more. Give a path.]"] if len(rows) > max_rows else []
    return "\n".join([f"{title} ({len(rows)}):", *rows[:max_rows], *more])
