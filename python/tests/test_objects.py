"""Pickles, copies, threads and forks."""

import copy
import gc
import os
import pickle
import shutil
import signal
import subprocess
import sys
import textwrap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pytest
from support import CHECKOUT, MAZE, Array, positions, scrambled

import maze_lab
from maze_lab import Teacher

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

EXPERIMENT = {"games": 20, "max_queries": 30, "suite": "small", "policy": "greedy"}


def pickled(thing: Any) -> Any:
    return pickle.loads(pickle.dumps(thing))


EACH_COPY = pytest.mark.parametrize("duplicate", [pickled, copy.copy, copy.deepcopy])


def script(body: str) -> subprocess.Popen[str]:
    """Starts a program of its own, since a fork of this one would go on with the tests."""
    head = f"import multiprocessing, os, sys, numpy as np, maze_lab\nEXPERIMENT = {EXPERIMENT}\n"
    words = [sys.executable, "-W", "ignore", "-c", head + textwrap.dedent(body)]
    return subprocess.Popen(words, stdin=subprocess.PIPE, text=True)


@EACH_COPY
@pytest.mark.parametrize("size", [3, 9])
@pytest.mark.parametrize("experiment_games", [False, True])
@pytest.mark.parametrize("seed", [1, list(range(8))])
def test_a_copied_vector_goes_on_as_the_original_does(
    duplicate: Callable[[Any], Any], size: int, experiment_games: bool, seed: Any
) -> None:
    envs, twins = (
        gymnasium.make_vec(MAZE, 8, size=size, max_queries=9, experiment_games=experiment_games) for _ in "ab"
    )
    for it in (envs, twins):
        it.reset(seed=seed)
    for actions in np.random.default_rng(1).integers(8, size=(40, 8)):
        original, twins = twins, duplicate(twins)
        original.step(actions)
        np.testing.assert_equal(twins.step(actions), envs.step(actions))
    np.testing.assert_equal(twins.reset(), envs.reset())


@EACH_COPY
def test_a_copied_environment_needs_no_board_file(duplicate: Callable[[Any], Any]) -> None:
    board = Path(shutil.copy(CHECKOUT / "seeds/boards/sample.maze", "a.maze"))
    env = gymnasium.make(MAZE, board=board).unwrapped
    env.reset(seed=1)
    env.step(7)
    board.unlink()
    twin = duplicate(env)
    np.testing.assert_equal(*([it.step(7), it.step(3), it.reset(), it.step(3)] for it in (env, twin)))


@EACH_COPY
def test_a_copied_teacher_goes_on_as_the_original_does(duplicate: Callable[[Any], Any]) -> None:
    seen, teacher = positions(100), Teacher("random", seed=3)
    first = teacher.actions(seen)
    twin = duplicate(teacher)
    second = teacher.actions(seen)
    assert np.array_equal(twin.actions(seen), second) and not np.array_equal(first, second)

    weights = Path(shutil.copy(CHECKOUT / "src/policy/learned/revision-2.weights", "a.weights"))
    teacher = Teacher("learned", weights=weights)
    weights.unlink()
    assert np.array_equal(duplicate(teacher).costs(seen), teacher.costs(seen))


def test_threads_share_a_teacher_and_a_vector() -> None:
    seen, teacher = positions(500), Teacher("mdp")
    envs, twins = (gymnasium.make_vec(MAZE, 5000) for _ in range(2))
    for it in (envs, twins):
        it.reset(seed=1)
    actions = np.full(5000, 3)
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(costs, Teacher("mdp").costs(seen)) for costs in pool.map(teacher.costs, [seen] * 8))
        list(pool.map(envs.step, [actions] * 50))
    for _ in range(50):
        twins.step(actions)
    np.testing.assert_equal(envs.step(actions), twins.step(actions))


@EACH_COPY
def test_copied_results_outlast_the_original(duplicate: Callable[[Any], Any]) -> None:
    results = maze_lab.run(EXPERIMENT, {"mine": lambda seen: scrambled(seen)})
    twin = duplicate(results)
    games, text, summary = results.games, str(results), results.summary
    del results
    gc.collect()
    assert twin.games.equals(games) and str(twin) == text and twin.summary.equals(summary)
    assert not hasattr(twin, "within") and "<table" in twin._repr_html_()
    assert "mine" in str(twin.explain("mine", policies={"mine": scrambled} if duplicate is pickled else None, games=1))
    folder = twin.folder
    del twin
    gc.collect()
    assert not folder.parent.exists()


def test_pickled_results_keep_their_tables_without_their_folder() -> None:
    results = maze_lab.run(EXPERIMENT, {"mine": scrambled}, out="run")
    assert pickled(results).games.equals(results.games)
    saved = pickle.dumps(maze_lab.load("run"))
    shutil.rmtree("run")
    assert pickle.loads(saved).comparisons.equals(results.comparisons)


def test_a_forked_child_uses_the_objects_and_leaves_them_whole() -> None:
    body = """
        results, teacher, env = maze_lab.run(EXPERIMENT), maze_lab.Teacher("optimal"), maze_lab.CoinMazeEnv(size=3)
        teacher.actions(env.reset(seed=1)[0][None])
        results.report("parent.html")
        if os.fork() == 0:
            maze_lab.Teacher("random").values(env.reset()[0][None])
            teacher.actions(env.reset()[0][None])
            results.report("child.html")
            maze_lab.run(EXPERIMENT, out="run")
            sys.exit()
        assert os.wait()[1] == 0 and len(results.games) == 20
    """
    with script(body) as program:
        assert program.wait(120) == 0


def test_a_run_grows_while_the_pool_that_its_policy_forked_lives() -> None:
    body = """
        pools = []
        def act(seen):
            if not pools:
                pools.append(multiprocessing.get_context("fork").Pool(1))
            return np.full(len(seen), pools[0].apply(int, [3]))
        maze_lab.run(EXPERIMENT, {"mine": act}, out="run")
        assert len(maze_lab.run(EXPERIMENT | {"games": 30}, {"mine": act}, out="run").games) == 60
    """
    with script(body) as program:
        assert program.wait(120) == 0


def test_a_killed_run_goes_on_while_the_child_that_it_forked_lives() -> None:
    body = """
        def act(seen):
            ours, theirs = os.pipe()
            if os.fork() == 0:
                os.write(theirs, b"!")
                sys.stdin.read()
                os._exit(0)
            os.read(ours, 1)
            os.kill(os.getpid(), 9)
        maze_lab.run(EXPERIMENT, {"mine": act}, out="run")
    """
    with script(body) as program:
        assert program.wait(120) == -signal.SIGKILL
        assert not maze_lab.run(EXPERIMENT, {"mine": scrambled}, out="run").is_partial


def test_a_policy_may_change_the_working_directory(tmp_path: Path) -> None:
    def act(seen: Array) -> Array:
        os.chdir(tmp_path / "elsewhere")
        return scrambled(seen)

    Path("elsewhere").mkdir()
    maze_lab.run(EXPERIMENT | {"games": 10}, {"mine": scrambled}, out="runs/first")
    assert "lab report runs/first" in Path("runs/first/report.html").read_text()
    results = maze_lab.run(EXPERIMENT, {"mine": act}, out="run", reuse="runs/first")
    assert results.folder == tmp_path / "run" and len(results.games) == 40
    os.chdir(tmp_path)
    results.explain("mine", games=1, out="why")
    assert (tmp_path / "why/explain.html").is_file() and not any((tmp_path / "elsewhere").iterdir())
