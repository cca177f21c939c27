"""A small window from which the file in argv[1] can be dragged, as from a file manager."""
import sys

import gi

gi.require_versions({"Gdk": "4.0", "Gtk": "4.0"})
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

uris = GLib.Bytes(Gio.File.new_for_path(sys.argv[1]).get_uri().encode() + b"\r\n")
label = Gtk.Label(label="file")
label.add_controller(Gtk.DragSource(content=Gdk.ContentProvider.new_for_bytes("text/uri-list", uris)))
window = Gtk.Window(child=label, default_width=200, default_height=200)
window.present()
GLib.MainLoop().run()
