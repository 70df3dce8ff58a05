"""An agent in any Gymnasium environment, as a function from a seed to a score."""

from collections.abc import Callable
from functools import cached_property
from itertools import count
from typing import Any

import gymnasium

Env = gymnasium.Env[Any, Any]

# Where an environment has no limit of its own, an episode of this many steps is taken to be endless.
_ENDLESS_STEPS = 200_000


class EpisodeReturn:
    """It is a class and no closure, so that it can be pickled."""

    def __init__(self, env: str | Callable[..., Env], policy: Callable[[Any], Any], keywords: dict[str, Any]) -> None:
        self._source = env
        self._policy = policy
        self._keywords = keywords

    @cached_property
    def _env(self) -> Env:
        if isinstance(self._source, str):
            return gymnasium.make(self._source, **self._keywords)
        return self._source(**self._keywords)

    def __call__(self, seed: int) -> float:
        env = self._env
        has_limit = env.spec is not None and env.spec.max_episode_steps is not None
        observation, _ = env.reset(seed=seed)
        total = 0.0
        for _ in count() if has_limit else range(_ENDLESS_STEPS):
            observation, reward, terminated, truncated, _ = env.step(self._policy(observation))
            total += float(reward)
            if terminated or truncated:
                return total
        raise RuntimeError(
            f"an episode is not over after {_ENDLESS_STEPS:,} steps; give episode_return a max_episode_steps, "
            "or have your function pass one to gymnasium.make"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_env"}


def episode_return(
    env: str | Callable[..., Env], policy: Callable[[Any], Any], **keywords: Any
) -> Callable[[int], float]:
    """A function for `race`. It plays one episode from the seed that it is given, and returns the sum of its rewards.

    Args:
        env: The id of an environment, or a function that makes one, such as one with wrappers.
        policy: A function from an observation to an action.
        keywords: They go to `gymnasium.make`, or to the function that makes the environment.
    """
    if not (isinstance(env, str) or callable(env)):
        raise TypeError(f"env must be an id or a function such as `lambda: env`, not {type(env).__name__}")
    if not callable(policy):
        raise TypeError(f"policy must be a function from an observation to an action, not {type(policy).__name__}")
    return EpisodeReturn(env, policy, keywords)
