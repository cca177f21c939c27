"""How the window first shows a trace whose reader has something to suggest."""
from cli.harness import FIXTURES

PONY = FIXTURES / "pony"
REMARK = "Pony's system messages, GC and scheduling are hidden"


def test_a_pony_trace_opens_at_the_applications_messages(open_viewer):
    viewer = open_viewer(PONY / "file_all.json.gz")
    viewer.expect(REMARK)
    viewer.expect_part("102 of 632 events")
    viewer.click("Show All")
    viewer.expect("632 events")
    viewer.expect_gone(REMARK)


def test_the_users_level_stands(open_viewer):
    viewer = open_viewer("--detail", "100", PONY / "file_all.json.gz")
    viewer.expect("632 events")
    assert REMARK not in viewer.texts()


def test_a_crash_dump_opens_at_the_failing_behaviour(open_viewer):
    viewer = open_viewer(PONY / "flight_abort.json.gz")
    viewer.expect_part("fatal_signal 6 (Aborted) in Cashier.pay")
    assert viewer.selected()["kind"] == "exception"
    assert viewer.selection_band() is not None
