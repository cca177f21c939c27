"""mscgen, PlantUML and Mermaid, each read back by the real program."""
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

from awkward import EVERY_FORM, EVERY_FORM_CAPTIONS, EVERY_FORM_LANES, NAMES, TITLE, expect
from cli.harness import FIXTURES, ROOT, event, parse

NODE_MODULES = os.environ.get("SEQVIEW_NODE_MODULES")
heavy = pytest.mark.skipif(os.environ.get("SEQVIEW_TEST_PARSERS") != "1", reason="needs ./dev test --parsers")


def run(cli, *command):
    return subprocess.check_output(command, cwd=cli.folder, timeout=300).decode()


def export_all(cli, extension):
    """The awkward fixtures, then every form of row, then an empty diagram."""
    inputs = [[FIXTURES / name] for name in NAMES] + [EVERY_FORM, ["--detail", "0", FIXTURES / NAMES[0]]]
    for number, arguments in enumerate(inputs):
        cli.run("export", "--title", TITLE, "-o", f"{number}.{extension}", *arguments)
    return [f"{number}.{extension}" for number in range(len(inputs))]


def read_texts(path):
    return list(ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text"))


def read_mscgen(cli, name):
    def unescape(label):
        return label.replace("\\n", "\n").replace("\u2060", "")

    listing = run(cli, "mscgen", "-p", "-T", "svg", "-o", "out.svg", name)
    lanes = re.findall(r"^\w+: p\d+\n  label = (.*)$", listing, re.M)
    rows = re.findall(r"^\w+: '(p\d+)' -> '(p\d+)'\n(?:  \w+colou?r = .*\n)*  label = (.*)$", listing, re.M)
    return [unescape(lane) for lane in lanes], [[a, b, unescape(label)] for a, b, label in rows]


def test_mscgen_reads_back_what_was_written(cli):
    *awkward, forms, empty = [read_mscgen(cli, name) for name in export_all(cli, "msc")]
    assert awkward == [expect(name) for name in NAMES]
    assert (forms[0], [row[2] for row in forms[1]]) == (EVERY_FORM_LANES, EVERY_FORM_CAPTIONS)
    assert empty == (["-"], [["p0", "p0", "No events"]])


def test_mscgen_draws_a_long_label_inside_its_image(cli):
    cli.run("export", "-o", "out.msc", cli.write("in", event("word " * 100)))
    run(cli, "mscgen", "-T", "svg", "-o", "out.svg", "out.msc")
    texts = read_texts(cli.folder / "out.svg")
    assert sum(text.text.count("word") for text in texts) == 100
    assert all(0 <= int(text.get("x")) and int(text.get("textLength")) < 600 for text in texts)


@heavy
def test_plantuml_reads_back_what_was_written(cli):
    def lines(texts):
        """PlantUML draws each line as a text of its own, without the spaces around it."""
        return [line.strip() for text in texts for line in text.split("\n") if line.strip()]

    names = export_all(cli, "puml")
    run(cli, "plantuml", "-charset", "UTF-8", "-tsvg", *names)
    images = [(cli.folder / name).with_suffix(".svg") for name in names]
    *awkward, forms, empty = [lines(text.text or "" for text in read_texts(image)) for image in images]
    for drawn, (lanes, rows) in zip(awkward, map(expect, NAMES)):
        assert drawn == lines([TITLE, *lanes, *[row[2] for row in rows]])
    assert forms == [TITLE, *EVERY_FORM_LANES, *EVERY_FORM_CAPTIONS]
    assert empty == [TITLE, "-", "No events"]


@heavy
def test_mermaid_reads_back_what_was_written(cli):
    assert NODE_MODULES, "SEQVIEW_NODE_MODULES must name the folder that holds node_modules"
    command = ["node", ROOT / "tests" / "export" / "read_mermaid.mjs", os.path.abspath(NODE_MODULES)]
    *awkward, forms, empty = parse(run(cli, *command, *export_all(cli, "mmd")))
    assert awkward == [{"title": TITLE, "names": lanes, "rows": rows} for lanes, rows in map(expect, NAMES)]
    assert (forms["names"], [row[2] for row in forms["rows"]]) == (EVERY_FORM_LANES, EVERY_FORM_CAPTIONS)
    assert empty["rows"] == [["p0", "p0", "No events"]]


@pytest.mark.parametrize("output, records, warning", [
    ("out.mmd", [event("x" * 60_000)], "maxTextSize"),
    ("out.puml", [event()] * 200, "PLANTUML_LIMIT_SIZE"),
    ("out.msc", [event(to="n" * 100)], "over their neighbours"),
], ids=["Mermaid", "PlantUML", "mscgen"])
def test_the_other_programs_limits_are_pointed_out(cli, output, records, warning):
    assert warning in cli.run("export", "-o", output, cli.write("in", *records)).stderr
    assert cli.run("export", "-o", output, cli.write("in", event())).stderr == ""
