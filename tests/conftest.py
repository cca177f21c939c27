"""Fixtures for the tests that run the built programs."""
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from cli.harness import Cli

ROOT = Path(__file__).resolve().parent.parent

# These take most of the time, and "./dev test --quick" leaves them out.
SLOW = ("gui/", "install/", "guide/", "erlang/test_node_", "erlang/test_real_files.py",
        "limits/test_memory_cap", "limits/test_logs_", "limits/test_spill.py",
        "cli/test_control.py", "client/test_c_builds.py", "client/test_c_recorder.py", "client/test_clients_",
        "client/test_python_like_c.py", "client/test_python_processes.py", "sources/test_three_sides.py",
        "spans/test_live_spans.py", "spans/test_spans_in_window.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker("slow")


def pytest_configure():
    """Under nohup or "&" these are ignored, which the programs would inherit. A handler is not inherited."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def build():
    """The build folder under test."""
    return Path(os.environ.get("SEQVIEW_BUILD", ROOT / "build" / "test")).resolve()


@pytest.fixture(scope="session")
def samples():
    """A folder of sample traces that cannot ship with the project. Tests that need it skip without it."""
    folder = Path(os.environ.get("SAMPLE_TRACES", ROOT.parent / "shared" / "samples"))
    if not folder.is_dir():
        pytest.skip("there is no folder of sample traces; SAMPLE_TRACES names one")
    return folder


@pytest.fixture
def run_dir(monkeypatch):
    """A private XDG_RUNTIME_DIR, short enough for socket paths, so that no test meets a real viewer."""
    folder = Path(tempfile.mkdtemp(prefix="sv"))
    for name in [name for name in os.environ if name.startswith("SEQVIEW_") and name != "SEQVIEW_BUILD"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def cli(build, run_dir):
    """Runs seqview-cli in run_dir, and ends what is still running after the test."""
    runner = Cli(build / "src" / "cli" / "seqview-cli", run_dir)
    yield runner
    runner.close()


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


class WallClock:
    """The wall clock of programs that are started with `variables`."""

    def __init__(self, folder):
        self.path, library = folder / "clock-step", folder / "stepped-clock.so"
        source = ROOT / "tests" / "client" / "stepped-clock.c"
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
        self.variables = {"LD_PRELOAD": str(library), "CLOCK_STEP": str(self.path),
                          "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0"}

    def move(self, step, suspended=0):
        self.path.write_text(f"{step} {suspended}")


@pytest.fixture
def wall_clock(run_dir):
    return WallClock(run_dir)
