"""Support for the workspace's tests: its file tools with no stack around them, and a git host."""

import datetime
import ipaddress
import json
import os
import ssl
import subprocess
import uuid
from contextlib import contextmanager
from importlib import import_module

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from werkzeug import Response

from dormouse.identity import Caller, Conversation, Role
from dormouse.tools.handover import DiskAccess, DiskArchive, Handover
from dormouse.tools.spec import Effect
from dormouse.tools.wire import CallContext, ToolError, ToolResult
from dormouse_cli.connection import LOCAL_STACK
from dormouse_cli.local.server import Server
from dormouse_tools.workspace import declarations
from dormouse_tools.workspace.disk.mirror import Mirror
from dormouse_tools.workspace.disk.paths import WorkspaceFiles

FUNCTION = "ToolWorkspaceFunction"
TOKEN = "the-owners-git-token"
KEY = "ghp_" + "A1b2" * 9


class DiskStore:
    """Keeps a workspace's disk between calls, in place of the agent and the bucket."""

    def __init__(self):
        self.objects, self.parts, self.fetched = {}, (), []
        self.server = Server(self._serve)

    def access(self, to_write=True):
        """Returns the URLs that a call is handed: to read the archives, and perhaps to write the next."""
        name, url = uuid.uuid4().hex, self.server.url
        urls = tuple(f"{url}/{part.name}" for part in self.parts)
        return DiskAccess(parts=self.parts, urls=urls, next_name=name, next_url=f"{url}/{name}" if to_write else None)

    def commit(self, access, change):
        """Adds the archive that a call wrote, if any, in place of those that its change does not keep."""
        if change:
            self.parts = (*self.parts[: change.keeps], DiskArchive(name=access.next_name, size=change.size))

    def _serve(self, request):
        name = request.path[1:]
        if request.method == "PUT":
            self.objects[name] = request.get_data()
            return Response()
        self.fetched.append(name)
        return Response(self.objects[name]) if name in self.objects else Response(status=404)


class InProcessWorkspace:
    """Calls the workspace tools that start no command, in this process, as one conversation would.

    `workspace(name, **arguments)` returns the text of a call that must succeed.
    """

    def __init__(self, root, disk_store, monkeypatch):
        self.root, self.disk_store, self.seen, self.denied = root, disk_store, {}, ()
        self.mirror = Mirror(root)
        monkeypatch.setattr(declarations, "_mirror", lambda: self.mirror)

    def put(self, files):
        """Stores files by their paths. Each is text, bytes, or a function that makes something at the path."""

        def write(disk: WorkspaceFiles):
            for name, content in files.items():
                (place := disk.root / name).parent.mkdir(parents=True, exist_ok=True)
                if callable(content):
                    content(place)
                else:
                    place.write_bytes(content.encode() if isinstance(content, str) else content)
            return ""

        self._call(lambda context: declarations.on_disk(context, write), True)

    def result(self, name, /, **arguments):
        tool = getattr(import_module(f"dormouse_tools.workspace.{name}"), name)
        to_write = tool.declaration.effect is not Effect.READ_ONLY
        return self._call(lambda context: tool.function(context, **tool.bind(arguments)), to_write)

    def __call__(self, name, /, **arguments):
        result = self.result(name, **arguments)
        assert not result.is_error, result.text
        return result.text

    def refusal(self, name, /, **arguments):
        """Returns the text of a call that must fail and store nothing."""
        before = self.disk_store.parts
        result = self.result(name, **arguments)
        assert result.is_error and self.disk_store.parts == before, result.text
        return result.text

    def stored(self, name):
        """Returns a file's bytes as a cold environment finds them."""
        self.mirror = Mirror(self.root)
        self("list_dir")
        return (self.root / name).read_bytes()

    def _call(self, function, to_write):
        access = self.disk_store.access(to_write)
        context = CallContext(
            call_id="c",
            conversation=Conversation(chat_id=1),
            caller=Caller(user_id=1, name="Ada", role=Role.OWNER),
            seen=self.seen,
            denied=self.denied,
            handover=Handover(disk=access),
        )
        try:
            result = function(context)
        except ToolError as error:
            return ToolResult.error(str(error))
        self.disk_store.commit(access, result.change)
        self.seen = self.seen | result.seen
        return result


def enable_workspace(bot):
    bot.configure("plugins", tool_groups={"code": True, "bash": True})


def force_cold_start(bot):
    """Ends the workspace function's processes, so that the next call finds an empty /tmp."""
    bot.stack.processes.kill(FUNCTION, idle_too=True)


def sh(bot, command, **more):
    """Runs a command with the `bash` tool, and returns its text."""
    return bot.tool("bash", command=command, **more).text


class _TlsServer(Server):
    """A loopback server that speaks TLS, with the context in its `tls` attribute."""

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address


class GitHost:
    """git's own server, behind HTTPS. What is under /private/ needs the token, as does every push."""

    def __init__(self, folder):
        self.folder, self.requests, self.received = folder, [], b""
        self.server = _TlsServer(self._serve)
        self.server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.server.tls.load_cert_chain(*self._write_certificate())
        self.url = f"https://127.0.0.1:{self.server.port}"

    def git(self, name, *arguments):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "GIT_CONFIG_NOSYSTEM": "1"}
        who = ["-c", "user.name=Bo", "-c", "user.email=bo@example.com"]
        command = ["git", "-C", self.folder / name, *who, *arguments]
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.strip()

    def publish(self, name, files):
        """Commits files to a repository, which it makes if need be, and returns its URL."""
        for path, text in files.items():
            (place := self.folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            place.write_text(text)
        self.git(name, "init", "-q", "--initial-branch=main")
        self.git(name, "add", ".")
        self.git(name, "commit", "-qm", f"Add {', '.join(files)}")
        return f"{self.url}/{name}"

    @contextmanager
    def reachable(self, bot, monkeypatch, *ports):
        """Lets the workspace reach and trust this host, with the owner's token stored for it."""
        monkeypatch.setenv("SSL_CERT_FILE", str(self.folder / "certificate.pem"))
        name, ssm = f"/dormouse/{LOCAL_STACK}/named/GIT_TOKEN", bot.stack.client("ssm")
        value = json.dumps({"v": 1, "value": TOKEN, "hosts": ["127.0.0.1"]})
        ssm.put_parameter(Name=name, Value=value, Type="SecureString")
        bot.configure("secrets", hosts={"GIT_TOKEN": ["127.0.0.1"]})
        allowed = ",".join(f"127.0.0.1:{port}" for port in (self.server.port, *ports))
        try:
            with bot.setting(FUNCTION, DORMOUSE_ALLOW_PRIVATE_HOSTS=allowed):
                yield self
        finally:
            ssm.delete_parameter(Name=name)
            self.server.close()

    def _serve(self, request):
        password = request.authorization.password if request.authorization else None
        self.requests.append((request.host.partition(":")[0], password))
        self.received += request.full_path.encode() + request.get_data()
        if request.path.startswith("/moved/"):
            elsewhere = f"https://localhost:{self.server.port}{request.full_path.removeprefix('/moved')}"
            return Response(status=301, headers={"Location": elsewhere})
        if (request.path.startswith("/private/") or "receive-pack" in request.full_path) and password != TOKEN:
            return Response(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "ada",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string.decode(),
            "CONTENT_TYPE": request.content_type,
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        }
        done = subprocess.run(["git", "http-backend"], env=environment, input=request.get_data(), capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Response(body, int(headers.pop("Status", "200")[:3]), headers)

    def _write_certificate(self):
        """Writes a self-signed certificate and its key, and returns their paths."""
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
        name, day = x509.Name.from_rfc4514_string("CN=A test's git host"), datetime.timedelta(days=1)
        hosts = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
        builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        builder = builder.add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        pem, paths = serialization.Encoding.PEM, (self.folder / "certificate.pem", self.folder / "key.pem")
        paths[0].write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
        paths[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
        return paths
