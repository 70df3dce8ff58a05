"""The Gymnasium environment."""

import copy
from typing import Any, Self, SupportsIndex, Unpack

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from . import _checks, _games, _render


class CoinMazeEnv(gymnasium.Env[NDArray[np.uint8], SupportsIndex]):
    """One game after another. `gymnasium.make("maze_lab:CoinMaze-v0", ...)` makes it.

    The boards are a standard `suite`, a `board` file or folder, or those of a `generator` with its `size`, `density`,
    `start` and `finish`. A step is a query, with the reward -1, and reaching `max_queries` is a truncation.

    An observation is 3 x n x n bytes: the blocks, the piece and the finish. An action is
    `4 * coin + 2 * die_if_first_face + die_if_second_face`, where 0 is COIN1 or DICE1, and the first face is SLIDE or
    PLACE.

    A step's `info` has the throws: `face` is the coin's, as an index of `FACES`, and `direction` the die's, as an index
    of `DIRECTIONS`.

    Each `reset` draws a training game from `np_random`, and no experiment has those games. With
    `experiment_games=True`, the episodes after `reset(seed=s)` are games 0, 1, 2, ... of an experiment with the seed s.
    """

    metadata = {"render_modes": _render.MODES, "render_fps": _render.FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(self, *, render_mode: str | None = None, **boards: Unpack[_games.Boards]) -> None:
        self.render_mode = _render.checked_mode(render_mode)
        self._games = _games.open_games(boards, 1)
        self._experiment_games = bool(boards.get("experiment_games"))
        # The `np_random` of the last reset. Seeding replaces it.
        self._last_generator: np.random.Generator | None = None
        self._is_playing = False
        self.observation_space = _games.observation_space(self._games.size)
        self.action_space = gymnasium.spaces.Discrete(_checks.ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.uint8], dict[str, Any]]:
        """Start the first game of a seed, or else the next game."""
        seed = None if seed is None else _games.checked_seed(seed)
        super().reset(seed=seed)
        if not self._experiment_games:
            self._games.reseed(0, _games.TRAINING_SEED, _games.draw(self.np_random), 1)
        elif self.np_random is self._last_generator:
            self._games.deal(0)
        else:
            self._games.reseed(0, _games.experiment_seed(self.np_random_seed, self.np_random), 0, 1)
        self._last_generator = self.np_random
        self._is_playing = True
        return self._games.observe_one(), {}

    def step(self, action: SupportsIndex) -> tuple[NDArray[np.uint8], float, bool, bool, dict[str, Any]]:
        """Make one query."""
        if not self._is_playing:
            raise ResetNeeded("no game is under way; call reset first")
        number = _checks.whole(action, "an action", 0, _checks.ACTIONS - 1)
        observation, terminated, truncated, face, direction = self._games.step_one(number)
        self._is_playing = not (terminated or truncated)
        return observation, -1.0, terminated, truncated, {"face": face, "direction": direction}

    def render(self) -> Any:
        """The position as text or as a picture, by `render_mode`."""
        if self._last_generator is None:
            raise ResetNeeded("there is no game to draw; call reset first")
        return None if self.render_mode is None else _render.frame(self._games.observe_one(), self.render_mode)

    def __copy__(self) -> Self:
        """A copy that shared the games would move whenever the original did."""
        return copy.deepcopy(self)
