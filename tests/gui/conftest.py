import pytest

from gui_harness import Desktop, Viewer


@pytest.fixture(scope="session")
def desktop(tmp_path_factory):
    desktop = Desktop(tmp_path_factory.mktemp("x"))
    yield desktop
    desktop.close()


@pytest.fixture
def open_viewer(desktop, build, run_dir):
    """Starts seqview in run_dir. When the test is over, it must still exit cleanly."""
    viewers = []

    def start(*arguments, **options):
        desktop.run("xdotool", "mousemove", 0, 0)
        viewers.append(Viewer(desktop, build, run_dir, *arguments, **options))
        return viewers[-1].wait_until_shown()

    yield start
    for viewer in viewers:
        viewer.close()
