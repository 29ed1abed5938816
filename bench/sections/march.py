"""March tests in coded rounds, and the standard suite, over all of the card"""

from scoreboard import Bench, Json

NEEDS_GPU = True


def judge_rounds(bench: Bench, report: Json) -> None:
    for test in report["devices"][0]["tests"]:
        if test["name"].startswith("march-"):
            at_copy_rate = test["bytes_moved"] / bench.ceilings["copy"]
            bench.figure(test["name"], test["seconds"] / at_copy_rate, "times a copy", at_most=1.3,
                         detail=f"{test['seconds']:.2f} s")


def measure(bench: Bench) -> None:
    judge_rounds(bench, bench.report("test", "--device", "0", "--tests", "march-c")[1])
    seconds, report = bench.report("test", "--device", "0", "--suite", "standard")
    judge_rounds(bench, report)
    bench.figure("--suite standard", seconds, "s", at_most=bench.scaled(30))
    bench.figure("static faults that it proved", report["devices"][0]["proven"]["static_faults"]["detected"],
                 "of 84", at_least=84)
