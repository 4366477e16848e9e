import json
import signal
import threading
from keyword import iskeyword
from pathlib import Path

import pytest
from conftest import SMALL, flags_of, program, train_small

import grouser


def ctrl_c_soon():
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()


def test_training_gives_the_programs_policy_to_the_byte():
    options = {
        "steps": 8192,
        "seed": 3,
        "robot": "marv",
        "ppo_slam_cost": 0.7,
        "course": "step.csv",
    }
    Path("step.csv").write_text("x,z\n0,0\n1,0\n1,0.2\n2,0.2\n")
    done = program("train", "--out=cli", "--json", *flags_of(SMALL | options))
    result = train_small(Path("python"), **options)
    assert Path(result["policy"]).read_bytes() == Path("cli/policy.json").read_bytes()
    assert result["validation"] == json.loads(done.stdout)["validation"]
    assert result.keys() == grouser.commands.TrainResult.__annotations__.keys()


def test_evaluation_gives_the_programs_rows():
    options = {"episodes": 5, "noise": 0.05, "seed": 2, "conditions": "lidar", "threads": 1}
    words = ("default", "fixed:30,0", "--course=random", "--course=flat", "--each-episode")
    rows = grouser.evaluate(*words[:2], course=["random", "flat"], each_episode=True, **options)
    assert rows == json.loads(program("eval", *words, *flags_of(options)).stdout)["results"]
    assert rows[0].keys() <= grouser.commands.ResultRow.__annotations__.keys()


def test_evaluate_writes_the_programs_report_and_animation() -> None:
    options = {"episodes": 2, "course": "stairs33-up", "threads": 1}
    rows = grouser.evaluate("fixed", report=Path("py.html"), animation="py.svg", **options)
    assert rows == grouser.evaluate("fixed", **options)
    program("eval", "fixed", "--report=cli.html", "--animation=cli.svg", *flags_of(options))
    assert Path("py.html").read_bytes() == Path("cli.html").read_bytes()
    assert Path("py.svg").read_bytes() == Path("cli.svg").read_bytes()


def test_evaluate_report_never_overwrites_an_input() -> None:
    course = Path("step.csv")
    course.write_text("x,z\n0,0\n0,0.1\n")
    with pytest.raises(grouser.InputError, match="is also an input"):
        grouser.evaluate("fixed", course=course, report=course)
    assert course.read_text() == "x,z\n0,0\n0,0.1\n"


def test_bad_options_name_their_cause_and_harm_no_run():
    train_small("run")
    kept = Path("run/policy.json").read_bytes()
    for options, cause in [
        ({}, "already holds a run"),
        ({"sead": 1}, "did you mean seed"),
        ({"steps": 1.5}, "a whole number"),
        ({"overwrite": "no"}, "true or false"),
        ({"overwrite": True, "robot": "none.toml"}, r"none\.toml"),
    ]:
        with pytest.raises(grouser.InputError, match=cause):
            train_small("run", **options)
    assert Path("run/policy.json").read_bytes() == kept
    with pytest.raises(ValueError, match="did you mean fixed"):
        grouser.evaluate("fixd")


def test_an_error_that_quotes_other_bytes_than_utf_8_keeps_its_cause():
    Path("latin.csv").write_bytes(b"x,z\n0,0\n1,h\xf6he\n")
    with pytest.raises(grouser.InputError, match=r"latin\.csv:3"):
        grouser.evaluate("fixed", course="latin.csv")


def test_help_lists_the_options():
    assert "ppo_slam_cost=1.2" in grouser.train.__doc__
    assert "face_friction=1.5" in grouser.evaluate.__doc__


@pytest.mark.parametrize("subject", [grouser.train, grouser.evaluate, grouser.Env])
def test_every_option_can_be_written_as_a_keyword(subject):
    lines = subject.__doc__.split("Options:")[1].strip().splitlines()
    names = [line.strip().split("=")[0] for line in lines]
    assert [name for name in names if iskeyword(name) or not name.isidentifier()] == []


def test_progress_can_stop_a_run_or_raise():
    options = {"steps": 10 * 2048, "validations": 10}
    assert not train_small("run", progress=lambda now: now.decisions < 4096, **options)["finished"]
    with pytest.raises(ZeroDivisionError):
        train_small("run", progress=lambda _: 1 / 0, resume=True, **options)
    seen = []
    assert train_small("run", progress=seen.append, resume=True, **options)["finished"]
    assert [now.decisions for now in seen] == list(range(6 * 2048, 11 * 2048, 2048))


def test_ctrl_c_saves_a_run():
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        train_small("run", steps=1e11)
    assert grouser.load_policy("run/policy.json").method == "ppo"


def test_ctrl_c_ends_an_evaluation():
    ctrl_c_soon()
    with pytest.raises(KeyboardInterrupt):
        grouser.evaluate("planner", episodes=1e6, threads=1)
