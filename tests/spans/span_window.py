"""The window's fixtures, for the tests here that need it."""
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "gui"))

from gui.conftest import desktop, open_viewer  # noqa: E402, F401


def find_address(viewer):
    return re.search("^listening on (.*)", viewer.log.read_text(), re.MULTILINE)[1]
