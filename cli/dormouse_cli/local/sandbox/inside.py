"""The first program in the sandbox: `inside.py SOCKET PORTS FOLDER COMMAND…`. It uses only the standard library.

The sandbox has no network. This offers commands a proxy, whose connections leave through the egress proxy's socket.
"""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress


def splice(one: socket.socket, other: socket.socket) -> None:
    """Copies data both ways between two sockets, until both have finished sending."""

    def copy(source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)

    back = threading.Thread(target=copy, args=(other, one), daemon=True)
    back.start()
    copy(one, other)
    back.join()


def _serve(listener: socket.socket, proxy_socket: str, port: int | None) -> None:
    while True:
        threading.Thread(target=_relay, args=(listener.accept()[0], proxy_socket, port), daemon=True).start()


def _relay(client: socket.socket, proxy_socket: str, port: int | None) -> None:
    """Passes a connection to the egress proxy: as it is, or as a tunnel to the loopback `port`."""
    with suppress(OSError), client, socket.socket(socket.AF_UNIX) as outside:
        outside.connect(proxy_socket)
        if port:
            outside.sendall(f"CONNECT 127.0.0.1:{port} HTTP/1.1\r\n\r\n".encode())
            answer = b""
            while not answer.endswith(b"\r\n\r\n") and (byte := outside.recv(1)):
                answer += byte
            if b" 200 " not in answer:
                return
        splice(client, outside)


def main(proxy_socket: str, ports: str, folder: str, *command: str) -> None:
    """Starts the relays in the background, then becomes the command."""
    # Commands reach loopback with no proxy, for their own servers, so each allowed loopback port gets a relay.
    wanted: list[int | None] = [*map(int, filter(None, ports.split(","))), None]
    listeners = {}
    for port in wanted:
        with suppress(PermissionError, OverflowError):  # A port below 1024, or none at all.
            listeners[port] = socket.create_server(("127.0.0.1", port or 0))
    if (child := os.fork()) == 0:
        if os.fork() == 0:  # A grandchild, so that the command never waits for it.
            os.closerange(0, 3)
            for port, listener in listeners.items():
                threading.Thread(target=_serve, args=(listener, proxy_socket, port)).start()
            threading.Event().wait()
        os._exit(0)
    os.waitpid(child, 0)
    proxy = f"http://127.0.0.1:{listeners[None].getsockname()[1]}"
    variables = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "localhost,127.0.0.1,::1"}
    os.environ.update(variables | {name.upper(): value for name, value in variables.items()}, NODE_USE_ENV_PROXY="1")
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    with suppress(FileExistsError):  # For the layer's bash: see dormouse.runtime.program_archive.
        os.symlink("/proc/self/fd", "/tmp/fd")  # noqa: PTH211
    os.chdir(folder)
    try:
        os.execvp(command[0], command)
    except OSError:
        print(f"{command[0]}: command not found", file=sys.stderr)
        sys.exit(127)


if __name__ == "__main__":
    main(*sys.argv[1:])
