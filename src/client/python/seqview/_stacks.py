"""Whose call stack a call belongs to."""
from __future__ import annotations

import os
import sys
import threading

# The process in which anything but the main thread has reported a call. A forked child starts afresh.
_pid_with_many_stacks = 0


def stack_owner() -> str:
    """The tasks of one thread interleave, so each has a call stack of its own."""
    global _pid_with_many_stacks
    thread, pid = threading.get_native_id(), os.getpid()
    try:
        task = sys.modules["asyncio"].current_task()
    except (KeyError, AttributeError, RuntimeError):
        task = None
    if task or thread != pid:
        _pid_with_many_stacks = pid
    return f"{thread}/{id(task):x}" if task else str(thread)


def stack_owner_if_many() -> str | None:
    """With one stack, calls nest by actor, which suits an event loop."""
    owner = stack_owner()
    return owner if _pid_with_many_stacks == os.getpid() else None
