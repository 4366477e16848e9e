"""Calls per second through the package `grouser`, on one thread. Prints one JSON object."""

import json
import time
from collections.abc import Callable

import numpy as np

import grouser


def rate_of(call: Callable[[], object], each: int = 1) -> float:
    count, start = 0, time.process_time()
    while (spent := time.process_time() - start) < 1:
        for _ in range(100):
            call()
        count += 100 * each
    return count / spent


def environment_rate(count: int) -> float:
    """On the stairs of pymunk_stairs.py, with still flippers."""
    envs = grouser.VectorEnv(count, course="stairs33-up", conditions="lab", threads=1)
    envs.reset(seed=0)
    still = np.zeros((count, 2), np.float32)
    return rate_of(lambda: envs.step(still), count)


def policy_rate(count: int) -> float:
    policy = grouser.load_policy()
    observations = grouser.VectorEnv(count).reset(seed=0)[0]
    return rate_of(lambda: policy(observations), count)


def tick_rate() -> float:
    runtime, ticks = grouser.Runtime(robot="nubot"), iter(range(10**9))
    floor = {"x0": -2, "dx": 0.04, "z": np.full(101, -0.091, np.float32)}
    angles = [0.5] * 4

    def tick() -> None:
        nonlocal angles
        answer = runtime.tick(next(ticks) / 50, speed=0.15, pitch=0, flippers=angles, terrain=floor)
        angles = [angle or 0 for angle in answer.flippers]

    return rate_of(tick)


if __name__ == "__main__":
    rates = {f"VectorEnv({count})": environment_rate(count) for count in (1, 1024)}
    rates |= {f"policy({count})": policy_rate(count) for count in (1, 1024)}
    print(json.dumps(rates | {"tick": tick_rate()}))
