"""Decisions per second of the usual Python stack, on one thread. Prints one JSON object."""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
import torch
import updates_torch
from pymunk_stairs import GOAL, PymunkStairs
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv

ROBOTS = 64  # Which is also the decisions for each update of ICM-D3QN.


def rate_of(decisions: int, work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return decisions / (time.process_time() - start)


def environment_rate() -> float:
    env, decisions = PymunkStairs(55, 0.3), 20_000
    env.reset()
    still = np.zeros(2, np.float32)

    def drive() -> None:
        for _ in range(decisions):
            if any(env.step(still)[2:4]):
                if env.x < GOAL:
                    sys.exit("the robot in Pymunk did not climb the stairs")
                env.reset()

    return rate_of(decisions, drive)


def icm_d3qn_rate() -> float:
    envs = DummyVecEnv([lambda: PymunkStairs(updates_torch.STATE_SIZE, 0.6)] * ROBOTS)
    learner, rounds = updates_torch.Learner(), 250
    turns = np.array([(front, rear) for front in (-1, 0, 1) for rear in (-1, 0, 1)], np.float32)
    one_hot = torch.eye(updates_torch.ACTIONS)

    def train() -> None:
        states = torch.from_numpy(envs.reset())
        for first in range(0, rounds * ROBOTS, ROBOTS):
            with torch.no_grad():
                best = learner.model.online(states).argmax(1)
            actions = torch.where(torch.rand(ROBOTS) < 0.1, torch.randint_like(best, 9), best)
            after, rewards, ends = map(torch.from_numpy, envs.step(turns[actions.numpy()])[:3])
            columns = [states, after, one_hot[actions], rewards[:, None], ~ends[:, None]]
            learner.replay[first : first + ROBOTS] = torch.cat(columns, 1)
            learner.update()
            states = after

    return rate_of(rounds * ROBOTS, train)


def ppo_rate() -> float:
    envs, decisions = DummyVecEnv([lambda: PymunkStairs(55, 0.3)] * ROBOTS), 32_768
    network = {"net_arch": [64, 64, 64], "activation_fn": torch.nn.LeakyReLU}
    model = PPO("MlpPolicy", envs, n_steps=128, batch_size=1024, n_epochs=1, policy_kwargs=network)
    return rate_of(decisions, lambda: model.learn(decisions))


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rates = {"environment": environment_rate, "icm-d3qn": icm_d3qn_rate, "ppo": ppo_rate}
    print(json.dumps({name: rate() for name, rate in rates.items()}))
