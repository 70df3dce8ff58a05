import copy
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import pytest
from support import MAZE, Array, always

import maze_lab

# CartPole shows that each test asks only for what Gymnasium's own environments do.
MAKERS: dict[str, Callable[[], Any]] = {
    "cartpole": lambda: gymnasium.make("CartPole-v1"),
    "cartpoles": lambda: gymnasium.make_vec("CartPole-v1", 3),
    "single": lambda: gymnasium.make(MAZE, suite="medium"),
    "vector": lambda: gymnasium.make_vec(MAZE, 3, suite="medium"),
    "single, judged": lambda: gymnasium.make(MAZE, suite="medium", experiment_games=True),
    "vector, judged": lambda: gymnasium.make_vec(MAZE, 3, suite="medium", experiment_games=True),
}


def starts(env: Any, seed: int | None = None) -> Array:
    return np.array([env.reset(seed=seed)[0], env.reset()[0], env.reset()[0]])


@pytest.mark.parametrize("name", MAKERS)
def test_the_seed_of_an_unseeded_environment_repeats_its_games(name: str) -> None:
    env = MAKERS[name]()
    first = starts(env)
    assert np.array_equal(starts(env, env.np_random_seed), first) and not np.array_equal(first[0], first[1])


@pytest.mark.parametrize("name", MAKERS)
def test_a_generator_that_is_set_decides_the_games(name: str) -> None:
    env, games = MAKERS[name](), []
    env.reset(seed=1)
    for seed in [5, 5, 6]:
        env.np_random = np.random.default_rng(seed)
        games.append(starts(env))
    assert np.array_equal(games[0], games[1]) and not np.array_equal(games[0], games[2])


@pytest.mark.parametrize("name", ["cartpole", "cartpoles", "single", "vector"])
def test_the_generators_state_decides_the_next_games(name: str) -> None:
    env = MAKERS[name]()
    seeded = starts(env, 5)
    state = copy.deepcopy(env.np_random.bit_generator.state)
    later = starts(env)
    env.np_random.bit_generator.state = state
    assert np.array_equal(starts(env), later)
    env.np_random = np.random.default_rng(5)
    assert np.array_equal(starts(env), seeded)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("experiment_games", [False, True])
@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_training_meets_the_judged_boards_only_if_asked(experiment_games: bool, mode: str) -> None:
    judged: set[bytes] = set()

    def act(observations: Array) -> Array:
        judged.update(observation.tobytes() for observation in observations)
        return always(4)(observations)

    maze_lab.run({"games": 100, "max_queries": 1, "suite": "medium"}, {"mine": act})
    envs = gymnasium.make_vec(MAZE, 4, mode, suite="medium", experiment_games=experiment_games)
    trained = {start.tobytes() for batch in starts(envs, 0) for start in batch}
    assert len(judged) == 100 and len(trained) == 12 and bool(trained & judged) == experiment_games


def test_training_on_a_given_board_has_other_dice() -> None:
    outcomes = []
    for experiment_games in [False, True]:
        envs = gymnasium.make_vec(MAZE, 100, suite="sample", experiment_games=experiment_games)
        envs.reset(seed=0)
        outcomes.append(envs.step(np.full(100, 3))[0])
    assert not np.array_equal(*outcomes)
