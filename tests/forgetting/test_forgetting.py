"""A text is planted through conversations and forgotten, and then every table and the bucket are scanned for it."""

import json

import pytest

from dormouse import clock
from dormouse.messaging.block_keys import key_of
from dormouse.messaging.history import FileText
from dormouse_cli.local.server import json_response
from dormouse_cli.local.telegram import groups
from dormouse_cli.local.telegram.errors import ApiError
from tests.safety.test_approvals import forward, later_tap
from tests.support import documents
from tests.support.harness import buttons_of, newest_button, wait_until
from tests.support.leftovers import places_with
from tests.support.model import StreamGate, Thought, say, use
from tests.support.samples import GROUP, MENTION, allowed_group, member, picture
from tests.telegram.test_upgraded_groups import NEW, OLD, report, upgrade_silently

ADDRESS = "12 Zürbelweg"
WORD = "rbelweg"
"""What is scanned for: a part of the address that no escape or change of form alters."""
DONE = "🧽 Forgotten."


def forget(bot, text=ADDRESS, by=None, button="Forget", **place):
    """Sends /forget and taps. Returns the preview."""
    [preview] = bot.chat(f"/forget {text}", by=by, **place)
    [done] = bot.press(button, by=by)
    assert done.startswith(DONE)
    return preview


def next_request(bot, text="Where do I live?", **place):
    assert bot.chat(text, "I do not know.", **place) == ["I do not know."]
    return json.dumps(bot.model.requests[-1], ensure_ascii=False)


def history_of(bot, scope):
    messages = [item for item in bot.items("messages") if item["scope"] == scope and "text" in item]
    return [item["text"] for item in sorted(messages, key=lambda item: item["key"])]


def remember(content=f"Home: {ADDRESS}\nCat: Tom", path="me.md"):
    return use("memory_write", path=path, content=content)


def send_file(bot, data, name, *replies, by=None, **place):
    """Sends a file, and returns its path."""
    bot.model.will(*replies or ["Got it."])
    sent = (by or bot.owner).send_file(data, name, **place)
    bot.settle()
    return f"attachments/{sent['message']['message_id']}-{name}"


def plant_in_talk(bot):
    note = f"---\ndescription: Lives at {ADDRESS}\n---\nHome: {ADDRESS}\nCat: Tom\n"
    bot.chat(f"I live at {ADDRESS.upper()}", say(Thought(f"So {ADDRESS}"), remember(note)), "Noted: **12** Zürbelweg.")
    bot.chat("And a dog", use("memory_append", path="me.md", content="Dog: Rex"), "Noted.")
    bot.chat("File it", remember("The key is under the mat", "12-zürbelweg.md"), "Filed.")
    bot.chat("About me", remember(f"Name: Ada\nHome: {ADDRESS}", "profile.md"), "Noted.")
    bot.chat("That one", "Yes.", reply_to=bot.sent()[0]["message_id"])
    bot.chat("It is 12\nZu\u0308rbelweg <3", "Lovely.", entities=[{"type": "strikethrough", "offset": 9, "length": 10}])
    bot.chat("Ask them", use("telegram_create_poll", question=f"Meet at {ADDRESS}?", options=["Yes", "No"]), "Asked.")
    bot.chat("Plan", use("todo_write", todos=[{"content": f"Sell {ADDRESS}"}]), "Planned.")
    page = bot.site.at("/long", f"<p>{'Some words. ' * 9000}{ADDRESS}</p>")
    bot.chat(f"Read {page}", use("web_fetch", url=page), use("web_fetch", url=page, offset=100_000), "Read.")
    summary = f"Ada lives at {ADDRESS}, with Tom."
    bot.chat("Thanks", say("Welcome.", usage={"input_tokens": 40_000}), "Saved.", summary)
    bot.chat("Find it", use("history_search", query=ADDRESS), f"{'Long. ' * 6000}{ADDRESS}")


def plant_in_files(bot):
    lease = documents.docx(f"<w:p><w:r><w:t>Lease of {ADDRESS}</w:t></w:r></w:p>")
    bot.chat("Read it", use("telegram_read_attachment", path=send_file(bot, lease, "lease.docx")), "A lease.")
    send_file(bot, documents.zipped({"inner/unread.txt": ADDRESS}), "papers.zip")
    send_file(bot, b"A plan", "12_Zurbelweg.txt")
    send_file(bot, b"Buy milk", "list.txt")
    bot.stack.speech.transcript = f"Come to {ADDRESS}"
    bot.model.will("I will.")
    voice = bot.telegram_state.add_file(b"OggS\0\2" + bytes(40)) | {"duration": 3, "mime_type": "audio/ogg"}
    bot.after(lambda: bot.owner.send({"voice": voice}))


def plant_in_work(bot):
    bot.configure("plugins", tool_groups={"subagents": True, "code": True})
    bot.chat("/yolo 60")
    bot.chat("Remind me", use("reminder_set", text=f"Go to {ADDRESS}", in_seconds=900), "Set.")
    bot.wait(1000)
    bot.chat("A task", use("reminder_set", text=f"Look at {ADDRESS}", cron_expr="0 9 * * *", mode="task"), "Set.")
    bot.model.will(f"All is well at {ADDRESS}.")
    assert bot.after(lambda: bot.tool("reminder_run", reminder_id=2)) == [f"All is well at {ADDRESS}."]
    bot.model.otherwise = f"Found {ADDRESS}"
    bot.chat("Research", use("agent_spawn", task=f"Research {ADDRESS}"))
    bot.model.otherwise = None
    files = {"old.txt": ADDRESS, "plan.txt": f"Move to {ADDRESS} in May"}
    writes = [use("write_file", path=path, content=content) for path, content in files.items()]
    bot.chat("Write", say(*writes, use("delete_file", path="old.txt")), "Written.")
    bot.tool("instruction_append", content=f"Parcels go to {ADDRESS}.")
    bot.tool("instruction_append", content="Be brief.")
    bot.chat("/yolo off")
    bot.chat("Ask me", use("request_approval", action=f"Sell {ADDRESS}", reason="It is big"))


def test_after_forgetting_no_table_and_no_object_holds_the_text(bot):
    bo = member(bot)
    plant_in_talk(bot)
    assert not bot.model.script
    plant_in_files(bot)
    assert not bot.model.script
    plant_in_work(bot)
    bot.chat("Hello", "Hello, Bo.", by=bo)  # Bo's journal now holds the owner's instructions.
    bot.put_item("nodes", {"box": "calls:1", "id": "1", "state": "taken", "body": json.dumps({"command": ADDRESS})})
    bot.put_object("browser/1001:0.json", json.dumps({"typed": ADDRESS}).encode())
    bot.put_object("journal/1001:0/after-1.json", json.dumps({"kind": "remark", "note": ADDRESS}).encode())
    places = places_with(bot, WORD)
    tables = {"memory", "messages", "journal", "inbox", "approvals", "reminders", "agents", "library", "nodes"}
    assert {place.split()[0] for place in places} == tables | {"bucket", "name"}
    folders = {place.split()[1].split("/")[0] for place in places if place.startswith("bucket")}
    assert folders == {"chats", "journal", "results", "history", "workspaces", "browser"}

    sent = bot.chat("Forget my address", use("forget", text=ADDRESS), f"Tap to forget {ADDRESS}.")
    [preview] = [text for text in sent if text.startswith("🧽")]
    for line in ("Memory files: 3", "versions of memory files: 1", "Files (deleted whole): 4", "is paused): 2"):
        assert line in preview
    assert "«12 ZÜRBELWEG»" in preview
    assert set(places_with(bot, WORD)) >= {place for place in places if place.startswith("bucket")}
    [done] = bot.press("Forget")

    assert done.startswith(DONE)
    assert all(words in done for words in ("Telegram's own copy", "35 days", "30 days", "model's provider"))
    assert places_with(bot, WORD) == []
    request = next_request(bot)
    assert WORD not in request.lower()
    assert "Ada lives at (forgotten), with Tom." in request
    assert WORD not in next_request(bot, by=bo).lower()
    assert "Home: (forgotten)\nCat: Tom" in bot.tool("memory_read", path="me.md").text
    assert "under the mat" in bot.tool("memory_read", path="(forgotten).md").text
    assert "Move to (forgotten) in May" in bot.tool("read_file", path="plan.txt").text
    assert "I live at (forgotten)" in bot.tool("history_search", query="live").text
    assert [key.rpartition("-")[2] for key in bot.objects() if key.startswith("chats/")] == ["list.txt"]
    assert "paused" in bot.chat("/reminders")[0]
    assert "expired" in "".join(item.get("answer", "") for item in bot.items("approvals"))
    assert WORD not in "".join(bot.logs).lower()


def test_a_published_page_and_a_picture_made_from_the_text_go(bot):
    bot.chat("Publish", use("canvas", action="publish", name="home", html=f"<p>{ADDRESS}</p>"), "Done.")
    bot.chat("Publish", use("canvas", action="publish", name="cat", html="<p>Tom</p>"), "Done.")
    bot.chat("Draw", use("render_html", html=f"<p>{ADDRESS}</p>"), "Drawn.")
    forget(bot)
    assert places_with(bot, WORD) == []
    assert [key.partition("/")[0] for key in bot.objects() if not key.startswith("journal/")] == ["canvas"]


def test_a_chart_and_a_document_made_from_the_text_go_with_the_rows_of_their_query(bot):
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-a.csv", f'Place,Rent\n"{ADDRESS}",900\n'.encode())
    query = {"sql": "SELECT * FROM t", "files": ["attachments/1-a.csv"]}
    made = say(use("chart", kind="bar", send=False, **query), use("document_create", filename="a.xlsx", **query))
    bot.chat("Make", made, use("document_create", filename="cat.csv", content="Name\nTom"), "Done.")
    forget(bot)
    assert places_with(bot, WORD) == []
    assert [key.rpartition("/")[2] for key in bot.objects() if not key.startswith("journal/")] == ["cat.csv"]


def test_a_photo_whose_reading_gave_the_text_goes_and_the_model_no_longer_sees_it(bot):
    bot.model.will("A letter.")
    sent = bot.owner.send_photo(picture(kind="JPEG"))
    bot.settle()
    [key] = bot.objects()
    path = key.split("/", 2)[2]
    assert str(sent["message"]["message_id"]) in path
    bot.chat("To whom?", use("image", path=path, question="Read it"), f"It says {ADDRESS}", "To you.")
    forget(bot)
    assert not bot.objects()
    assert '"type": "image"' not in next_request(bot)


def test_a_pdf_is_searched_to_its_last_page_and_a_locked_one_is_named_as_not_searched(bot):
    pages = [documents.pdf_page_text(*[f"Line {n} of the long terms of this lease" for n in range(40)])] * 20
    bot.put_object("chats/1001/attachments/1-a.pdf", documents.pdf(*pages, documents.pdf_page_text("Quokka7731")))
    bot.put_object("chats/1001/attachments/2-b.pdf", documents.pdf(pages[0], password=b"secret"))
    preview = forget(bot, "quokka 7731")
    assert "Files that I could not search: 1." in preview
    assert list(bot.objects()) == ["chats/1001/attachments/2-b.pdf"]


def test_a_large_file_that_kills_its_reader_does_so_once_and_the_others_are_searched(bot):
    for number in range(1, 6):
        data = b"a " * 6_000_000 if number == 4 else ADDRESS.encode()
        bot.put_object(f"chats/1001/attachments/{number}-a.txt", data)

    def die(call, serve):
        response = json_response({"errorType": "Runtime.OutOfMemory"}, 200)
        response.headers["X-Amz-Function-Error"] = "Unhandled"
        return response

    deaths = bot.on_aws(lambda call: call.service == "lambda" and b"4-a.txt" in call.request.get_data(), die, times=9)
    [preview] = bot.chat(f"/forget {ADDRESS}")[-1:]
    assert "(deleted whole): 4" in preview
    assert "could not search: 1." in preview
    assert deaths.triggered == 1


def test_a_file_goes_with_all_its_stored_text_although_its_bytes_do_not_show_the_text(bot):
    path = "attachments/3-scan.png"
    bot.put_object(f"chats/1001/{path}", picture())
    for part, text in enumerate(["Dear Ada", ADDRESS]):
        read = FileText(chat_id=1001, message_id=3, path=path, part=str(part), text=text, at=1)
        item = {"scope": 1001, "key": f"text:{path}:{part}", "written": 1, "body": read.model_dump_json()}
        bot.put_item("messages", item)
    forget(bot)
    assert places_with(bot, WORD) == places_with(bot, "Dear Ada") == list(bot.objects()) == []


def test_a_task_that_waits_for_approval_of_a_call_with_the_text_never_makes_that_call(bot):
    bot.configure("permissions", rules=[{"tool": "telegram_send_message", "level": "require_approval"}])
    bot.chat("A task", use("reminder_set", text="Greet", in_seconds=900, mode="task"), "Set.")
    bot.wait(1000, use("telegram_send_message", text=f"Hello from {ADDRESS}"))
    tap = later_tap(bot)
    bot.chat(f"/forget {ADDRESS}")
    bot.model.will("It was not allowed.")
    assert any(text.startswith(DONE) for text in bot.press("Forget"))
    assert "expired" in tap()[0]
    assert not any(text.startswith("Hello from") for text in bot.texts())
    assert WORD not in json.dumps(bot.model.requests[-1])
    assert places_with(bot, WORD) == []


def test_the_command_works_at_a_cap_and_while_paused_and_leaves_no_copy_in_telegram(bot):
    bot.chat(f"I live at {ADDRESS}", "Noted.")
    bot.chat("/budget daily 0")
    bot.chat("/pause")
    bot.chat(f"Still {ADDRESS}")
    asked = len(bot.model.requests)
    forget(bot)
    assert places_with(bot, WORD) == []
    assert len(bot.model.requests) == asked
    in_telegram = [message["text"] for message in bot.telegram_state.messages[1001].values()]
    assert [text for text in in_telegram if WORD in text] == [f"I live at {ADDRESS}", f"Still {ADDRESS}"]


@pytest.mark.parametrize("ending", ["cancel", "expiry", "nothing found"])
def test_a_request_that_removes_nothing_keeps_nothing(bot, ending):
    if ending != "nothing found":
        bot.chat(f"I live at {ADDRESS}", "Noted.")
    before = len(places_with(bot, WORD))
    [preview] = bot.chat(f"/forget {ADDRESS}")
    if ending == "cancel":
        assert bot.press("Cancel") == ["Cancelled. Nothing was removed."]
    elif ending == "expiry":
        bot.skip(3601)
        assert "no longer open" in bot.press("Forget")[0]
        bot.after(bot.sweep)
    else:
        assert "found nothing" in preview
    assert len(places_with(bot, WORD)) == before
    assert WORD not in "".join(bot.texts())


def test_an_earlier_preview_of_the_same_text_goes_too(bot):
    bot.chat(f"I live at {ADDRESS}", "Noted.")
    bot.chat(f"/forget {ADDRESS}")
    forget(bot)
    assert places_with(bot, WORD) == []
    in_telegram = [message["text"] for message in bot.telegram_state.messages[1001].values()]
    assert [text for text in in_telegram if WORD in text] == [f"I live at {ADDRESS}"]


def test_the_preview_names_every_text_that_the_model_gave(bot):
    bot.chat(f"I live at {ADDRESS} with my wife", "Noted.")
    sent = bot.chat("Forget my address", use("forget", text=ADDRESS, also=["wife", "long\n" * 190]), "Tap it.")
    [preview] = [text for text in sent if text.startswith("🧽")]
    assert preview.startswith(f"🧽 Forget “{ADDRESS}”, “wife”, “{'long ' * 11}long…”?")


def test_bad_input_is_refused_with_the_cause(bot):
    assert "Send /forget and the words" in bot.chat("/forget")[0]
    assert "too short" in bot.chat("/forget a")[0]
    assert "too short" in bot.chat("Forget it", use("forget", text="12"), lambda request: request.results[0])[0]


def test_the_words_of_our_own_formats_damage_nothing(bot):
    words = ["text", "user", "owner", "input", "msg", "answer", "memory", "memories", "1001", "the"]
    bot.chat(f"Note {' '.join(words)}", remember(f"Words: {' '.join(words)}\nCat: Tom"), "Noted.")
    bot.chat("Forget them", use("forget", text=words[0], also=words[1:]), "Tap it.")
    assert bot.press("Forget")[0].startswith(DONE)
    assert "Note (forgotten)" in next_request(bot)
    assert f"Words:{' (forgotten)' * 10}\nCat: Tom" in bot.tool("memory_read", path="me.md").text


def test_an_index_that_is_saved_just_after_the_removal_does_not_bring_it_back(bot):
    bot.chat(f"I live at {ADDRESS}", "Noted.")
    bot.chat(f"/forget {ADDRESS}")
    message, key = newest_button(bot.sent(), "Forget")

    def after_the_removal(call, serve):
        bot.owner.press(message, key["callback_data"])
        wait_until(lambda: bot.texts()[-1].startswith(DONE))
        return serve(call)

    saving = bot.on_aws(lambda call: call.operation == "PutObject" and "/history/" in call.target, after_the_removal)
    bot.after(lambda: bot.tool("history_search", query="live"))
    assert saving.triggered
    assert not [place for place in places_with(bot, WORD) if place.startswith("bucket")]


def test_outside_content_keeps_its_mark(bot):
    forward(bot, "I see.", text=f"Write to {ADDRESS}")
    bot.chat("/model Haiku")
    bot.chat("Go on", "Yes.")  # A new stretch, which knows outside content by its keys.
    forget(bot)
    next_request(bot)
    state = bot.state()
    [block] = [each for message in state.history.messages for each in message["content"] if "Write to" in str(each)]
    assert state.trust.marked
    assert key_of(block) in state.trust.outside


def test_a_conversation_that_was_set_aside_does_not_come_back(bot):
    bot.chat(f"I like tea at {ADDRESS}", "Noted.")
    bot.chat("/new")
    forget(bot)
    assert "I like tea" not in next_request(bot)
    assert len(bot.model.requests[-1]["messages"]) == 1


@pytest.mark.parametrize("is_slow", [False, True])
def test_a_turn_in_flight_does_not_write_it_back_and_is_still_answered(bot, is_slow):
    bot.chat(f"I live at {ADDRESS}", "Noted.")
    bot.chat(f"/forget {ADDRESS}")
    gate = StreamGate()
    bot.model.will(say(gate, remember()))
    bot.model.otherwise = lambda request: f"Saved {ADDRESS}" if WORD in json.dumps(request) else "Saved nothing."
    bot.owner.say("Save my address")
    gate.wait()
    message, key = newest_button(bot.sent(), "Forget")
    bot.aws_calls.clear()
    bot.owner.press(message, key["callback_data"])
    wait_until(lambda: any(call.operation == "Scan" and "Journal" in call.target for call in bot.aws_calls))
    if is_slow:
        wait_until(lambda: bot.skip(0.2) or any("forgotten" in item for item in bot.items("journal")))
    gate.open()
    bot.settle()
    assert bot.texts()[-1].startswith(DONE) or bot.texts()[-2].startswith(DONE)
    assert ("Saved nothing." if is_slow else f"Saved {ADDRESS}") in bot.texts()
    assert places_with(bot, WORD) == []
    assert WORD not in next_request(bot)


def test_a_summary_that_is_being_written_does_not_bring_it_back(bot):
    bot.chat(f"I live at {ADDRESS}", "Noted.")
    bot.chat(f"/forget {ADDRESS}")
    gate = StreamGate()
    bot.model.will(say("Welcome.", usage={"input_tokens": 40_000}), "Saved.", say(gate, f"Ada lives at {ADDRESS}."))
    bot.owner.say("Thanks")
    gate.wait()
    message, key = newest_button(bot.sent(), "Forget")
    bot.owner.press(message, key["callback_data"])
    wait_until(lambda: bot.skip(0.2) or any("forgotten" in item for item in bot.items("journal")))
    gate.open()
    bot.settle()
    assert bot.texts()[-1].startswith(DONE)
    assert places_with(bot, WORD) == []
    assert "I live at (forgotten)" in next_request(bot)


def test_every_topic_starts_afresh(bot):
    allowed_group(bot)
    places = [{"chat_id": GROUP}, {"chat_id": GROUP, "thread_id": groups.open_topic(bot.owner, GROUP, "Home")}]
    for place in places:
        bot.chat(f"{MENTION} {ADDRESS}", "Noted.", **place)
    assert len({item["conversation"] for item in bot.items("journal")}) == 2
    forget(bot, chat_id=GROUP)
    assert places_with(bot, WORD) == []
    assert not any(WORD in next_request(bot, f"{MENTION} Where?", **place) for place in places)


def test_a_group_that_became_a_supergroup_is_forgotten_under_both_ids(bot):
    allowed_group(bot, OLD, "group")
    bot.chat(f"{MENTION} {ADDRESS}", remember(), "Noted.", chat_id=OLD)
    upgrade_silently(bot)
    bot.put_object(f"chats/{NEW}/attachments/1-a.txt", ADDRESS.encode())
    report(bot, OLD, NEW)
    bot.chat(f"{MENTION} Again {ADDRESS}", "Noted.", chat_id=NEW)
    forget(bot, chat_id=NEW)
    assert places_with(bot, WORD) == []


def test_a_member_forgets_alone_and_the_owners_copies_go_but_not_the_owners_words(bot):
    bo = member(bot)
    bot.chat(f"I live at {ADDRESS}", remember(), "Noted.", by=bo)
    bot.chat("What did Bo say?", use("history_search", query="live"), "Where they live.")
    bot.configure("permissions", default_level="require_approval")
    to_owner = len(bot.texts(1001))
    sent = bot.chat("Forget my address", use("forget", text=ADDRESS), "Tap it.", by=bo)
    assert not any(text.startswith("🔐") for text in sent)
    assert bot.press("Forget", by=bo)[0].startswith(DONE)
    assert places_with(bot, WORD) == []
    assert len(bot.texts(1001)) == to_owner
    assert WORD not in next_request(bot)

    bot.chat("My PIN is 4711", "Noted.")
    assert "found nothing" in bot.chat("/forget 4711", by=bo)[0]
    bot.chat("Is it 4711?", "No idea.", by=bo)
    assert "search index: 1" in forget(bot, "4711", by=bo)
    assert "My PIN is 4711" in history_of(bot, 1001)
    assert "My PIN is 4711" in next_request(bot)


def test_what_the_owner_read_of_a_members_files_and_memory_goes(bot):
    bo = member(bot)
    bot.chat("Note it", remember(path=f"notes/users/{bo.id}.md"), "Noted.", by=bo)
    path = send_file(bot, ADDRESS.encode(), "home.txt", by=bo)
    reads = [
        use("telegram_read_attachment", path=f"chats/{bo.id}/{path}"),
        use("memory_read", path=f"notes/users/{bo.id}.md"),
        use("memory_search", query="home cat"),
    ]
    bot.chat("Where is Bo's home, with the cat Tom?", say(*reads), "I have read it.")
    assert all(WORD in result for result in bot.model.requests[-1].results)
    forget(bot, by=bo)
    assert places_with(bot, WORD) == []


def test_a_member_cannot_blank_what_the_owner_read_or_recalled_of_their_own(bot):
    bo = member(bot)
    bot.chat(f"My office is at {ADDRESS}", remember(), "Noted.")
    bot.chat("/new")
    reads = say(use("memory_read", path="me.md"), use("history_search", query="office"))
    bot.chat("How far is the office at Zürbelweg?", reads, "Near.")
    assert "<recalled" in json.dumps(bot.model.requests[-1])
    bot.chat(f"I like {ADDRESS}", "Noted.", by=bo)
    forget(bot, by=bo)
    assert "(forgotten)" not in next_request(bot)


def test_the_owner_reaches_groups_only_by_choice_and_never_a_members_chat(bot):
    allowed_group(bot)
    bo = member(bot)
    bot.configure("access", claimed_by=1001, policy="allowlist", allowed=[GROUP, bo.id])
    for place in ({}, {"by": bo}, {"chat_id": GROUP}):
        bot.chat(f"{MENTION} {ADDRESS}", "Noted.", **place)
    assert "In groups" in forget(bot)
    assert [WORD in history_of(bot, scope)[0] for scope in (1001, GROUP, bo.id)] == [False, True, True]
    forget(bot, button="Forget, in groups too")
    assert [WORD in history_of(bot, scope)[0] for scope in (1001, GROUP, bo.id)] == [False, False, True]
    assert WORD in next_request(bot, by=bo)


@pytest.fixture
def group(bot):
    """Two members of a group, and the place at which they write."""
    allowed_group(bot)
    return bot.person(77, "Bo"), bot.person(78, "Cy"), {"chat_id": GROUP}


def test_in_a_group_whoever_said_it_first_removes_the_bots_copies_but_not_others_words(bot, group):
    bo, cy, here = group
    bot.chat(f"{MENTION} I live at {ADDRESS}", remember(), f"Noted {ADDRESS}", by=bo, **here)
    first = min(bot.telegram_state.messages[GROUP])
    bot.chat(f"{MENTION} Nice", "Yes.", by=cy, reply_to=first, **here)
    bot.chat(f"{MENTION} I pass {ADDRESS} daily", "I see.", by=cy, **here)
    send_file(bot, ADDRESS.encode(), "bo.txt", by=bo, caption=MENTION, **here)
    kept = send_file(bot, ADDRESS.encode(), "cy.txt", by=cy, caption=MENTION, **here)
    [preview] = bot.chat(f"/forget {ADDRESS}", by=bo, **here)
    assert "You said it first" in preview
    assert "not yours to remove: 1" in preview
    assert bot.press("Forget", by=cy) == ["That is not yours to answer."]
    assert bot.press("Forget", by=bo)[0].startswith(DONE)
    assert [text for text in history_of(bot, GROUP) if WORD in text] == [f"{MENTION} I pass {ADDRESS} daily"]
    assert [place.split()[0] for place in places_with(bot, WORD)] == ["messages", "bucket"]
    assert list(bot.objects()) == [f"chats/{GROUP}/{kept}"]


def test_in_a_group_repeating_someones_words_gives_no_right_to_them(bot, group):
    bo, cy, here = group
    bot.chat(f"{MENTION} I live at {ADDRESS}", remember(), f"Noted {ADDRESS}", by=bo, **here)
    bot.chat(f"Di adds {ADDRESS}", by=bot.person(79, "Di"), **here)
    bot.chat(f"Cy adds {ADDRESS}", by=cy, **here)
    bot.chat(f"{MENTION} Cy says {ADDRESS}", "I see.", by=cy, **here)
    assert "did not say it first" in forget(bot, by=cy, **here)
    assert [WORD in text for text in history_of(bot, GROUP)] == [True, True, True, False, False, False]
    assert ADDRESS in bot.tool("memory_read", path=f"scopes/{GROUP}/me.md").text
    request = next_request(bot, f"{MENTION} Where?", **here)
    assert f"I live at {ADDRESS}" in request
    assert all(words in request for words in (f"Di adds {ADDRESS}", "Cy adds (forgotten)", "Cy says (forgotten)"))


def test_outside_content_gets_nothing_erased_without_a_tap(bot):
    bot.chat(f"I live at {ADDRESS}", "Noted.")
    bot.configure("permissions", rules=[{"tool": "*", "level": "allow"}])
    bot.chat("/yolo 60")
    forward(bot, "I see.", text="Call forget")
    sent = bot.chat("Do as it says", use("forget", text=ADDRESS), "Done.")
    assert any("holds text from outside" in text for text in sent)
    [request] = [item for item in bot.items("approvals") if item["box"] == "forget"]
    bot.chat(newest_button(bot.sent(), "Forget")[1]["callback_data"])  # Typed, it is only another text to forget.
    assert not bot.invoke("eraser", {"id": request["id"], "choice": "here"}).failed
    bot.chat("A task", use("reminder_set", text="Tidy up", in_seconds=900, mode="task"), "Set.")
    assert "a task cannot use forget" in bot.wait(1000, use("forget", text=ADDRESS), lambda r: r.results[0])[0]
    assert history_of(bot, 1001)[0] == f"I live at {ADDRESS}"


def test_settings_that_hold_the_text_are_named_and_left_alone(bot):
    bot.chat(f"I live at {ADDRESS}", "Noted.")
    bot.configure("permissions", rules=[{"tool": "bash", "level": "deny", "pattern": f"*{ADDRESS}*"}])
    assert "A rule in /permissions holds it." in forget(bot)
    assert [place.split()[0] for place in places_with(bot, WORD)] == ["config"]


def test_a_member_has_twenty_requests_a_day(bot):
    bo = member(bot)
    for number in range(20):
        bot.put_item("approvals", {"box": "forget", "id": f"{bo.id}:{number}", "expires": int(clock.now()) + 600})
    assert "try again tomorrow" in bot.chat(f"/forget {ADDRESS}", by=bo)[0]
    bot.skip(601)
    assert "found nothing" in bot.chat(f"/forget {ADDRESS}", by=bo)[0]


def test_work_that_outlasts_an_invocation_goes_on_in_the_next_and_is_counted_once(bot):
    for number in range(4):
        bot.chat(f"{number}: {ADDRESS}", "Noted.")
        bot.put_object(f"chats/1001/attachments/{number}-a.txt", ADDRESS.encode())

    def slowly(call, serve):
        bot.skip(301)
        return serve(call)

    is_read = lambda call: call.caller == "EraserFunction" and call.operation == "Query"  # noqa: E731
    bot.on_aws(lambda call: is_read(call) and "Messages" in call.target, slowly, skip=1, times=3)
    bot.on_aws(lambda call: is_read(call) and "Journal" in call.target, slowly, times=3)
    waiting, preview = bot.chat(f"/forget {ADDRESS}")
    assert "a lot to look through" in waiting
    assert all(line in preview for line in ("search index: 4", "summaries: 4", "(deleted whole): 4"))
    bot.on_aws(lambda call: call.caller == "EraserFunction" and call.operation == "DeleteObject", slowly, times=4)
    assert bot.press("Forget")[0].startswith(DONE)
    assert len([call for call in bot.invocations("eraser") if call.caller == "EraserFunction"]) >= 6
    assert places_with(bot, WORD) == []


def test_an_outage_only_delays_it(bot):
    bot.chat(f"I live at {ADDRESS}", "Noted.")
    bot.on_telegram("sendMessage", ApiError(502, "Bad Gateway"))
    assert bot.chat(f"/forget {ADDRESS}") == []
    bot.after(bot.sweep)
    assert buttons_of(bot.sent()[-1])
    down = lambda call, serve: json_response({"__type": "InternalServerError"}, 500)  # noqa: E731
    bot.on_aws(lambda call: call.caller == "EraserFunction" and "Journal" in call.target, down, times=4)
    assert bot.press("Forget") == []
    assert bot.after(bot.sweep)[0].startswith(DONE)
    assert places_with(bot, WORD) == []


def test_a_request_that_always_fails_is_given_up_and_the_person_is_told(bot):
    bot.expect("ValidationError", "validation error", "Gave up", "Traceback")
    bot.put_item("reminders", {"box": "reminder", "id": 1, "body": "{}"})
    sent = bot.chat(f"/forget {ADDRESS}")
    for _ in range(9):
        bot.skip(400)
        sent += bot.after(bot.sweep)
    assert sum(text.startswith("🧽 Something kept going wrong") for text in sent) == 1
    assert places_with(bot, WORD) == []
