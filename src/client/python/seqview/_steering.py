"""The calls with which a program steers its own reporting."""
from __future__ import annotations

from ._filter import split_categories, wanted
from ._process import get_source, started_source
from ._result import Result
from ._text import as_text


def set_detail(level: int) -> Result:
    """Reports only events whose detail is at most `level`, from 0 to 100."""
    source = get_source()
    if source is None or not wanted.set_level(level):
        return Result.NOT_AVAILABLE
    return source.publish_change(asks_for_events=True)


def _switch(operation: str, categories: tuple[str, ...]) -> Result:
    source = get_source()
    if source is None or not all(isinstance(category, str) for category in categories):
        return Result.NOT_AVAILABLE
    names = split_categories(categories)
    if not wanted.switch(operation, names):
        return Result.NOT_AVAILABLE
    return source.publish_change(asks_for_events=operation != "disable" and any(names))


def enable_categories(*categories: str) -> Result:
    """Turns these on. "*" stands for all."""
    return _switch("enable", categories)


def disable_categories(*categories: str) -> Result:
    """Turns these off. "*" stands for all."""
    return _switch("disable", categories)


def set_categories(*categories: str) -> Result:
    """Turns these on and all others off, those that appear later too."""
    return _switch("set", categories)


def hand_over(address: str) -> Result:
    """Moves this source to the receiver at `address`. If that does not answer, the source stays put."""
    source = get_source()
    return source.hand_over(as_text(address)) if source else Result.NOT_AVAILABLE


def dump() -> Result:
    """Appends what a flight: output holds to its file."""
    source = get_source()
    return source.dump() if source else Result.NOT_AVAILABLE


def flush() -> Result:
    """Waits until everything reported so far is delivered. Call it before os.exec* or os._exit."""
    # A forked child that flushes before exec, having reported nothing, should not become a source.
    source = started_source()
    return source.flush() if source else Result.DONE
