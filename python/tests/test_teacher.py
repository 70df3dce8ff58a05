import io
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd
import pytest
from support import MAZE, TINY, Array, is_won, lab, positions, storm_value

from maze_lab import Teacher


@pytest.mark.parametrize("kind", ["optimal", "random"])
def test_exact_values_are_those_of_a_model_checker(kind: str) -> None:
    start, _ = gymnasium.make(MAZE, **TINY).reset()
    assert Teacher(kind).values(start[None]) == pytest.approx([storm_value(kind)], abs=2e-6)


def test_an_optimal_cost_is_the_mean_value_after_the_action() -> None:
    teacher, count = Teacher("optimal"), 20_000
    envs = gymnasium.make_vec(MAZE, count, size=3, density=0, start=(1, 2), finish=(2, 2))
    for action in range(8):
        starts, _ = envs.reset(seed=action)
        values = teacher.values(envs.step(np.full(count, action))[0])
        assert abs(values.mean() - teacher.costs(starts[:1])[0, action]) < 4 * values.std() / count**0.5 + 1e-4

    seen = positions(500, size=3)
    assert teacher.values(seen) == pytest.approx((1 + teacher.costs(seen).min(axis=1)) * ~is_won(seen), abs=1e-4)


@pytest.mark.parametrize("kind", ["expectimax", "mdp", "learned", "champion"])
@pytest.mark.parametrize("size", [3, 5, 20])
def test_actions_are_the_cheapest_whatever_came_before(kind: str, size: int) -> None:
    teacher, seen = Teacher(kind), positions(200 if size < 20 else 30, size=size)
    actions, costs = teacher.actions(seen), teacher.costs(seen)
    assert np.array_equal(costs[np.arange(len(seen)), actions], costs.min(axis=1)) and len(set(actions)) > 2
    assert np.array_equal(teacher.costs(seen[::-1].astype(np.float32))[::-1], costs)
    assert not costs[is_won(seen)].any()


def test_a_teacher_opens_as_the_policy_does_in_a_run(tmp_path: Path) -> None:
    (tmp_path / "x.toml").write_text("games = 50\n[[suite]]\nname = 'small'\n[[policy]]\nkind = 'mdp'\ntoll = 5")
    lab("run", "x.toml", "--out", "run", "--no-charts")
    queries = pd.read_csv(io.StringIO(lab("export", "run", "--suite", "small", "--queries", "--policy", "mdp").stdout))
    first = queries.groupby("game").first()
    actions = Teacher("mdp", toll=5).actions(gymnasium.make_vec(MAZE, 50, experiment_games=True).reset(seed=0)[0])
    assert np.array_equal(actions >> 2, first["coin"] == "COIN2")
    assert np.array_equal(actions >> first["action"].isin(["SLIDE", "PLACE"]).to_numpy() & 1, first["die"] == "DICE2")


def test_random_choices_follow_the_seed() -> None:
    seen = positions(800, steps=0)
    first, again, other = (Teacher("random", seed=seed).actions(seen) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.bincount(first, minlength=8).min() > 60
    assert set(Teacher("fixed", coin="COIN2", die="DICE2").actions(seen)) == {7}
    assert Teacher("greedy").costs(seen[:0]).shape == (0, 8)


def edited(plane: int, value: int) -> Array:
    seen = positions(2, steps=0)
    seen[1, plane] = value
    return seen


@pytest.mark.parametrize(
    ("ask", "error", "words"),
    [
        (lambda: Teacher("mpd"), ValueError, "no policy kind `mpd`"),
        (lambda: Teacher("mdp", tol=1), ValueError, "did you mean `toll`"),
        (lambda: Teacher("mdp", toll=[1, 2]), TypeError, "one value"),
        (lambda: Teacher("external", command=["bot"]), TypeError, "one value"),
        (lambda: Teacher("random").costs(positions(2)), ValueError, "weighs no costs"),
        (lambda: Teacher("mdp").values(positions(2)), ValueError, "no exact values"),
        (lambda: Teacher("optimal").values(positions(2, size=6)), ValueError, "too large"),
        (lambda: Teacher("optimal").actions(positions(2, size=6)), ValueError, "too large"),
        (lambda: Teacher("mdp").actions(positions(2)[0]), ValueError, "a batch of one"),
        (lambda: Teacher("mdp").actions(np.zeros((1, 3, 2, 2))), ValueError, "from 3 to 40"),
        (lambda: Teacher("mdp").actions(np.zeros((1, 3, 0, 0))), ValueError, "from 3 to 40"),
        (lambda: Teacher("mdp").actions("board"), TypeError, "not str"),
        (lambda: Teacher("mdp").actions(positions(2) * 257.0), ValueError, "zeros and ones"),
        (lambda: Teacher("mdp").actions(edited(0, 2)), ValueError, "observation 1: it holds a 2"),
        (lambda: Teacher("mdp").actions(edited(0, 1)), ValueError, "the piece is on a block"),
        (lambda: Teacher("mdp").actions(edited(1, 0)), ValueError, "marks 0 cells"),
        (lambda: Teacher("mdp").actions(edited(2, 1)), ValueError, "marks 25 cells"),
    ],
)
def test_wrong_questions_are_refused(ask: Callable[[], object], error: type[BaseException], words: str) -> None:
    with pytest.raises(error, match=words):
        ask()
