"""PIConGPU's cuda_memtest command on the whole card, as a whole process"""

import re
import statistics
from pathlib import Path

from scoreboard import Bench, timed

NEEDS_GPU = True

COMMAND = "--disable_all --device 0 --enable_test 2 --enable_test 4 --num_passes 1 --exit_on_error"


def run(program: Path) -> tuple[float, str]:
    """Its time, and how much it tested."""
    done = timed(program, *COMMAND.split())
    allocated = re.search(r"Allocated (\d+) MB", done.out)
    if done.exit_code != 0 or not allocated or re.findall(r"Test(\d) finished", done.out) != ["2", "4"]:
        raise SystemExit(f"{program} exited {done.exit_code} after:\n{done.out}")
    return done.seconds, f"{int(allocated[1]):,} MiB"


def measure(bench: Bench) -> None:
    runs = [run(bench.build / "cuda_memtest") for _ in range(5)]
    ours = statistics.median(seconds for seconds, _ in runs)
    bench.figure("gpuvet as cuda_memtest", ours, "s", at_most=bench.scaled(1.2), detail=runs[0][1])
    if not bench.peer:
        print("  the original skipped: give its path with PEER=")
        return

    theirs, tested = run(bench.peer)  # Once, since it takes a minute or two.
    bench.figure("the original", theirs, "s", detail=tested)
    bench.figure("the drop-in is faster by", theirs / ours, "times", at_least=50)
