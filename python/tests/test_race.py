"""`race` and `episode_return`, against returns that are worked out exactly."""

import os
import pickle
import runpy
import threading

import gymnasium
import numpy as np
import pytest
from support import CHECKOUT

import maze_lab


def noisy(level):
    return lambda seed: level + np.random.default_rng([seed, level]).normal(scale=3)


def example(name):
    return runpy.run_path(str(CHECKOUT / "python/examples" / name))


def exact_return(env_id, policy=None):
    """The expected return by backward induction over the environment's own table, and a greedy policy for it."""
    env = gymnasium.make(env_id)
    table = env.unwrapped.P
    outcomes = np.zeros((len(table), env.action_space.n, 3, 4))
    for state, actions in table.items():
        for action, rows in actions.items():
            outcomes[state, action, : len(rows)] = rows
    chance, reached, reward, ends = np.moveaxis(outcomes, 3, 0)
    values = np.zeros(len(table))
    for _ in range(env.spec.max_episode_steps):
        by_action = (chance * (reward + (1 - ends) * values[reached.astype(int)])).sum(axis=2)
        values = by_action.max(axis=1) if policy is None else by_action[np.arange(len(table)), policy]
    return env.unwrapped.initial_state_distrib @ values, by_action


def test_the_better_function_wins_early_and_runs_on_the_callers_thread():
    threads = set()

    def high(seed):
        threads.add(threading.current_thread())
        return noisy(3)(seed)

    results = maze_lab.race({"low": noisy(0), "high": high}, goal="max")
    assert threads == {threading.current_thread()}
    assert results.headline == "high is the best of 2, with 95% confidence."
    assert results.ranking[["policy", "status"]].to_numpy().tolist() == [["high", "best"], ["low", "beaten"]]
    assert len(results.games) < 400
    assert pickle.loads(pickle.dumps(results)).winner == "high"
    assert maze_lab.race({"low": noisy(0), "high": high}, goal="min").winner == "low"


def test_several_processes_play_the_same_games():
    policies = {"low": noisy(0), "high": noisy(1), "process": lambda seed: os.getpid()}
    alone, pooled = (maze_lab.race(policies, goal="max", games=60, until=None, processes=n).games for n in [1, 2])
    is_process = alone.policy == "process"
    assert alone.score[~is_process].tolist() == pooled.score[~is_process].tolist()
    assert set(alone.score[is_process]) == {os.getpid()}
    assert os.cpu_count() == 1 or os.getpid() not in set(pooled.score[is_process])


@pytest.mark.parametrize("processes", [1, 2])
def test_an_exception_names_its_seed_and_the_race_goes_on_once_it_is_mended(tmp_path, processes):
    def fragile(seed):
        return 1 / (seed % 50 != 7) + noisy(0)(seed)

    def race(function):
        return maze_lab.race({"a": function}, goal="max", games=500, out=tmp_path / "run", processes=processes)

    with pytest.raises(ZeroDivisionError, match="policy 'a', on the seed"):
        race(fragile)
    games = race(lambda seed: 1 + noisy(0)(seed)).games
    assert games.score.tolist() == [1 + noisy(0)(seed) for seed in games.seed]
    assert len(games) == 500


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="a score must be a number, not NoneType"):
        maze_lab.race({"a": lambda seed: None}, goal="max")
    with pytest.raises(TypeError, match="from a seed to a score"):
        maze_lab.race({"a": 3}, goal="max")
    with pytest.raises(ValueError, match="goal"):
        maze_lab.race({"a": float}, goal="most")


def test_intervals_hold_the_exact_returns_of_frozen_lake():
    lake = example("frozen_lake.py")
    assert exact_return("FrozenLake-v1")[0] == pytest.approx(0.744190, abs=1e-6)
    arrows = [[lake["ACTIONS"][arrow] for arrow in lake[name]] for name in ["BOLD", "CAREFUL"]]
    exact = np.array([exact_return("FrozenLake-v1", policy)[0] for policy in arrows])
    players = {str(n): maze_lab.episode_return("FrozenLake-v1", arrows[n].__getitem__) for n in [0, 1]}
    covered = []
    for seed in range(20):
        results = maze_lab.race(players, goal="max", games=150, until=None, seed=seed)
        covered += list((results.summary.ci_low <= exact) & (exact <= results.summary.ci_high))
        covered += [results.comparisons.ci_low[0] <= exact[1] - exact[0] <= results.comparisons.ci_high[0]]
    # Of 60 intervals at 95 %, more than 8 miss once in 400 tries.
    assert sum(covered) >= 52
    assert lake["race"]().winner == "careful"


def test_the_interval_holds_the_exact_return_of_taxi():
    taxi = max(name for name in gymnasium.registry if name.startswith("Taxi-"))
    optimum, by_action = exact_return(taxi)
    assert optimum == pytest.approx(7.93, abs=0.005)
    driver = maze_lab.episode_return(taxi, by_action.argmax(axis=1).tolist().__getitem__)
    summary = maze_lab.race({"optimal": pickle.loads(pickle.dumps(driver))}, goal="max", confidence=0.99).summary
    assert summary.ci_low[0] < optimum < summary.ci_high[0] < summary.ci_low[0] + 0.5


def test_the_settings_of_a_learner_are_compared_over_training_runs():
    results = example("learner_settings.py")["race"]()
    assert results.summary.games.tolist() == [10, 10]
    assert results.winner == "discount 0.99"
