"""The memory on the chip, and scrubbing"""

from scoreboard import Bench

NEEDS_GPU = True


def measure(bench: Bench) -> None:
    tests = bench.report("test", "--device", "0")[1]["devices"][0]["tests"]
    on_chip = [test for test in tests if test["on_chip"]]
    for test in on_chip:
        reach = test["on_chip"]
        bench.figure(test["name"], 1000 * test["seconds"], "ms",
                     detail=f"{reach['covered_bytes'] >> 10} of {reach['total_bytes'] >> 10} KiB, "
                            f"{reach['sms_visited']} of {reach['sms_total']} SMs")
    bench.figure("the on-chip tests", 1000 * sum(test["seconds"] for test in on_chip), "ms",
                 at_most=100)

    scrub = ("scrub", "--device", "0")
    card = bench.report(*scrub)[1]["devices"][0]
    bench.figure("gpuvet scrub", bench.median_seconds(*scrub), "s", at_most=bench.scaled(1),
                 detail=f"{sum(stage['seconds'] for stage in card['tests']):.3f} s of it scrubbing")
    bench.figure("verified by it", 100 * card["scrub"]["verified_bytes"] / card["total_bytes"],
                 "% of the card", at_least=99)
    bench.figure("gpuvet audit", bench.report("audit", "--device", "0")[0], "s")

    found = bench.rates("gpuvet-bench-scrub")
    bench.figure("scrub_on_chip", 1000 * found["seconds"], "ms", at_most=1)
    for area in "shared-memory", "registers", "local-memory":
        bench.figure(f"marker in {area}, before it", found[f"{area} before"], "SMs",
                     at_least=found["sms"])
        bench.figure(f"marker in {area}, after it", found[f"{area} after"], "SMs", at_most=0)
