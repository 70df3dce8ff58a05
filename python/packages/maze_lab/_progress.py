"""A line on stderr that says how long work is going, where somebody may be watching."""

import sys
import time
from types import TracebackType
from typing import Self

_QUIET_SECONDS = 2.0
_SECONDS_A_LINE = 0.5
_STALLED_SECONDS = 10.0


class Progress:
    """Called with the games played and the games to play, which are 0 while there is only the `activity` to name."""

    def __init__(self, activity: str, *, is_maze: bool = True) -> None:
        self._activity = activity
        self._is_maze = is_maze
        self._is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._played, self._advanced_at = 0, time.monotonic()
        self._due = self._advanced_at + _QUIET_SECONDS
        self._width = 0

    def __call__(self, played: int = 0, games: int = 0) -> None:
        now = time.monotonic()
        if played != self._played or games == 0:
            self._played, self._advanced_at = played, now
        if self._is_watched and now >= self._due:
            self._due = now + _SECONDS_A_LINE
            line = f"{played:,} of {games:,} games" if games else self._activity
            is_stalled = self._is_maze and now - self._advanced_at > _STALLED_SECONDS
            self._show(f"{line}. If a policy loops, lower max_queries" if is_stalled else line)

    def __enter__(self) -> Self:
        self._due = time.monotonic() + _QUIET_SECONDS
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        print(f"\r{line:{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)
