"""Training speed on two cores, with one and two threads, alone and beside a busy process.

usage: python3 bench/threads.py [PROGRAM]...

PROGRAM defaults to build/grouser. Several programs are run in alternation, for comparison.
"""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator

from product import BUILD, markdown, output_of

STEP_COUNTS = {"ppo": 300_000, "icm-d3qn": 60_000}
REPEAT_COUNT = 3
COLUMNS = [(is_busy, threads) for is_busy in (False, True) for threads in (1, 2)]


@contextlib.contextmanager
def run_busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def measure_rate(program: str, method: str, threads: int) -> float:
    """Thousands of decisions per second in a short training run."""
    flags = (
        f"--method {method} --steps {STEP_COUNTS[method]} --threads {threads} --d3qn-warm-up 1 "
        "--validations 1 --validation-episodes 8 --reflex-samples 0 --json"
    )
    with tempfile.TemporaryDirectory() as directory:
        result = json.loads(output_of(program, "train", *flags.split(), "--out", directory))
    return float(result["decisions"] / result["seconds"] / 1000)


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    programs = sys.argv[1:] or [str(BUILD / "grouser")]
    cases = [(program, method) for method in STEP_COUNTS for program in programs]
    rates: defaultdict[tuple[str, str, bool, int], list[float]] = defaultdict(list)
    for is_busy, threads in COLUMNS * REPEAT_COUNT:
        with run_busy_process() if is_busy else contextlib.nullcontext():
            for program, method in cases:
                rate = measure_rate(program, method, threads)
                rates[program, method, is_busy, threads].append(rate)
    header = [f"{'busy' if is_busy else 'idle'}, --threads {count}" for is_busy, count in COLUMNS]
    rows = [
        [*case, *(f"{statistics.median(rates[case + column]):.0f}" for column in COLUMNS)]
        for case in cases
    ]
    print(f"Thousands of decisions per second, median of {REPEAT_COUNT} runs")
    print(markdown(["Program", "Method", *header], rows))


if __name__ == "__main__":
    main()
