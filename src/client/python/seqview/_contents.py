"""Writes any object as JSON, within the protocol's limits.

json.dumps will not do: one odd value fails the whole, and nothing bounds its time or its output.
"""
from __future__ import annotations

import math
from itertools import islice
from json import JSONEncoder
from typing import Any

from ._text import describe, encode

MAX_BYTES = 15 * 2**20
MAX_DEPTH = 511
# Python refuses to print more than 4,300 decimal digits, because that takes quadratic time.
MAX_DECIMAL_BITS = 14_000

_to_json = JSONEncoder(ensure_ascii=False).encode


def quote(text: str) -> bytes:
    return encode(_to_json(text))


class Contents:
    """`json` holds the value as it was at construction."""

    def __init__(self, value: object) -> None:
        self.json = bytearray()
        self.is_cut = False
        self._is_full = False
        self._open_containers: set[int] = set()
        self._add(value)

    def _add_text(self, text: str) -> None:
        room = max(MAX_BYTES - len(self.json), 2)
        kept = text[:room]
        quoted = quote(kept)
        while len(quoted) > room:
            kept = kept[:len(kept) * (room - 2) // len(quoted)]
            quoted = quote(kept)
        if len(kept) < len(text):
            self.is_cut = self._is_full = True
        self.json += quoted

    def _add_scalar(self, value: Any) -> None:
        kind = type(value)
        if issubclass(kind, str):
            self._add_text(str.__str__(value))
        elif kind is bool:
            self.json += b"true" if value else b"false"
        elif issubclass(kind, int):
            if int.bit_length(value) <= MAX_DECIMAL_BITS:
                self.json += int.__repr__(value).encode()
            else:
                self._add_text(hex(value))
        elif value is None:
            self.json += b"null"
        elif issubclass(kind, float) and math.isfinite(value):
            self.json += float.__repr__(value).encode()
        elif kind is bytes or kind is bytearray:
            self._add_text(repr(value[:MAX_BYTES]))
        else:
            self._add_text(describe(value))

    def _has_room(self) -> bool:
        if self._is_full or len(self.json) >= MAX_BYTES:
            self.is_cut = True
            return False
        return True

    def _add(self, value: Any) -> None:
        """Takes one frame a level, so that the deepest contents fit Python's recursion limit."""
        json, start, kind = self.json, len(self.json), type(value)
        is_dict = issubclass(kind, dict)
        try:
            if not is_dict and not issubclass(kind, (list, tuple)):
                self._add_scalar(value)
                return
            is_cycle = id(value) in self._open_containers
            if is_cycle or len(self._open_containers) >= MAX_DEPTH:
                self.is_cut |= not is_cycle
                json += b'"{...}"' if is_dict else b'"[...]"'
                return

            self._open_containers.add(id(value))
            try:
                json += b"{" if is_dict else b"["
                # A dict is copied, because another thread or a __repr__ may change it meanwhile.
                for member in list(islice(value.items(), MAX_BYTES // 4)) if is_dict else value:
                    if not self._has_room():
                        break
                    if len(json) > start + 1:
                        json += b","
                    if is_dict:
                        key, member = member
                        self._add_text(str.__str__(key) if issubclass(type(key), str) else describe(key))
                        json += b":"
                    self._add(member)
                json += b"}" if is_dict else b"]"
            finally:
                self._open_containers.discard(id(value))
        except Exception as error:
            self.is_cut |= isinstance(error, RecursionError)
            del json[start:]
            self._add_text(describe(value))
