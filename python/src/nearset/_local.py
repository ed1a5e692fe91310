"""A private server for one Python process."""

import importlib.metadata
import importlib.util
import logging
import os
import secrets
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterable
from pathlib import Path

from nearset._client import Client
from nearset._inputs import AnyPath, local_path
from nearset.errors import UnreachableError

_READY = "nearset is serving on "
_log = logging.getLogger("nearset")
_servers: weakref.WeakSet[subprocess.Popen[str]] = weakref.WeakSet()


def _close_inherited_pipes() -> None:
    """A server ends when its input does, which a fork that outlives its parent would keep open."""
    for server in _servers:
        assert server.stdin is not None
        server.stdin.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited_pipes)


def local(
    store: AnyPath | None = None, *, threads: int | None = None, memory: str | None = None, progress: bool = True
) -> Client:
    """Starts a server on loopback that only the returned client can use.

    It stops when the client is closed or collected, or when Python ends in any way.
    `store` is the folder or s3:// URL that keeps the indexes; by default it is the
    command's own. `memory` is a size such as "2GiB".
    """
    token = secrets.token_urlsafe()
    command = [_binary(), "serve", "--private", "--listen=127.0.0.1:0"]
    settings = {"store": store, "threads": threads, "memory": memory}
    if store is not None and not str(store).startswith("s3://"):
        settings["store"] = local_path(store)
    command += [f"--{name}={value}" for name, value in settings.items() if value is not None]

    server = subprocess.Popen(
        command,
        env=_environment(token),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        # Ctrl-C interrupts a call, and must not reach the server.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    _servers.add(server)
    assert server.stderr is not None
    try:
        url = _await_address(server.stderr)
    except BaseException:
        _stop(server, os.getpid())
        server.stderr.close()
        raise
    threading.Thread(target=_forward_log, args=(server,), daemon=True).start()
    return _LocalClient(url, token, progress, server)


class _LocalClient(Client):
    _on_this_machine = True

    def __init__(self, url: str, token: str, progress: bool, server: subprocess.Popen[str]) -> None:
        super().__init__(url, token=token, progress=progress)
        # Collections and results hold the connection, and go on working without the client.
        self._stop_server = weakref.finalize(self._connection, _stop, server, os.getpid())

    def close(self) -> None:
        super().close()
        self._stop_server()


def _binary() -> str:
    """The binary that was installed with this package, whether or not its environment is active."""
    if chosen := os.environ.get("NEARSET_BINARY"):
        return chosen
    for file in importlib.metadata.files("nearset") or []:
        if file.name in ("nearset", "nearset.exe"):
            return str(file.locate())
    raise UnreachableError("the nearset binary was not installed with the package; set NEARSET_BINARY to its path")


def _environment(token: str) -> dict[str, str]:
    # Without a shared queue or another token, nobody else takes part.
    shared = ("NEARSET_REDIS", "NEARSET_READ_TOKEN", "NEARSET_EVENTS_TOKEN")
    environment = {name: value for name, value in os.environ.items() if name not in shared}
    environment["NEARSET_TOKEN"] = token
    runtime = importlib.util.find_spec("onnxruntime")
    if runtime and runtime.origin:
        for pattern in ("libonnxruntime.*", "onnxruntime.dll"):
            for library in Path(runtime.origin).with_name("capi").glob(pattern):
                environment.setdefault("NEARSET_ONNXRUNTIME", str(library))
    return environment


def _await_address(log: Iterable[str]) -> str:
    said = ""
    for line in log:
        if line.startswith(_READY):
            return line.removeprefix(_READY).strip()
        said += line
    raise UnreachableError(said.strip() or "the server ended without a word")


def _forward_log(server: subprocess.Popen[str]) -> None:
    assert server.stderr is not None
    with server.stderr as log:
        for line in log:
            _log.info(line.rstrip())


def _stop(server: subprocess.Popen[str], owner: int) -> None:
    if os.getpid() != owner:  # a fork, such as a data loader's worker
        return
    assert server.stdin is not None
    server.stdin.close()
    if os.name == "posix":
        server.terminate()  # a fork made outside Python may still hold the pipe open
    try:
        server.wait(timeout=15)
    except subprocess.TimeoutExpired:
        server.kill()
        server.wait()
