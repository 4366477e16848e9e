"""Flipper control as a Gymnasium environment, one at a time or thousands side by side."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from grouser import _native
from grouser.options import Option, with_options

Floats: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]
Info: TypeAlias = dict[str, Any]

_OUTCOMES = np.array(_native.OUTCOMES, dtype=object)


class _Core:
    """The native environments, and views of their results."""

    def __init__(
        self, options: dict[str, Option], count: int, mode: AutoresetMode, render_mode: str | None
    ) -> None:
        if render_mode is not None:
            raise _native.InputError("there is no rendering: watch a policy with `eval --report`")
        self._native = native = _native.Environments(options, count, mode.value)
        self._observations, self._rewards = native.observations, native.rewards
        self._terminated, self._truncated = native.terminated, native.truncated
        self._outcomes, self._metrics = native.outcomes, native.metrics
        self._final_observations = native.final_observations
        self._seeded = False

    def _spaces(self) -> tuple[Box, Box]:
        bound = _native.OBSERVATION_BOUND
        return Box(-bound, bound, self._observations.shape[1:]), Box(-1, 1, (2,))

    @property
    def observation_names(self) -> list[str]:
        return self._native.input_names

    def make_policy(
        self, layers: Iterable[tuple[ArrayLike, ArrayLike]], method: str = "outside"
    ) -> _native.Policy:
        """The policy of a network that was trained here, for `evaluate` and the runtime.

        Each layer is its weights, a row for each output, and its biases. All but the last are
        followed by a leaky ReLU of slope 0.01.
        """
        return self._native.policy(list(layers), method)


@with_options(_native.environment_options())
class Env(_Core, gymnasium.Env[Floats, Floats]):
    """One robot. An action is the rate of the leading and the trailing flippers, from -1 to 1.

    An episode is terminated when the robot reaches the goal or fails, and truncated when its time
    runs out. The last `info` has its `outcome` and its metrics.
    """

    def __init__(self, render_mode: str | None = None, **options: Option) -> None:
        super().__init__(options, 1, AutoresetMode.DISABLED, render_mode)
        self.observation_space, self.action_space = self._spaces()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        if seed is None and not self._seeded:
            seed = int(self.np_random.integers(2**63))
        self._native.reset([True], [None if seed is None else seed % 2**64])
        self._seeded = True
        return self._observations[0].copy(), {}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, Info]:
        info: Info = {}
        if self._native.step(action):
            info = dict(zip(_native.METRICS, self._metrics[0].tolist(), strict=True))
            info["outcome"] = _OUTCOMES[self._outcomes[0]]
        ends = self._terminated.item(), self._truncated.item()
        return self._observations[0].copy(), self._rewards.item(), *ends, info


@with_options(_native.environment_options())
class VectorEnv(_Core, gymnasium.vector.VectorEnv[Floats, Floats, NDArray[Any]]):
    """Many `Env`s in vector registers and on threads, without the GIL.

    After `reset(seed=s)`, environment i is an `Env` that was reset with the seed s + i. Without
    `copy`, the arrays that it returns are overwritten by the next call.
    """

    def __init__(
        self,
        num_envs: int = 1024,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        render_mode: str | None = None,
        **options: Option,
    ) -> None:
        mode = AutoresetMode(autoreset_mode)
        super().__init__(options, num_envs, mode, render_mode)
        self.num_envs = num_envs
        self.copy = copy
        self.metadata = {"autoreset_mode": mode, "render_modes": []}
        self.single_observation_space, self.single_action_space = self._spaces()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Floats, Info]:
        """`options` may have a `reset_mask` of the environments to reset."""
        if isinstance(seed, np.integer):
            seed = int(seed)
        if seed is None and not self._seeded:
            seed = int(self.np_random.integers(2**63))
        elif isinstance(seed, int):
            super().reset(seed=seed)
        if isinstance(seed, int):
            seed = [(seed + index) % 2**64 for index in range(self.num_envs)]
        chosen = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        self._native.reset(chosen, [None] * self.num_envs if seed is None else seed)
        self._seeded = True
        return np.array(self._observations, copy=self.copy), {}

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Info]:
        if np.shape(actions) != (self.num_envs, 2):
            raise _native.InputError(
                f"actions have the shape {np.shape(actions)}; expected {(self.num_envs, 2)}"
            )
        info = self._endings() if self._native.step(actions) else {}
        return (
            np.array(self._observations, copy=self.copy),
            np.array(self._rewards, copy=self.copy),
            np.array(self._terminated, copy=self.copy),
            np.array(self._truncated, copy=self.copy),
            info,
        )

    def _endings(self) -> Info:
        """As Gymnasium batches infos: beside each key, a mask of the environments that have it."""
        ended = self._terminated | self._truncated

        def masked(info: Info) -> Info:
            return info | {f"_{key}": ended for key in info}

        metrics = dict(zip(_native.METRICS, np.array(self._metrics, copy=self.copy).T, strict=True))
        info = masked(metrics | {"outcome": _OUTCOMES[self._outcomes]})
        if self.metadata["autoreset_mode"] is not AutoresetMode.SAME_STEP:
            return info
        # An object array, as in Gymnasium: wrappers assign elements of any shape and dtype to it.
        final_observations = np.full(self.num_envs, None, dtype=object)
        for index in np.flatnonzero(ended):
            final_observations[index] = self._final_observations[index].copy()
        return masked({"final_obs": final_observations, "final_info": info})


gymnasium.register("Grouser-v0", f"{__name__}:Env", vector_entry_point=f"{__name__}:VectorEnv")
