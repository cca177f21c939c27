"""The C client in other people's builds and under their tools."""
import subprocess
from pathlib import Path

import pytest

from client_harness import DONE, labels, lost

HERE = Path(__file__).resolve().parent
CLIENT = HERE.parent.parent / "src" / "client" / "c"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{CLIENT}"]
SCENARIOS = ["-D_GNU_SOURCE", "-Wno-unused-parameter", HERE / "scenarios.c"]


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, timeout=120, **options).stdout


@pytest.fixture(scope="module")
def drop_in(build, tmp_path_factory):
    """The one-file library, compiled with ThreadSanitizer and none of this project's flags."""
    output = tmp_path_factory.mktemp("drop-in") / "seqview.o"
    run("cc", "-std=c11", "-O1", "-g", "-fsanitize=thread", "-Wall", "-Wextra", "-Werror", f"-I{CLIENT}", "-c",
        build / "src" / "client" / "c" / "seqview.c", "-o", output)
    return output


def test_clean_under_thread_sanitizer(drop_in, start, listen, run_dir):
    run("cc", *STRICT, *SCENARIOS, "-fsanitize=thread", drop_in, "-pthread", "-o", run_dir / "traced")
    # ThreadSanitizer cannot start under the wide address randomization of some kernels.
    launcher = run_dir / "launch"
    launcher.write_text("#!/bin/sh\nsetarch -R true 2>/dev/null && exec setarch -R ./traced\nexec ./traced\n")
    launcher.chmod(0o755)
    first, second, program = listen(), listen("other"), start(launcher)
    program("start 4 20000")
    for command in ["tags", "enable a", f"hand_over {second.address}", "detail 90", "flush"]:
        assert program(command) == DONE
    assert second.command("disable", categories=["b"])["result"] == "done"
    assert program.finish("join\nstart 8 100\nevent 1 1 new\njoin") == ""
    records = first.all_records() + second.all_records()
    assert labels(records).count("n") + lost(records) == 80800


def test_usable_from_cxx(drop_in, run_dir):
    source = """#include <seqview.h>
        int main () { SEQVIEW_SCOPE (1, "a", "b", "scope", nullptr); seqview_probe (1, "a", "p", (1), ()); }"""
    run("c++", "-std=c++11", *STRICT, "-fsanitize=thread", drop_in, "-x", "c++", "-", "-o", run_dir / "cxx",
        input=source)
    assert "seqview_enter_" in run("nm", run_dir / "cxx")


def test_disable_compiles_the_calls_away(start, run_dir):
    run("cc", *STRICT, *SCENARIOS, "-DSEQVIEW_DISABLE", "-pthread", "-o", run_dir / "plain")
    program = start(run_dir / "plain", address="file:out")
    assert program("event 0 0 x") == 0
    program.finish("every_kind")
    assert not (run_dir / "out").exists()


def test_only_the_api_is_exported(build):
    symbols = run("nm", "-D", "--defined-only", "-j", build / "src" / "client" / "c" / "libseqview.so").split()
    assert "seqview_flush" in symbols
    assert [name for name in symbols if not name.startswith(("seqview_", "__odr_asan"))] == []


def test_gdb_sees_the_probes_while_nobody_listens(build, start, run_dir, monkeypatch):
    assert start()("has_usdt") == 1, "sys/sdt.h was missing at build time"
    (run_dir / "commands").write_text("every_kind\n")
    monkeypatch.setenv("SEQVIEW_ADDRESS", "off")
    script = ["break -probe-stap seqview:event", "run < commands",
              r'printf "event %d %s %s\n", $_probe_arg0, $_probe_arg1, $_probe_arg3',
              "delete", "break -probe-stap seqview:probe", "continue",
              r'printf "probe %s %d %s\n", $_probe_arg1, $_probe_arg3, $_probe_arg7']
    output = run("gdb", "-nx", "-batch", *(f"-ex={line}" for line in script),
                 build / "tests" / "client" / "scenarios", cwd=run_dir)
    assert "event 50 fred event\n" in output and 'probe probe 1 so"up\n' in output
