"""One connection or file: opening, writing and reading, none of which blocks."""
from __future__ import annotations

import contextlib
import errno
import fcntl
import json
import os
import select
import socket
import stat
import struct
import time
from typing import Any, Iterator

from ._address import Address
from ._records import compact
from ._text import explain

# How long a silent receiver is given in a connection attempt, a flush, a hand-over or the exit.
PATIENCE = 2.0
# Less than Linux allows by default, so that there is a reserve.
SEND_BUFFER_BYTES = 128 * 2**10
MAX_MESSAGE_BYTES = 256 * 2**10


def lift_descriptor(fd: int) -> int:
    """Moves a new descriptor off 0, 1 and 2, which a program that closed them may still write to."""
    if fd > 2:
        return fd
    try:
        return fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 3)
    finally:
        os.close(fd)


class Link:
    """A closed link, and the base of the two real kinds. A link is never opened twice."""

    def __init__(self) -> None:
        self.fd = -1
        self.is_open = False
        self.problem = ""  # why it closed
        self.is_blocked = False  # the last write did not fit
        self.is_accepted = False  # the receiver answered the greeting
        self.is_leaving = False  # the goodbye is queued, and no record may follow it
        self.never_acks = False
        self.has_sent_record = False
        self.announced_version = -1
        self.messages = bytearray()  # they wait for a gap between two records
        self.write_size = 2 * SEND_BUFFER_BYTES

    def is_closed(self) -> bool:
        return self.fd < 0

    def close(self, problem: str = "") -> None:
        fd, self.fd, self.is_open, self.problem = self.fd, -1, False, problem
        self.is_blocked = False
        self.messages.clear()
        if fd >= 0:
            with contextlib.suppress(OSError):
                self._release(fd)

    def _release(self, fd: int) -> None:
        os.close(fd)

    def _write(self, data: bytes | bytearray) -> int:
        return os.write(self.fd, data)

    def _fail_write(self, error: OSError) -> None:
        self.close(explain(error))

    def write(self, data: bytes | bytearray) -> int:
        """Returns how much fitted."""
        written = 0
        if self.is_open and data:
            try:
                written = self._write(data)
            except BlockingIOError:
                pass
            except OSError as error:
                self._fail_write(error)
                return 0
        self.is_blocked = self.is_open and written < len(data)
        return written

    def poll_events(self) -> int:
        return select.POLLOUT if self.is_blocked else 0

    # A file has no use for the rest.

    def continue_connecting(self) -> None:
        pass

    def queue(self, kind: str, body: object) -> None:
        pass

    def queue_goodbye(self, last_seq: int) -> None:
        self.queue("sv_goodbye", {"last_seq": last_seq} if last_seq else {})
        self.is_leaving = self.is_open

    def write_messages(self) -> bool:
        return False

    def read_messages(self) -> Iterator[dict[str, Any]]:
        return iter(())

    def use_reserve(self) -> None:
        """Makes room for a few last words to a receiver that does not read."""


class FileLink(Link):
    def __init__(self, path: str) -> None:
        super().__init__()
        self.never_acks = True
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK | os.O_NOCTTY
        try:
            self.fd = lift_descriptor(os.open(path, flags, 0o666))
        except OSError as error:
            self.problem = explain(error)
            return
        self.is_open = True
        if stat.S_ISREG(os.fstat(self.fd).st_mode):
            self._end_torn_line(path)
        else:
            # A pipe keeps the lines of several writers apart only in small writes.
            self.write_size = select.PIPE_BUF

    def _end_torn_line(self, path: str) -> None:
        """A writer that was killed may have left half a line. It may also be writing right now: a space,
        which lands behind any write in progress, tells the two apart."""
        with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
            def is_inside_line(offset: int) -> bool:
                # Other writers that are making this test leave spaces too.
                while offset > 0 and (before := os.pread(file.fileno(), 1, offset - 1)) == b" ":
                    offset -= 1
                return offset > 0 and before != b"\n"

            if is_inside_line(file.seek(0, os.SEEK_END)) and self.write(b" "):
                if is_inside_line(os.lseek(self.fd, 0, os.SEEK_CUR) - 1):
                    self.write(b"\n")


class SocketLink(Link):
    def __init__(self, address: Address) -> None:
        super().__init__()
        self._input = b""
        self._write_failed = False
        self._untried = list(address.resolve())
        self._connect_to_next()

    def _connect_to_next(self) -> None:
        while self._untried and self.is_closed():
            family, name = self._untried.pop(0)
            try:
                fd = lift_descriptor(socket.socket(family, socket.SOCK_STREAM).detach())
                self._socket = socket.socket(family, socket.SOCK_STREAM, 0, fd)
                self.fd, self._deadline = fd, time.monotonic() + PATIENCE
                self._socket.setblocking(False)
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
                if family != socket.AF_UNIX:
                    self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if (code := self._socket.connect_ex(name)) not in (0, errno.EINPROGRESS):
                    self.close(os.strerror(code))
            except OSError as error:
                self.close(explain(error))

    def _check_peer(self) -> int:
        """Returns 0, or the errno that says why this peer will not do."""
        if code := self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            return code
        if self._socket.family == socket.AF_UNIX:
            credentials = self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
            _, uid, _ = struct.unpack("iII", credentials)
            return 0 if uid == os.geteuid() else errno.EACCES
        # Retrying a free local port for long enough ends in a connection of the socket to itself.
        return errno.ECONNREFUSED if self._socket.getsockname() == self._socket.getpeername() else 0

    def continue_connecting(self) -> None:
        while not self.is_open and not self.is_closed():
            poll = select.poll()
            poll.register(self.fd, select.POLLOUT)
            is_ready = bool(poll.poll(0))
            if not is_ready and time.monotonic() < self._deadline:
                return
            try:
                code = self._check_peer() if is_ready else errno.ETIMEDOUT
            except OSError as error:
                code = error.errno or errno.EIO
            self.is_open = code == 0
            if code:
                self.close(os.strerror(code))
                self._connect_to_next()

    def _release(self, fd: int) -> None:
        self._socket.close()

    def _write(self, data: bytes | bytearray) -> int:
        return self._socket.send(data, socket.MSG_NOSIGNAL)

    def _fail_write(self, error: OSError) -> None:
        # What the receiver said before it closed, such as a goodbye, is still to be read.
        self._write_failed = True

    def poll_events(self) -> int:
        return select.POLLIN | (select.POLLOUT if self.is_blocked or not self.is_open else 0)

    def queue(self, kind: str, body: object) -> None:
        if self.is_open and not self.is_leaving and len(self.messages) < MAX_MESSAGE_BYTES:
            self.messages += compact({kind: body}) + b"\n"

    def write_messages(self) -> bool:
        written = self.write(self.messages)
        del self.messages[:written]
        if written and self.is_leaving and not self.messages:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_WR)
        return written > 0

    def use_reserve(self) -> None:
        if self.is_open:
            with contextlib.suppress(OSError):
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 32 * 2**20)

    def _receive(self) -> bytes:
        try:
            data = self._socket.recv(2**16)
        except BlockingIOError:
            if not self._write_failed:
                return b""
            data = b""
        except OSError as error:
            self.close(explain(error))
            return b""
        if not data:
            self.close("it closed the connection")
        return data

    def read_messages(self) -> Iterator[dict[str, Any]]:
        """Skips what is not a JSON object, and closes the link at its end."""
        while self.is_open:
            line, newline, rest = self._input.partition(b"\n")
            if newline:
                self._input = rest
                try:
                    message = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                if isinstance(message, dict):
                    yield message
            elif data := self._receive():
                # No known message is this long, and the rest of one will not parse.
                self._input = (line if len(line) < MAX_MESSAGE_BYTES else b"") + data
            else:
                return


def refusal_reason(refusal: object) -> str:
    reason = refusal.get("reason") if isinstance(refusal, dict) else None
    return reason if isinstance(reason, str) else "no reason given"
