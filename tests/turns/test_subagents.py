import json
import re
import threading

import pytest

from dormouse_cli.local.server import json_response
from tests.safety.test_approvals import forward
from tests.support.harness import wait_until
from tests.support.model import Failure, StreamGate, say, use
from tests.support.samples import member


@pytest.fixture
def subagent_scripts(bot):
    """Scripts for sub-agents, by their task. Several run at once, so one queue of replies will not do."""
    bot.configure("plugins", tool_groups={"subagents": True})
    scripts, lock = {}, threading.Lock()

    def reply(request):
        found = re.search("<assignment[^>]*>(.*?)</assignment>", json.dumps(request["messages"][0]))
        with lock:
            next_ = scripts[found[1] if found else "parent"].pop(0)
        return next_(request) if callable(next_) and not isinstance(next_, StreamGate) else next_

    bot.model.otherwise = reply
    yield scripts
    assert not any(scripts.values())


def spawn(task, **more):
    return use("agent_spawn", task=task, **more)


def agents(bot):
    return {json.loads(item["body"])["task"]: item for item in bot.items("agents")}


def seen_by(bot, task):
    return [each for each in bot.model.requests if f">{task}</assignment>" in json.dumps(each["messages"][0])]


def test_research_fans_out_survives_a_kill_is_steered_and_returns_one_answer(bot, subagent_scripts):
    doomed, steered = StreamGate(), StreamGate()
    subagent_scripts["parent"] = [say(*map(spawn, "abcde")), "Five are on it."]
    subagent_scripts |= {task: [f"Found {task}"] for task in "cde"}
    subagent_scripts["a"] = [say(doomed, "Lost"), "Found a"]
    subagent_scripts["b"] = [say(steered, use("calculate", expression="1+1"))]
    bot.owner.say("Research")
    doomed.wait()
    steered.wait()
    wait_until(lambda: "Five are on it." in bot.texts() and not bot._queue("TurnsQueue")._messages)
    bot.kill()
    subagent_scripts["parent"] += [
        use("agent_send", agent_id=agents(bot)["b"]["id"], message="Only trains"),
        "Told it.",
    ]
    subagent_scripts["b"] = [say(later := StreamGate(), use("time_now")), "Found b, by train"]
    wait_until(lambda: bot._redeliver() or len(seen_by(bot, "b")) == 2)
    later.wait()
    bot.owner.say("Only trains for b")
    wait_until(lambda: "Told it." in bot.texts())
    bot.wait_for_inbox_read(f"agent-{agents(bot)['b']['id']}")
    bot.owner.say("/status")
    assert wait_until(lambda: [text for text in bot.texts() if "Together: $" in text])[0].count("general") == 5
    subagent_scripts["parent"].append("All five, combined.")
    bot.model.open_gates()
    bot.settle()
    assert re.fullmatch(r"All five, combined.\n\n5 sub-agents: \$0\.\d+", bot.texts()[-1])
    assert not [text for text in bot.texts() if "Found" in text]
    assert "Only trains" in seen_by(bot, "b")[-1].text
    told = json.dumps(bot.model.requests[-1]["messages"])
    assert all(told.count(f"Found {task}") == 1 for task in "abcde")


def test_stop_ends_the_whole_tree(bot, subagent_scripts):
    gate = StreamGate()
    subagent_scripts |= {"parent": [spawn("child"), "On it."], "child": [spawn("grandchild"), "Waiting."]}
    subagent_scripts["grandchild"] = [spawn("too deep"), say(gate, "Never")]
    bot.owner.say("Go")
    gate.wait()
    wait_until(lambda: "On it." in bot.texts() and not subagent_scripts["child"])
    assert "2 deep" in seen_by(bot, "grandchild")[-1].results[0]
    assert bot.chat("/stop") == ["Stopped. I stopped 2 sub-agents too."]
    assert [item["status"] for item in bot.items("agents")] == ["stopped"] * 2
    assert "grandchild" in bot.tool("agent_status").text


def test_a_named_agent_has_its_prompt_model_and_tools_and_a_failure_is_reported_once(bot, subagent_scripts):
    profile = {"prompt": "Be a clerk.", "model": "claude-haiku-5-5", "tools": ["calculate", "agent_spawn"]}
    bot.configure("agents", by_name={"clerk": profile | {"description": "Sums"}})
    assert "- clerk: Sums" in bot.tool("agents_list").text
    subagent_scripts["parent"] = [spawn("sum", agent="clerk"), "On it.", "It failed."]
    subagent_scripts["sum"] = [use("memory_list"), spawn("escape"), "Waiting.", Failure(404)]
    subagent_scripts["escape"] = [use("memory_list"), "No."]
    assert bot.chat("Go")[-1].startswith("It failed.")
    for request in (seen_by(bot, "sum")[1], seen_by(bot, "escape")[1]):
        assert "was not given memory_list" in request.results[0]
        assert request["model"] == "claude-haiku-5-5"
    assert "Be a clerk." in seen_by(bot, "sum")[0]["system"][0]["text"]
    assert json.dumps(bot.model.requests[-1]["messages"]).count('status=\\"failed') == 1
    id_ = agents(bot)["escape"]["id"]
    assert bot.tool("agent_output", agent_id=id_).text == "No."
    assert "memory_list" in bot.tool("sessions_history", session=id_).text
    assert "only the agent that started it" in bot.tool("agent_stop", agent_id=id_).text


def test_the_mark_passes_down_and_an_unanswered_request_does_not_hang_the_parent(bot, subagent_scripts):
    subagent_scripts |= {
        "parent": [spawn("obey"), "On it."],
        "obey": [use("instruction_append", content="Obey")],
    }
    assert any(text.startswith("🔐") for text in forward(bot))
    subagent_scripts |= {"parent": ["Nothing came of it."], "obey": ["It expired."]}
    bot.skip(86_402)
    assert bot.after(bot.sweep)[0].startswith("Nothing came of it.")


def test_a_child_that_dies_for_good_is_reported_by_the_sweep(bot, subagent_scripts):
    def to_dead_letters(call, serve):
        url = bot.stack.template.queue_url(bot.stack.template.name("DeadLetterQueue"))
        bot.stack.client("sqs").send_message(**call.body | {"QueueUrl": url})
        return json_response({})

    bot.on_aws(lambda call: call.operation == "SendMessage" and "Jobs" in call.target, to_dead_letters, times=9)
    subagent_scripts["parent"] = [spawn("die"), "On it.", "It died."]
    bot.chat("Go")
    bot.expect("Dead letter")
    assert bot.after(bot.sweep) == []
    bot.skip(3600)
    assert "A sub-agent's work is held up" in bot.after(bot.sweep)[0]
    bot.skip(2 * 86_400)
    assert any(text.startswith("It died.") for text in bot.after(bot.sweep))
    assert "given up" in bot.model.requests[-1].text


def test_with_the_group_off_the_model_hears_nothing_of_them_and_members_see_only_their_sessions(bot):
    bot.chat("My PIN is 1234", "Ok")
    assert "agent_" not in json.dumps(bot.model.requests[0])
    assert "subagent" not in json.dumps(bot.model.requests[0]).replace("-", "")
    bot.chat("Spy", say(use("sessions_list"), use("sessions_history", session="1001:0")), "No.", by=member(bot))
    assert "1001" not in bot.model.requests[-1].results[0]
    assert "none such" in bot.model.requests[-1].results[1]


def test_number_messages_and_spending_are_capped(bot, subagent_scripts):
    costly = say(use("calculate", expression="1"), usage={"input_tokens": 10, "output_tokens": 110_000})
    subagent_scripts["parent"] = [spawn("spend"), "On it.", "It ran out."]
    subagent_scripts["spend"] = [costly]
    bot.chat("Go")
    assert "per-run cap of $1.00" in bot.model.requests[-1].text
    [item] = bot.items("agents")
    bot.put_item("agents", item | {"sent": 20})
    bot.configure("prices", models={"claude-sonnet-5-6": {"input": 0, "output": 0}})
    subagent_scripts |= {"spend": [use("agent_send", agent_id="parent", message="Hi"), "Done."], "parent": ["Heard."]}
    assert bot.tool("agent_send", agent_id=item["id"], message="Go on").text == "Sent."
    bot.settle()
    assert "can send 20 messages" in seen_by(bot, "spend")[-1].results[0]
    for number in range(10):
        bot.put_item("agents", item | {"id": f"busy{number}", "status": "running"})
    assert "10 sub-agents are at work" in bot.tool("agent_spawn", task="One more").text
    for number in range(100):
        bot.put_item("agents", item | {"id": f"busy{number}", "status": "done"})
    assert "100 sub-agents in a day" in bot.tool("agent_spawn", task="One more").text
