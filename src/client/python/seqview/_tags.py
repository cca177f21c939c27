"""Tags, and how they spread. A tag that came with a message covers the own tag until the next message."""
from __future__ import annotations

import contextlib
from collections import OrderedDict
from contextvars import ContextVar
from dataclasses import dataclass, replace

from ._text import as_text, shorten

MAX_TAG_BYTES = 63
MAX_IN_FLIGHT = 16384


@dataclass(frozen=True)
class TagState:
    """A tag and whether it spreads, as save_tag() gives them. It may go to another thread or process."""

    _own: str = ""
    _own_spreads: bool = False
    _received: str = ""
    _received_spreads: bool = False


_state = ContextVar("seqview.tag", default=TagState())
# The id of the message whose token was accepted last, until a receive is reported.
_accepted_id: ContextVar[str | None] = ContextVar("seqview.accepted_id", default=None)
# Sends to other processes are never received here, so the oldest entries make way.
_in_flight: OrderedDict[str, str] = OrderedDict()


def _id_key(id: object) -> str:
    """Empty for no id. 7 and "7" are the same, as they are to the viewer."""
    return "" if type(id) is int and id == 0 else as_text(id)


def _spreads(state: TagState) -> bool:
    return state._received_spreads if state._received else state._own_spreads


def _receive(tag: str) -> None:
    state = _state.get()
    if tag or state._received:
        _state.set(replace(state, _received=tag, _received_spreads=True))


def current_tag() -> str:
    state = _state.get()
    return state._received or state._own


def get_tag() -> str | None:
    """The tag that this thread's or task's events carry."""
    return current_tag() or None


def put_tag(tag: str | None) -> str | None:
    """Sets the tag, or clears it with None. Returns the old one."""
    old = get_tag()
    _state.set(replace(_state.get(), _own=shorten(as_text(tag), MAX_TAG_BYTES), _received=""))
    return old


def spread_tag(spread: bool) -> bool:
    """Sets whether the tag travels with sends. Returns the old setting."""
    state = _state.get()
    _state.set(replace(state, _own_spreads=bool(spread), _received_spreads=bool(spread)))
    return _spreads(state)


def save_tag() -> TagState:
    """The tag and whether it spreads, for restore_tag()."""
    return _state.get()


def restore_tag(state: TagState) -> None:
    """Goes back to a saved state, which may be another thread's or task's."""
    if isinstance(state, TagState):
        _state.set(state)


def tag_token() -> str:
    """What to put in a message to another process, so that the tag spreads there. Empty if none spreads."""
    return current_tag() if _spreads(_state.get()) else ""


def accept_token(token: str | bytes | None, id: int | str | None = None) -> None:
    """Takes on the tag of the message `id` from another process. Call it before reporting the receive."""
    if isinstance(token, bytes):
        token = token.partition(b"\0")[0].decode(errors="replace")
    _receive(shorten(as_text(token), MAX_TAG_BYTES))
    _accepted_id.set(_id_key(id))


def send_tag(id: object) -> None:
    if (tag := tag_token()) and (key := _id_key(id)):
        _in_flight[key] = tag
        if len(_in_flight) > MAX_IN_FLIGHT:
            with contextlib.suppress(KeyError):
                _in_flight.popitem(last=False)


def take_tag(id: object) -> None:
    key, accepted = _id_key(id), _accepted_id.get()
    if accepted is not None:
        _accepted_id.set(None)
    if accepted != key:
        _receive(_in_flight.pop(key, ""))
