"""Runs installed programs, and reads what their --help promises."""
import os
import re
import subprocess

OPTION = re.compile(r"^  (?:(-\w), )?(--[\w-]+)(?:[= ](\S+))?", re.MULTILINE)


def run(*command, cwd="/", **variables):
    """The output of a command that must succeed. It has no display, and no repository of the caller's."""
    env = {name: value for name, value in os.environ.items()
           if name not in ("DISPLAY", "WAYLAND_DISPLAY", "DESTDIR") and not name.startswith("GIT_")}
    done = subprocess.run(command, cwd=cwd, env={**env, "LC_ALL": "C.UTF-8", **variables}, encoding="utf-8",
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          timeout=600)
    assert done.returncode == 0, f"{command} ended with {done.returncode}:\n{done.stdout}"
    return done.stdout


class Installation:
    def __init__(self, prefix):
        self.prefix = prefix
        self.bin = prefix / "bin"
        self.share = prefix / "share"

    def commands(self):
        names = re.findall(r"^  (\w+)  ", run(self.bin / "seqview-cli", "--help"), re.MULTILINE)
        assert "record" in names
        return names

    def invocations(self, program):
        """Each way to start the program that has options of its own."""
        return [program] if program == "seqview" else [f"{program} {name}" for name in self.commands()]

    def options(self, invocation):
        """(short name, long name, value) for each option, with "" for what it lacks."""
        program, *command = invocation.split()
        options = OPTION.findall(run(self.bin / program, *command, "--help"))
        assert len(options) > 1
        return options
