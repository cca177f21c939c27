"""A receiver's commands for the level and the categories."""
from __future__ import annotations

from typing import Any

from ._filter import MAX_CATEGORIES, wanted


def apply_command(command: dict[str, Any]) -> str:
    """Returns why it cannot be carried out, or nothing."""
    operation, names = command.get("op"), command.get("categories")
    if operation == "detail":
        is_done = wanted.set_level(command.get("level"))
        return "" if is_done else "the level must be a whole number from 0 to 100"
    if operation not in ("enable", "disable", "set"):
        return "this client does not know that command"
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return "the categories must be a list of names"
    return "" if wanted.switch(operation, names) else f"a source has room for {MAX_CATEGORIES} categories"
