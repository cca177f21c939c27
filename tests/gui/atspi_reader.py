"""Reads a program's widgets over AT-SPI, as a screen reader does. Plain D-Bus calls are several times faster
than pyatspi's."""
from gi.repository import Gio, GLib

ROOT = "/org/a11y/atspi/accessible/root"
STATE_BITS = {"checked": 4, "focused": 12, "pressed": 20, "selected": 23}
WINDOW_COORDINATES = 1
NAME = GLib.Variant("(ss)", ("org.a11y.atspi.Accessible", "Name"))


class Widget:
    def __init__(self, bus, owner, path, window=None):
        self.bus, self.owner, self.path, self.window = bus, owner, path, window or self
        self.name, self.parts = "", []

    def _call(self, interface, method, arguments=None):
        prefix = "org.freedesktop.DBus." if interface == "Properties" else "org.a11y.atspi."
        return self.bus.call_sync(self.owner, self.path, prefix + interface, method, arguments, None,
                                  Gio.DBusCallFlags.NONE, 30_000).unpack()[0]

    def _get(self, interface, name):
        return self._call("Properties", "Get", GLib.Variant("(ss)", ("org.a11y.atspi." + interface, name)))

    def children(self):
        return self._call("Accessible", "GetChildren")

    def explore(self):
        """Reads the names of all below. Asking without waiting for each answer is several times faster."""
        context, pending, errors = GLib.MainContext(), [0], []

        def on_answer(bus, result, question):
            pending[0] -= 1
            try:
                question[0](question[1], bus.call_finish(result).get_child_value(0))
            except GLib.Error as error:
                errors.append(error)

        def take_name(widget, answer):
            widget.name = answer.get_variant().get_string()

        def take_children(widget, answer):
            for child in map(answer.get_child_value, range(answer.n_children())):
                path = child.get_child_value(1).get_string()
                widget.parts.append(Widget(self.bus, self.owner, path, self.window))
                ask(widget.parts[-1])

        def ask(widget):
            for take, *question in ((take_name, "org.freedesktop.DBus.Properties", "Get", NAME),
                                    (take_children, "org.a11y.atspi.Accessible", "GetChildren", None)):
                pending[0] += 1
                self.bus.call(self.owner, widget.path, *question, None, Gio.DBusCallFlags.NONE, 30_000, None,
                              on_answer, (take, widget))

        context.push_thread_default()
        ask(self)
        while pending[0] > 0:
            context.iteration(True)
        context.pop_thread_default()
        if errors:
            raise errors[0]
        return self

    def walk(self):
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def role(self):
        return self._call("Accessible", "GetRoleName")

    @property
    def text(self):
        return self._call("Text", "GetText", GLib.Variant("(ii)", (0, self._get("Text", "CharacterCount"))))

    @property
    def value(self):
        return self._get("Value", "CurrentValue")

    @property
    def box(self):
        return self._call("Component", "GetExtents", GLib.Variant("(u)", (WINDOW_COORDINATES,)))

    def activate(self):
        assert self._call("Action", "DoAction", GLib.Variant("(i)", (0,)))

    def has_state(self, state):
        return bool(self._call("Accessible", "GetState")[0] >> STATE_BITS[state] & 1)


class Reader:
    def __init__(self, address):
        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        self.bus = Gio.DBusConnection.new_for_address_sync(address, flags)

    def _pid_of(self, owner):
        return self.bus.call_sync("org.freedesktop.DBus", "/", "org.freedesktop.DBus",
                                  "GetConnectionUnixProcessID", GLib.Variant("(s)", (owner,)), None,
                                  Gio.DBusCallFlags.NONE, 30_000).unpack()[0]

    def read(self, pid):
        """The named widgets of all the program's windows."""
        try:
            return [widget
                    for owner, path in Widget(self.bus, "org.a11y.atspi.Registry", ROOT).children()
                    if self._pid_of(owner) == pid
                    for window in Widget(self.bus, owner, path).children()
                    for widget in Widget(self.bus, *window).explore().walk() if widget.name]
        except GLib.Error:
            return []  # A widget went away in mid-walk; the caller asks again.
