"""Signs in to the dashboard, and calls its API."""

import httpx

from tests.support.harness import newest_button


def link(bot):
    """Returns a new sign-in link, from `/dashboard`."""
    bot.chat("/dashboard")
    return newest_button(bot.sent(), "Open the dashboard")[1]["url"]


class Api:
    """A client of the dashboard's API: `api("GET path", status, **fields)` checks the status and returns the JSON."""

    def __init__(self, bot, token=None):
        self.bot, self.token = bot, token

    def redeem(self, url, status=201):
        """Trades a sign-in link for a session's token."""
        return self("POST session", status, ticket=url.rpartition("/")[2]).get("token")

    def send(self, route, **request):
        method, path = route.split()
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        url = f"{self.bot.stack.url}/api/{path}"
        return httpx.request(method, url, headers=headers, timeout=40, trust_env=False, **request)

    def __call__(self, route, status=200, /, **fields):
        where = "params" if route.startswith(("GET", "DELETE")) else "json"
        response = self.send(route, **{where: fields})
        assert response.status_code == status, response.text
        return response.json()

    def execute(self, **call):
        """Runs a tool, and polls until it has a result. On a busy machine even a quick call may outlast the wait."""
        response = self.send("POST tools/execute", **call)
        while response.status_code == 202:
            response = self.send(f"GET tools/calls/{response.json()['id']}", params={"wait": 20})
        return response.json()


def signed_in(bot):
    return Api(bot, Api(bot).redeem(link(bot)))


def spend(bot, day, account, amount, person=None, model="", **tokens):
    """Stores a day's details of spending. With no person, they are as the first release stored them."""
    key = f"use:{day:%d}:{account}" + (f" {person} {model}" if person else "")
    counts = {"input": 0, "output": 0, "cache_read": 0, "cache_write": 0} | tokens
    bot.put_item("spending", {"period": f"{day:%Y-%m}", "key": key, "for_answers": amount, **counts})
