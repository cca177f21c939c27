"""report: one event from a script."""
from cli.harness import labels


def test_contents_are_json_or_else_text(cli):
    recorder = cli.record()
    for contents in [['{ "table": 7 }'], ["soup"], ["-5"], ["--"], []]:
        cli.run("report", "60", "fréd", "bob", "-order\n", *contents, env={"SEQVIEW_SOURCE": "script"})
    records = recorder.stop()
    assert [record.get("contents") for record in records] == [{"table": 7}, "soup", -5, "--", None]
    assert {(r["detail"], r["from"], r["to"], r["label"], r["sv_source"]["name"]) for r in records} == {
        (60, "fréd", "bob", "-order\n", "script")}


def test_it_fails_when_nobody_listens(cli):
    errors = cli.run("report", "50", "a", "b", "hi", status=1).stderr
    assert f"cannot report to unix:{cli.folder}/seqview/socket" in errors


def test_it_needs_the_right_token(cli):
    recorder = cli.record("--listen", "tcp:127.0.0.1:0", "--token-file", cli.write("token", b"sesame"))
    report = ["report", "--address", recorder.addresses[0], "50", "a", "b"]
    assert "is wrong" in cli.run(*report, "no", env={"SEQVIEW_TOKEN": "guess"}, status=1).stderr
    cli.run(*report, "yes", env={"SEQVIEW_TOKEN": "sesame"})
    assert labels(recorder.stop()) == ["yes"]


def test_the_address_variable_steers_it_like_any_client(cli):
    viewer = cli.record()
    for address in ["off", "file:log", "flight:crash", "file:log"]:
        cli.run("report", "50", "a", "b", address, env={"SEQVIEW_ADDRESS": address})
    assert (viewer.stop(), labels(cli.events("log"))) == ([], ["file:log", "file:log"])
