"""Makes a release tarball of the working tree, and installs from it."""
import os
import shutil
from pathlib import Path

import pytest

from installation import Installation, run

ROOT = Path(__file__).resolve().parents[2]


def history_and_builds(folder, names):
    return [name for name in names
            if name in (".git", "build", "__pycache__") or Path(folder, name, "meson-private").exists()]


@pytest.fixture(scope="session")
def build_without_gui(tmp_path_factory):
    """A configured copy of the working tree. "meson dist" packs only commits, so it has a repository."""
    source = tmp_path_factory.mktemp("dist") / "source"
    shutil.copytree(ROOT, source, ignore=history_and_builds, symlinks=True)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in [["init"], ["add", "--all"], ["commit", "--message=Snapshot"]]:
        run(*git, *arguments, GIT_CONFIG_GLOBAL=os.devnull)
    run("meson", "setup", source / "build", source, "--prefix=/usr", "-Dgui=false", "-Dtests=false")
    return source / "build"


@pytest.fixture(scope="session")
def installed(build_without_gui, tmp_path_factory):
    """An installation whose source and build folders are gone."""
    work, prefix = tmp_path_factory.mktemp("unpacked"), tmp_path_factory.mktemp("prefix")
    run("meson", "dist", "-C", build_without_gui, "--no-tests", "--formats=gztar")
    tarball, = (build_without_gui / "meson-dist").glob("*.tar.gz")
    run("tar", "-xf", tarball, "-C", work, "--strip-components=1")
    run("meson", "setup", work / "build", work, f"--prefix={prefix}", "--libdir=lib", "-Doptimization=0",
        "-Ddebug=false", "-Dtests=false")
    run("meson", "install", "-C", work / "build")
    shutil.rmtree(work)
    return Installation(prefix)
