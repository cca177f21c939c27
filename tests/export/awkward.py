"""The awkward fixtures, and what every export should show of them."""
from cli.harness import FIXTURES, parse

NAMES = ["events_awkward_labels.jsonl", "events_awkward_names.jsonl", "events_markup.jsonl"]
TITLE = '**a** <b> "c" #1; %%'


def show(text, newline="\n"):
    """Control characters become visible symbols."""
    def show_character(c):
        if c == "\n":
            return newline
        if c < " ":
            return chr(0x2400 + ord(c))
        is_control = "\x7f" <= c < "\xa0" or "\u2028" <= c <= "\u202e" or c in "\ufffe\uffff"
        return f"\\u{ord(c):04x}" if is_control else c

    return "".join(map(show_character, text))


def expect(name, newline="\n"):
    """The lanes' names, and each row as its two lanes and its label."""
    records = parse((FIXTURES / name).read_text())
    actors = list(dict.fromkeys(record[end] for record in records for end in ("from", "to")))
    rows = [[f"p{actors.index(r['from'])}", f"p{actors.index(r['to'])}", show(r["label"], newline)]
            for r in records]
    return [show(actor, newline) for actor in actors], rows


# With these options the fixture has every kind of row: arrows, an action, a loss, stubs and the others lane.
EVERY_FORM = ["--actors", "a,b,c,d", "--stubs", "--max-actors", "2", FIXTURES / "events_every_form.jsonl"]
EVERY_FORM_LANES = ["a", "b", "others (2)"]
EVERY_FORM_LABELS = ["message", "call", "send", "receive", "spawn", "return", "exception", "exit", "action",
                     "12 events lost from a: it was full", "out → far", "in ← far", "merged (b → c)",
                     "within (c → d)"]
# A text format has no other place for a remark than the label.
REMARKS = {"receive": " (1.00 ms)", "return": " (4.00 ms)", "exception": " (no call)"}
EVERY_FORM_CAPTIONS = [label + REMARKS.get(label, "") for label in EVERY_FORM_LABELS]
