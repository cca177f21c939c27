#!/usr/bin/env python3
"""Joins the library's files into the one seqview.c that a program can drop into its build.

Usage: amalgamate.py OUTPUT internal.h SOURCE...
"""
import sys
from pathlib import Path

BANNER = """\
/* The seqview client in one file. Compile it next to seqview.h, as C11 or later, with -pthread.
 * It is generated from src/client/c of seqview: make changes there. */
"""


def main(output, *inputs):
    parts = [BANNER]
    for path in map(Path, inputs):
        text = path.read_text(encoding="utf-8").replace('#include "internal.h"\n', "")
        parts.append(f"/* ---- {path.name} ---- */\n\n{text}")
    Path(output).write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
