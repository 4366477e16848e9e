"""Shared autonomy for tracked rescue robots: train, evaluate and run flipper policies."""

from grouser._native import (
    LANES,
    Decision,
    InputError,
    Observer,
    Policy,
    Progress,
    Runtime,
    __version__,
    load_policy,
    read_record,
)
from grouser.commands import evaluate, train
from grouser.environments import Env, VectorEnv

__all__ = [
    "LANES",
    "Decision",
    "Env",
    "InputError",
    "Observer",
    "Policy",
    "Progress",
    "Runtime",
    "VectorEnv",
    "__version__",
    "evaluate",
    "load_policy",
    "read_record",
    "train",
]
