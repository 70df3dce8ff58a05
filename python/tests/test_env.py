import copy
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from support import CHECKOUT, MAZE, scrambled

import maze_lab

SAMPLE = CHECKOUT / "seeds/boards/sample.maze"
BOARDS = [
    {},
    {"suite": "large"},
    {"size": 7, "density": 0.4},
    {"generator": "corridors", "size": 9},
    {"board": SAMPLE},
]


@pytest.mark.parametrize("boards", BOARDS)
@pytest.mark.parametrize("mode", [None, "ansi", "rgb_array"])
def test_gymnasiums_checker_passes(boards: dict[str, Any], mode: str | None) -> None:
    check_env(gymnasium.make(MAZE, render_mode=mode, **boards).unwrapped)


def test_the_observation_and_the_frames_show_the_board_file() -> None:
    env = gymnasium.make(MAZE, board=SAMPLE, render_mode="ansi")
    observation, _ = env.reset()
    assert np.argwhere(observation).tolist() == [[0, 0, 0], [0, 4, 2], [1, 0, 4], [2, 3, 2]]
    assert env.render() == "# . . . @\n. . . . .\n. . . . .\n. . * . .\n. . # . .\n"

    env = gymnasium.make(MAZE, board=SAMPLE, render_mode="rgb_array")
    env.reset()
    picture = np.asarray(env.render())
    side = len(picture) // 5
    middles = picture[side // 2 :: side, side // 2 :: side]
    assert np.argwhere((middles != middles[2, 2]).any(axis=2)).tolist() == [[0, 0], [0, 4], [3, 2], [4, 2]]
    assert len(np.unique(middles.reshape(-1, 3), axis=0)) == 4


@pytest.mark.parametrize("action", range(8))
def test_an_action_is_a_coin_and_a_die_for_each_face(action: int) -> None:
    # A move has a block to meet in each direction. Edits get a board with no neighbouring block, and one with all.
    empty = ["." * 7] * 7
    ring = ["." * 7] * 2 + ["..###..", "..#.#..", "..###.."] + ["." * 7] * 2
    rammable = ["." * 7, ".#.#.#.", "." * 7, ".#...#.", "." * 7, ".#.#.#.", "." * 7]
    seen = set()
    for layout in [empty, ring] if action >= 4 else [rammable]:
        Path("a.maze").write_text("\n".join(["7", *layout, "1 2", "4 4"]))
        envs = gymnasium.make_vec(MAZE, 400, board="a.maze")
        starts, _ = envs.reset(seed=1)
        for before, after in zip(starts.astype(int), envs.step(np.full(400, action))[0], strict=True):
            blocks, piece, _ = after - before
            if piece.any():
                seen.add(("RAM" if blocks.any() else "SLIDE", tuple(np.sign(np.argwhere(piece > 0)[0] - 3))))
            elif blocks.any():
                seen.add(("PLACE" if blocks.sum() > 0 else "REMOVE", tuple(np.argwhere(blocks)[0] - 3)))
    faces = ["PLACE", "REMOVE"] if action & 4 else ["SLIDE", "RAM"]
    straight = [(-1, 0), (1, 0), (0, -1), (0, 1)]
    dice = [straight, [*straight, (-1, -1), (-1, 1), (1, -1), (1, 1)]]
    assert seen == {(face, way) for face, die in zip(faces, [action >> 1 & 1, action & 1]) for way in dice[die]}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("size", [3, 4, 5, 6, 7, 17])
def test_episodes_are_the_games_of_a_run(size: int) -> None:
    suite: dict[str, Any] = {"generator": "scatter", "size": size, "density": 0.3}
    games = maze_lab.run({"seed": 9, "games": 60, "max_queries": 40, "suite": suite}, {"mine": scrambled}).games
    env = gymnasium.make(MAZE, max_queries=40, experiment_games=True, **suite)
    for game in games.itertuples():
        observation, _ = env.reset(seed=9 if game.game == 0 else None)
        total, terminated, truncated = 0.0, False, False
        while not (terminated or truncated):
            observation, reward, terminated, truncated, _ = env.step(scrambled(observation[None])[0])
            total += float(reward)
        assert (-total, terminated, truncated) == (game.queries, game.outcome == "won", game.outcome == "capped")
    assert set(games.outcome) == {"won", "capped"}


def test_a_copy_goes_on_as_the_original_does() -> None:
    env = gymnasium.make(MAZE, suite="medium")
    env.reset(seed=1)
    env.step(3)
    twin = copy.deepcopy(env)
    ours, theirs = ([it.step(action)[0] for action in [3, 7, 3, 7]] for it in (env, twin))
    assert np.array_equal(ours, theirs) and not np.array_equal(ours[0], ours[3])


def test_unseeded_environments_differ() -> None:
    assert not np.array_equal(*(gymnasium.make(MAZE, suite="large").reset()[0] for _ in range(2)))


@pytest.mark.parametrize(
    ("action", "error"),
    [
        (8, ValueError),
        (-1, ValueError),
        (2**70, ValueError),
        *[(action, TypeError) for action in [1.0, "1", None, True, [1], np.array([1, 2])]],
    ],
)
def test_a_wrong_action_is_refused(action: Any, error: type[BaseException]) -> None:
    env = maze_lab.CoinMazeEnv()
    env.reset()
    with pytest.raises(error, match="an action must be"):
        env.step(action)


def test_a_step_needs_a_game() -> None:
    env = maze_lab.CoinMazeEnv(max_queries=1)
    with pytest.raises(ResetNeeded):
        env.step(4)
    env.reset()
    assert env.step(4)[2:4] == (False, True)
    with pytest.raises(ResetNeeded):
        env.step(4)


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"size": 41}, ValueError, "^`size`.*40"),
        ({"size": [5, 6]}, TypeError, "one value"),
        ({"density": float("nan")}, ValueError, "density"),
        ({"suite": "smal"}, ValueError, "did you mean `small`"),
        ({"suite": "small", "size": 7}, ValueError, "leave out suite or size"),
        ({"sise": 7}, TypeError, "no keyword 'sise'"),
        ({"board": "absent.maze"}, ValueError, "absent.maze"),
        ({"board": CHECKOUT / "seeds/boards"}, ValueError, "a folder of its own"),
        ({"board": "won.maze"}, ValueError, "starts on its finish"),
        ({"experiment_games": "no"}, TypeError, "True or False"),
        ({"max_queries": 0}, ValueError, "max_queries"),
        ({"render_mode": "movie"}, ValueError, "render_mode"),
    ],
)
def test_wrong_boards_are_refused(keywords: dict[str, Any], error: type[BaseException], words: str) -> None:
    Path("won.maze").write_text("3 ... ... ... 2 2 2 2")
    with pytest.raises(error, match=words):
        maze_lab.CoinMazeEnv(**keywords)
