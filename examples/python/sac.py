"""SAC from Stable-Baselines3, rewarded for progress and stability, after Mitriakov et al.

It sees the heights that Grouser's own policy sees, not depth images. The actor becomes a policy
file, so that `grouser eval` and `grouser drive` take it like any other:

    python examples/python/sac.py runs/sac
    grouser eval runs/sac/policy.json default fixed
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import SAC
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv

import grouser

Floats = NDArray[np.float32]

ROBOTS = 128  # Each decides once for every update.
REWARD_SCALE = 10


class Robots(VecEnv):
    """A `grouser.VectorEnv` behind Stable-Baselines3's own interface."""

    def __init__(self, count: int, robot: str) -> None:
        self.envs = grouser.VectorEnv(
            count, autoreset_mode="SameStep", robot=robot, reward="stability", threads=1
        )
        super().__init__(count, self.envs.single_observation_space, self.envs.single_action_space)

    def reset(self) -> Floats:
        return self.envs.reset(seed=(self._seeds[0] or 0) * self.num_envs)[0]

    def step_async(self, actions: Floats) -> None:
        # SAC squashes its outputs with tanh, and a policy file only clips them. Undoing the
        # squash here makes the two act alike.
        self.actions = np.arctanh(np.clip(actions, -0.999, 0.999))

    def step_wait(self) -> tuple[Floats, NDArray[Any], NDArray[np.bool_], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self.actions)
        ended = terminated | truncated
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        for index in np.flatnonzero(ended):
            infos[index] = {
                "terminal_observation": info["final_obs"][index],
                "TimeLimit.truncated": truncated[index],
            }
        return observations, REWARD_SCALE * rewards, ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: object = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: object, indices: object = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: object, **kwargs: object) -> list[Any]:
        raise NotImplementedError("the robots are not separate environments")

    def env_is_wrapped(self, wrapper_class: object, indices: object = None) -> list[bool]:
        return [False] * self.num_envs


class KeepBest(BaseCallback):
    """Judges the actor as `grouser train` judges its checkpoints, and keeps the best one."""

    def __init__(self, robots: Robots, robot: str, out: Path, period: int) -> None:
        super().__init__()
        self.robots, self.robot, self.out, self.period = robots, robot, out, period
        self.least_cost = float("inf")

    def layers(self) -> Iterator[tuple[Floats, Floats]]:
        actor = self.model.policy.actor
        for layer in (*actor.latent_pi, actor.mu):
            if isinstance(layer, torch.nn.Linear):
                yield layer.weight.detach().numpy(), layer.bias.detach().numpy()

    def _on_step(self) -> bool:
        if self.n_calls % self.period != 0:
            return True
        latest = self.out / "latest.json"
        latest.write_text(self.robots.envs.make_policy(self.layers(), "sac").to_json(), "utf-8")
        [row] = grouser.evaluate(
            latest, course="random", robot=self.robot, split="validation", episodes=1024, threads=1
        )
        share = row["reached"] / row["episodes"]
        metrics = [
            spread["mean"] for spread in (row["pitch_travel"], row["peak_pitch_rate"]) if spread
        ]
        cost = 50 * (1 - share) + sum(metrics)
        print(f"{self.num_timesteps} decisions: reached {share:.1%}, cost {cost:.2f}", flush=True)
        if cost <= self.least_cost:
            self.least_cost = cost
            latest.replace(self.out / "best.json")
        return True


def main() -> None:
    parser = argparse.ArgumentParser(description="Train SAC on Grouser's flipper task")
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--robot", default="nubot")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--updates", type=int, default=18_000)
    parser.add_argument("--validations", type=int, default=12)
    flags = parser.parse_args()
    if flags.out.exists():
        parser.error(f"{flags.out} is there already")

    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    robots = Robots(ROBOTS, flags.robot)
    model = SAC(
        "MlpPolicy",
        robots,
        learning_rate=lambda left: 1e-4 + 1.5e-3 * left,
        buffer_size=1_000_000,
        learning_starts=100 * ROBOTS,
        gamma=0.97,
        tau=0.02,
        n_steps=3,
        ent_coef="auto_0.05",
        policy_kwargs={
            "net_arch": {"pi": [64, 64, 64], "qf": [128, 128]},
            "activation_fn": torch.nn.LeakyReLU,
            "optimizer_kwargs": {"fused": True},
        },
        seed=flags.seed,
        device="cpu",
    )
    flags.out.mkdir(parents=True)
    period = max(flags.updates // flags.validations, 1)
    model.learn(flags.updates * ROBOTS, KeepBest(robots, flags.robot, flags.out, period))
    (flags.out / "latest.json").unlink(missing_ok=True)
    (flags.out / "best.json").rename(flags.out / "policy.json")


if __name__ == "__main__":
    main()
