import fcntl
import itertools
import shutil
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pytest
from support import CHECKOUT, Array, always, lab, positions, scrambled, uniform

import maze_lab

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

EXPERIMENT = {"games": 300, "max_queries": 30, "suite": "small", "policy": "greedy"}


class Broken(Exception):
    pass


def contents(folder: str) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def after(calls: int, event: Callable[[], Any]) -> Callable[[Array], Array]:
    """`scrambled`, until something happens."""
    count = itertools.count()
    return lambda seen: event() if next(count) == calls else scrambled(seen)


def fail() -> NoReturn:
    raise Broken("out of tea")


def interrupt(work: Callable[[], object]) -> None:
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.5)
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@pytest.mark.parametrize(("event", "error"), [(fail, Broken), (lambda: signal.raise_signal(2), KeyboardInterrupt)])
@pytest.mark.parametrize("luck", [False, True])
def test_a_stopped_run_keeps_its_games_and_goes_on(
    event: Callable[[], Any], error: type[BaseException], luck: bool
) -> None:
    experiment = EXPERIMENT | {"luck": luck}
    with pytest.raises(error) as raised:
        maze_lab.run(experiment, {"mine": after(100, event)}, out="run", batch_size=20, threads=1)
    assert any(entry.name == "<lambda>" for entry in raised.traceback)
    stopped = maze_lab.load("run")
    assert stopped.is_partial and 20 <= stopped.summary.games[0] < 300
    with pytest.raises(ValueError, match="no longer plays"):
        maze_lab.run(experiment, {"mine": uniform}, out="run")
    resumed = maze_lab.run(experiment, {"mine": scrambled}, out="run")
    assert resumed.games.equals(maze_lab.run(experiment, {"mine": scrambled}).games)
    with pytest.raises(RuntimeError, match="has changed since"):
        _ = stopped.games


@pytest.mark.parametrize(
    "work",
    [
        lambda: maze_lab.run(EXPERIMENT | {"games": 10**12, "keep_games": False}),
        lambda: maze_lab.run(EXPERIMENT | {"max_queries": 10**9}, {"mine": always(4)}),
        lambda: maze_lab.Teacher("champion", depth=3).actions(np.repeat(positions(100, size=16), 1000, axis=0)),
    ],
)
def test_ctrl_c_ends_work_that_would_take_hours(work: Callable[[], object]) -> None:
    interrupt(work)


def test_ctrl_c_ends_a_wait_for_a_table_and_its_solving(monkeypatch: pytest.MonkeyPatch) -> None:
    seen = positions(1, steps=0, size=3, finish=(1, 2))
    monkeypatch.setenv("LAB_CACHE", "tables")
    expected = maze_lab.Teacher("random").values(seen)
    (table,), (lock,) = Path("tables").glob("*.table"), Path("tables").glob("*.lock")
    table.unlink()
    with open(lock) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        interrupt(lambda: maze_lab.Teacher("random").values(seen))
    assert not table.exists()
    assert maze_lab.Teacher("random").values(seen) == expected


@pytest.mark.parametrize("keep_games", [True, False])
@pytest.mark.parametrize("games", [300, 400])
def test_a_change_in_one_position_of_one_game_is_refused(keep_games: bool, games: int) -> None:
    experiment = EXPERIMENT | {"keep_games": keep_games}
    maze_lab.run(experiment, {"mine": scrambled}, out="run")
    stored, rare = contents("run"), positions(300, steps=0, seed=0)[217]

    def edited(seen: Array) -> Any:
        return scrambled(seen) ^ 4 * (seen == rare).all(axis=(1, 2, 3))

    with pytest.raises(ValueError, match="game 217" if keep_games else "the games of suite") as raised:
        maze_lab.run(experiment | {"games": games}, {"mine": edited}, out="run")
    assert "fresh=True" in raised.value.__notes__[0] and contents("run") == stored
    assert maze_lab.run(experiment | {"games": games}, {"mine": scrambled}, out="run").summary.games[1] == games


def test_both_remedies_give_the_new_versions_games() -> None:
    maze_lab.run(EXPERIMENT, {"mine": scrambled}, out="run")
    expected = maze_lab.run(EXPERIMENT, {"mine": uniform}).games
    assert maze_lab.run(EXPERIMENT, {"mine": uniform}, out="new", reuse="run").games.equals(expected)
    assert maze_lab.run(EXPERIMENT, {"mine": uniform}, out="run", fresh=True).games.equals(expected)


def test_a_version_stands_in_for_playing_every_game_again() -> None:
    first = maze_lab.run(EXPERIMENT, {"mine": scrambled}, out="run", versions={"mine": 1}).games
    asked: list[int] = []

    def counting(seen: Array) -> Array:
        asked.append(len(seen))
        return scrambled(seen)

    for out, reuse in [("run", None), (None, "run")]:
        asked.clear()
        again = maze_lab.run(EXPERIMENT, {"mine": counting}, versions={"mine": 1}, out=out, reuse=reuse)
        assert again.games.equals(first)
        assert 0 < sum(asked) < 300, "every game has a query, so fewer than 300 games were played"
    for name, versions in [("mine", {"mine": 1}), ("mine", {"mine": 2}), ("mine", {}), ("other", {"other": 1})]:
        with pytest.raises(ValueError, match="a different experiment"):
            maze_lab.run(EXPERIMENT, {name: uniform}, out="run", versions=versions)


def test_a_run_says_what_needs_its_function() -> None:
    maze_lab.run(EXPERIMENT, {"mine": scrambled}, out="run")
    assert "is a function" in Path("run/report.html").read_text()
    for words in [("report",), ("compare",), ("run",), ("replay", "--suite", "small", "--policy", "greedy", "--worst")]:
        lab(words[0], "run", *words[1:])
    assert len(lab("export", "run", "--suite", "small", "--boards").stdout.splitlines()) == 301

    maze_lab.run(EXPERIMENT | {"games": 400}, {"mine": uniform}, out="longer")
    for words in [
        ("run", "--games", "400"),
        ("run", "--games", "400", "--reuse", "longer"),
        ("explain", "--policy", "mine"),
        ("replay", "--suite", "small", "--policy", "mine", "--worst"),
    ]:
        assert "maze_lab.run" in lab(words[0], "run", *words[1:], status=2).stderr

    loaded = maze_lab.load("run")
    with pytest.raises(ValueError, match="it is a function"):
        loaded.explain("mine")
    assert loaded.explain("mine", policies={"mine": scrambled}).summary["mean"][0] == loaded.summary["mean"][1]
    with pytest.warns(UserWarning, match="departs from its stored games"):
        loaded.explain("mine", policies={"mine": uniform}, games=20)
    with pytest.raises(Broken):
        loaded.explain("mine", policies={"mine": after(3, fail)})


def test_a_run_of_format_3_goes_on() -> None:
    shutil.copytree(CHECKOUT / "tests/fixtures/run-format-3", "run")
    experiment = {"games": 8, "max_queries": 30, "suite": "small", "policy": "fixed"}
    policies, versions = {"plain": always(0), "vouched": always(0)}, {"vouched": "1.10"}
    assert maze_lab.load("run").summary.param_version[2] == "1.10"
    summary = maze_lab.run(experiment, policies, out="run", versions=versions).summary
    assert summary.games.tolist() == [8] * 3 and summary["mean"].nunique() == 1


def test_what_is_no_run_is_refused() -> None:
    with pytest.raises(ValueError, match="name a run folder"):
        maze_lab.load("absent")
