"""Kernels over all of the card, with the displacing of L2 after each"""

from scoreboard import Bench

NEEDS_GPU = True


def measure(bench: Bench) -> None:
    rates = bench.ceilings
    bench.figure("cudaMemset", rates["memset"] / 1e9, "GB/s")
    bench.figure("cudaMemcpy, read plus written", rates["copy"] / 1e9, "GB/s")
    for name, rate in rates.items():
        if name.startswith(("verify then write", "move")):
            ceiling, least = "copy", 97
        elif name.startswith(("fill", "verify")):
            ceiling, least = "memset", 95
        else:
            continue
        bench.figure(name, 100 * rate / rates[ceiling], f"% of {ceiling}", at_least=least,
                     detail=f"{rate / 1e9:.0f} GB/s")
