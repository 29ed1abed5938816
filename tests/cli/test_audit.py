"""gpuvet audit."""

import re

import pytest
from conftest import MIB, codes, fake_gpu, gpuvet, machine

MEMORIES = ["device-memory", "constant-memory", "local-memory", "shared-memory", "registers"]


def audit(program, *args):
    return program.report("audit", *args)["devices"][0]


def test_a_marker_outlives_a_kernel_but_not_a_process(device):
    card = audit(gpuvet, "--device", device, *(["--memory", "8MiB"] if device == "host" else []))
    assert card["verdict"] == "pass"
    assert [each["memory"] for each in card["audit"]] == (MEMORIES[:1] if device == "host" else MEMORIES)
    for traces in card["audit"]:
        assert traces["control_bytes"] == traces["planted_bytes"] >= traces["next_kernel_bytes"] > 0
        assert traces["next_process_bytes"] == 0


def test_a_marker_in_the_next_process_is_residue(device):
    card = audit(gpuvet, "--device", device, "--memory", "8MiB", "--inject", "residue")
    assert codes(card["reasons"]) == ["residue"] * len(card["audit"])
    assert [stage["verdict"] for stage in card["tests"]] == ["pass", "fail"]
    assert card["audit"][0]["next_process_bytes"] == 8 * MIB
    assert all(traces["next_process_bytes"] == traces["planted_bytes"] for traces in card["audit"])


def test_only_the_first_device_is_drilled():
    report = machine(fake_gpu(0), fake_gpu(1)).report("audit", "--inject", "residue")
    assert [card["verdict"] for card in report["devices"]] == ["fail", "pass"]
    assert [traces["memory"] for traces in report["devices"][1]["audit"]] == MEMORIES


@pytest.mark.parametrize("trouble, code", [
    ({"blind": True}, "self_check"),
    ({"chip": {"area": "registers", "blind": True}}, "self_check"),
    ({"chip": {"area": "shared-memory", "sm": 0, "absent": True}}, "low_coverage"),
])
def test_a_search_that_could_have_missed_it_is_no_pass(trouble, code):
    card = audit(machine(fake_gpu(**trouble)))
    assert (card["verdict"], card["reasons"][0]["code"]) == ("inconclusive", code)
    assert all(traces["next_process_bytes"] is None for traces in card["audit"])
    assert "pass" not in [stage["verdict"] for stage in card["tests"]]
    assert ("other process" in card["action"]) == (code == "low_coverage")


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_it_shows_no_content_and_not_the_marker(form):
    run = machine(fake_gpu()).run("audit", *form)
    assert run.returncode == 0
    assert not re.search("0x[0-9a-f]", run.out + run.err)


@pytest.mark.parametrize("args", [["--seed", "1"], ["--pattern", "1"], ["--inject", "flip@0"]])
def test_nobody_can_choose_what_it_looks_for(args):
    run = gpuvet.run("audit", "--device", "host", *args)
    assert (run.returncode, run.out) == (2, "")
