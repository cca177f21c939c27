"""The Sources and Categories panels, steering real programs."""
import signal

import pytest

from cli.harness import Program, labels, parse
from gui_harness import wait_for

MARKUP = "<b>a_b&"


@pytest.fixture
def viewer(open_viewer):
    return open_viewer()


@pytest.fixture
def start(cli, viewer):
    def start_program(name, *categories, **variables):
        return Program(cli, f"unix:{viewer.socket}", name, **variables).report(name).report_in(*categories)

    return start_program


def setting(cli, key):
    """Of each connected source, as the window tells a controller."""
    return [source[key] for source in parse(cli.run("control", "list", "--format", "jsonl").stdout)]


def is_checked(viewer, category):
    return viewer.widget(category, "checkbox").has_state("checked")


def wait_for_dialog(viewer):
    wait_for(lambda: viewer.active_title() == "Steer Program", "the dialog")


def test_a_check_box_switches_the_category_in_the_programs_that_have_it(cli, viewer, start):
    programs = [start("shop", MARKUP), start("till", MARKUP), start("door")]
    viewer.expect("Switched at the source", MARKUP, "door", "5 events")
    viewer.click(MARKUP, "checkbox")
    viewer.expect_part("off at the source")
    assert [categories.get(MARKUP) for categories in setting(cli, "categories")] == [False, False, None]
    programs[0].report_in(MARKUP)
    assert setting(cli, "events") == [2, 2, 1] and not is_checked(viewer, MARKUP)

    cli.run("control", "enable", MARKUP)
    wait_for(lambda: is_checked(viewer, MARKUP), "the box to follow the programs")
    for program in programs:
        program.finish()
    viewer.expect_gone("Switched at the source")


def test_a_program_is_steered_by_keyboard_alone(cli, viewer, start):
    recorder = cli.record("--listen", "unix:night")
    shop = start("shop", "db")
    viewer.expect("db", "Steer shop")
    viewer.press("ctrl+f", *["shift+Tab"] * 4, "space")
    viewer.expect("Switched “db” off at the source")
    viewer.press("Tab", "Tab", "Tab", "Return")
    wait_for_dialog(viewer)
    viewer.press("Home", "Right", "Right")
    viewer.expect("Now reporting up to detail 2")
    viewer.press("Tab", "space")
    viewer.expect("Switched “db” on at the source")
    assert (setting(cli, "detail"), setting(cli, "categories")) == ([2], [{"db": True, "default": True}])

    viewer.press("Tab", "Tab")
    viewer.type("unix:nigh")
    viewer.press("Return")
    assert "No such file" in viewer.expect_part(f"Could not hand over shop, pid {shop.pid}")
    viewer.press("End", "t", "Return")
    viewer.expect("Handed shop over to unix:night")
    viewer.expect_gone("Steer shop")
    shop.report("moved", detail=2).finish()
    assert labels(recorder.stop()) == ["moved"]


def test_the_window_goes_on_while_a_program_does_not_answer(cli, viewer, start):
    stopped, other = start(MARKUP), start("other")
    stopped.process.send_signal(signal.SIGSTOP)
    viewer.click(f"Steer {MARKUP}", "button")
    wait_for_dialog(viewer)
    viewer.expect(f"{MARKUP}, pid {stopped.pid}")
    viewer.press("Home")
    other.report("meanwhile")
    viewer.expect("3 events")
    stopped.process.kill()
    viewer.expect("No longer connected")
    viewer.expect_part(f"Could not set the level of {MARKUP}, pid {stopped.pid}: no answer")
    viewer.leave_dialog("Escape")
    assert setting(cli, "detail") == [100]

    # Neither an open dialog nor an unanswered command may keep the window from exiting cleanly.
    other.process.send_signal(signal.SIGSTOP)
    viewer.click("Steer other", "button")
    wait_for_dialog(viewer)
    viewer.press("Home")
    viewer.close()


def test_a_stopped_window_accounts_for_every_event(viewer, start):
    shop = start("shop")
    viewer.process.send_signal(signal.SIGSTOP)
    try:
        shop("start 2 100000")
        assert shop("join") == 200_000
    finally:
        viewer.process.send_signal(signal.SIGCONT)
    shop.finish()
    viewer.expect("Listening · Not saved")
    viewer.press("ctrl+s")
    saved = viewer.socket.with_name("saved.jsonl")
    viewer.choose_file(saved)
    wait_for(saved.exists, "the file")

    records = labels(parse(saved.read_text()))
    lost = sum(count for count in records if isinstance(count, int))
    assert lost > 0 and records.count("n") + lost == 200_000
    viewer.expect(f"{lost:,} lost")
