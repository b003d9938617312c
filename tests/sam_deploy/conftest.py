"""Fixtures for the real `sam build` and `sam deploy`, into ministack with IAM enforced.

None of our own runner takes part.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from dormouse_cli.connection import local_client
from tests.support.harness import wait_until

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools"
BUILD = TOOLS / "sam-build"
SOURCES = ("template.yaml", "samconfig.toml", "requirements/sam.txt", "functions/**/*", "layers/**/*")


def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.timeout(1800))


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    """Lets tests wait longer, since every function starts cold here."""
    monkeypatch.setattr("tests.support.harness.WAIT_SECONDS", 240)


class Sam:
    """Runs the SAM CLI, and makes AWS clients, both pointed at the port that it picks for ministack."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.endpoint = f"http://127.0.0.1:{self.port}"
        self.folder, self.built = folder, BUILD / "build"
        # SAM would otherwise ask the internet for its latest version.
        (folder / "metadata.json").write_text(json.dumps({"lastVersionCheck": time.time(), "telemetryEnabled": False}))
        self.environment = os.environ | {
            "AWS_ENDPOINT_URL": self.endpoint,
            "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
            "__SAM_CLI_APP_DIR": str(folder),
        }

    def run(self, program, *arguments, check=True, answers=None):
        """Runs a program of SAM's virtual environment in the checkout, with `answers` as its input."""
        command = [TOOLS / "sam/bin" / program, *arguments]
        done = subprocess.run(
            command,
            cwd=ROOT,
            env=self.environment,
            input=answers or "",
            capture_output=True,
            text=True,
            start_new_session=True,
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def client(self, service):
        return local_client(service, self.endpoint, "testing")


@pytest.fixture(scope="session")
def sam(tmp_path_factory):
    return Sam(tmp_path_factory.mktemp("sam"))


@pytest.fixture(scope="session")
def built(sam):
    """Runs `sam build`, unless the last build was of these very sources. Checks that run side by side share it."""
    stamp, digest = BUILD / "sources.sha256", _digest_of_sources()
    BUILD.mkdir(exist_ok=True)
    with (BUILD / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (stamp.exists() and stamp.read_text() == digest):
            stamp.unlink(missing_ok=True)
            sam.run("sam", "build", "--build-dir", sam.built, "--cache-dir", BUILD / "cache")
            stamp.write_text(digest)


def _digest_of_sources():
    digest = hashlib.sha256()
    for path in sorted(path for pattern in SOURCES for path in ROOT.glob(pattern)):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(f"{path.relative_to(ROOT)}\0{path.stat().st_size}\0".encode() + path.read_bytes())
    return digest.hexdigest()


@contextlib.contextmanager
def running_ministack(sam, **more):
    """Runs ministack on SAM's port, under the limits in `limits.json` of SAM's folder."""
    settings = {"BIND_HOST": "127.0.0.1", "GATEWAY_PORT": str(sam.port), "SFTP_ENABLED": "0", "IOT_MTLS_ENABLED": "0"}
    (limits := sam.folder / "limits.json").write_text("{}")
    command = [TOOLS / "ministack/bin/python", "-P", Path(__file__).with_name("run_ministack.py"), limits]
    with (sam.folder / "ministack.log").open("w") as log:
        environment = sam.environment | settings | {"TMPDIR": str(sam.folder)} | more
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def is_up():
        assert process.poll() is None, (sam.folder / "ministack.log").read_text()
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{sam.endpoint}/_ministack/health", trust_env=False).is_success

    try:
        wait_until(is_up, "ministack")
        yield
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(scope="session")
def ministack(sam):
    """Runs ministack with IAM enforced, and gives the `Sam`."""
    with running_ministack(sam, AUTH="true"):
        yield sam
