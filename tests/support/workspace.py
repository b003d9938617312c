"""For the workspace's tests: its file tools with no stack around them, and a git host."""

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
from dormouse_tools.workspace.disk.paths import Files

FUNCTION = "ToolWorkspaceFunction"
TOKEN = "the-owners-git-token"
KEY = "ghp_" + "A1b2" * 9


class Shelf:
    """The agent's part and the bucket's."""

    def __init__(self):
        self.objects, self.parts, self.fetched = {}, (), []
        self.server = Server(self._serve)

    def lend(self, to_write=True):
        name, url = uuid.uuid4().hex, self.server.url
        urls = tuple(f"{url}/{part.name}" for part in self.parts)
        return DiskAccess(parts=self.parts, urls=urls, next_name=name, next_url=f"{url}/{name}" if to_write else None)

    def commit(self, lent, change):
        if change:
            self.parts = (*self.parts[: change.keeps], DiskArchive(name=lent.next_name, size=change.size))

    def _serve(self, request):
        name = request.path[1:]
        if request.method == "PUT":
            self.objects[name] = request.get_data()
            return Response()
        self.fetched.append(name)
        return Response(self.objects[name]) if name in self.objects else Response(status=404)


class Desk:
    """Tools that start no command, called in this process as one conversation would."""

    def __init__(self, root, shelf, monkeypatch):
        self.root, self.shelf, self.seen, self.denied = root, shelf, {}, ()
        self.mirror = Mirror(root)
        monkeypatch.setattr(declarations, "_mirror", lambda: self.mirror)

    def put(self, files):
        """Text, bytes, or a function that makes something at the place."""

        def write(disk: Files):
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
        before = self.shelf.parts
        result = self.result(name, **arguments)
        assert result.is_error and self.shelf.parts == before, result.text
        return result.text

    def stored(self, name):
        """As a cold environment finds it."""
        self.mirror = Mirror(self.root)
        self("list_dir")
        return (self.root / name).read_bytes()

    def _call(self, function, to_write):
        lent = self.shelf.lend(to_write)
        context = CallContext(
            call_id="c",
            conversation=Conversation(chat_id=1),
            caller=Caller(user_id=1, name="Ada", role=Role.OWNER),
            seen=self.seen,
            denied=self.denied,
            handover=Handover(disk=lent),
        )
        try:
            result = function(context)
        except ToolError as error:
            return ToolResult.error(str(error))
        self.shelf.commit(lent, result.change)
        self.seen = self.seen | result.seen
        return result


def turn_on(bot):
    bot.configure("plugins", tool_groups={"code": True, "bash": True})


def chill(bot):
    """The next call finds a new environment, with an empty /tmp."""
    bot.stack.processes.kill(FUNCTION, idle_too=True)


def sh(bot, command, **more):
    return bot.tool("bash", command=command, **more).text


class _TlsServer(Server):
    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address


class GitHost:
    """git's own server, behind HTTPS. What is under /private/ needs the token, as does every push."""

    def __init__(self, folder):
        self.folder, self.requests, self.received = folder, [], b""
        self.server = _TlsServer(self._serve)
        self.server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.server.tls.load_cert_chain(*self._certify())
        self.url = f"https://127.0.0.1:{self.server.port}"

    def git(self, name, *arguments):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "GIT_CONFIG_NOSYSTEM": "1"}
        who = ["-c", "user.name=Bo", "-c", "user.email=bo@example.com"]
        command = ["git", "-C", self.folder / name, *who, *arguments]
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.strip()

    def publish(self, name, files):
        for path, text in files.items():
            (place := self.folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            place.write_text(text)
        self.git(name, "init", "-q", "--initial-branch=main")
        self.git(name, "add", ".")
        self.git(name, "commit", "-qm", f"Add {', '.join(files)}")
        return f"{self.url}/{name}"

    @contextmanager
    def reachable(self, bot, monkeypatch, *ports):
        """With the owner's token stored for it."""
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

    def _certify(self):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
        name, day = x509.Name.from_rfc4514_string("CN=A test's git host"), datetime.timedelta(days=1)
        hosts = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
        builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        builder = builder.add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        pem, paths = serialization.Encoding.PEM, (self.folder / "certificate.pem", self.folder / "key.pem")
        paths[0].write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
        paths[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
        return paths
