"""Compares what is stored with the list in docs/retention.md."""

import re

from dormouse_cli import template
from dormouse_cli.backup import layout

PAGE = (template.default_path().parent / "docs/retention.md").read_text()
PLACEHOLDERS = {"SCOPE": r"-?\d+", "TOPIC": r"\d+", "YEAR": r"\d{4}", "MONTH": r"\d\d"}
SCHEMAS = layout.table_schemas()


def rows(heading):
    section = PAGE.partition(f"### {heading}\n")[2].partition("\n#")[0]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if line[:1] == "|"][2:]


def patterns(cell):
    names = re.findall("`(.+?)`", cell)
    return [re.sub("[A-Z]+", lambda word: PLACEHOLDERS.get(word[0], ".+"), name) for name in names]


def listed_keys():
    """Returns the patterns of each table's keys."""
    listed, kind = {}, None
    for table, items, *_ in rows("Tables"):
        kind = table.partition(":")[0].lower() or kind
        listed.setdefault(kind, []).extend(patterns(items))
    return listed


def unlisted(items=(), files=()):
    """Returns those that the page lacks, of these pairs of a table's kind and an item, and of these files' keys."""
    listed, prefixes = listed_keys(), [each for row in rows("The bucket") for each in patterns(row[0])]
    keys = {(kind, item[next(name for name in SCHEMAS[kind].key if name != "scope")]) for kind, item in items}
    missing = [f"{kind} {key}" for kind, key in keys if not any(re.fullmatch(p, key) for p in listed.get(kind, ()))]
    return sorted(missing + [key for key in set(files) if not any(re.match(each, key) for each in prefixes)])


def unlisted_writes(bot):
    """Returns what the functions have written in this test and the page lacks, even if it was deleted again."""
    kinds = {bot.stack.template.name(f"{kind.title()}Table"): kind for kind in SCHEMAS}
    writes = [call.body for call in bot.aws_calls if call.operation in ("PutItem", "UpdateItem")]
    assert writes
    items = [
        (kinds[body["TableName"]], {name: each.get("S") for name, each in (body.get("Key") or body["Item"]).items()})
        for body in writes
    ]
    return unlisted(items, [call.target.partition("/")[2] for call in bot.aws_calls if call.operation == "PutObject"])
