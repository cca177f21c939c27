"""Spans in the real window."""
import socket

import pytest

from cli.harness import wait_until
from otlp_clients import Grpc, Protobuf
from span_harness import CASES, SHOP, Log, compact, otlp, otlp_logs, post
from span_window import desktop, find_address, open_viewer  # noqa: F401
from gui_harness import Viewer


def test_a_trace_opens_with_its_span_events_hidden(open_viewer, run_dir):  # noqa: F811
    (run_dir / "trace.json").write_bytes(compact(otlp(SHOP)))
    viewer = open_viewer(run_dir / "trace.json")
    viewer.expect("Span events are hidden", "web", "cart", "postgresql", "mail")
    viewer.expect_part("12 of 15 events")


def test_the_inspector_shows_the_recorded_times(open_viewer):  # noqa: F811
    viewer = open_viewer(CASES / "zipkin_server_clock_behind.json", TZ="UTC")
    viewer.expect_part("2 events")
    viewer.press("Home")
    viewer.expect("14:13:20.001000000", "14:13:20.000300000", "drawn 800 µs later than recorded")


def test_the_window_says_how_to_report_and_draws_what_comes(open_viewer):  # noqa: F811
    viewer = open_viewer("--detail", "100", "--listen", "otlp:127.0.0.1:0")
    viewer.expect_part("export OTEL_EXPORTER_OTLP_ENDPOINT='http://127.0.0.1:")
    assert post(find_address(viewer), otlp(SHOP)).status == 200
    viewer.expect_part("15 events")


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(not (is_free(4317) and is_free(4318)), reason="another program has OpenTelemetry's ports")
def test_a_switch_listens_on_the_usual_ports_and_refusals_are_shown(open_viewer, run_dir):  # noqa: F811
    viewer = open_viewer()
    viewer.expect("Waiting for Events")
    assert is_free(4317)
    # GTK drops a click during which the machine stalls, and a second try would hide a switch that stayed on.
    switch = viewer.widget("Receive OpenTelemetry", "switch")
    with socket.create_server(("127.0.0.1", 4318)):
        switch.activate()
        viewer.expect_part("cannot listen on otlp:127.0.0.1:4318")
    assert is_free(4317)
    switch.activate()
    wait_until(lambda: "listening on otlp:127.0.0.1:4318" in viewer.log.read_text())
    grpc, http = Grpc("otlp:127.0.0.1:4317"), Protobuf("otlp:127.0.0.1:4318")
    assert http.export(otlp(SHOP), "spans").code == 404
    viewer.expect("Input Was Refused", "1 refused")
    viewer.expect_part("not to /v1/spans")
    assert grpc.export(otlp(SHOP)).code == 0
    assert http.export(otlp_logs([Log(1, "web", 5, "hello")]), "logs").code == 200
    viewer.expect_part("13 of 16 events")
    viewer.press("F10")
    viewer.choose_item("Receive OpenTelemetry")
    assert http.connection.sock.recv(1) == b""
    wait_until(lambda: is_free(4317) and is_free(4318))
    grpc.close()
    http.close()

    # A file's window has no spool, so it opens another.
    (run_dir / "trace.json").write_bytes(compact(otlp(SHOP[:1])))
    viewer = open_viewer(run_dir / "trace.json")
    viewer.expect_part("2 events")
    viewer.press("F10")
    viewer.choose_item("Receive OpenTelemetry")
    viewer.expect("Waiting for Events")
    viewer.press("ctrl+w")
    wait_until(lambda: is_free(4317))


def test_after_clear_a_repeated_request_is_new_and_nothing_waits(open_viewer):  # noqa: F811
    viewer = open_viewer("--detail", "100", "--listen", "otlp:127.0.0.1:0")
    assert post(find_address(viewer), otlp(SHOP + [SHOP[3]._replace(number=9, parent=8)])).status == 200
    viewer.expect_part("15 events")
    viewer.press("ctrl+k")
    viewer.answer("Clear All Events?", "alt+l")
    viewer.expect("0 events")
    assert post(find_address(viewer), otlp(SHOP + [SHOP[3]._replace(number=8, parent=1)])).status == 200
    viewer.expect("17 events")


def test_a_late_client_replaces_the_bar_of_its_server(open_viewer):  # noqa: F811
    viewer = open_viewer("--detail", "100", "--listen", "otlp:127.0.0.1:0")
    assert post(find_address(viewer), otlp(SHOP[2:5])).status == 200
    viewer.expect_part("7 events")
    assert post(find_address(viewer), otlp(SHOP[:2] + SHOP[5:])).status == 200
    viewer.expect_part("15 of 19 events shown · 4 replaced")
    viewer.expect("cart", "7")
    viewer.expect_gone("Show All")


def test_spans_that_waited_are_recovered_from_the_spool(desktop, build, run_dir):  # noqa: F811
    viewer = Viewer(desktop, build, run_dir, "--listen", "otlp:127.0.0.1:0").wait_until_shown()
    try:
        assert post(find_address(viewer), otlp(SHOP[3:5])).status == 200
    finally:
        viewer.process.kill()
        viewer.process.wait()
    viewer = Viewer(desktop, build, run_dir)
    try:
        viewer.answer("Recover Unsaved Capture?", "Return")
        viewer.expect("Recovered capture", "4 events", "postgresql")
    finally:
        viewer.process.kill()
        viewer.process.wait()


def test_a_server_that_says_nothing_holds_up_neither_the_window_nor_its_end(open_viewer):  # noqa: F811
    with socket.create_server(("127.0.0.1", 0)) as port:
        viewer = open_viewer(f"http://127.0.0.1:{port.getsockname()[1]}/trace/1", SEQVIEW_HTTP_TIMEOUT="3600")
        with port.accept()[0] as request:
            assert request.recv(100).startswith(b"GET /api/v3/traces/1 ")
            viewer.close()
