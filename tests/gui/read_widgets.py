"""For each process id on standard input, prints that program's widgets as a screen reader finds them."""
import json
import sys

import pyatspi
from gi.repository import GLib

PLACED_ROLES = {"image", "push button", "toggle button", "check box", "slider", "label", "panel"}


def describe(widget, window, window_width):
    role, states = widget.getRoleName(), widget.getState()
    interfaces = pyatspi.listInterfaces(widget)
    is_placed = role in PLACED_ROLES and "Component" in interfaces
    return {
        "window": window, "window_width": window_width, "role": role, "name": widget.name,
        "text": widget.queryText().getText(0, widget.queryText().characterCount) if role == "text" else "",
        "value": widget.queryValue().currentValue if "Value" in interfaces else None,
        "checked": states.contains(pyatspi.STATE_CHECKED) or states.contains(pyatspi.STATE_PRESSED),
        "focused": states.contains(pyatspi.STATE_FOCUSED),
        "box": list(widget.queryComponent().getExtents(pyatspi.WINDOW_COORDS)) if is_placed else None,
    }


def walk(widget, window, window_width):
    if widget.name or widget.getRoleName() == "text":
        yield describe(widget, window, window_width)
    for child in widget:
        if child is not None:
            yield from walk(child, window, window_width)


def read(pid):
    while GLib.MainContext.default().iteration(False):
        pass
    for application in pyatspi.Registry.getDesktop(0):
        if application is not None and application.get_process_id() == pid:
            application.set_cache_mask(pyatspi.cache.NONE)
            for number, window in enumerate(application):
                yield from walk(window, number, window.queryComponent().getExtents(pyatspi.WINDOW_COORDS).width)


for line in sys.stdin:
    try:
        print(json.dumps(list(read(int(line)))), flush=True)
    except (GLib.Error, IndexError, AttributeError):
        print("[]", flush=True)  # A widget went away in mid-walk; the test asks again.
