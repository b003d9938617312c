"""Commands in the workspace, where the function itself is the sandbox."""

from tests.support.model import use
from tests.support.shell_commands import COMMANDS
from tests.support.workspace import enable_workspace, sh


def test_a_command_is_approved_run_and_its_output_sent(bot):
    enable_workspace(bot)
    bot.chat("Compare them", use("bash", command="comm -12 <(seq 3) <(seq 3 5); id -u"))
    bot.model.will(lambda request: "Same" if "3\n993" in request.text else request.text[-500:])
    assert bot.press("Approve")[-1] == "Same"


def test_commands_work_without_what_lambda_lacks(bot):
    enable_workspace(bot)
    assert {command: sh(bot, command) for command in COMMANDS} == COMMANDS


def test_process_substitution_survives_a_command_that_removes_its_link(bot):
    enable_workspace(bot)
    assert sh(bot, "rm /tmp/fd && echo gone") == "gone"
    assert sh(bot, "cat <(echo back)") == "back"


def test_a_script_for_lambda_s_own_bash_is_told_how_to_run(bot):
    enable_workspace(bot)
    script = "printf '#!/bin/bash\\ncat <(echo fine)\\n' > a.sh; chmod +x a.sh"
    assert "run it as `bash FILE`" in sh(bot, f"{script}; ./a.sh")
    assert sh(bot, "bash a.sh") == "fine"
