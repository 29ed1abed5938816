"""gpuvet::check"""

import subprocess

from scoreboard import Bench

NEEDS_GPU = False


def measure(bench: Bench) -> None:
    program = bench.build / "bench" / "gpuvet-bench-check"
    if not program.exists():
        print("  skipped: needs the CUDA toolkit")
    elif subprocess.run([program]).returncode != 0:
        bench.missed.append("gpuvet::check")
