"""The lab's verdict on any functions from a seed to a score."""

import os
from collections.abc import Mapping
from typing import Any, Literal

from . import _checks, _experiment
from ._progress import Progress
from ._results import Results
from ._run import play
from ._scorers import Scorer, Seeded, worker_pool


def race(
    policies: Mapping[str, Seeded],
    *,
    goal: Literal["max", "min"],
    games: int = 1000,
    until: Literal["best", "decided", "precise"] | None = "best",
    processes: int = 1,
    out: str | os.PathLike[str] | None = None,
    versions: Mapping[str, str | int] | None = None,
    reuse: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    **keys: Any,
) -> Results:
    """Call every function with the same seeds, until one of them is shown to be the best.

    Args:
        policies: By name. Each takes a seed below 2**31, and returns a score. It should take all its randomness from
            that seed. A score that is not finite is a failed game, and an exception stops the race.
        goal: Whether a higher or a lower score is better.
        games: The most seeds to play.
        until: When to stop early. `None` plays all the games, as does a race of one function.
        processes: How many games to play at once, at most one for each core. With 1, the functions are called on the
            caller's own thread. Except on Linux, more need functions that can be pickled.
        out: A run folder to keep. Whatever stops the race, the same call goes on from the games that are stored there.
        versions: As in `run`, like `reuse` and `fresh`.
        keys: Other keys of an experiment file, such as `margin`, `absolute_margin`, `scale`, `seed` and `confidence`.
    """
    version_of = _checks.versioned(policies, versions or {}, "a seed to a score")
    if not policies:
        raise ValueError("there is nothing to race; give functions by name, such as {'old': old, 'new': new}")
    processes = _checks.whole(processes, "processes", 1, 1024)
    if until == "best" and len(policies) == 1:
        until = None
    experiment = _experiment.to_toml({"goal": goal, "games": games, "until": until, **keys})
    progress = Progress("Checking stored games", is_maze=False)
    with worker_pool(policies, min(processes, os.cpu_count() or 1)) as pool:
        scorers = [Scorer(name, function, version_of.get(name), pool) for name, function in policies.items()]
        found, place = play(experiment, scorers, progress, out=out, reuse=reuse, fresh=fresh, threads=processes)
    return Results(found, place, {})
