"""The Gymnasium vector environment."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, Self, Unpack

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _checks, _games, _render

_MOST_ENVS = 1_000_000

Step = tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]


class CoinMazeVectorEnv(VectorEnv[NDArray[np.uint8], ArrayLike, NDArray[Any]]):
    """Many `CoinMazeEnv`s, stepped in one call. `gymnasium.make_vec("maze_lab:CoinMaze-v0", ...)` makes it.

    They play training games, which no experiment has, and no two environments or seeds share one. With
    `experiment_games=True`, after `reset(seed=s)` environment i plays games i, i + num_envs, i + 2 * num_envs, ... of
    an experiment with the seed s. Given a list of seeds, each plays as a single environment would with its own.

    Every call returns new arrays, which are yours to keep.
    """

    metadata = {  # noqa: RUF012
        "render_modes": _render.MODES,
        "render_fps": _render.FRAMES_A_SECOND,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **boards: Unpack[_games.Boards],
    ) -> None:
        self.num_envs = _checks.whole(num_envs, "num_envs", 1, _MOST_ENVS)
        self.render_mode = _render.checked_mode(render_mode)
        self._autoreset = _checked_autoreset(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self._autoreset}
        if max_episode_steps is not None:
            steps = _checks.cap(max_episode_steps, "max_episode_steps")
            queries = boards.get("max_queries")
            boards["max_queries"] = steps if queries is None else min(steps, _checks.cap(queries, "max_queries"))
        self._games = _games.open_games(boards, self.num_envs)
        self._experiment_games = bool(boards.get("experiment_games"))
        # The `np_random` of the last reset. Seeding replaces it.
        self._last_generator: np.random.Generator | None = None
        # By index, the generators of the environments that have a seed of their own for their training games.
        self._own_generators: dict[int, np.random.Generator] = {}
        self._shape = (self.num_envs, _checks.PLANES, self._games.size, self._games.size)
        self.single_observation_space = _games.observation_space(self._games.size)
        self.single_action_space = spaces.Discrete(_checks.ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Start new games: everywhere, or where `options["reset_mask"]` is true."""
        chosen = self._chosen((options or {}).get("reset_mask"))
        if isinstance(seed, Sequence | np.ndarray):
            self._seed_each(chosen, seed)
        else:
            super().reset(seed=None if seed is None else _games.checked_seed(seed))
            if self.np_random is self._last_generator and (self._experiment_games or self._own_generators):
                self._deal(chosen)
            else:
                self._seed_together(chosen)
        self._last_generator = self.np_random
        return self._observe(), {}

    def step(self, actions: ArrayLike) -> Step:
        """Make one query in each game."""
        if not self._has_seed:
            raise ResetNeeded("no game is under way; call reset first")
        if self._autoreset is AutoresetMode.DISABLED and self._games.is_any_over():
            raise ResetNeeded("a game is over; call reset(options={'reset_mask': terminated | truncated}) first")
        observations = np.empty(self._shape, np.uint8)
        numbers = _checks.actions(actions, self.num_envs)
        rewards, terminated, truncated, faces, directions = self._games.step(numbers, observations)
        if self._own_generators and not rewards.all():
            # These have just been dealt the next game by number, where a single environment would draw one.
            self._deal(index for index in np.flatnonzero(rewards == 0).tolist() if index in self._own_generators)
            self._games.observe(observations)
        if self._autoreset is AutoresetMode.SAME_STEP and self._games.is_any_over():
            has_ended = terminated | truncated
            infos = _throws(faces * ~has_ended, directions * ~has_ended, ~has_ended)
            infos |= self._replace_ended(observations, has_ended)
            infos["final_info"] = _throws(faces * has_ended, directions * has_ended, has_ended.copy())
        else:
            infos = _throws(faces, directions, rewards != 0)
        return observations, rewards, terminated, truncated, infos

    def render(self) -> Any:
        """A frame for each game, by `render_mode`."""
        observations = self._drawable()
        mode = self.render_mode
        return None if mode is None else tuple(_render.frame(observation, mode) for observation in observations)

    def __copy__(self) -> Self:
        """A copy that shared the games would move whenever the original did."""
        return copy.deepcopy(self)

    @property
    def _has_seed(self) -> bool:
        return self._last_generator is not None

    def _drawable(self) -> NDArray[np.uint8]:
        if not self._has_seed:
            raise ResetNeeded("there is no game to draw; call reset first")
        return self._observe()

    def _observe(self) -> NDArray[np.uint8]:
        observations = np.empty(self._shape, np.uint8)
        self._games.observe(observations)
        return observations

    def _deal(self, indices: Iterable[int]) -> None:
        for index in indices:
            if index in self._own_generators:
                self._games.reseed(index, _games.TRAINING_SEED, _games.draw(self._own_generators[index]), 1)
            else:
                self._games.deal(index)

    def _chosen(self, mask: ArrayLike | None) -> Iterable[int]:
        if mask is None:
            return range(self.num_envs)
        flags = np.asarray(mask)
        if flags.dtype != np.bool_ or flags.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, not {flags.dtype} of shape {flags.shape}")
        if not self._has_seed and not flags.all():
            raise ResetNeeded("the first reset starts every game; leave out reset_mask")
        return [int(index) for index in np.flatnonzero(flags)]

    def _seed_together(self, chosen: Iterable[int]) -> None:
        if self._experiment_games:
            seed, first = _games.experiment_seed(self.np_random_seed, self.np_random), 0
        else:
            seed, first = _games.TRAINING_SEED, _games.draw(self.np_random)
        for index in chosen:
            self._own_generators.pop(index, None)
            self._games.reseed(index, seed, first + index, self.num_envs)

    def _seed_each(self, chosen: Iterable[int], given: Iterable[object]) -> None:
        seeds = [None if seed is None else _games.checked_seed(seed) for seed in given]
        if len(seeds) != self.num_envs:
            raise ValueError(f"give one seed, or a list of {self.num_envs}, not of {len(seeds)}")
        if None not in seeds:
            self.np_random = np.random.default_rng([seed or 0 for seed in seeds])
        for index in chosen:
            seed = seeds[index]
            if seed is None and self._has_seed:
                self._deal([index])
            elif self._experiment_games:
                self._games.reseed(index, _games.experiment_seed(seed, self.np_random), 0, 1)
            else:
                seed = _games.draw(self.np_random) if seed is None else seed
                self._own_generators[index] = np.random.default_rng(seed)
                self._deal([index])

    def _replace_ended(self, observations: NDArray[np.uint8], has_ended: NDArray[np.bool_]) -> dict[str, Any]:
        """Deals anew, and gives the last observations in the form that Gymnasium's own vector environments do."""
        ended = np.flatnonzero(has_ended).tolist()
        final = np.empty(self.num_envs, object)
        for index, observation in zip(ended, observations[ended], strict=True):
            final[index] = observation
        self._deal(ended)
        self._games.observe(observations)
        return {"final_obs": final, "_final_obs": has_ended, "_final_info": has_ended.copy()}


def _throws(faces: NDArray[np.int64], directions: NDArray[np.int64], has_thrown: NDArray[np.bool_]) -> dict[str, Any]:
    """As in Gymnasium's own vector environments, a key with an underscore says which games have the key without."""
    # This is several times quicker than `any`.
    if not np.count_nonzero(has_thrown):
        return {}
    return {"face": faces, "_face": has_thrown, "direction": directions, "_direction": has_thrown.copy()}


def _checked_autoreset(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        known = ", ".join(repr(known.value) for known in AutoresetMode)
        raise ValueError(f"autoreset_mode must be an AutoresetMode or one of {known}, not {mode!r}") from None
