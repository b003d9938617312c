"""Writes the card with which a person is asked, and the messages that follow it. Only code writes their sentences."""

import json
from collections.abc import Iterable, Sequence

from dormouse import clock, i18n
from dormouse.approvals import OTHERS_SIGN, argument_names, diffs, sentences
from dormouse.approvals.record import Approval, HeldCall
from dormouse.approvals.sentences import Description, Reader, Value
from dormouse.approvals.shown_text import FormattedText, escape_invisible, one_line
from dormouse.i18n import times, tr, tr_plural
from dormouse.identity import Conversation
from dormouse.policy import connections
from dormouse.policy.rules import Rule
from dormouse.telegram.pieces import Piece, keyboard, split_under
from dormouse.text import shorten

SHOWN_CHARS = 6000
LEAST_SHOWN = 400
SUMMARY_CHARS = 400
RULE_CHARS = 200


def request(approval: Approval, to: Conversation, *, to_owner: bool, reader: Reader | None = None) -> list[Piece]:
    """Returns the messages of a card in the current language, with the buttons on the last."""
    reader = reader or Reader(approval.caller, to)
    described, out, is_cut = sentences.describe(approval, reader), FormattedText("🔐 "), False
    whose = _for_whom(approval, reader)
    for number, each in enumerate(described, 1):
        each.write_sentence(out)
        if len(described) > 1:
            out.add(" " + tr("({number} of {count})", number=number, count=len(described)))
        if number == 1:
            out.add(whose)
        is_cut |= _write_values(out, each, SHOWN_CHARS // len(described))
        out.add("\n\n")
    if approval.replaces:
        out.add(tr("This replaces the earlier request, which will not run."))
        out.add((" " + tr("If you want both, say “both”.") if _is_caller(approval, reader) else "") + "\n")
    for reason in reasons(approval):
        out.add(tr("Why I ask: {reason}", reason=reason) + "\n")
    rows, notes = _choices(approval, to_owner=to_owner, is_cut=is_cut)
    notes.append(tr("This expires in {time}.", time=times.duration(round(approval.expires_at - clock.now(), -1))))
    out.add(" ".join(notes if whose else [tr("May I do this?"), *notes]))
    # Every piece says whose request it is, by which a reply to it is known to quote another conversation.
    parts = split_under(f"🔐 {tr('(continued)')}{whose}\n", out.text, out.spans)
    *pieces, last = (each.model_copy(update={"marked": bool(whose) or not approval.is_plain}) for each in parts)
    return [*pieces, last.model_copy(update={"buttons": keyboard(rows)})]


def summary(approval: Approval, reader: Reader) -> str:
    """Returns a request's sentences as one line."""
    return shorten("; ".join(each.summary for each in sentences.describe(approval, reader)), SUMMARY_CHARS)


def retired(approval: Approval, reader: Reader, *, is_replaced: bool) -> str:
    """Returns the text that takes the place of a card which a newer one replaced, or which was taken back."""
    what = summary(approval, reader)
    if is_replaced:
        return signed("🔁 " + tr("Replaced, and not done: {request}", request=what), approval, reader)
    return signed("↩️ " + tr("Not done: {request}", request=what), approval, reader)


def signed(text: str, approval: Approval, reader: Reader) -> str:
    """Adds to a message about a request whose request it is, unless it is that of the reader's own conversation."""
    if _is_own(approval, reader):
        return text
    name = tr("a task") if approval.conversation.job and _is_caller(approval, reader) else _callers_name(approval)
    return f"{text}\n{OTHERS_SIGN}{tr('Asked for by {name}', name=name)}"


def reasons(approval: Approval) -> list[str]:
    """Returns why a request's calls need approval, in the current language."""
    given = (call.reasons.get(i18n.current()) or tr(call.reason) for call in approval.calls)
    return [escape_invisible(_with_tools_in_words(each)) for each in dict.fromkeys(given) if each]


def describe_rules(grants: Iterable[Rule], approval: Approval | None = None) -> str:
    """Describes what these rules cover, in the words of the request that they are for."""
    described = (escape_invisible(tr(rule.description) or _reach(rule, approval)) for rule in grants)
    return "; ".join(dict.fromkeys(shorten(each, RULE_CHARS) for each in described))


def names(approval: Approval) -> str:
    """Returns the names of the request's tools, separated by commas."""
    return ", ".join(dict.fromkeys(call.name for call in approval.calls))


def action(call: HeldCall, limit: int | None = None) -> str:
    """Formats a raw call, with each argument on its own line and cut to about `limit` characters.

    A value's own lines are set off, so that none can pass for another argument.
    """
    lines = [call.name, *(f"→ {escape_invisible(target)}" for target in (*call.targets, *call.notes))]
    for name, value in diffs.in_place_of_edits(call.arguments).items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        lines.append(f"{escape_invisible(name)}: {_set_off(_cut(text, limit) if limit else text)}")
    return "\n".join(lines)


def _write_values(out: FormattedText, description: Description, room: int) -> bool:
    """Writes what the sentence leaves out, within about `room` characters. Returns whether a value had to be cut."""
    for note in description.notes:
        out.add(f"\n→ {note}")
    for note in description.quoted_notes:
        out.add("\n→ ")
        out.quote(note)
    values, is_cut = description.listed, False
    limit = _longest_shown(values, room)
    for value in values:
        most = SHOWN_CHARS if value.is_audience else limit
        text = value.text if description.is_shown_whole else _cut(value.text, most)
        is_cut |= text != value.text
        out.add(f"\n• {value.label}:")
        if value.fits_sentence:
            out.add(" ")
            out.add(text) if value.is_ours else out.quote(text)
        else:
            out.add("\n")
            out.add("│ " + _set_off(text.removeprefix("\n")), "pre")
    return is_cut


def _longest_shown(values: Sequence[Value], room: int) -> int:
    """Returns the length to which values are cut, so that the short ones leave their room to the long ones."""
    lengths = sorted(len(each.text) for each in values if not each.is_audience)
    while lengths and lengths[0] * len(lengths) <= room:
        room -= lengths.pop(0)
    return max(room // len(lengths), LEAST_SHOWN) if lengths else SHOWN_CHARS


def _cut(text: str, limit: int) -> str:
    if (more := len(text) - limit) <= 50:
        return text
    return f"{text[:limit]}… " + tr_plural(
        "({number} more character)", "({number} more characters)", more, number=f"{more:,}"
    )


def _set_off(text: str) -> str:
    return "\n│ ".join(map(escape_invisible, text.split("\n")))


def _choices(approval: Approval, *, to_owner: bool, is_cut: bool) -> tuple[list[dict[str, str]], list[str]]:
    """Returns a card's rows of buttons, and the sentences that explain them."""
    command, notes, wider = f"/approve {approval.id}", [], {}
    for_task, always = (describe_rules(each, approval) for each in (approval.task_grants, approval.grants))
    is_offered = approval.may_stand and to_owner
    is_same = is_offered and approval.task_grants == approval.grants
    if approval.task_grants:
        wider[tr("Allow for this task")] = f"{command} task"
        if is_same:
            notes.append(tr("“Allow for this task” and “Always” cover {calls}.", calls=for_task))
        else:
            notes.append(tr("“Allow for this task” covers {calls}.", calls=for_task))
    if is_offered:
        wider[tr("Always")] = f"{command} always"
        if not is_same:
            notes.append(tr("“Always” covers {calls}.", calls=always))
    more = {tr("Edit"): f"{command} edit"} if approval.may_be_edited else {}
    more[tr("Details")] = f"{command} details"
    if is_cut:
        more[tr("Show all")] = f"{command} show"
        notes.append(tr("That is not all of it: “Show all” sends the rest."))
    may_free = approval.reads_from and to_owner
    free = {connections.label(approval.reads_from, "read_freely"): f"{command} reads"} if may_free else {}
    return [{tr("Approve"): f"{command} once", tr("Deny"): f"{command} deny"}, free, wider, more], notes


def _reach(rule: Rule, approval: Approval | None) -> str:
    """Describes a rule by its tool's sentence, with `…` for whatever it leaves open."""
    calls = [call for call in (approval.calls if approval else ()) if call.name == rule.tool]
    call = calls[0] if calls else HeldCall(name=rule.tool or "", arguments={})
    pattern = _pattern_in_words(rule.pattern or "", calls)
    title, server = sentences.title_of(call)
    what = f"{title} ({server})" if server else title
    if call.sentences and not call.sentences[-1].when:  # A tool's last sentence is its most general.
        general = [each for each in call.sentences if not each.when]
        if pattern and (named := next((each for each in general if call.subject in each.placeholders), None)):
            sentence = Description(tr(named.text), {call.subject: Value("", pattern, True)}).sentence
            return _for_rules_people(f"“{sentence}”", rule, approval)
        what = Description(tr(general[-1].text), {}).sentence
    if pattern:
        return _for_rules_people(tr("“{tool}” with {target}", tool=what, target=pattern), rule, approval)
    return _for_rules_people(tr("any use of “{tool}”", tool=what), rule, approval)


def _pattern_in_words(pattern: str, calls: Sequence[HeldCall]) -> str:
    named = (call.names.get(call.subject) for call in calls if str(call.arguments.get(call.subject)) == pattern)
    return next(filter(None, named), pattern)


def _for_rules_people(reach: str, rule: Rule, approval: Approval | None) -> str:
    if approval and rule.who == (approval.caller.user_id,):
        return tr("{calls} (for {name})", calls=reach, name=_callers_name(approval))
    return reach


def _with_tools_in_words(reason: str) -> str:
    """Returns a reason with words for the name of any MCP tool in it, as one of an earlier release may have."""
    words = reason.split(" ")
    for place, word in enumerate(words):
        name = word.rstrip(".,:;")
        if name.startswith("mcp__"):
            server, tool = argument_names.split_tool_name(name if name.count("__") > 1 else f"{name}__*")
            in_words = server if "*" in tool else f"“{argument_names.in_words(tool)}” ({server})"
            words[place] = in_words + word.removeprefix(name)
    return " ".join(words)


def _for_whom(approval: Approval, reader: Reader) -> str:
    """Returns the line that asks on behalf of another conversation, or nothing for the reader's own."""
    if _is_own(approval, reader):
        return ""
    name, group = _callers_name(approval), sentences.chat_name(approval)
    if approval.conversation.job and _is_caller(approval, reader) and reader.place.scope == approval.conversation.scope:
        question = tr("May I do this for a task?")
    elif approval.conversation.is_private:
        question = tr("May I do this for {name}?", name=name)
    else:
        question = tr("May I do this for {name} in the group {group}?", name=name, group=group)
    return f"\n{OTHERS_SIGN}{question}"


def _is_own(approval: Approval, reader: Reader) -> bool:
    here = approval.conversation
    return not here.job and reader.place.key == here.key and _is_caller(approval, reader)


def _is_caller(approval: Approval, reader: Reader) -> bool:
    return reader.person.user_id == approval.caller.user_id


def _callers_name(approval: Approval) -> str:
    return one_line(approval.caller.name, argument_names.NAME_CHARS)
