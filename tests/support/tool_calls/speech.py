"""Calls the text-to-speech tool."""

from tests.support.model import use


def call_tools(check):
    # Neither stack can speak: the local one refuses once IAM has let both calls pass, and ministack has no Polly.
    # tests/speech/test_tts.py goes on to Telegram under the same role.
    result = check.call(use("tts", text="Good morning"), "Amazon Polly answered")
    assert "AccessDeniedException" not in result
