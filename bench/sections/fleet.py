"""Merging a fleet's reports, 8 GPUs in each"""

import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from scoreboard import Bench, Json, timed

NEEDS_GPU = False
HOSTS = 2048
GPUS = 8
FAILING_SHARE = 0.002
SAVED = Path(__file__).parents[2] / "tests/reports/format-1.json"


def write_fleet(bench: Bench, folder: Path, hosts: int) -> None:
    """Copies of a saved GPU, health readings included. A few have the errors of a real drill."""
    report: Json = json.loads(SAVED.read_text())
    good: Json = next(device for device in report["devices"] if device["verdict"] == "pass")
    drill = ("test", "--device", "host", "--memory", "1MiB", "--inject", "lane@5")
    found: Json = bench.report(*drill, verdict="fail")[1]["devices"][0]
    evidence = ("verdict", "reasons", "action", "tests", "diagnosis", "error_map")
    bad = good | {key: found[key] for key in evidence}
    chance = random.Random(1)
    texts = {}
    folder.mkdir()
    for host in range(hosts):
        failing = tuple(chance.random() < FAILING_SHARE for _ in range(GPUS))
        if failing not in texts:  # Python indents slowly.
            devices = [(bad if fails else good) | {"id": str(gpu), "uuid": f"GPU-@HOST@-{gpu:027}"}
                       for gpu, fails in enumerate(failing)]
            changes = {"host": "node@HOST@", "injected": False, "devices": devices,
                       "verdict": "fail" if any(failing) else "pass"}
            texts[failing] = json.dumps(report | changes, indent=2)
        (folder / f"{host}.json").write_text(texts[failing].replace("@HOST@", f"{host:05}"))


def merge(bench: Bench, folder: Path, *options: str | Path) -> tuple[float, float, float]:
    """Its seconds, its seconds of CPU time and its MiB."""
    start = time.perf_counter()
    with subprocess.Popen([bench.gpuvet, "report", folder, *options], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != 1:
        raise SystemExit("gpuvet report did not find the failures")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def seconds_to_draw(chromium: str, page: Path) -> float:
    """A fresh browser, from its start until it has saved a picture of the page."""
    run = timed(chromium, "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
                "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
                *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={page.parent / 'profile'}",
                "--window-size=1280,1024", f"--screenshot={page.with_suffix('.png')}", page.as_uri())
    if run.exit_code != 0:
        raise SystemExit(f"{chromium} could not open {page}")
    return run.seconds


def measure_page(bench: Bench, page: Path) -> None:
    chromium = shutil.which("chromium")
    if not chromium:
        print("  skipped: the page needs chromium")
        return
    blank = page.with_name("blank.html")
    blank.touch()
    start, whole = (min(seconds_to_draw(chromium, each) for _ in range(3)) for each in (blank, page))
    bench.figure("opening the page", whole - start, "s", at_most=2,
                 detail=f"{page.stat().st_size / 1e6:.1f} MB; starting Chromium takes {start:.2f} s more")


def measure(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large, page = (Path(scratch, name) for name in ("small", "large", "fleet.html"))
        write_fleet(bench, small, HOSTS)
        size = sum(path.stat().st_size for path in small.iterdir())
        seconds, cpu, mib = min(merge(bench, small, "--json", "--output", page) for _ in range(3))
        bench.figure(f"{HOSTS:,} reports, to JSON and HTML", seconds, "s", at_most=5,
                     detail=f"{size / 1e6:.0f} MB read, in {cpu:.1f} s of CPU time")
        bench.figure("its RAM", mib, "MiB", at_most=512)
        measure_page(bench, page)

        write_fleet(bench, large, 10 * HOSTS)
        longer, cpu, mib = min(merge(bench, large, "--json", "--output", page) for _ in range(3))
        bench.figure("ten times as many", longer / seconds, "times", at_most=12,
                     detail=f"{longer:.1f} s, {cpu:.1f} s of CPU time, {mib:.0f} MiB")
