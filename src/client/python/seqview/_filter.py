"""Which events are wanted: whether anybody listens, the detail level and the categories."""
from __future__ import annotations

import threading
from typing import Iterable

from ._text import as_text, shorten

MAX_DETAIL = 100
MAX_CATEGORIES = 256
MAX_CATEGORY_BYTES = 63


def split_categories(lists: Iterable[object]) -> list[str]:
    return [name.strip(" ") for text in lists for name in as_text(text).split(",")]


class Filter:
    """Reporting threads read it without the lock. A forked child keeps its parent's."""

    def __init__(self) -> None:
        self.level = MAX_DETAIL
        self.version = 0
        self._categories = {"default": True}
        self._new_ones_are_on = True
        self.reset()

    def reset(self) -> None:
        # True until the source has started, which leads the first call there.
        self.may_listen = True
        self._lock = threading.RLock()

    def passes(self, detail: int, category: str) -> bool:
        if detail > self.level:
            return False
        is_on = self._categories.get(category or "default")
        return self._meet(category) if is_on is None else is_on

    def _meet(self, category: str) -> bool:
        name = shorten(category, MAX_CATEGORY_BYTES)
        with self._lock:
            if name not in self._categories and len(self._categories) < MAX_CATEGORIES:
                self._categories[name] = self._new_ones_are_on
                self.version += 1
            return self._categories.get(name, self._new_ones_are_on)

    def set_level(self, level: object) -> bool:
        if not isinstance(level, int) or isinstance(level, bool) or not 0 <= level <= MAX_DETAIL:
            return False
        with self._lock:
            self.level = int(level)
            self.version += 1
        return True

    def switch(self, operation: str, names: Iterable[str]) -> bool:
        """`operation` is enable, disable or set. False if there is no room for the names."""
        listed = dict.fromkeys(shorten(name, MAX_CATEGORY_BYTES) for name in names if name)
        is_for_all, turns_on = "*" in listed, operation != "disable"
        listed.pop("*", None)
        with self._lock:
            # A copy, so that a category that stays on is never off in between.
            categories = self._categories.copy()
            if is_for_all or operation == "set":
                categories = dict.fromkeys(categories, is_for_all and turns_on)
            categories.update(dict.fromkeys(listed, turns_on))
            if len(categories) > MAX_CATEGORIES:
                return False
            if is_for_all or operation == "set":
                self._new_ones_are_on = is_for_all and turns_on
            self._categories = categories
            self.version += 1
        return True

    def state(self) -> dict[str, object]:
        return {"detail": self.level, "categories": self._categories.copy()}


wanted = Filter()
