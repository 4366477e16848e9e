import os
import subprocess
import sys
from pathlib import Path

import pytest

import grouser

ROOT = Path(__file__).resolve().parents[2]
SMALL = {
    "reflex_samples": 0,
    "validations": 1,
    "validation_episodes": 8,
    "ppo_robots": 256,
    "ppo_horizon": 8,
    "ppo_minibatch_size": 1024,
    "d3qn_warm_up": 2048,
    "threads": 1,
}


def program(*words, lines=""):
    command = [os.environ["GROUSER_PROGRAM"], *map(str, words)]
    return subprocess.run(command, input=lines, capture_output=True, text=True, check=False)


def flags_of(options):
    return [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]


def train_small(out, **options):
    return grouser.train(out=out, **SMALL | {"steps": 8192} | options)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def switch_only_when_released():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(usual)
