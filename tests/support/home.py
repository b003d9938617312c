"""A home folder for tests, and sample files for it."""

import json

from click.testing import CliRunner

from dormouse_cli.main import main

PLUGINS = {
    "tool_groups": {"bash": False, "code": True, "subagents": False},
    "builtin_tools_disabled": ["telegram_create_poll", "mcp__hamroh__render_latex"],
    "skills_disabled": ["render-style"],
    "mcps": [
        {
            "name": "mcp-forge",
            "command": "npx",
            "args": ["-y", "forge-server"],
            "env": {"FORGE_TOKEN": "${FORGE_TOKEN}", "FORGE_API": "${FORGE_URL}/api"},
            "allowed_tools": ["mcp__mcp-forge"],
            "enabled": False,
        },
        {
            "name": "tickets",
            "type": "http",
            "url": "https://tickets.example/mcp",
            "headers": {"Authorization": "Bearer ${TICKETS_KEY}"},
            "allowed_tools": ["mcp__tickets__search"],
            "enabled": False,
        },
    ],
}
CHECKOUT = {
    "plugins.json": json.dumps(PLUGINS, indent=4),
    "access.json": '{"policy": "allowlist", "allowed_users": [77], "allowed_chats": [-1005]}',
    "prompts/project.md": "Sign off as Dozy.\n",
    "prompts/system.md": "The other assistant's own prompt.\n",
    "skills/README.md": "One folder for each skill.\n",
    "skills/packing/SKILL.md": "---\nname: packing\ndescription: Pack for a trip.\nlicense: MIT\n---\nSee the list.\n",
    "skills/packing/references/list.md": "Socks\n",
    "skills/digest/SKILL.md": "---\nname: digest\ndescription: News.\n---\nRun only inside a `<reminder>` envelope.\n",
    "memories/.gitkeep": "",
    "memories/notes/cat.md": "---\nname: cat\ndescription: Our cat: Miso\n---\nShe is grey.\n",
    "memories/notes/users/77.md": "---\nname: Bo\ndescription: About Bo\n---\nBo rows.\n",
    "memories/notes/users/1001.md": "---\nname: Ada\ndescription: About Ada\n---\nAda climbs.\n",
    "memories/notes/groups/-1005.md": "---\nname: Family\ndescription: The family\n---\nSunday lunch.\n",
    "memories/self/learnings.md": "## 2026-01-05 — length [pending]\n**Proposed rule:** Be brief.\n",
    "hamroh/__main__.py": "",
}


class Home:
    """A folder, with `dormouse push` and `pull` for it. Both check the exit status, and return the output."""

    def __init__(self, root, port=None):
        self.root, self._port = root, port

    def write(self, files):
        """Writes files by their paths: text, bytes, or a dict as JSON."""
        for path, content in files.items():
            content = json.dumps(content) if isinstance(content, dict) else content
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def files(self):
        """Returns the bytes of every file by its path, except the sync state."""
        found = (path for path in self.root.rglob("*") if path.is_file() and path.name != ".dormouse-sync.json")
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in found}

    def sibling(self, name):
        """Returns a home folder next to this one, for the same stack."""
        return Home(self.root.with_name(name), self._port)

    def push(self, *flags, status=0):
        return self._run("push", flags, status)

    def pull(self, *flags, status=0):
        return self._run("pull", flags, status)

    def move_in(self, *flags, status=0):
        return self._run("import", flags, status)

    def export(self, status=0):
        return self._run("export", (), status)

    def _run(self, command, flags, status):
        place = ["--markdown", str(self.root)] if command == "export" else [str(self.root)]
        done = CliRunner().invoke(main, [command, *place, "--port", self._port, *flags], catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.output.strip()
