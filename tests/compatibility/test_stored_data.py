"""What an earlier release stored is whole today, both as a data folder and restored from a backup."""

import hmac
import json
import re
import zipfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner
from mcp.server.auth.provider import AccessToken, RefreshToken
from mcp.shared.auth import OAuthClientInformationFull

from dormouse import clock
from dormouse_cli.main import main
from tests.compatibility.surface import RELEASES
from tests.support.dashboard import Api
from tests.support.harness import newest_button, wait_until
from tests.support.home import Home
from tests.support.mcp_servers import ScriptedMcpServer, listed
from tests.support.model import KEY, Model, text_of, use
from tests.support.provider import Provider
from tests.support.site import Site
from tests.support.terminal import RunningCli

LATER = 2 * 3600
"""The reminder and the task have fallen due by then, and nothing has expired."""
REPLIES = {
    "2468": "It is 2468.",
    "Check the price": "It fell to 30.",
    "Approved": "Booked.",
    "Who is my cat?": "Мисо.",
    "When do I row?": "On Sundays.",
    "Build 7": "Build 7 passed.",
}

pytestmark = pytest.mark.parametrize("release", RELEASES, scope="module")


class Opened:
    """A release's data in a running stack, with stand-ins at the addresses that the data names."""

    def __init__(self, release, form, folder, cleanup):
        source, self.folder = Path(__file__).with_name(release), folder
        self.facts = facts = json.loads((source / "facts.json").read_bytes())
        self.model = Model()
        cleanup.callback(self.model.server.close)
        self.model.otherwise = self._reply
        self.provider = cleanup.enter_context(closing(_once_free(Provider, facts["mcp_port"])))
        self.site = cleanup.enter_context(closing(_once_free(Site, facts["site_port"])))
        self.provider.clients = {
            each["client_id"]: OAuthClientInformationFull(**each) for each in facts["mcp"]["clients"]
        }
        self.provider.refresh = {each["token"]: RefreshToken(**each) for each in facts["mcp"]["refresh"]}
        self.provider.access = {each["token"]: AccessToken(**each) for each in facts["mcp"]["access"]}
        if form == "folder":
            with zipfile.ZipFile(source / "local-data.zip") as zipped:
                zipped.extractall(folder / "data")
        self.stack = cleanup.enter_context(
            RunningCli(
                folder,
                *("local", "--no-open", "--unconfined", "--data", "data"),
                later_by=facts["at"] + LATER - clock.now(),
                ANTHROPIC_API_KEY=KEY,
                ANTHROPIC_BASE_URL=self.model.url,
                DORMOUSE_TIMEZONE="Europe/Berlin",
                DORMOUSE_ALLOW_PRIVATE_HOSTS=self.site.authority,
            )
        )
        self.restored = self.cli("restore", str(source / "backup.zip")) if form == "backup" else ""
        for words in ["Water the plants\n\nLate", "It fell to 30.", *(["It is 2468."] if form == "folder" else [])]:
            self.stack.wait_for(words)

    def _reply(self, request):
        last = text_of(request.last)
        return next(reply for words, reply in reversed(REPLIES.items()) if words in last)

    def cli(self, *arguments, status=0):
        done = CliRunner().invoke(main, [*arguments, "--port", self.stack.port], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output

    def tool(self, name, status=0, /, **arguments):
        return self.cli("tool", name, json.dumps(arguments), status=status)

    def messages(self, chat=0):
        return self.stack.http.get("/chat/state").json()["chats"][chat]["messages"]

    def ask(self, text, words):
        """Returns the bot's next message that holds these words."""
        last = self.messages()[-1]["message_id"]
        self.stack.say(text)

        def answer():
            new = (each for each in self.messages() if each["message_id"] > last and each["from"]["is_bot"])
            return next((each for each in new if words in each["text"]), None)

        return wait_until(answer, repr(words))

    def press(self, label):
        """Presses a button until it is old enough to count. This stack's clock cannot be moved."""
        message, key = newest_button(self.messages(), label)
        act = {"kind": "press", "user_id": 1001, "chat_id": 1001, "message_id": message["message_id"]}

        def is_taken():
            update = self.stack.http.post("/chat/act", json=act | {"data": key["callback_data"]}).json()
            id_ = update["callback_query"]["id"]
            wait_until(lambda: id_ in self.stack.http.get("/chat/state").json()["answers"], "the toast")
            return not self.stack.http.get("/chat/state").json()["answers"][id_]

        wait_until(is_taken, "the press to count")

    def dashboard(self):
        link = newest_button([self.ask("/dashboard", "")], "Open the dashboard")[1]["url"]
        return Api(self, Api(self).redeem(link))


def _once_free(server, port):
    """Another run of these tests may have the port for a while."""

    def start():
        with suppress(OSError):
            return server(port=port)

    return wait_until(start, f"port {port}")


@pytest.fixture(scope="module")
def old(release, request, tmp_path_factory):
    with ExitStack() as cleanup:
        opened = Opened(release, request.param, tmp_path_factory.mktemp("release"), cleanup)
        yield opened
        assert not opened.model.rejections + opened.model.faults
        assert not [line for line in opened.stack.output.splitlines() if "ERROR" in line or "Traceback" in line]


def opened_as(*forms):
    return pytest.mark.parametrize("old", forms, indirect=True)


both = opened_as("folder", "backup")


@both
def test_the_chat_goes_on_and_the_waiting_approval_can_be_answered(old):
    old.ask("Who is my cat?", "Мисо.")
    assert "My cat is Мисо 🐈" in old.model.requests[-1].text
    assert "Saved memories/notes/cat.md." in old.model.requests[-1].text
    old.ask("/approve", "Book the trip")
    old.press("Approve")
    old.stack.wait_for("Booked.")
    old.ask("/undo", "my last answer")
    old.ask("/undo", "Who is my cat?")
    old.ask("/undo", "Book the trip" if old.restored else "Double 1234")  # An exchange that the release stored.
    old.ask("Who is my cat?", "Мисо.")
    assert "Double 1234" not in old.model.requests[-1].text


@both
def test_a_members_chat_goes_on_from_a_step_that_is_in_the_bucket(old):
    act = {"kind": "send", "user_id": 1002, "chat_id": 1002, "text": "When do I row?", "files": []}
    old.stack.http.post("/chat/act", json=act).raise_for_status()
    wait_until(lambda: "On Sundays." in [each["text"] for each in old.messages(chat=1)], "the answer")
    assert any("Good for you." in each.text and "When do I row?" in each.text for each in old.model.requests)


@both
def test_memory_with_its_versions_the_library_and_history_read(old):
    assert "The cat is Мисо 🐈." in old.tool("memory_read", path="notes/cat.md")
    assert "The cat is Tom." in json.dumps(old.dashboard()("GET memory/file", path="notes/cat.md")["earlier"])
    assert "Sign off as Dozy." in old.tool("instruction_read")
    assert "Socks" in old.tool("skill_read", name="packing", file="references/list.md")
    assert "Мисо" in old.tool("history_search", query="cat")
    assert "I row on Sundays" in old.tool("database_query", sql="SELECT text FROM messages WHERE chat_id = 1002")


@both
def test_what_fell_due_ran_once_and_the_rest_is_still_set(old):
    assert sum(text.startswith("⏰ Water the plants") for text in old.stack.texts()) == 1
    assert old.stack.texts().count("It fell to 30.") == 1
    assert "Midsummer" in old.tool("reminder_list")


@both
def test_files_the_workspace_a_sub_agents_result_and_a_published_page_read(old):
    assert "Oat milk" in old.tool("telegram_read_attachment", path=old.facts["attachment"])
    assert "print('kept')" in old.tool("read_file", path="src/a.py")
    old.model.will(use("agent_output", agent_id=old.facts["agent"]), lambda request: request.results[0])
    old.ask("What did it find?", "Trains run hourly.")
    origin = re.search(r"http://[\d.:]+", old.tool("canvas", action="publish", name="other", html="Other"))[0]
    assert "<h1>Plan</h1>" in httpx.get(origin + old.facts["canvas_path"], trust_env=False).text


def covers(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and covers(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(covers, now, then))
    return now == then


@both
def test_settings_are_as_they_were_and_hold(old):
    (home := Home(old.folder / "home", old.stack.port)).pull()
    for path, then in old.facts["home"].items():
        now = home.files()[path].decode()
        assert covers(json.loads(now), json.loads(then)) if path.endswith(".json") else now == then, path
    assert "rule" in old.tool("web_fetch", 1, url=f"{old.site.url}/bank")
    assert "/bank" not in old.site.paths
    old.ask("/timezone", "Asia/Tokyo")


@both
def test_what_was_spent_stays_spent(old):
    then, now = old.facts["spending"], old.dashboard()("GET spending")
    agent = f"agent:{old.facts['agent']}"
    assert now["by_account"][agent] == then["by_account"][agent] > 0
    assert now["daily_cap_usd"] == then["daily_cap_usd"] == 7


@opened_as("folder")
def test_the_turn_in_flight_ended_with_its_thinking_and_its_call_was_not_repeated(old):
    [request] = [each for each in old.model.requests if each.results == ["2468"]]
    assert request["messages"][-2]["content"][0]["type"] == "thinking"
    assert old.stack.texts().count("It is 2468.") == 1


@opened_as("folder")
def test_credentials_that_it_gave_out_or_kept_still_work(old):
    assert Api(old, old.facts["api_token"])(f"GET tools/calls/{old.facts['api_call']}")["result"] == "42"
    old.stack.http.post(
        "/nodes/check-in", json={}, headers={"Authorization": f"Bearer {old.facts['node_token']}"}
    ).raise_for_status()
    assert "laptop" in old.tool("nodes", action="list")
    signature = hmac.new(old.facts["event_secret"].encode(), body := b'{"text": "Build 7"}', "sha256").hexdigest()
    old.stack.http.post("/events/builds", content=body, headers={"X-Hub-Signature-256": f"sha256={signature}"})
    old.stack.wait_for("Build 7 passed.")
    forge = ScriptedMcpServer(old.site, "forge", [listed("issues")])
    assert "issues got" in old.tool("mcp__forge__issues")
    assert (forge.headers[-1]["X-Token"], forge.headers[-1]["X-Team"]) == ("dummy-forge-value", "dummy-team-value")
    old.tool("browser_navigate", url=old.site.at("/again", "Hello again"))
    assert [each.cookies.get("who") for each in old.site.requests if each.path == "/again"] == ["ada"]


@opened_as("folder")
def test_the_mcp_sign_in_works_is_refreshed_and_can_be_revoked(old):
    assert "Two letters" in old.tool("mcp__mail__inbox")
    old.provider.access.clear()
    assert "Two letters" in old.tool("mcp__mail__inbox")
    old.ask("/disconnect mail", "it has revoked them")
    assert old.provider.access == old.provider.refresh == {}


@opened_as("backup")
def test_a_restore_names_what_no_backup_holds(old):
    assert "`dormouse secret set`: FORGE_TOKEN" in old.restored
    assert "/events secret NAME: builds" in old.restored
    old.ask("/mcp refresh", "the owner must sign in")
