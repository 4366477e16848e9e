import json

import numpy as np
import pytest
from conftest import program

import grouser


def random_lines(count, seed):
    """A drive at a step, with every field now there, now absent and now broken."""
    random = np.random.default_rng(seed)
    for tick in range(count):
        ground = np.where(np.arange(60) > 50 - tick / 20, 0.05, -0.09)
        usual = {
            "speed": 0.15,
            "turn": random.normal(0, 0.1),
            "accel": random.normal([0, 0, 9.81], 0.1).tolist(),
            "gyro": random.normal(0, 0.01, 3).tolist(),
            "flippers": random.normal(0.5, 0.01, 4).tolist(),
            "terrain": {"x0": -1.5, "dx": 0.05, "z": [None, *ground]},
            "currents": [2, 3],
        }
        rare = {
            "pitch": 0.05,
            "roll": float("nan"),
            "manual_flippers": [0.2, None, 0.1, 0.1],
            "auto": True,
            "override": True,
            "stop": bool(random.random() < 0.3),
        }
        line = {key: value for key, value in usual.items() if random.random() < 0.9}
        line |= {key: value for key, value in rare.items() if random.random() < 0.01}
        yield {"t": 1.7e9 + tick / 50} | line


@pytest.mark.parametrize("seed", range(3))
def test_answers_as_the_program_does(seed):
    lines = list(random_lines(500, seed))
    text = "".join(f"{json.dumps(line)}\n" for line in lines)
    answers = program("drive", "--robot=marv", "--stdio", "--record=none", lines=text).stdout
    runtime, states = grouser.Runtime(robot="marv"), set()
    for line, answer in zip(lines, map(json.loads, answers.splitlines()), strict=True):
        decision = runtime.tick(**line)
        states.add(decision.state)
        for key in answer.keys() - {"t"}:
            assert getattr(decision, key) == pytest.approx(answer[key], rel=1e-6), (line, key)
    assert len(states) >= 3
    assert runtime.record_path is None


def test_its_record_replays_in_the_program_and_reads_back():
    with grouser.Runtime("geometric", robot="nubot", record="records") as runtime:
        speeds = [runtime.tick(**line).speed for line in random_lines(200, 0)]
    path = runtime.record_path
    with pytest.raises(grouser.InputError, match="closed"):
        runtime.tick(0)
    assert program("drive", "geometric", "--robot=nubot", "--replay", path).returncode == 0
    ticks = []
    grouser.read_record(path, ticks.append)
    assert [tick["command_speed"] for tick in ticks] == speeds


@pytest.mark.parametrize("switch", ["auto", "override", "stop", "limp"])
def test_an_empty_cell_of_a_table_throws_no_switch(switch):
    with pytest.raises(TypeError):
        grouser.Runtime(robot="nubot").tick(0, **{switch: float("nan")})


@pytest.mark.parametrize("button", [True, np.True_])
def test_a_button_is_no_number(button):
    runtime = grouser.Runtime(robot="nubot")
    for inputs in ({"speed": button}, {"turn": button}, {"manual_flippers": [button, 0, 0, 0]}):
        with pytest.raises(TypeError):
            runtime.tick(0, **inputs)
    with pytest.raises(grouser.InputError, match="expected heights"):
        runtime.tick(0, terrain={"x0": 0, "dx": 0.1, "z": [button] * 5})


@pytest.mark.parametrize("slip", [{"terrain": {"x0": 0}}, {"pitch": "level"}, {"sped": 1}])
@pytest.mark.parametrize("stop", [True, False])
def test_a_call_that_raises_keeps_its_stop_and_forgets_the_request(slip, stop):
    runtime = grouser.Runtime("fixed", robot="nubot", reflex="none")
    sensors = {"pitch": 0, "flippers": [0, 0, 0, 0]}
    assert runtime.tick(0, speed=0.1, **sensors).speed > 0
    with pytest.raises((TypeError, grouser.InputError)):
        runtime.tick(0.02, **slip, stop=stop)
    assert runtime.tick(0.04, **sensors).speed == 0
    assert (runtime.tick(0.06, speed=0.1, **sensors).reason == "stop_requested") == stop


def test_names_what_a_profile_lacks():
    with pytest.raises(grouser.InputError, match="terrain has no dx"):
        grouser.Runtime(robot="nubot").tick(0, terrain={"x0": 0, "z": [0]})


def test_negative_terrain_spacing_raises():
    with pytest.raises(grouser.InputError, match="dx is zero or negative"):
        grouser.Runtime(robot="nubot").tick(0, terrain={"x0": 1, "dx": -0.1, "z": [0] * 20})


@pytest.mark.parametrize(
    ("period", "inputs", "reason", "error"),
    [
        (0.02, {"pitch": 25, "flippers": [0] * 4}, "imu_invalid", "not degrees"),
        (20, {"pitch": 0, "flippers": [0] * 4}, "bad_clock", "expected seconds"),
        (0.02, {"pitch": 0}, "joints_stale", "withheld"),
    ],
)
def test_wrong_input_moves_nothing_and_is_named(period, inputs, reason, error):
    runtime = grouser.Runtime(robot="nubot")
    for tick in range(5):
        decision = runtime.tick(tick * period, speed=0.1, manual_flippers=[2] * 4, **inputs)
    assert (decision.speed, decision.reason) == (0, reason)
    assert decision.flippers[0] is None or decision.flippers[0] < 0.04
    assert error in decision.error


def test_needs_its_robot_named():
    with pytest.raises(grouser.InputError, match="robot is missing"):
        grouser.Runtime()
