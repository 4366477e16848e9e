import multiprocessing
import threading
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import (
    AutoresetMode,
    SyncVectorEnv,
    VectorEnv,
    VectorObservationWrapper,
    VectorWrapper,
)
from gymnasium.wrappers import vector as wrappers

import grouser

LAB = {"conditions": "lab", "threads": 1}


def episode(env, act, seed=0):
    observation, rewards = env.reset(seed=seed)[0], []
    while True:
        observation, reward, terminated, truncated, info = env.step(act(observation))
        assert observation in env.observation_space
        rewards.append(reward)
        if terminated or truncated:
            return sum(rewards), terminated, truncated, info


def hold(_):
    return np.zeros(2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reward", ["default", "stability"])
def test_passes_the_checker(reward):
    check_env(gymnasium.make("Grouser-v0", reward=reward).unwrapped)


def assert_same_info(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in (key for key in ours if not key.startswith("_")):
        mask = theirs[f"_{key}"]
        np.testing.assert_array_equal(ours[f"_{key}"], mask)
        if key == "final_info":
            assert_same_info(ours[key], theirs[key])
        elif key == "final_obs":
            assert ours[key].dtype == theirs[key].dtype
            for found, expected in zip(ours[key], theirs[key], strict=True):
                np.testing.assert_array_equal(found, expected, strict=True)
        else:
            np.testing.assert_array_equal(ours[key][mask], np.stack(theirs[key][mask]))


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("reward", ["default", "stability"])
def test_the_vector_is_gymnasiums_own_vector_of_single_environments(mode, reward):
    count = 35  # More than any register holds, and a multiple of none.
    ours = grouser.VectorEnv(count, autoreset_mode=mode, reward=reward, threads=2)
    theirs = SyncVectorEnv([lambda: grouser.Env(reward=reward)] * count, autoreset_mode=mode)
    np.testing.assert_array_equal(ours.reset(seed=7)[0], theirs.reset(seed=7)[0])
    ours.action_space.seed(1)
    endings = 0
    for _ in range(150):
        actions = ours.action_space.sample()
        found, expected = ours.step(actions), theirs.step(actions)
        for one, other in zip(found[:4], expected[:4], strict=True):
            np.testing.assert_array_equal(one, other, strict=True)
        assert_same_info(found[4], expected[4])
        ended = found[2] | found[3]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            fresh = [envs.reset(options={"reset_mask": ended})[0] for envs in (ours, theirs)]
            np.testing.assert_array_equal(*fresh)
    assert endings >= count / 2


@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda envs: wrappers.DtypeObservation(envs, np.float64),
        lambda envs: wrappers.ReshapeObservation(envs, (5, 11)),
        lambda envs: wrappers.RescaleObservation(envs, np.float32(0), np.float32(1)),
    ],
    ids=["dtype", "reshape", "rescale"],
)
def test_final_obs_passes_through_observation_wrappers(
    wrap: Callable[[VectorEnv], VectorEnv], copy: bool, monkeypatch: pytest.MonkeyPatch
) -> None:
    # Up to Gymnasium 1.3 this constructor rejects same-step mode for every vector environment,
    # although the wrappers' `step` handles it.
    monkeypatch.setattr(VectorObservationWrapper, "__init__", VectorWrapper.__init__)
    mode = AutoresetMode.SAME_STEP
    native = wrap(grouser.VectorEnv(4, autoreset_mode=mode, copy=copy))
    reference = wrap(SyncVectorEnv([grouser.Env] * 4, autoreset_mode=mode))
    native.reset(seed=7)
    reference.reset(seed=7)
    actions = np.zeros((4, 2), np.float32)
    infos = [(native.step(actions)[4], reference.step(actions)[4]) for _ in range(300)]
    final_infos = [(found, expected) for found, expected in infos if "final_obs" in expected]
    assert len(final_infos) >= 4
    for found, expected in final_infos:
        for pair in zip(found["final_obs"], expected["final_obs"], strict=True):
            np.testing.assert_array_equal(*pair, strict=True)


def test_make_vec_gives_the_native_vector():
    assert isinstance(gymnasium.make_vec("Grouser-v0", 3, robot="marv"), grouser.VectorEnv)


def test_a_seed_wipes_out_the_past_and_no_seed_differs():
    env = grouser.Env()
    first = episode(env, hold, seed=3)
    env.reset(seed=4)
    for _ in range(20):
        env.step([1, -1])
    assert episode(env, hold, seed=3) == first
    assert not np.array_equal(grouser.Env().reset()[0], grouser.Env().reset()[0])


def test_reaching_and_failing_terminate_and_only_time_truncates():
    envs = grouser.VectorEnv(256, threads=1)
    envs.reset(seed=0)
    actions = np.random.default_rng(0).uniform(-1, 1, (256, 2))
    seen = set()
    for _ in range(400):
        *_, terminated, truncated, info = envs.step(actions)
        for index in np.flatnonzero(terminated | truncated):
            seen.add((info["outcome"][index], terminated[index], truncated[index]))
    ends = {(name, True, False) for name in ("reached", "tipped", "stuck")}
    assert seen == ends | {("timed_out", False, True)}


def test_a_policy_scores_here_as_in_an_evaluation():
    env = grouser.Env(course="stairs33-up", noise=0.01, **LAB)
    infos = [episode(env, grouser.load_policy(), seed)[3] for seed in range(20)]
    [row] = grouser.evaluate("default", course="stairs33-up", episodes=20, threads=1)
    for metric in ("pitch_travel", "time"):
        mean = np.mean([info[metric] for info in infos])
        assert mean == pytest.approx(row[metric]["mean"], rel=0.05)


def test_the_default_reward_is_the_pitch_travel_when_all_else_is_free():
    costs = ("slam", "delay", "holdup", "torque", "stall", "flipper_travel", "lift", "unrest")
    env = grouser.Env(course="stairs33-down", **LAB, **{f"{name}_cost": 0 for name in costs})
    reward, _, _, info = episode(env, hold)
    assert reward == pytest.approx(-info["pitch_travel"], rel=1e-4)


def test_the_stability_reward_is_the_distance_less_the_unsteadiness():
    def reward(course, act=hold, **weights):
        return episode(grouser.Env(course=course, reward="stability", **LAB, **weights), act)[0]

    floor = reward("flat", stability_height_weight=0)
    assert 5 <= floor <= 5.3  # Three metres, a metre on each side, and a scattered start.
    # At 30°, 10 kg of flippers raise the centre of mass of 45 kg by this share of their length.
    raised = 10 / 45 * np.sin(np.radians(30)) / 2
    assert reward("flat", stability_height_weight=1) == pytest.approx(floor * (1 - raised), 0.002)
    assert reward("flat", lambda _: [-1, -1]) < floor - 0.5  # On tiptoe.
    calm, jolted = (reward("stairs33-down", stability_pitch_rate_weight=w) for w in (0, 1))
    assert jolted < calm - 0.1


def test_a_network_from_outside_becomes_a_policy_file():
    env, random = grouser.Env(robot="marv"), np.random.default_rng(0)
    sizes = [(16, len(env.observation_names)), (2, 16)]
    layers = [(random.normal(0, 0.2, size), random.normal(0, 0.2, size[0])) for size in sizes]
    Path("mine.json").write_text(env.make_policy(layers, "mine").to_json())
    policy = grouser.load_policy("mine.json")
    inputs = random.normal(size=(3, 50, sizes[0][1]))
    hidden = inputs @ layers[0][0].T + layers[0][1]
    expected = np.maximum(hidden, 0.01 * hidden) @ layers[1][0].T + layers[1][1]
    np.testing.assert_allclose(policy(inputs), expected, atol=1e-5)
    assert (policy.method, policy.robot) == ("mine", "marv")
    assert grouser.evaluate("mine.json", robot="marv", course="flat", episodes=1)[0]["reached"] == 1
    with pytest.raises(grouser.InputError, match="a row of weights for each bias"):
        env.make_policy([(weights.T, biases) for weights, biases in layers])
    with pytest.raises(grouser.InputError, match="last layer has 16 outputs"):
        env.make_policy(layers[:1])


def test_results_outlive_the_next_step_unless_copying_is_off():
    for copy in (True, False):
        envs = grouser.VectorEnv(2, copy=copy)
        first = envs.reset(seed=0)[0]
        assert np.shares_memory(first, envs.step(np.ones((2, 2)))[0]) != copy


def test_bad_use_is_refused_and_moves_nothing():
    for options, cause in [
        ({"coarse": "flat"}, "did you mean course"),
        ({"speed": 2}, "goes at most"),
        ({"num_envs": 10**6}, "expected 1 to 65536"),
        ({"reward": "best"}, "one of default, stability"),
    ]:
        with pytest.raises(grouser.InputError, match=cause):
            grouser.VectorEnv(**options)
    envs, twin = grouser.VectorEnv(3), grouser.VectorEnv(3)
    with pytest.raises(grouser.InputError, match="reset it first"):
        envs.step(np.zeros((3, 2)))
    envs.reset(seed=1)
    twin.reset(seed=1)
    with pytest.raises(grouser.InputError, match="environment 2 is not a number"):
        envs.step([[1, 1], [1, 1], [1, np.nan]])
    with pytest.raises(grouser.InputError, match="shape"):
        envs.step(np.zeros((2, 3)))
    np.testing.assert_array_equal(envs.step(np.ones((3, 2)))[0], twin.step(np.ones((3, 2)))[0])


def test_a_step_releases_the_gil(switch_only_when_released):
    envs, actions = grouser.VectorEnv(256, threads=1), np.zeros((256, 2), np.float32)
    envs.reset()
    begun, answered = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: begun.wait() and answered.set())
    other.start()
    begun.set()
    assert any(envs._native.step(actions) >= 0 and answered.is_set() for _ in range(5000))
    other.join()


def step_on_threads():
    envs = grouser.VectorEnv(128, threads=2)
    envs.reset()
    envs.step(np.zeros((128, 2)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_in_a_forked_child():
    step_on_threads()
    child = multiprocessing.get_context("fork").Process(target=step_on_threads, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
