"""Fixtures for tests that run Chromium."""

import select
import socket

import pytest

from dormouse_chromium import bundle_paths
from dormouse_cli.local import chromium
from tests.support.chromium import ChromiumTools
from tests.support.site import Site


@pytest.fixture(scope="session", autouse=True)
def chromium_bundle(tmp_path_factory):
    """Points the tools at the layer's Chromium, with a scratch folder for this run."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in chromium.environment().items():
            patch.setenv(name, value)
        folder = tmp_path_factory.mktemp("chromium")
        patch.setattr(bundle_paths, "scratch", lambda: folder)
        yield


@pytest.fixture
def site():
    """A site that the browser may reach: as 127.0.0.1, and as another site, localhost, at `site.other`."""
    site = Site()
    site.other = f"http://localhost:{site.port}"
    yield site
    site.close()


@pytest.fixture
def private():
    """A TCP and a UDP socket that nothing may reach. `private.was_reached()` says whether anything did."""

    class PrivateSockets:
        tcp, udp = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
        udp.bind(("127.0.0.1", 0))
        port, udp_port = tcp.getsockname()[1], udp.getsockname()[1]
        url = f"http://127.0.0.1:{port}"

        def was_reached(self):
            return bool(select.select([self.tcp, self.udp], [], [], 0)[0])

    with PrivateSockets.tcp, PrivateSockets.udp:
        yield PrivateSockets()


@pytest.fixture
def tools(site, monkeypatch):
    """The browser and render tools, called in this process."""
    monkeypatch.setenv("DORMOUSE_ALLOW_PRIVATE_HOSTS", f"{site.authority}, localhost:{site.port}")
    chromium_tools = ChromiumTools()
    yield chromium_tools
    chromium_tools.close()
