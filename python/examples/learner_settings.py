"""Compares two settings of Q-learning on FrozenLake.

One game is a whole training run, since two agents of one setting may differ as much as agents of different settings.
"""

from functools import partial

import gymnasium
import numpy as np

import maze_lab

LAKE = "FrozenLake-v1"
TRAINING_STEPS = 20_000
TEST_EPISODES = 50
RATE = 0.2


def trained_return(seed: int, discount: float) -> float:
    """Trains an agent on random steps, and returns its mean return on other episodes."""
    rng = np.random.default_rng(seed)
    env = gymnasium.make(LAKE)
    values = np.zeros((16, 4))
    cell, _ = env.reset(seed=seed)
    for step, action in enumerate(rng.integers(4, size=TRAINING_STEPS)):
        reached, reward, terminated, truncated, _ = env.step(action)
        target = float(reward) + discount * values[reached].max()
        values[cell, action] += RATE * (1 - step / TRAINING_STEPS) * (target - values[cell, action])
        cell = env.reset()[0] if terminated or truncated else reached

    play = maze_lab.episode_return(LAKE, lambda cell: int(values[cell].argmax()))
    return float(np.mean([play(int(episode)) for episode in rng.integers(2**31, size=TEST_EPISODES)]))


def race() -> maze_lab.Results:
    settings = {f"discount {discount}": partial(trained_return, discount=discount) for discount in [0.5, 0.99]}
    return maze_lab.race(settings, goal="max", games=10, until=None, processes=2)


if __name__ == "__main__":
    print(race())
