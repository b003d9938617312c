from dormouse_cli.local import samples
from dormouse_cli.local.aws.remote import Remote
from dormouse_cli.local.server import Server


def test_containers_get_their_name_for_this_computer_and_a_browser_does_not(bot):
    variables = samples.files(bot.stack, "host.docker.internal")["env.json"]["Parameters"]
    assert variables["DORMOUSE_AWS_ENDPOINT"] == f"http://host.docker.internal:{bot.stack.server.port}"
    assert variables["DORMOUSE_API_URL"].rstrip("/") == bot.stack.url
    assert variables["DORMOUSE_CANVAS_URL"] == bot.stack.canvas.url


def test_start_lambda_is_waited_for_in_one_line(bot, caplog):
    (gone := Server(print)).close()
    remote, function = Remote(gone.url), bot.stack.functions.by_name["dormouse-local_webhook"]
    assert [remote(function, {}).failed for _ in range(2)] == [True, True]
    assert caplog.messages == [f"Waiting for `sam local start-lambda` at {gone.url}."]
