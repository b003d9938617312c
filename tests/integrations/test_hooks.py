import json
import threading

import pytest
import wasmtime

from dormouse.configuration.hooks import Hook
from dormouse_cli.home.folder import Folder, HomeError
from dormouse_cli.home.hooks import EVENTS, HooksPart
from dormouse_hooks import runner
from tests.support.home import Home
from tests.support.model import use

EVENT = {"event": "error", "payload": "Grüße"}
WASI = """(module
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_prestat_get" (func $folder (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory (export "memory") 1) (func (export "_start") {}))"""
ECHO = """(i32.store (i32.const 0) (i32.const 16)) (i32.store (i32.const 4) (i32.const 60000))
  (drop (call $read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 4)))
  (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))"""
SLEEP = """(i32.store (i32.const 16) (i32.const 1)) (i64.store (i32.const 24) (i64.const 600000000000))
  (drop (call $poll (i32.const 0) (i32.const 64) (i32.const 1) (i32.const 128)))"""
GROW = "(if (i32.lt_s (memory.grow (i32.const 32)) (i32.const 0)) (then (call $exit (i32.const 12))))"


def module(body):
    return bytes(wasmtime.wat2wasm(WASI.format(body)))


def test_a_command_gets_its_arguments_as_they_are_and_none_of_the_function_s_environment(tmp_path):
    def run(command, *args, **more):
        return runner.run(Hook(command=command, args=args, **more), EVENT, tmp_path)

    assert json.loads(run("cat").output) == EVENT
    assert run("echo", "$HOME; `id` *").output == "$HOME; `id` *"
    assert "AWS_" not in run("env").output
    assert run("sh", "-c", "echo oops >&2; exit 3") == runner.HookResult("failed", 3, "oops")
    flood = run("yes", timeout_ms=500)
    assert (flood.verdict, len(flood.output) < 5000) == ("timed out", True)
    assert run("hooks/gone").output == "It could not start: No such file or directory."


def test_a_module_is_held_to_its_time_and_memory_and_has_no_files(tmp_path):
    def run(name, body, **limits):
        (tmp_path / name).write_bytes(module(body))
        return runner.run(Hook(wasm=name, **limits), EVENT, tmp_path)

    assert run("spin", "(loop (br 0))", timeout_ms=100).verdict == "timed out"
    assert run("sleep", SLEEP, timeout_ms=100).verdict == "timed out"
    assert (run("grow", GROW, memory_mb=2).status, run("grow", GROW, memory_mb=3).status) == (12, 0)
    assert run("files", "(call $exit (call $folder (i32.const 3) (i32.const 0)))").status == 8  # EBADF
    assert "unreachable" in run("trap", "unreachable").output


@pytest.mark.parametrize(
    ("hooks", "file", "words"),
    [
        ({"tool_cal": []}, b"", 'Did you mean "tool_call"?'),
        ({"error": [{"args": []}]}, b"", 'hooks.error[0]: give either "command" or "wasm"'),
        ({"error": [{"command": "cat", "timeout_ms": 0}]}, b"", "timeout_ms"),
        ({"error": [{"command": "hooks/b"}]}, b"", 'there is no file "hooks/b"'),
        ({"error": [{"command": "python3", "args": ["hooks/b.py"]}]}, b"", 'there is no file "hooks/b.py"'),
        ({"error": [{"command": "hooks/a"}]}, b"echo", "begin it with a line such as #!/bin/sh"),
        ({"error": [{"wasm": "hooks/a"}]}, b"", "not a WASI"),
        ({"error": [{"wasm": "hooks/a"}]}, b"\xff\xfe\x01", "not a WASI"),
        ({"error": [{"wasm": "hooks/a"}]}, b'(module (import "env" "f" (func)))', "env::f"),
        ({"error": [{"wasm": "hooks/a"}]}, b"(module)", "exports no _start"),
    ],
)
def test_a_hook_that_could_not_run_is_refused(tmp_path, hooks, file, words):
    Home(tmp_path).write({"hooks.json": {"hooks": hooks}, "hooks/a": file})
    with pytest.raises(HomeError) as refusal:
        HooksPart().in_folder(Folder(tmp_path))
    assert words in refusal.value.message


def hook_records(bot, hook):
    records = [json.loads(line) for line in bot.logs if '"message":"Hook ' in line]
    return [record for record in records if record["hook"] == hook]


def test_pushed_hooks_hear_all_eight_events_in_order_and_their_output_is_logged(bot, home):
    bot.chat("Hi", "Hello")
    assert not [call for call in bot.aws_calls if "hooks" in call.target]
    lacking = {"hooks.json": {"hooks": {"error": [{"command": "hooks/a"}]}}, "hooks/a": "#!/usr/bin/env no-such-lisp"}
    assert 'hooks/a: the function that runs hooks has no command "no-such-lisp"' in home.write(lacking).push(status=1)

    hooks = {event: [{"command": "./hooks/a"}] for event in EVENTS}
    hooks["turn_complete"].append({"wasm": "hooks/echo.wasm"})
    hooks["llm_request"].append({"command": "sleep", "args": ["60"], "timeout_ms": 50})
    script = "\ufeff#!/bin/sh\r\ncat\r\n"
    home.write({"hooks.json": {"hooks": hooks}, "hooks/a": script, "hooks/echo.wasm": module(ECHO)}).push()
    assert home.push() == "Nothing to push."
    assert bot.chat("1/0?", use("calculate", expression="1/0"), "Grüße") == ["Grüße"]
    events = sorted((json.loads(each["output"]) for each in hook_records(bot, "hooks/a")), key=lambda e: e["timestamp"])
    assert [each["event"] for each in events] == [
        *("agent_start", "llm_request", "llm_response", "tool_call_start", "tool_call", "error"),
        *("llm_request", "llm_response", "turn_complete", "agent_end"),
    ]
    assert (events[4]["payload"]["arguments"], events[4]["payload"]["success"]) == ({"expression": "1/0"}, False)
    assert events[-1]["payload"]["outcome"] == "completed"
    assert json.loads(hook_records(bot, "hooks/echo.wasm")[0]["output"])["payload"]["reply"] == "Grüße"
    assert hook_records(bot, "sleep")[0]["message"] == "Hook timed out"
    assert bot.stack.roles.of_function["HooksFunction"] == []

    copy = home.sibling("copy")
    copy.pull()
    assert copy.files()["hooks/a"] == b"#!/bin/sh\ncat\n"
    assert copy.push() == "Nothing to push."
    (home.root / "hooks.json").unlink()
    home.push("--prune")
    bot.aws_calls.clear()
    bot.chat("Hi", "Hello")
    assert not bot.invocations("hooks")


def test_a_turn_neither_waits_for_the_hooks_function_nor_fails_with_it(bot):
    bot.configure("hooks", by_event={"agent_start": [{"command": "true"}]})
    gate = threading.Event()

    def hang_then_fail(call, serve):
        gate.wait(60)
        return call.refusal(500, "ServiceException", "No")

    trap = bot.on_aws(lambda call: call.target.endswith("_hooks"), hang_then_fail, times=2)
    assert [bot.chat("Hi", "One"), bot.chat("Hi", "Two")] == [["One"], ["Two"]]
    assert trap.triggered
    gate.set()
