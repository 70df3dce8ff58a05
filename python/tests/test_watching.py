"""Seeing what an agent does: its throws, its games in the viewer, and its map."""

import pickle
from pathlib import Path

import gymnasium
import pytest
from support import MAZE, TINY, always, lab, scrambled, storm_value, uniform

import maze_lab

EXPERIMENT = {"games": 8, "suite": {"name": "tiny", "generator": "scatter"} | TINY, "policy": "greedy"}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_info_has_the_throws_of_the_judge() -> None:
    maze_lab.run(EXPERIMENT | {"max_queries": 60, "policy": {"kind": "fixed", "die": "DICE2"}, "games": 1}, out="run")
    transcript = lab("replay", "run", "--suite", "tiny", "--policy", "fixed", "--game", 0, "--transcript").stdout
    env = gymnasium.make(MAZE, max_queries=60, experiment_games=True, **TINY)
    assert env.reset(seed=0)[1] == {}
    throws, is_over = [], False
    while not is_over:
        _, _, terminated, truncated, info = env.step(3)
        throws += [maze_lab.FACES[info["face"]], maze_lab.DIRECTIONS[info["direction"]]]
        is_over = terminated or truncated
    assert throws == [word for word in transcript.split() if word.isalpha()] and len(set(throws)) == 10


def test_a_function_is_replayed_as_it_played() -> None:
    results = maze_lab.run(EXPERIMENT, {"mine": uniform}, out="run")
    queries = results.games.query("policy == 'mine'").queries.tolist()
    assert f"mine: won in {max(queries)} queries" in repr(results.replay("mine"))
    replay = pickle.loads(pickle.dumps(results.replay("mine", suite="tiny", game=3, versus="optimal")))
    assert all(words in repr(replay) for words in [f"mine: won in {queries[3]} q", "Matches its row", "optimal: won"])
    replay.report("game.html")
    assert "<h1>mine versus optimal</h1>" in Path("game.html").read_text(encoding="utf-8")
    assert replay._repr_html_().startswith("<iframe")

    loaded = maze_lab.load("run")
    with pytest.raises(ValueError, match="policies="):
        loaded.replay("mine")
    with pytest.warns(UserWarning, match="departs from its row"):
        loaded.replay("mine", policies={"mine": scrambled})
    with pytest.raises(ValueError, match="numbered 0 to 7"):
        results.replay("mine", game=8)
    with pytest.raises(ZeroDivisionError):
        results.replay("mine", policies={"mine": lambda _: 1 / 0})


def test_a_function_is_mapped() -> None:
    Path("a.maze").write_text("3 ... ... ... 2 2 1 1")
    found = maze_lab.value_map("a.maze", "mine", {"mine": uniform}, games=300, out="maps")
    corner = found.table.iloc[0]
    # Half of an interval is about two standard errors.
    assert abs(corner["mean"] - storm_value("random")) < corner.ci_high - corner.ci_low
    assert corner.coin == "varies" and Path("maps/a_mine.png").read_bytes() == found.png
    assert "mine on a" in found.svg and found._repr_html_().startswith("<img")

    teacher = maze_lab.Teacher("optimal").actions
    table = maze_lab.value_map("a.maze", "mine", {"mine": teacher}, versus="optimal", games=20).table
    assert (table.difference == 0).all() and table.die_if_second_face.equals(table.versus_die_if_second_face)


def test_a_map_warns_of_an_agent_that_loops_and_refuses_wrong_names() -> None:
    Path("a.maze").write_text("3 ... ... ... 2 2 1 1")
    with pytest.warns(UserWarning, match="did not win 8 of 8 games"):
        table = maze_lab.value_map("a.maze", "mine", {"mine": always(6)}, games=1).table
    assert table.iloc[0, 6:].tolist() == ["COIN2", "DICE2", "DICE1", 1]
    with pytest.raises(TypeError, match="policies="):
        maze_lab.value_map("a.maze", uniform)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="did you mean `mine`"):
        maze_lab.value_map("a.maze", "mien", {"mine": uniform})
