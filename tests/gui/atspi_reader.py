"""Reads a program's widgets over AT-SPI, as a screen reader does. Plain D-Bus calls are several times faster
than pyatspi's."""
from gi.repository import Gio, GLib

ROOT = "/org/a11y/atspi/accessible/root"
STATE_BITS = {"checked": 4, "focused": 12, "pressed": 20}
WINDOW_COORDINATES = 1


class Widget:
    def __init__(self, bus, owner, path, window=None):
        self.bus, self.owner, self.path, self.window = bus, owner, path, window or self
        self.name = self._get("Accessible", "Name")

    def _call(self, interface, method, arguments=None):
        prefix = "org.freedesktop.DBus." if interface == "Properties" else "org.a11y.atspi."
        return self.bus.call_sync(self.owner, self.path, prefix + interface, method, arguments, None,
                                  Gio.DBusCallFlags.NONE, 30_000).unpack()[0]

    def _get(self, interface, name):
        return self._call("Properties", "Get", GLib.Variant("(ss)", ("org.a11y.atspi." + interface, name)))

    def children(self):
        return self._call("Accessible", "GetChildren")

    def walk(self):
        yield self
        for owner, path in self.children():
            yield from Widget(self.bus, owner, path, self.window).walk()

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
                    for widget in Widget(self.bus, *window).walk() if widget.name]
        except GLib.Error:
            return []  # A widget went away in mid-walk; the caller asks again.
