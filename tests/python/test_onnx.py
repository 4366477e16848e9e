import re
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from conftest import ROOT, program, train_small

import grouser

TOLERANCE = 1e-5


def exported(*words):
    done = program("export", *words, "--onnx", "policy.onnx")
    assert done.returncode == 0, done.stderr
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession("policy.onnx", options)


def random_drive(policy, random):
    """Six decisions on clean stairs with holes in the map, as the graph's inputs and results."""
    observer, cells = policy.observer(), np.array(policy.cells)
    riser, tread, edge = random.uniform([-0.25, 0.2, -1], [0.25, 0.5, 1])
    ground = riser * np.clip(np.floor((cells - edge) / tread), 0, 4) - random.uniform(0.1, 0.3)
    speed, pitch = random.uniform([-0.3, -0.7], [0.3, 0.7])
    last_pitch, efforts = pitch, np.zeros(2)
    for _ in range(6):
        heights = ground + random.normal(0, 0.002, len(cells))
        heights[random.random(len(cells)) < random.choice([0, 0.2, 0.9, 1])] = np.nan
        angles = random.uniform(-1, 1.3, 2)
        given = {"speed": speed, "pitch": pitch, "angles": angles, "heights": heights}
        given["setpoints"] = angles + random.uniform(-0.1, 0.1, 2)
        observation = observer.observe(**given, advance=0.01 * speed)
        outputs = policy(observation)
        native = {"observation": observation, "network_outputs": outputs}
        native["goals"] = observer.goals(outputs)

        named = dict(zip(policy.input_names, observation, strict=True))
        noise = named.get("terrain_noise", 0)
        height_scale = 0.35 * 12 * (cells[-1] - cells[0]) / (len(cells) - 1)
        given["terrain_noise"] = noise / (2 - noise) * height_scale / 3
        given["slip"] = named.get("slip", 0) / 2
        given["pitch_rate"] = (np.float32(pitch) - np.float32(last_pitch)) / policy.period
        given["last_efforts"] = efforts
        if given["terrain_noise"] > 0.02:  # The runtime would smooth the heights from here on.
            return
        yield given, native
        wanted = np.clip(outputs[:2][:: -1 if speed < 0 else 1], -1, 1)
        efforts = (wanted - np.clip(wanted, -0.1, 0.1)) / 0.9
        native["efforts"] = efforts
        last_pitch, pitch = pitch, pitch + random.uniform(-0.05, 0.05)


def check_against(policy, session):
    random = np.random.default_rng(1)
    steps = [step for _ in range(200) for step in random_drive(policy, random)]
    given, native = zip(*steps, strict=True)
    assert len(given) > 1000
    feed = {
        port.name: np.array([row[port.name] for row in given], np.float32).reshape(len(given), -1)
        for port in session.get_inputs()
    }
    for port, found in zip(session.get_outputs(), session.run(None, feed), strict=True):
        expected = np.array([row[port.name] for row in native])
        np.testing.assert_allclose(found, expected, rtol=0, atol=TOLERANCE, err_msg=port.name)


@pytest.mark.parametrize("robot", ["nubot", "absolem", "marv"])
def test_shipped_policies_match(robot):
    check_against(grouser.load_policy("default", robot), exported("default", "--robot", robot))


@pytest.mark.parametrize("method", ["ppo", "icm-d3qn", "d3qn"])
def test_each_method_matches_with_no_robot_named(method):
    path = train_small("run", method=method, robot="absolem")["policy"]
    check_against(grouser.load_policy(path, "absolem"), exported(path))


def test_a_robot_with_front_flippers_alone_matches():
    text = (ROOT / "robots/nubot.toml").read_text()
    Path("front.toml").write_text(re.sub(r"(?ms)^\[rear_flipper\].*?(?=^\[|\Z)", "", text))
    path = train_small("run", robot="front.toml")["policy"]
    check_against(grouser.load_policy(path, "front.toml"), exported(path))


def test_metadata_explains_every_port_and_what_is_left_out():
    session = exported("default")
    model = session.get_modelmeta()
    for side, ports in {"input": session.get_inputs(), "output": session.get_outputs()}.items():
        assert all(model.custom_metadata_map[f"{side}.{port.name}"] for port in ports)
    assert model.custom_metadata_map["decision_period_s"] == "0.3"
    assert "no failsafes" in model.description


def test_a_file_is_replaced_only_when_asked():
    Path("mine").write_text("precious")
    refused = program("export", "default", "--onnx", "mine")
    assert refused.returncode == 2
    assert "--overwrite" in refused.stderr
    assert Path("mine").read_text() == "precious"
    assert program("export", "default", "--onnx", "mine", "--overwrite").returncode == 0
    assert b"grouser-onnx" in Path("mine").read_bytes()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:3000], "cut short"),
        (lambda text: "[" * 100_000, "nested deeper"),
        (lambda text: text.replace("grouser-policy", "other"), "not a Grouser policy"),
        (lambda text: text.replace('length_m":0.552', 'length_m":0.6'), "self-check"),
    ],
)
def test_a_spoilt_policy_is_refused(spoil, cause):
    Path("bad.json").write_text(spoil((ROOT / "policies/nubot.json").read_text()))
    refused = program("export", "bad.json", "--onnx", "policy.onnx")
    assert refused.returncode == 2
    assert cause in refused.stderr
    assert not Path("policy.onnx").exists()
