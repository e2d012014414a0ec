"""Forking jobs from a process that has imported PyTorch, which takes seconds each time otherwise.

That process, the fork server, runs no job and never touches a GPU or a pool of threads, neither of
which would survive a fork. It has one child at a time. The worker sends it the child's standard
streams over a socket, and gets back the child's exit code.
"""

import os
import select
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO

import psutil


class ForkServer:
    """As the worker sees it. `command` must call `serve_forks` with the argument that is added."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self.socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.process = subprocess.Popen(
                [*command, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment,
                start_new_session=True,  # A group of its own, which Ctrl-C does not reach.
            )

    def close(self) -> int:
        """End it together with its child, and return its exit code."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.socket.close()
        return self.process.wait()


class Fork:
    """The server's next child, with as much of `subprocess.Popen` as a supervisor uses."""

    def __init__(self, server: ForkServer, argument: str) -> None:
        self._server = server
        self.returncode: int | None = None
        (stdin, orders), (reports, stdout), (output, stderr) = os.pipe(), os.pipe(), os.pipe()
        with suppress(ConnectionError):  # Its death is noticed by `wait`.
            socket.send_fds(server.socket, [argument.encode()], [stdin, stdout, stderr])
        for stream in (stdin, stdout, stderr):
            os.close(stream)
        self.stdin: IO[str] = os.fdopen(orders, "w", encoding="utf-8")
        self.stdout: IO[str] = os.fdopen(reports, encoding="utf-8", errors="replace")
        self.stderr: IO[str] = os.fdopen(output, encoding="utf-8", errors="replace")

    def wait(self, timeout: float | None = None) -> None:
        if self.returncode is None and select.select([self._server.socket], [], [], timeout)[0]:
            code = b""
            with suppress(ConnectionError):
                code = self._server.socket.recv(16)
            # Without the server, nobody could tell how the child ends.
            self.returncode = int(code) if code else self._server.close()

    def kill(self) -> None:
        self.wait(0)
        if self.returncode is None:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(self._server.process.pid).children():
                    child.kill()
            self.wait(1)
        if self.returncode is None:  # The server is stuck, or has yet to fork.
            self.returncode = self._server.close()


def serve_forks(descriptor: int, load: Callable[[], object]) -> str:
    """Call `load`, and in each child return its argument. The server exits with the worker."""
    with socket.socket(fileno=descriptor) as worker, suppress(ConnectionError):
        while (request := socket.recv_fds(worker, 256, 3))[0]:
            argument, streams, *_ = request
            # The first job's log gets whatever the imports print, such as why they fail.
            os.dup2(streams[2], 2)
            load()
            # A service manager may signal every process at once, and the job must still save.
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            if not (child := os.fork()):
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                for number, stream in enumerate(streams):
                    os.dup2(stream, number)
                    os.close(stream)
                return argument.decode()
            os.dup2(1, 2)  # The worker reads each stream until nobody holds it open.
            for stream in streams:
                os.close(stream)
            worker.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)
