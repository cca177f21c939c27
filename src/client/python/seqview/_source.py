"""One process's output: takes records, and serves the requests that have to wait for the receiver.

Delivery moves in rounds that never block. The background thread runs them, and so does any thread that waits
for one, which is why nothing here depends on that thread being alive.
"""
from __future__ import annotations

import os
import select
import threading
import time
from typing import Callable, TypeVar

from ._commands import apply_command
from ._delivery import STALL, Delivery
from ._filter import wanted
from ._flight import Flight
from ._handover import HandOver
from ._inbox import Inbox
from ._link import PATIENCE
from ._outbox import Outbox
from ._records import compact
from ._result import Result
from ._sender import Sender
from ._settings import Settings
from ._text import warn

FIRST_CONNECTION = 0.5
WAITING_SLEEP_MS = 2

T = TypeVar("T")


class Source:
    def __init__(self, settings: Settings, writes_through: bool) -> None:
        """With `writes_through`, a record has left the process by the time that add() returns."""
        self.settings = settings
        self.inbox = Inbox()
        identity: dict[str, object] = {
            "name": settings.name, "pid": os.getpid(), "instance": os.urandom(8).hex()}
        # A file has no greeting, and other processes may append to it.
        line_end = b"}\n" if settings.address.is_socket else b',"sv_source":%b}\n' % compact(identity)
        self._outbox = Outbox(settings.name, line_end)
        self._delivery = Delivery(settings, identity, self.inbox, self._outbox, self._obey)
        is_flight = settings.address.scheme == "flight"
        self._flight = Flight(settings, self.inbox, self._outbox) if is_flight else None
        self._hand_over: HandOver | None = None
        self._writes_through = writes_through and not is_flight
        self._has_ended = False
        self._lock = threading.RLock()
        self._lock_owner = 0
        self._sender = Sender(self._run_round, self._has_work, self._poll_requests)

    def start(self) -> None:
        """Returns once a receiver that is already listening has been found."""
        if self.settings.address.is_socket:
            deadline = time.monotonic() + FIRST_CONNECTION
            self._run_until(lambda: self._delivery.link.is_open or self._delivery.link.is_closed() or
                            time.monotonic() > deadline)
            wanted.may_listen = self._delivery.link.is_open and not self._delivery.is_dismissed
        if not self._sender.start():
            self._writes_through = not self._flight

    def abandon(self) -> None:
        """For a forked child, whose copies of the descriptors would keep the parent's connections open."""
        self._has_ended = True
        self._sender.abandon()
        self._delivery.link.close()
        if self._hand_over:
            self._hand_over.link.close()

    # Rounds

    def _is_interrupting(self) -> bool:
        """Whether this is a signal handler or a __del__ in the middle of a round, which must not wait."""
        return self._lock_owner == threading.get_ident()

    def _exclusively(self, action: Callable[[], T]) -> T:
        with self._lock:
            try:
                self._lock_owner = threading.get_ident()
                return action()
            except BaseException:
                self._delivery.start_over()
                raise
            finally:
                self._lock_owner = 0

    def _is_handing_over(self) -> bool:
        return self._hand_over is not None and self._hand_over.is_active

    def _step(self) -> None:
        if self._flight:
            self._flight.step()
            return
        self._delivery.step(may_reopen=not self._is_handing_over() and not self._has_ended)
        if self._hand_over and self._hand_over.is_active:
            self._hand_over.step()

    def _run_round(self) -> None:
        self._exclusively(self._step)

    def _has_work(self) -> bool:
        return not self.inbox.is_empty() or bool(self._delivery.link.messages) or self._is_handing_over()

    def _poll_requests(self) -> dict[int, int]:
        links = [self._delivery.link]
        if self._hand_over and self._hand_over.result is None:
            links.append(self._hand_over.link)
        return {fd: events for link in links if (fd := link.fd) >= 0 and (events := link.poll_events())}

    def _run_until(self, is_done: Callable[[], bool]) -> None:
        """`is_done` runs under the lock, after each round."""
        def run_round() -> bool:
            self._step()
            return is_done()

        while not self._exclusively(run_round):
            poll = select.poll()
            for fd, events in self._poll_requests().items():
                poll.register(fd, events)
            poll.poll(WAITING_SLEEP_MS)

    def _obey(self, command: object) -> None:
        if not isinstance(command, dict) or not isinstance(command.get("id"), int):
            return
        if command.get("op") != "handover":
            problem = apply_command(command)
        elif self._is_handing_over():
            problem = "another hand-over is under way"
        elif not isinstance(command.get("address"), str):
            problem = "the address is missing"
        else:
            self._hand_over = HandOver(self._delivery, command["address"], command["id"])
            return
        self._delivery.reply(command["id"], Result.NOT_AVAILABLE if problem else Result.DONE, problem)

    # Records

    def _may_wait(self) -> bool:
        return self.settings.on_full != "drop" and not self._delivery.has_waited_for(STALL)

    def _find_room(self) -> bool:
        if self._is_interrupting():
            return False
        # The background thread may be short of turns while the program is busy, which is no reason to drop.
        if self._flight or not self._outbox.is_full() or self._may_wait():
            self._run_until(lambda: not self.inbox.is_full() or not self._may_wait())
        return not self.inbox.is_full()

    def _has_written_through(self) -> bool:
        delivery = self._delivery
        if self.inbox.is_empty() and delivery.has_sent_all():
            delivery.say_flushed(self._outbox.last_seq)
            return True
        return not (delivery.link.is_open or self._is_handing_over()) or not self._may_wait()

    def add(self, record: bytes) -> None:
        # Later exit handlers and destructors report too, but a daemon thread may be stopped anywhere by then.
        if self._has_ended and (self._flight or threading.current_thread().daemon):
            return
        if self.inbox.is_full() and not self._find_room():
            self.inbox.count_loss("its buffer was full")
            return
        self.inbox.add(record)
        if self._sender.is_dozing:
            self._sender.wake()
        if (self._has_ended or self._writes_through) and not self._is_interrupting():
            if not self._has_ended:
                self._run_until(self._has_written_through)
            elif not self._flight and not threading.current_thread().daemon:
                self._deliver_the_rest()

    # Requests

    def _open_unless_handing_over(self) -> bool:
        if not self._is_handing_over():
            self._delivery.open()
        return self._delivery.link.is_open

    def _deliver(self) -> int | None:
        """Delivers all that was reported so far. Returns its last number, or None if that is hopeless."""
        delivery, last_seq, has_retried, is_delivered = self._delivery, None, False, False

        def is_settled() -> bool:
            nonlocal last_seq, has_retried, is_delivered
            if last_seq is None and (not self._outbox.is_full() or self.inbox.is_empty()):
                self.inbox.move_to(self._outbox)
                last_seq = self._outbox.last_seq
            is_delivered = last_seq is not None and delivery.has_delivered(last_seq)
            if is_delivered or self._is_handing_over():
                return is_delivered
            if not delivery.link.is_closed():
                return delivery.link.is_open and delivery.has_waited_for(PATIENCE)
            if has_retried:
                return True
            # A receiver may have come back since the last retry.
            has_retried = True
            delivery.open()
            return False

        self._run_until(is_settled)
        return last_seq if is_delivered else None

    def flush(self) -> Result:
        if self._flight:
            return Result.DONE
        if self._is_interrupting():
            return Result.NOT_AVAILABLE
        last_seq = self._deliver()
        if last_seq is None:
            return Result.OPEN_FAILED
        self._exclusively(lambda: self._delivery.say_flushed(last_seq or 0))
        return Result.DONE

    def dump(self) -> Result:
        if not self._flight or self._is_interrupting():
            return Result.NOT_AVAILABLE
        return self._exclusively(self._flight.dump)

    def publish_change(self, asks_for_events: bool) -> Result:
        """A file is opened as soon as a change asks for events in it, so the caller learns of a failure."""
        if asks_for_events and self.settings.address.scheme == "file" and not self._is_interrupting():
            return Result.DONE if self._exclusively(self._open_unless_handing_over) else Result.OPEN_FAILED
        self._sender.wake()
        return Result.DONE

    def hand_over(self, address: str) -> Result:
        if not self.settings.address.is_socket or self._has_ended or self._is_interrupting():
            return Result.NOT_AVAILABLE
        own: HandOver | None = None

        def is_over() -> bool:
            nonlocal own
            if own is None and not self._is_handing_over():
                own = self._hand_over = HandOver(self._delivery, address, None)
            return own is not None and not own.is_active

        self._run_until(is_over)
        self._sender.wake()
        return Result.NOT_AVAILABLE if own is None or own.result is None else own.result

    # The end

    def _leave_a_note(self) -> None:
        """The receiver does not read. If it ever does again, it learns how much it missed."""
        delivery, outbox = self._delivery, self._outbox
        self.inbox.move_to(outbox)
        ts, count = outbox.drop_unsent()
        if delivery.link.is_open and not delivery.link.is_leaving:
            if count:
                outbox.add_loss(ts, count, "the program ended while the receiver was not reading")
            delivery.link.use_reserve()
            delivery.write()
            if outbox.sent_seq == outbox.last_seq:
                return
        if count and not delivery.is_dismissed:
            warn(self.settings.address.text, f"{count} events were not delivered")
        delivery.close()

    def _deliver_the_rest(self) -> None:
        is_delivered = self._deliver() is not None

        def close() -> None:
            if not is_delivered:
                self._leave_a_note()
            self._delivery.say_goodbye()
            self._delivery.link.use_reserve()
            self._delivery.write()
            self._delivery.close()
            wanted.may_listen &= is_delivered

        self._exclusively(close)

    def end(self) -> None:
        if self._has_ended or self._is_interrupting():
            return
        self._has_ended = True
        self._sender.stop()
        if self._hand_over:
            self._exclusively(self._hand_over.cancel)
            self._run_until(lambda: not self._is_handing_over())
        if not self._flight:
            self._deliver_the_rest()
