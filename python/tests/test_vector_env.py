from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from support import MAZE, TINY, storm_value

import maze_lab


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("size", [4, 9])
@pytest.mark.parametrize("judged", [False, True])
def test_it_steps_as_gymnasiums_vector_of_single_environments(mode: AutoresetMode, size: int, judged: bool) -> None:
    boards: dict[str, Any] = {"size": size, "max_queries": 25, "render_mode": "ansi", "experiment_games": judged}
    fast = gymnasium.make_vec(MAZE, 16, autoreset_mode=mode, **boards)
    plain: Any = gymnasium.make_vec(MAZE, 16, "sync", vector_kwargs={"autoreset_mode": mode}, **boards)
    assert isinstance(fast, maze_lab.CoinMazeVectorEnv) and fast.metadata["autoreset_mode"] is mode
    assert (fast.observation_space, fast.action_space) == (plain.observation_space, plain.action_space)
    assert data_equivalence(fast.reset(seed=list(range(16))), plain.reset(seed=list(range(16))), exact=True)
    endings = np.zeros(2)
    for actions in np.random.default_rng(1).integers(8, size=(300, 16)):
        ours, theirs = fast.step(actions), plain.step(actions)
        assert all(np.array_equal(*pair) for pair in zip(ours[:4], theirs[:4]))
        assert data_equivalence(ours[4], theirs[4], exact=True)
        endings += ours[2].sum(), ours[3].sum()
        if mode is AutoresetMode.DISABLED and (ended := ours[2] | ours[3]).any():
            restarts = [envs.reset(options={"reset_mask": ended}) for envs in (fast, plain)]
            assert data_equivalence(restarts[0], restarts[1], exact=True)
    assert endings.all() and fast.render() == plain.render()


def test_one_seed_shares_its_games_out() -> None:
    env, envs = gymnasium.make(MAZE, experiment_games=True), gymnasium.make_vec(MAZE, 5, experiment_games=True)
    games = [env.reset(seed=3)[0]] + [env.reset()[0] for _ in range(9)]
    assert np.array_equal(np.concatenate([envs.reset(seed=3)[0], envs.reset()[0]]), games)
    assert not {game.tobytes() for game in games} & {game.tobytes() for game in envs.reset(seed=4)[0]}


def test_uniform_actions_agree_with_the_exact_value_of_random() -> None:
    count, rng = 20_000, np.random.default_rng(1)
    envs = gymnasium.make_vec(MAZE, count, **TINY)
    envs.reset(seed=1)
    # Each environment's first game, since those that end within a fixed time are the shorter ones.
    queries, is_playing = np.zeros(count), np.ones(count, bool)
    while is_playing.any():
        _, rewards, terminated, _, _ = envs.step(rng.integers(8, size=count))
        queries -= rewards * is_playing
        is_playing &= ~terminated
    assert abs(queries.mean() - storm_value("random")) < 4 * queries.std() / count**0.5


def test_gymnasiums_wrappers_count_its_episodes() -> None:
    envs = RecordEpisodeStatistics(gymnasium.make_vec(MAZE, 3, max_episode_steps=7))
    envs.reset(seed=1)
    for _ in range(7 + 1 + 7):
        *_, infos = envs.step([4, 5, 6])
    assert list(envs.return_queue) == [-7] * 6 and infos["episode"]["l"].tolist() == [7] * 3


def test_arrays_are_the_callers_to_keep_and_to_change() -> None:
    envs, twins = (gymnasium.make_vec(MAZE, 8) for _ in range(2))
    for it in (envs, twins):
        it.reset(seed=1)
    first, kept = envs.step([3] * 8)[0], twins.step(np.full(16, 3, np.uint8)[::2])[0]
    kept_before = kept.copy()
    first[:] = 9
    assert np.array_equal(envs.step([3] * 8)[0], twins.step([3] * 8)[0]) and np.array_equal(kept, kept_before)


@pytest.mark.parametrize(
    ("actions", "error", "words"),
    [
        ([0, 8], ValueError, "no action 8"),
        ([-1, 0], ValueError, "no action -1"),
        ([0, 256], ValueError, "no action 256"),
        ([0], ValueError, r"shape \(2,\)"),
        ([[0], [1]], ValueError, r"shape \(2,\)"),
        (3, ValueError, r"shape \(2,\)"),
        ([0.0, 1.0], TypeError, "float64"),
        ([True, False], TypeError, "bool"),
        (None, TypeError, "NoneType"),
    ],
)
def test_wrong_actions_are_refused_and_change_nothing(actions: Any, error: type[BaseException], words: str) -> None:
    envs, twins = (gymnasium.make_vec(MAZE, 2, suite="medium") for _ in range(2))
    for it in (envs, twins):
        it.reset(seed=1)
    with pytest.raises(error, match=words):
        envs.step(actions)
    assert all(np.array_equal(envs.step([3, 3])[0], twins.step([3, 3])[0]) for _ in range(5))


def test_wrong_resets_are_refused() -> None:
    envs = maze_lab.CoinMazeVectorEnv(2, autoreset_mode="Disabled", max_queries=1)
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
    with pytest.raises(ResetNeeded):
        envs.reset(options={"reset_mask": [True, False]})
    keywords: Any
    for keywords in [{"seed": [1]}, {"seed": -1}, {"options": {"reset_mask": [0, 1]}}]:
        with pytest.raises(ValueError, match=r"seed|reset_mask"):
            envs.reset(**keywords)
    envs.reset(seed=2**64 - 1)
    envs.step([4, 4])
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step([4, 4])
    no_query = {"max_queries": 0, "max_episode_steps": 5}
    for keywords in [{"num_envs": 0}, {"num_envs": 10**12}, {"autoreset_mode": "sometimes"}, no_query]:
        with pytest.raises(ValueError, match=next(iter(keywords))):
            maze_lab.CoinMazeVectorEnv(**keywords)


def test_the_adapter_steps_as_stable_baselines_own_vector() -> None:
    dummy = pytest.importorskip("stable_baselines3.common.vec_env").DummyVecEnv
    from maze_lab.sb3 import CoinMazeVecEnv

    boards: dict[str, Any] = {"size": 3, "max_queries": 9, "experiment_games": True}
    fast, plain = CoinMazeVecEnv(1, **boards), dummy([lambda: maze_lab.CoinMazeEnv(**boards)])
    for envs in (fast, plain):
        envs.seed(4)
    assert np.array_equal(fast.reset(), plain.reset())
    for actions in np.random.default_rng(1).integers(8, size=(200, 1)):
        ours, theirs = fast.step(actions), plain.step(actions)
        ours[3][0].pop("is_success", None)
        assert data_equivalence(ours, theirs, exact=True)


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_the_adapter_answers_as_stable_baselines_own_vector(mode: str) -> None:
    dummy = pytest.importorskip("stable_baselines3.common.vec_env").DummyVecEnv
    from maze_lab.sb3 import CoinMazeVecEnv

    fast, plain = CoinMazeVecEnv(3, render_mode=mode), dummy([lambda: maze_lab.CoinMazeEnv(render_mode=mode)] * 3)
    answers = []
    for envs in (fast, plain):
        envs.reset()
        starts = [envs.env_method("reset", seed=index, indices=index) for index in range(3)]
        envs.set_attr("level", 2, indices=[1])
        attributes = [envs.get_attr(name) for name in ["action_space", "observation_space", "render_mode", "metadata"]]
        levels = [envs.get_attr("level", 1), envs.has_attr("level")]
        answers.append([starts, attributes, levels, envs.metadata, envs.render(), envs.env_method("render")])
    np.testing.assert_equal(*answers)
