"""The classic tests over all of the card"""

from scoreboard import Bench

NEEDS_GPU = True

ONE_TO_EIGHT = ["own-address", "inversions-solid", "inversions-8bit", "inversions-random",
                "block-move", "inversions-32bit", "random-sequence", "modulo-20"]
OTHERS = ["address-bits", "bit-fade", "stress", "single-cell"]


def measure(bench: Bench) -> None:
    _, report = bench.report("test", "--device", "0", "--suite", "standard", "--pause", "0",
                             "--tests", ",".join(ONE_TO_EIGHT + OTHERS))
    card = report["devices"][0]
    print(f"  {card['name']}, driver {card['driver']}, {card['tested_bytes'] >> 20} MiB tested")
    for test in card["tests"]:
        rate = test["bytes_moved"] / test["seconds"] / 1e9
        bench.figure(test["name"], test["seconds"], "s", detail=f"{rate:.0f} GB/s")
    classic = sum(test["seconds"] for test in card["tests"] if test["name"] in ONE_TO_EIGHT)
    bench.figure("classic tests 1 to 8", classic, "s", at_most=bench.scaled(13))
