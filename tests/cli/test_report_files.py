"""gpuvet report: files as people and programs leave them."""

import json
import os

import jsonschema
import pytest
from conftest import MIB, ROOT, codes, fake_gpu, gpuvet, machine
from saved import COMMANDS, SAMPLE, bad_card, card, merge, reason, result, run, save

GOOD = run(card())
TEXT = json.dumps(run(bad_card()), indent=2)


def holds(whole, part):
    """Whether `whole` has all that `part` has. A later release may add members."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return gpuvet.report("report", path)


@pytest.mark.parametrize("path", sorted((ROOT / "tests/reports").glob("*.json")), ids=lambda path: path.name)
def test_a_report_of_each_format_opens_whole(path):
    saved = json.loads(path.read_text())
    jsonschema.validate(saved, json.loads((ROOT / "docs/report.schema.json").read_text()))
    merged = gpuvet.report("report", path)
    assert merged["reasons"] == []
    assert holds(merged["reports"], [saved])


@pytest.mark.parametrize("command", COMMANDS)
def test_what_a_command_saves_comes_back_unchanged(tmp_path, command):
    program = machine(fake_gpu(0), fake_gpu(1, stuck_at=4096, xids=[63]))
    saved = program.report(command, "--output", tmp_path / "saved.json")
    assert gpuvet.report("report", tmp_path)["reports"] == [saved]


@pytest.mark.parametrize("text", [
    json.dumps(json.loads(TEXT), sort_keys=True, separators=(",", ":")),
    "\ufeff" + TEXT.replace("\n", "\r\n").replace("  ", "\t") + "\r\n\r\n",
    TEXT.replace('"verdict"', '"ticket": {"id": [1]}, "verdict"'),
    TEXT.replace('"errors": 3', '"errors": 3.0').replace('"format": 1', '"format": 1.0'),
    TEXT.replace("T00:00:00Z", "T05:30:00+05:30"),
    f"[{TEXT}]", TEXT + "\n" + TEXT,
], ids=["sorted", "windows", "unknown members", "floats", "another zone", "array", "twice"])
def test_an_edited_report_reads_the_same(tmp_path, text):
    assert read(tmp_path / "a.json", text) == read(tmp_path / "b.json", TEXT)


UNREADABLE = {
    "empty": ("\n", "it is empty"),
    "cut off": (TEXT[:300], "it is cut off"),
    "text": ("PASS 1 device", "it is not JSON"),
    "utf-16": (TEXT.encode("utf-16"), "it is not JSON"),
    "foreign": ('{"name": "x"}', "not a gpuvet report"),
    "no object": ("[]", "not a gpuvet report"),
    "many keys": (json.dumps(dict.fromkeys(map(str, range(300_000)))), "not a gpuvet report"),
    "listing": ('{"format": 1, "command": "list", "devices": []}', "gpuvet list"),
    "newer": (json.dumps({**GOOD, "format": 2}), "format, 2, is newer"),
    "deep": ("[" * 65, "nested deeper than 64"),
    "repeated key": (TEXT[:-1] + ', "devices": []}', '"devices" twice'),
    "no verdict": (TEXT.replace('      "verdict": "fail",\n', "", 1), "devices: verdict is missing"),
    "wrong type": (TEXT.replace('"errors": 3', '"errors": "3"'), "devices: tests: errors: "),
    "no time": (json.dumps({**GOOD, "started": "today"}), "started: it is not a time"),
    "odd map": (json.dumps(run(bad_card(error_map={"regions": [], "bits": []}))), "error_map"),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_an_unreadable_file_is_named_and_the_rest_are_merged(tmp_path, kind):
    content, why = UNREADABLE[kind]
    (tmp_path / "odd.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    merged = merge(tmp_path, GOOD)
    assert (merged["verdict"], len(merged["reports"])) == ("inconclusive", 1)
    (only,) = merged["reasons"]
    assert only["code"] == "unreadable" and "odd.json: " in only["message"] and why in only["message"]


def test_the_limits_are_64_levels_and_64_mib(tmp_path):
    path = tmp_path / "a.json"
    text = json.dumps(GOOD)[:-1] + ', "more": ' + "[" * 63 + "]" * 63 + "}"
    assert read(path, text.ljust(64 * MIB))["verdict"] == "pass"
    os.truncate(path, 64 * MIB + 1)
    assert "over 64 MiB" in gpuvet.report("report", path)["reasons"][0]["message"]


def test_a_failure_before_the_cut_still_counts(tmp_path):
    merged = read(tmp_path / "logs", TEXT + TEXT[:100])
    assert (merged["verdict"], codes(merged["reasons"])) == ("fail", ["unreadable"])


def test_standard_input_is_read_but_a_pipe_in_a_folder_is_not(tmp_path):
    with open(save(tmp_path, GOOD) / "00000.json") as file:
        assert gpuvet.report("report", "-", stdin=file)["verdict"] == "pass"
    os.mkfifo(tmp_path / "pipe.json")
    assert codes(gpuvet.report("report", tmp_path)["reasons"]) == ["unreadable"]


def test_no_reports_is_never_a_pass(tmp_path):
    for path in tmp_path, tmp_path / "absent.json":
        assert codes(gpuvet.report("report", path)["reasons"]) == ["unreadable"]
    hollow = {"format": 1, "command": "report", "verdict": "pass", "reasons": [], "reports": []}
    assert merge(tmp_path, hollow)["verdict"] == "inconclusive"
    process = gpuvet.run("report")
    assert (process.returncode, process.out) == (2, "")


@pytest.mark.parametrize("report, verdict", [
    (run(card(reasons=[reason("xid")])), "fail"),
    (run(card(reasons=[reason("hung")])), "inconclusive"),
    (run({**card(), "tests": [result("t", errors=1, verdict="pass", samples=[])]}), "fail"),
    (run({**card(), "tests": [result("t", samples=[SAMPLE])]}), "fail"),
    (run({**card(), "tests": [result("t", verdict="inconclusive")]}), "inconclusive"),
    (run(card(diagnosis={"kind": "cell", "message": "a bad cell"})), "fail"),
    (run(card(tests=[])), "inconclusive"),
    (run(card(verdict="fail")), "fail"),
    (run(bad_card(), verdict="pass"), "fail"),
    (run(card(), verdict="fail"), "inconclusive"),
    (run(card(), reasons=[reason("no_device")], verdict="pass"), "inconclusive"),
    ({**GOOD, "devices": []}, "inconclusive"),
])
def test_a_report_that_contradicts_itself_is_no_pass(tmp_path, report, verdict):
    views = ["--output", tmp_path / "x.html", "--output", tmp_path / "x.prom"]
    assert merge(tmp_path, report, options=views)["verdict"] == verdict
    assert gpuvet.run("report", tmp_path).out.splitlines()[-1].startswith(verdict.upper())


@pytest.mark.parametrize("text", ["node1\nnode2\n", "\ufeffNODE1\r\n\r\n  node2 \t\r\nnode2",
                                  "# rack 4\nnode1  # new\nnode2\n"])
def test_a_silent_host_is_missing(tmp_path, text):
    (tmp_path / "hosts").write_bytes(text.encode())
    merged = merge(tmp_path, GOOD, options=["--expect-hosts", tmp_path / "hosts"])
    assert merged["reasons"] == [reason("missing_host", "node2: there is no report from it")]


@pytest.mark.parametrize("content, why", [
    (b"", "names no host"), (b"node1\nnode[2-4]\n", "line 2"), (b"node1,node2", "one a line"),
    ("node1".encode("utf-16"), "not UTF-8"), (None, "No such file")])
def test_a_hosts_file_that_is_not_one_name_a_line_is_refused(tmp_path, content, why):
    if content is not None:
        (tmp_path / "hosts").write_bytes(content)
    process = gpuvet.run("report", tmp_path, "--expect-hosts", tmp_path / "hosts")
    assert (process.returncode, process.out) == (2, "")
    assert "--expect-hosts" in process.err and why in process.err
