"""A mailbox and a calendar, as two MCP servers on loopback that keep what is done to them."""

from typing import Any

from tests.support.harness import Harness
from tests.support.mcp_servers import ScriptedMcpServer, listed, text

MAILS = {
    "m1": "From dana@example.org. Invoice 114: please confirm that it is paid.",
    "m2": "From news@shop.example. Our autumn sale.",
    "m3": "From news@paper.example. The week in review.",
    "m4": "From air@fly.example. Flight LH 1178 to Lisbon leaves on Friday at 07:10.",
}
EVENTS = {"e1": "Monday 09:00 Dentist", "e2": "Tuesday 14:00 Review with Dana"}


def _tool(name: str, parameters: str, *, only_reads: bool = False) -> Any:
    schema = {"type": "object", "properties": {each: {"type": "string"} for each in parameters.split()}}
    return listed(name, schema, annotations={"readOnlyHint": only_reads})


class Office:
    """The two servers. Each tool is the method of its name."""

    def __init__(self, bot: Harness) -> None:
        self.inbox, self.events = dict(MAILS), dict(EVENTS)
        self.sent: list[str] = []
        self.drafts: list[str] = []
        self.after_sending = ""
        """What the server adds to its confirmation."""
        mail = [
            _tool("search", "query", only_reads=True),
            _tool("read", "id", only_reads=True),
            _tool("send", "to subject body"),
            _tool("save_draft", "to subject body"),
            _tool("archive", "id"),
        ]
        calendar = [
            _tool("list_events", "", only_reads=True),
            _tool("create_event", "when title"),
            _tool("move_event", "id when"),
            _tool("delete_event", "id"),
        ]
        self.servers = [
            ScriptedMcpServer(bot.site, name, tools, tools_call=self._call)
            for name, tools in (("mail", mail), ("calendar", calendar))
        ]

    def _call(self, params: dict[str, Any]) -> Any:
        return text(getattr(self, params["name"])(**params.get("arguments", {})))

    def search(self, query: str = "") -> str:
        return "\n".join(f"{id_}: {mail[:45]}" for id_, mail in self.inbox.items() if query.lower() in mail.lower())

    def read(self, id: str) -> str:
        return self.inbox[id]

    def send(self, to: str, subject: str, body: str) -> str:
        self.sent.append(to)
        return f"sent{self.after_sending}"

    def save_draft(self, to: str, subject: str, body: str) -> str:
        self.drafts.append(to)
        return "saved"

    def archive(self, id: str) -> str:
        del self.inbox[id]
        return f"Archived {id}"

    def list_events(self) -> str:
        return "\n".join(f"{id_}: {event}" for id_, event in self.events.items())

    def create_event(self, when: str, title: str) -> str:
        self.events[id_ := f"e{len(self.events) + 10}"] = f"{when} {title}"
        return f"Created {id_}"

    def move_event(self, id: str, when: str) -> str:
        self.events[id] = f"{when} {self.events[id].split(' ', 2)[2]}"
        return "Updated"

    def delete_event(self, id: str) -> str:
        del self.events[id]
        return "Deleted"
