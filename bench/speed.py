"""Times Grouser beside its peers, in one run, and writes the tables of docs/speed.md.

Leave the machine idle meanwhile.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from pathlib import Path

from product import BUILD, ROOT, Row, grouser, markdown, output_of, publish
from sizes import sizes

PAGE = "speed.md"
ROUNDS = 5


def benchmarks(program: str, names: str = ".", repeats: int = 1) -> dict[str, Row]:
    """The quickest run of each benchmark in a Google Benchmark program."""
    with tempfile.NamedTemporaryFile() as file:
        flags = [f"--benchmark_out={file.name}", f"--benchmark_repetitions={repeats}"]
        output_of(BUILD / program, *flags, f"--benchmark_filter={names}")
        rows = [row for row in json.load(file)["benchmarks"] if row["run_type"] == "iteration"]
    best: dict[str, Row] = {}
    for row in rows:
        best[row["name"]] = min(row, best.get(row["name"], row), key=lambda run: run["real_time"])
    return best


def eval_rate(controller: str, threads: int = 1) -> float:
    """Simulated seconds per second of a whole `grouser eval`, start-up included."""
    start = time.perf_counter()
    stairs = ("--course", "stairs33-up", "--episodes", 5000)
    rows = grouser("eval", controller, *stairs, "--threads", threads)["results"]
    return float(sum(row["simulated_seconds"] for row in rows) / (time.perf_counter() - start))


def training_rate(method: str, threads: int = 1) -> float:
    """Decisions per second of a short `grouser train`, with updates from the start."""
    steps = 2_000_000 if method == "ppo" else 600_000
    brief = ("--validations", 1, "--validation-episodes", 8, "--reflex-samples", 0)
    with tempfile.TemporaryDirectory() as folder:
        words = ("--method", method, "--steps", steps, "--d3qn-warm-up", 1, "--out", folder)
        run = grouser("train", *words, *brief, "--threads", threads)
    return float(run["decisions"] / run["seconds"])


def script_result(name: str, *words: object) -> Row:
    script = (sys.executable, ROOT / "bench" / name, *words)
    return dict(json.loads(output_of("env", f"PYTHONPATH={BUILD / 'python'}", *script)))


def neighbour_rates() -> tuple[float, float]:
    """Searches per second, each building its index and counting around every query."""
    with tempfile.TemporaryDirectory() as folder:
        states = Path(folder, "states.json")
        own = json.loads(output_of(BUILD / "bench_neighbours", states, 1))["thesis_data"]
        peer = script_result("neighbours_sklearn.py", states)
    return 1 / own["build_and_count_seconds"], 1 / peer["build_and_count_seconds"]


def one_round() -> dict[str, float]:
    """Every rate once, each close in time to its peer's."""
    simulator = benchmarks("bench_simulator")
    rates = {
        "simulator": simulator["grouser_stairs"]["items_per_second"],
        "chipmunk": simulator["chipmunk_stairs"]["items_per_second"],
        "fixed": eval_rate("fixed"),
        "fixed on two": eval_rate("fixed", 2),
        "default": eval_rate("default"),
        "pytorch": script_result("updates_torch.py")["updates_per_second"],
    }
    updates = benchmarks("bench_updates", "icm_d3qn|peak|ppo_epoch/threads:1")
    rates["updates"] = updates["icm_d3qn_update"]["items_per_second"]
    rates["peak"] = updates.pop("arithmetic_peak")["flops"]
    rates["icm flops"], rates["ppo flops"] = (row["flops"] for row in updates.values())
    rates["icm-d3qn"] = training_rate("icm-d3qn")
    rates |= {f"peer {name}": rate for name, rate in script_result("python_stack.py").items()}
    rates |= {"ppo": training_rate("ppo"), "ppo on two": training_rate("ppo", 2)}
    rates |= script_result("python_calls.py")
    rates["searches"], rates["peer searches"] = neighbour_rates()
    return rates


# The work and its rate, then the peer and its rate.
PAIRS = (
    ("Simulated seconds", "simulator", "Chipmunk", "chipmunk"),
    ("The same through `grouser eval fixed`", "fixed", "Chipmunk", "chipmunk"),
    ("The same through `grouser eval default`", "default", "Chipmunk", "chipmunk"),
    ("ICM-D3QN updates", "updates", "PyTorch", "pytorch"),
    ("ICM-D3QN training, decisions", "icm-d3qn", "Pymunk and PyTorch", "peer icm-d3qn"),
    ("PPO training, decisions", "ppo", "Pymunk and Stable-Baselines3", "peer ppo"),
    ("`VectorEnv` steps from Python", "VectorEnv(1024)", "Pymunk", "peer environment"),
    ("The reflex's neighbour searches", "searches", "scikit-learn", "peer searches"),
    ("`eval fixed` on two threads", "fixed on two", "one thread", "fixed"),
    ("PPO training on two threads", "ppo on two", "one thread", "ppo"),
)


def beside_peers() -> str:
    """A shared host slows both sides for a minute at a time, so each has its best round."""
    rounds = [one_round() for _ in range(ROUNDS)]
    best = {name: max(rates[name] for rates in rounds) for name in rounds[0]}
    rows = []
    for work, own, peer, theirs in PAIRS:
        ratios = [rates[own] / rates[theirs] for rates in rounds]
        rows.append(
            [
                work,
                f"{best[own]:,.0f}",
                peer,
                f"{best[theirs]:,.0f}",
                f"{best[own] / best[theirs]:.1f}×",
                f"{min(ratios):.1f} to {max(ratios):.1f}",
            ]
        )
    header = ["Per second, on one core", "Grouser", "Peer", "Its rate", "Ratio", "By round"]
    icm, epoch = (best[name] / best["peak"] for name in ("icm flops", "ppo flops"))
    microseconds = {name: 1e6 / rate for name, rate in best.items()}
    return (
        f"{markdown(header, rows)}\n"
        f"Of the core's measured arithmetic peak, an ICM-D3QN update runs at {icm:.0%}, and a PPO "
        f"update at {epoch:.0%}.\n"
        f"From Python, `Runtime.tick` takes {microseconds['tick']:.1f} µs, a step of one robot "
        f"{microseconds['VectorEnv(1)']:.1f} µs, and a policy {microseconds['policy(1)']:.1f} µs, "
        f"or {microseconds['policy(1024)']:.2f} µs a robot for 1,024.\n"
    )


def training() -> str:
    rows = []
    for method in ("ppo", "icm-d3qn"):
        with tempfile.TemporaryDirectory() as folder:
            program = str(BUILD / "grouser")
            command = [program, "train", "--method", method, "--threads", "2", "--out", folder]
            start = time.perf_counter()
            _, status, usage = os.wait4(os.posix_spawn(program, command, os.environ), 0)
            seconds = time.perf_counter() - start
            if status != 0:
                sys.exit(f"training with {method} failed")
            decisions = int(Path(folder, "curve.csv").read_text().splitlines()[-1].split(",")[0])
        rows.append(
            [
                f"`{method}`",
                f"{decisions / 1e6:.0f} M",
                f"{seconds:.0f} s",
                f"{usage.ru_maxrss * 1.024e-3:.0f} MB",
            ]
        )
    return markdown(["Method", "Decisions", "Time on two cores", "Peak memory"], rows)


def on_the_robot() -> str:
    ticks = json.loads(output_of(BUILD / "bench_runtime"))
    rows = [
        [name, *(f"{microseconds:,.1f}" for microseconds in times.values())]
        for name, times in ticks.items()
    ]
    for name, row in benchmarks("bench_perception", repeats=ROUNDS).items():
        scale = {"ns": 1e-3, "us": 1, "ms": 1e3}[row["time_unit"]]
        rows.append([f"Perception: `{name}`", f"{row['real_time'] * scale:,.1f}", ""])
    return markdown(["Work, on one core", "Usual, µs", "99.9th percentile, µs"], rows)


def main() -> None:
    tables = {"peers": beside_peers, "robot": on_the_robot, "training": training, "sizes": sizes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, action="append", help="one table; may repeat")
    for name in parser.parse_args().only or tables:
        publish(PAGE, name, tables[name]())


if __name__ == "__main__":
    main()
