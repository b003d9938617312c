"""Chooses how commands are confined on this computer, and passes that on to the functions that run them."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from dormouse.runtime import env_vars
from dormouse.tools.handover import WORKSPACE, Sandbox
from dormouse_cli import template
from dormouse_cli.local.sandbox.egress_proxy import EgressProxy

FUNCTIONS = ("ToolWorkspaceFunction", "McpStdioFunction")
FLAG = "--unconfined"
ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc")
USUAL_DEVICES = ("--dev", "/dev")
# No /dev/fd, /dev/shm or ptys. The layer's programs do without them, and this computer's do not.
LAMBDA_DEVICES = (
    *(word for name in ("null", "zero", "full", "random", "urandom") for word in ("--dev-bind", *[f"/dev/{name}"] * 2)),
    *("--symlink", "/proc/self/fd/0", "/dev/stdin"),
    *("--symlink", "/proc/self/fd/1", "/dev/stdout"),
    *("--symlink", "/proc/self/fd/2", "/dev/stderr"),
)
SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Never all of /etc, where this user may be able to read keys.
FROM_ETC = (
    *("alternatives", "fonts", "group", "hosts", "ld.so.cache", "localtime", "nsswitch.conf", "passwd"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust", "ca-certificates"),
)
CA_VARIABLES = (
    "SSL_CERT_FILE",
    "GIT_SSL_CAINFO",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
)
RUN_FOLDER = "/run/dormouse"


@dataclass(frozen=True)
class Confinement:
    """How commands run here: inside bubblewrap, unconfined, or not at all."""

    kind: Literal["bubblewrap", "unconfined", "refused"]
    summary: str
    """A sentence for a person that says how commands run, and why."""
    layer: Path | None
    """The folder with the layer's programs, if `make programs` has built them."""

    def environment(self, scratch: Path, given: Mapping[str, str], cleanup: ExitStack) -> dict[str, str]:
        """Returns what to add to the variables of a function whose temporary folder is `scratch`.

        With bubblewrap it also starts an egress proxy, which ends when `cleanup` is closed.
        """
        ca_file = os.environ.get("SSL_CERT_FILE", "")
        if self.kind == "bubblewrap":
            hosts = env_vars.ALLOW_PRIVATE_HOSTS
            proxy = EgressProxy(scratch / "proxy", hosts.parse(given.get(hosts.name, "")))
            cleanup.callback(proxy.close)
            if self.layer:  # No command can write to them here, so all environments can share one copy.
                (scratch / "programs").symlink_to(self.layer / "unpacked")
            sandbox = Sandbox(
                launcher=_launcher(scratch, proxy, ca_file, LAMBDA_DEVICES if self.layer else USUAL_DEVICES),
                path=f"{Path(_python()).parent}:{Sandbox().path}",
                environment=dict.fromkeys(CA_VARIABLES, f"{RUN_FOLDER}/trusted.pem") if ca_file else {},
            )
        elif self.kind == "unconfined":
            venv_programs = Path(sys.executable).parent if sys.prefix != sys.base_prefix else None
            path = os.pathsep.join(each for each in os.get_exec_path() if Path(each) != venv_programs)
            sandbox = Sandbox(path=path, environment=dict.fromkeys(CA_VARIABLES, ca_file) if ca_file else {})
        else:
            sandbox = Sandbox(refusal=self.summary)
        places = [os.environ.get("PYTHONPATH", ""), str(self.layer or "")]
        return {env_vars.SANDBOX.name: sandbox.model_dump_json(), "PYTHONPATH": os.pathsep.join(filter(None, places))}


def find(*, may_be_unconfined: bool = False) -> Confinement:
    """Returns the confinement that `dormouse local` would use here, with or without its flag."""
    built = template.default_path().parent / ".tools/workspace"
    layer = built if sys.platform == "linux" and (built / "unpacked/.unpacked").is_file() else None
    programs = "the layer's programs" if layer else "this computer's programs"
    if sys.platform == "win32":
        return Confinement("refused", "Commands cannot run on Windows. Start Dormouse in WSL.", None)
    if (fault := _bubblewrap_fault()) is None:
        summary = f"Commands are confined by bubblewrap to the workspace, {programs} and the public internet."
        return Confinement("bubblewrap", summary, layer)
    if may_be_unconfined:
        summary = f"Commands are NOT confined, since {fault}. They use {programs}, and can do all that you can."
        return Confinement("unconfined", summary, layer)
    summary = f"Commands are refused, since {fault}. Install bubblewrap (Linux), or start `dormouse local {FLAG}`."
    return Confinement("refused", summary, None)


@cache
def _bubblewrap_fault() -> str | None:
    """Returns why bubblewrap cannot be used here, or None if it works."""
    if not (program := shutil.which("bwrap")):
        return "bubblewrap is not installed"
    try:
        command = [program, *ISOLATION, *USUAL_DEVICES, *_system(), _python(), "-I", "-S", "-c", ""]
        result = subprocess.run(command, capture_output=True, text=True, timeout=20, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not work here ({type(error).__name__})"
    return f"bubblewrap does not work here ({result.stderr.strip()[-200:]})" if result.returncode else None


def _launcher(scratch: Path, proxy: EgressProxy, ca_file: str, devices: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the bubblewrap command line that goes before a command."""
    return (
        *(shutil.which("bwrap") or "bwrap", *ISOLATION, *devices),
        *("--bind", str(scratch / "tmp"), "/tmp"),
        *_system(),
        *("--bind", str(scratch / "workspace"), WORKSPACE),
        *("--ro-bind-try", str(scratch / "programs"), "/tmp/programs"),
        *("--ro-bind", str(proxy.path), f"{RUN_FOLDER}/proxy"),
        *("--ro-bind", str(Path(__file__).with_name("inside.py")), f"{RUN_FOLDER}/inside.py"),
        *(("--ro-bind-try", ca_file, f"{RUN_FOLDER}/trusted.pem") if ca_file else ()),
        *("--remount-ro", "/", "--"),
        *(_python(), "-I", "-S", f"{RUN_FOLDER}/inside.py"),
        *(f"{RUN_FOLDER}/proxy", ",".join(map(str, proxy.loopback_ports))),
    )


def _system() -> list[str]:
    """Returns bubblewrap's arguments that mount the system's programs and Python, read-only."""
    python = [
        f"{prefix}/{part}" for prefix in {sys.base_prefix, str(Path(_python()).parents[1])} for part in ("bin", "lib")
    ]
    places = [
        *SYSTEM_FOLDERS,
        *(f"/etc/{name}" for name in FROM_ETC),
        *(each for each in python if not each.startswith("/usr/")),
    ]
    return [word for place in places for word in ("--ro-bind-try", place, place)]


def _python() -> str:
    """Returns the path of this Python, outside any virtual environment."""
    return os.path.realpath(getattr(sys, "_base_executable", sys.executable))
