import re
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult
from dormouse_tools.workspace import file_walk, syntax, text_files
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import Files, Given

MAX_ROWS = 150
LANGUAGES = "Python, JavaScript, TypeScript, Go and Rust"


@reading_tool(icon="🧭", keywords="lsp function class method callers usages workspace")
def find_symbol(
    context: CallContext,
    name: Annotated[str, Field(min_length=1, max_length=200, description="Such as parse, or Reader.parse")],
    path: Given = ".",
    references: Annotated[bool, Field(description="Also where code uses this name.")] = False,
) -> ToolResult:
    """Find where a symbol is defined and used, in the workspace's Python, JavaScript, TypeScript, Go and Rust."""
    *within, own = re.split(r"\.|::", name.strip().removesuffix("()"))
    if not own:
        raise ToolError("name: it must end with a name.")

    def find(files: Files) -> str:
        defined, near, used, skipped = list[str](), list[str](), list[str](), 0
        for file, text in file_walk.texts_in(files, file_walk.files_in(files, files.existing(path), syntax.PATTERN)):
            if own.lower() not in text.lower():
                continue
            if not syntax.can_parse(file, text):
                skipped += 1
                continue
            source, lines = syntax.Source(file, text), text_files.lines_of(text)
            for symbol in (each for each in source.symbols if own.lower() in each.name.lower()):
                around = [*re.split(r"[/.]", file)[:-1], *symbol.within]
                is_it = symbol.name == own and all(part in around for part in within)
                head = text_files.clipped(lines[symbol.line - 1].strip(), 160)
                row = f"{file}:{symbol.line}-{symbol.last_line} {symbol.kind} {symbol.whole_name}: {head}"
                (defined if is_it else near).append(row)
            for line in dict.fromkeys(source.uses(own)) if references else ():
                used.append(f"{file}:{line}: {text_files.clipped(lines[line - 1].strip(), 160)}")
        sections = [_section("Definitions", defined) if defined else f"{name} is not defined in {LANGUAGES} here."]
        sections += [_section("Similar names", near, 20)] * bool(near and not defined)
        sections += [_section(f"References to the name {own}, whatever it belongs to", used)] * references
        sections += [f"[Not parsed, being too large or in another language: {skipped} files.]"] * bool(skipped)
        return "\n".join(sections)

    return on_disk(context, find)


def _section(title: str, rows: list[str], most: int = MAX_ROWS) -> str:
    more = [f"[{len(rows) - most:,} more. Give a path.]"] * (len(rows) > most)
    return "\n".join([f"{title} ({len(rows)}):", *rows[:most], *more])
