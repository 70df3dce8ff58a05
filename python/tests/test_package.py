import importlib.metadata
import runpy
import signal
import subprocess
from pathlib import Path

import pytest
from support import CHECKOUT, LAB, lab

import maze_lab


def test_the_command_has_the_packages_version_and_the_labs_statuses() -> None:
    assert lab("--version").stdout.split() == ["lab", maze_lab.__version__]
    assert importlib.metadata.version("maze-lab") == maze_lab.__version__
    assert "no policy kind" in lab("bot", "--policy", "mpd", status=2).stderr


def test_the_command_names_itself_and_not_python_in_job_scripts() -> None:
    Path("x.toml").write_text("[[suite]]\nname = 'small'\n[[policy]]\nkind = 'random'")
    assert f"exec {LAB} run" in lab("submit", "x.toml", "--shards", 2, "--dry-run").stdout


def test_ctrl_c_ends_the_command_without_a_traceback() -> None:
    bot = subprocess.Popen([LAB, "bot"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with bot:
        assert bot.stdin and bot.stdout and bot.stderr
        bot.stdin.write(b"3 ... ... ... 3 3 1 1\n")
        bot.stdin.flush()
        assert bot.stdout.readline().startswith(b"COIN")
        bot.send_signal(signal.SIGINT)
        assert (bot.wait(60), bot.stderr.read()) == (130, b"")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_numpy_example_learns() -> None:
    example = runpy.run_path(str(CHECKOUT / "python/examples/numpy_agent.py"))
    experiment = {"games": 500, "max_queries": 2000, "suite": "small", "policy": "random"}
    assert maze_lab.run(experiment, {"agent": example["train"](5000).act}).comparisons.verdict[0] == "better"
