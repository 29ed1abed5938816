"""Host memory, beside memcpy on the same threads"""

from scoreboard import Bench

NEEDS_GPU = False


def measure(bench: Bench) -> None:
    rates = bench.rates("gpuvet-bench-host")
    threads, memcpy = rates.pop("threads"), rates.pop("memcpy")
    bench.figure("memcpy, read plus written", memcpy / 1e9, "GB/s", detail=f"{threads:.0f} threads")
    for name, rate in rates.items():
        bench.figure(name, 100 * rate / memcpy, "% of memcpy", at_least=80, detail=f"{rate / 1e9:.1f} GB/s")
