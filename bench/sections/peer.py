"""Classic tests 1 to 8 on 2 GiB, beside cuda_memtest"""

import re

from scoreboard import Bench, timed
from sections.tests import ONE_TO_EIGHT

NEEDS_GPU = True


def measure(bench: Bench) -> None:
    _, report = bench.report("test", "--device", "0", "--memory", "2GiB", "--tests", ",".join(ONE_TO_EIGHT))
    ours = sum(test["seconds"] for test in report["devices"][0]["tests"])
    bench.figure("gpuvet", ours, "s")
    if not bench.peer:
        print("  cuda_memtest skipped: give its path with PEER=")
        return

    run = timed(bench.peer, "--device", "0", "--max_num_blocks", "2048", "--num_passes", "1",
                "--disable_test", "0", "--disable_test", "10")
    times = [float(text) for text in re.findall(r"Test\d finished in ([\d.]+) seconds", run.out)]
    if run.exit_code != 0 or len(times) != len(ONE_TO_EIGHT):
        raise SystemExit(f"cuda_memtest exited {run.exit_code} after:\n{run.out}")
    bench.figure("cuda_memtest", sum(times), "s")
    bench.figure("faster by", sum(times) / ours, "times", at_least=100)
