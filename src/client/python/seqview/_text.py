"""Turns any object into text that UTF-8 can hold."""
from __future__ import annotations

import contextlib
import os
import re
import threading
from typing import Callable

_SURROGATE = re.compile("[\ud800-\udfff]")


class _Describing(threading.local):
    active = False


# Set while this thread runs the program's __repr__ or __str__ for a report.
describing = _Describing()


def describe(value: object, convert: Callable[[object], str] = repr) -> str:
    # A __repr__ that reports its own object would never end.
    if not describing.active:
        try:
            describing.active = True
            return str.__str__(convert(value))
        except Exception:
            pass
        finally:
            describing.active = False
    return object.__repr__(value)


def as_text(value: object) -> str:
    if type(value) is str:
        return value
    return "" if value is None else describe(value, str)


def encode(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text).encode()


def shorten(text: str, max_bytes: int) -> str:
    """Cuts between characters."""
    return encode(text[:max_bytes])[:max_bytes].decode(errors="ignore")


def warn(subject: str, problem: str) -> None:
    # Not sys.stderr, whose lock the interrupted code may hold.
    line = re.sub("[\0-\x1f]", "?", f"seqview: {subject}: {problem}")
    with contextlib.suppress(OSError):
        os.write(2, encode(line) + b"\n")


def explain(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
