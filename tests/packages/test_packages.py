"""Tries what `./run packages` has built, in a folder outside the checkout."""

import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = Path(os.environ["GROUSER_PACKAGES"])
TRAIN = "--steps=1 --ppo-robots=128 --validation-episodes=8 --reflex-samples=200 --threads=1"
LINE = {"t": 0, "speed": 0.1, "pitch": 0, "flippers": [0.5] * 4}
LINE["terrain"] = {"x0": -2, "dx": 0.1, "z": [-0.09] * 41}
# What each emulated processor must load, and its lanes. The first has nothing after SSE3.
PROCESSORS = {"qemu64": ("", 8), "Nehalem": ("", 8), "Haswell": ("glibc-hwcaps/x86-64-v3/", 8)}
SCRIPT = f"""
import grouser
policy = grouser.train(steps=1, ppo_robots=128, validation_episodes=8, reflex_samples=0)["policy"]
for controller in (policy, "default"):
    assert grouser.Runtime(controller, robot="nubot").tick(**{LINE}).speed > 0
envs = grouser.VectorEnv(4)
envs.step(grouser.load_policy()(envs.reset()[0]))
print(grouser.LANES, grouser.__file__)
"""
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it emulates x86-64")


def run(*words, text=""):
    clean = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, words)), input=text, capture_output=True, text=True, env=clean, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def trains_and_drives(*grouser):
    run(*grouser, "train", *TRAIN.split(), "--out=run")
    for controller, robot in (("run/policy.json", "nubot"), ("default", "marv")):
        words = ("drive", controller, "--robot", robot, "--stdio", "--record=none")
        assert json.loads(run(*grouser, *words, text=json.dumps(LINE)).stdout)["speed"] > 0


def installed_with_pip(folder, *words):
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    pip = (folder / "bin/python", "-m", "pip", "install", "--no-build-isolation", "--no-deps")
    run(*pip, "--no-index", *words)
    return folder


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def deb():
    [path] = PACKAGES.glob("grouser*.deb")
    return path


@pytest.fixture(scope="module")
def usr(deb, tmp_path_factory):
    root = tmp_path_factory.mktemp("deb")
    run("dpkg-deb", "--extract", deb, root)
    return root / "usr"


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    return installed_with_pip(tmp_path_factory.mktemp("venv"), *PACKAGES.glob("grouser*.whl"))


def test_the_deb_trains_and_drives(usr):
    trains_and_drives(usr / "bin/grouser")
    run(usr / "bin/grouser", "export", "default", "--onnx=default.onnx")
    assert {"grouser", "grouser-ros2"} == set(os.listdir(usr / "bin"))


def test_the_deb_loads_its_own_cxx_library(usr):
    for program in (usr / "bin").iterdir():
        [path] = re.findall(r"libstdc\+\+\S* => (\S+)", run("ldd", program).stdout)
        assert Path(path).resolve().is_relative_to(usr)


def test_the_deb_depends_on_the_owner_of_every_library_that_it_needs(deb, usr):
    depends = run("dpkg-deb", "--field", deb, "Depends").stdout
    named = {part.split()[0] for part in re.split("[,|]", depends)}
    headers = run("readelf", "--dynamic", *(usr / "lib/grouser").rglob("*.so")).stdout
    needed = set(re.findall(r"NEEDED.*\[(.+)\]", headers))
    assert len(needed) > 5
    for library in needed - set(os.listdir(usr / "lib/grouser")):
        owners = set(re.findall(r"(?m)^[^:\s]+", run("dpkg", "--search", f"*/{library}").stdout))
        assert owners & named, library
    assert str(ROOT) not in headers
    run("apt-get", "install", "--simulate", deb)


@on_x86
@pytest.mark.parametrize("processor", PROCESSORS)
def test_an_older_processor_gets_its_own_code_and_the_same_results(usr, processor):
    qemu, grouser = ("qemu-x86_64", "-cpu", processor), usr / "bin/grouser"
    loading = run(*qemu, "-E", "LD_DEBUG=libs", grouser, "--version").stderr
    assert re.search(f"calling init: .*/grouser/{PROCESSORS[processor][0]}libgrouser_", loading)
    trains_and_drives(*qemu, grouser)
    words = ("eval", "default", "--course=stairs33-up", "--episodes=8", "--threads=1", "--json")
    [here], [there] = (json.loads(run(*x, grouser, *words).stdout)["results"] for x in ((), qemu))
    assert there["reached"] == 8
    assert there["pitch_travel"]["mean"] == pytest.approx(here["pitch_travel"]["mean"], rel=0.05)


def test_the_wheel_trains_and_drives_with_the_widest_registers(venv):
    lanes, origin = run(venv / "bin/python", "-c", SCRIPT).stdout.split()
    flags = Path("/proc/cpuinfo").read_text().split()
    assert int(lanes) == (32 if "avx512vl" in flags else 8)
    assert Path(origin).is_relative_to(venv)
    assert all(Path(origin).with_name(name).exists() for name in ("py.typed", "_native.pyi"))
    trains_and_drives(venv / "bin/grouser")
    run(venv / "bin/grouser-bag", "--help")


@on_x86
@pytest.mark.parametrize("processor", ["Nehalem", "Haswell"])  # NumPy itself needs the first.
def test_the_wheel_runs_on_an_older_processor(venv, processor):
    done = run("qemu-x86_64", "-cpu", processor, venv / "bin/python", "-c", SCRIPT)
    assert int(done.stdout.split()[0]) == PROCESSORS[processor][1]


def test_pip_installs_from_a_git_url(tmp_path):
    # One level, in the folder where a compiler cache has seen it.
    settings = ("GROUSER_LEVELS=x86-64-v3", "GROUSER_LEVELS_DIR=build/levels")
    options = [f"--config-settings=cmake.define.{setting}" for setting in settings]
    venv = installed_with_pip(tmp_path / "venv", *options, f"git+{ROOT.as_uri()}")
    assert Path(run(venv / "bin/python", "-c", SCRIPT).stdout.split()[1]).is_relative_to(venv)
    trains_and_drives(venv / "bin/grouser")
