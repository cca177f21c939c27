"""Prints seqview's speed figures, and exits with 1 if a target is missed. See docs/performance.md."""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

# Each bench_NAME.py has run(build, folder), which prints its figures and returns whether all are met.
NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a release build's folder")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    for name in set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark {name}; there are {', '.join(NAMES)}")
    if not (build / "tests/bench/measure").exists():
        sys.exit(f"the benchmarks are not built; run: meson compile -C {build}")

    are_met = True
    for name in arguments.names or NAMES:
        with tempfile.TemporaryDirectory(prefix="seqview-bench-") as folder:
            are_met &= importlib.import_module(f"bench_{name}").run(build, Path(folder))
    return 0 if are_met else 1


if __name__ == "__main__":
    sys.exit(main())
