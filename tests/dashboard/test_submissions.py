"""A form that is sent twice gets the same page, and nobody else does."""

import re

import httpx
import pytest

from tests.support.harness import newest_button


@pytest.fixture
def form(bot):
    """Posts the form of a source's secret, as the browser that opened it or with other fields."""
    bot.chat("/events add github Tell me of new issues")
    url = newest_button(bot.sent(), "Get its secret")[1]["url"]
    nonce = re.search('name="nonce" value="(.*?)"', httpx.get(url, trust_env=False).text)[1]
    return lambda **fields: httpx.post(url, data={"nonce": nonce, "value": ""} | fields, trust_env=False, timeout=40)


def test_only_the_same_submission_gets_the_page_again_and_only_for_a_while(bot, form):
    first = form()
    secret = re.search("<code>(.*)</code>", first.text)[1]
    assert form().text == first.text
    assert secret not in str(bot.items("config"))
    stored = bot.items("config")
    assert [form(**other).status_code for other in ({"nonce": "0" * 64}, {"nonce": ""}, {"value": "x" * 20})] == [
        410
    ] * 3
    assert bot.items("config") == stored
    assert len([call for call in bot.aws_calls if call.operation == "PutParameter"]) == 1
    bot.skip(121)
    assert form().status_code == 410


def test_a_submission_that_failed_before_it_used_the_link_can_be_repeated(bot, form):
    bot.expect("AccessDenied")
    bot.on_aws(
        lambda call: call.operation == "DeleteItem", lambda call, serve: call.refusal(400, "AccessDeniedException", "")
    )
    assert form().status_code == 500
    assert "<code>" in form().text


@pytest.mark.parametrize("skip", [0, 1], ids=["the claim's answer is lost", "the page cannot be kept"])
def test_a_fault_in_keeping_the_page_does_not_hide_the_secret(bot, form, skip):
    def fail(call, serve):
        serve(call)
        return call.refusal(400, "ValidationException", "") if skip else call.refusal(500, "InternalServerError", "")

    bot.on_aws(lambda call: call.operation == "PutItem" and "ticket:submission:" in str(call.body), fail, skip=skip)
    assert "<code>" in form().text
