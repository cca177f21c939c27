"""The SEQVIEW_ variables."""
from __future__ import annotations

import os
import re
import sys

from ._address import Address, default_address
from ._filter import split_categories, wanted
from ._text import shorten, warn

MAX_SOURCE_NAME_BYTES = 255


def _program_name() -> str:
    folder, name = os.path.split(sys.argv[0] if sys.argv else "")
    if name == "__main__.py":
        name = os.path.basename(folder)
    return "python" if name in ("", "-", "-c", "-m") else name


class Settings:
    """Reading them also sets the level and the categories. A forked child keeps its parent's."""

    def __init__(self) -> None:
        self.name = shorten(os.environ.get("SEQVIEW_SOURCE") or _program_name(), MAX_SOURCE_NAME_BYTES)
        self.token = os.environ.get("SEQVIEW_TOKEN", "")

        text = os.environ.get("SEQVIEW_ADDRESS") or default_address()
        try:
            self.address = Address(text)
        except ValueError as error:
            warn(text, str(error))
            self.address = Address("off")

        self.on_full = os.environ.get("SEQVIEW_ON_FULL") or "wait"
        if self.on_full not in ("wait", "drop", "block"):
            warn("SEQVIEW_ON_FULL", "expected wait, drop or block; using wait")
            self.on_full = "wait"

        level = os.environ.get("SEQVIEW_DETAIL")
        if level and not (re.fullmatch("[0-9]{1,9}", level) and wanted.set_level(int(level))):
            warn("SEQVIEW_DETAIL", "expected a whole number from 0 to 100; using 100")

        # Here an empty value means something: the empty set.
        categories = os.environ.get("SEQVIEW_CATEGORIES")
        if categories is not None and not wanted.switch("set", split_categories([categories])):
            warn("SEQVIEW_CATEGORIES", "too many categories; using all")
