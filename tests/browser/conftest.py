import select
import socket

import pytest

from dormouse_chromium import bundle_paths
from dormouse_cli.local import chromium
from tests.support.chromium import Bench
from tests.support.site import Site


@pytest.fixture(scope="session", autouse=True)
def kit(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in chromium.environment().items():
            patch.setenv(name, value)
        folder = tmp_path_factory.mktemp("chromium")
        patch.setattr(bundle_paths, "scratch", lambda: folder)
        yield


@pytest.fixture
def site():
    """Allowed, as 127.0.0.1 and as another site, localhost."""
    site = Site()
    site.other = f"http://localhost:{site.port}"
    yield site
    site.close()


@pytest.fixture
def private():
    """A TCP and a UDP socket that nothing may reach. `private.was_reached()` says whether anything did."""

    class Private:
        tcp, udp = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
        udp.bind(("127.0.0.1", 0))
        port, udp_port = tcp.getsockname()[1], udp.getsockname()[1]
        url = f"http://127.0.0.1:{port}"

        def was_reached(self):
            return bool(select.select([self.tcp, self.udp], [], [], 0)[0])

    with Private.tcp, Private.udp:
        yield Private()


@pytest.fixture
def do(site, monkeypatch):
    monkeypatch.setenv("DORMOUSE_ALLOW_PRIVATE_HOSTS", f"{site.authority}, localhost:{site.port}")
    bench = Bench()
    yield bench
    bench.close()
