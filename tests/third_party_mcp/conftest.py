"""Fixtures that install and start MCP servers that others wrote, from pinned copies on this machine."""

import base64
import hashlib
import io
import json
import subprocess
import tarfile
from pathlib import Path

import pytest

from dormouse_cli.local.sandbox import confinement
from dormouse_cli.local.server import json_response
from tests.support import harness
from tests.support.mcp_setup import push  # noqa: F401

TOOLS = Path(__file__).parents[2] / ".tools"
INSTALLED = TOOLS / "mcp-servers"
# The server would listen on every address, and has no setting for that.
ON_LOOPBACK = """
import net from "node:net";
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log("port", this.address().port));
};
"""


@pytest.fixture(autouse=True)
def _with_the_layer(monkeypatch):
    monkeypatch.setattr(harness, "WAIT_SECONDS", 300)
    applies = confinement.find()
    assert applies.kind == "bubblewrap" and applies.layer, applies.summary


@pytest.fixture(scope="session")
def packages():
    """Each pinned package's manifest and tarball."""
    found = []
    for path in json.loads((INSTALLED / "package-lock.json").read_text())["packages"]:
        if path:
            with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", compresslevel=1) as tar:
                tar.add(INSTALLED / path, "package", filter=lambda each: None if "/node_modules" in each.name else each)
            found.append((json.loads((INSTALLED / path / "package.json").read_text()), packed.getvalue()))
    return found


@pytest.fixture
def registries(bot, packages):
    """The variables with which npx and uvx install the pinned servers from this test's site, and nowhere else."""
    versions = {}
    for number, (manifest, tarball) in enumerate(packages):
        url = bot.site.at(f"/tarballs/{number}.tgz", tarball, "application/octet-stream")
        integrity = f"sha512-{base64.b64encode(hashlib.sha512(tarball).digest()).decode()}"
        dist = {"dist": {"tarball": url, "integrity": integrity}}
        versions.setdefault(manifest["name"], {})[manifest["version"]] = manifest | dist
    for name, known in versions.items():
        document = {"name": name, "versions": known, "dist-tags": {"latest": max(known)}}
        bot.site.at(f"/npm/{name}", lambda _, document=document: json_response(document))
    wheels = [
        bot.site.at(f"/wheels/{each.name}", each.read_bytes(), "application/zip") for each in INSTALLED.glob("*/*.whl")
    ]
    index = bot.site.at("/wheels/", "".join(f'<a href="{url}">{url.rpartition("/")[2]}</a>' for url in wheels))
    return {
        "NPM_CONFIG_REGISTRY": f"{bot.site.url}/npm/",
        "UV_DEFAULT_INDEX": f"{bot.site.url}/none/",
        "UV_FIND_LINKS": index,
    }


@pytest.fixture
def listening(tmp_path_factory):
    """`listening(transport)` starts server-everything, and returns its address."""
    started, preload = [], tmp_path_factory.mktemp("node") / "loopback.mjs"
    preload.write_text(ON_LOOPBACK)

    def start(transport):
        program = INSTALLED / "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
        command = [TOOLS / "workspace/unpacked/bin/node", "--import", preload, program, transport]
        started.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, env={}, text=True))
        return "http://127.0.0.1:" + next(line.split()[1] for line in process.stdout if line.startswith("port "))

    yield start
    for process in started:
        process.kill()
        process.communicate()
