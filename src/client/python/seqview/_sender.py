"""The background thread: when it runs a round of delivery, and when it sleeps."""
from __future__ import annotations

import contextlib
import os
import select
import signal
import threading
import time
from typing import Callable

from ._link import lift_descriptor
from ._text import warn

ACTIVE_SLEEP_MS = 10
IDLE_SLEEP_MS = 200


class Sender:
    def __init__(self, run_round: Callable[[], None], has_work: Callable[[], bool],
                 poll_requests: Callable[[], dict[int, int]]) -> None:
        # Set while it sleeps for longer than an event may wait.
        self.is_dozing = False
        self._run_round, self._has_work, self._poll_requests = run_round, has_work, poll_requests
        self._must_stop = False
        self._wake_pipe: list[int] = []
        self._thread = threading.Thread(target=self._run, name="seqview", daemon=True)

    def _open_wake_pipe(self) -> None:
        self._wake_pipe = [lift_descriptor(fd) for fd in os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)]

    def start(self) -> bool:
        """False if there can be no thread, as in an interpreter that is shutting down."""
        # The program's signals are for its own threads.
        blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
        try:
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            self._open_wake_pipe()
            self._thread.start()
        except (OSError, RuntimeError):
            return False
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)
        return True

    def wake(self) -> None:
        self.is_dozing = False
        with contextlib.suppress(OSError, IndexError):
            os.write(self._wake_pipe[1], b"!")

    def stop(self) -> None:
        self._must_stop = True
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    def abandon(self) -> None:
        pipe, self._wake_pipe = self._wake_pipe, []
        for fd in pipe:
            with contextlib.suppress(OSError):
                os.close(fd)

    def _sleep(self) -> None:
        # The flag comes first: an event is then either seen here, or its thread sees the flag.
        self.is_dozing = True
        if self._has_work():
            self.is_dozing = False
        wake_fd = self._wake_pipe[0]
        poll = select.poll()
        for fd, events in {**self._poll_requests(), wake_fd: select.POLLIN}.items():
            poll.register(fd, events)
        wake_events = dict(poll.poll(IDLE_SLEEP_MS if self.is_dozing else ACTIVE_SLEEP_MS)).get(wake_fd, 0)
        self.is_dozing = False
        if wake_events & select.POLLNVAL:
            # The program closed all its descriptors.
            self._open_wake_pipe()
        elif wake_events:
            os.read(wake_fd, 4096)

    def _run(self) -> None:
        has_warned = False
        while not self._must_stop:
            try:
                self._run_round()
                # Lets events gather, where a round for each event or acknowledgement would slow the program.
                time.sleep(0.001)
                self._sleep()
            except Exception as error:
                if not has_warned:
                    warn("delivery failed, and is tried again", repr(error))
                has_warned = True
                time.sleep(IDLE_SLEEP_MS / 1000)
