"""Playing an experiment, with Python functions among its policies."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from _maze_lab import _native

from . import _checks, _experiment, _forks, _function
from ._function import Policy
from ._progress import Progress
from ._results import Results, run_folder
from ._scorers import Scorer
from ._scratch import Scratch


def run(
    experiment: str | os.PathLike[str] | Mapping[str, Any],
    policies: Mapping[str, Policy] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    versions: Mapping[str, str | int] | None = None,
    reuse: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    batch_size: int = _function.BATCH_SIZE,
    threads: int | None = None,
) -> Results:
    """Play an experiment, with these functions beside its own policies, on the same boards and dice.

    Args:
        experiment: The path of an experiment file, or a dict with its keys. With functions, `max_queries` defaults to
            2,000 times the size of the largest board. Set `cap_is_score` to judge the mean with capped games in it.
        policies: By name. Each takes observations as (batch, 3, n, n), and returns an action for each, or the
            probabilities of the eight actions as (batch, 8).
        out: A run folder to keep. Whatever stops the run, the same call goes on from the games that are stored there.
        versions: By name, your word that a function is the one whose games are stored under that version. Without
            one, it first has to repeat them all.
        reuse: Another run, from which to copy the games that apply.
        fresh: Discard the games that `out` holds.
        batch_size: The most observations in one call of a function.
        threads: By default, one for each core. Functions are called on the caller's own.
    """
    functions = _function.functions({} if policies is None else policies, versions or {}, batch_size)
    progress = Progress("Checking stored games, or getting exact tables")
    found, place = play(_source(experiment), functions, progress, out=out, reuse=reuse, fresh=fresh, threads=threads)
    return Results(found, place, policies or {})


def _source(experiment: object) -> str | Path:
    """The experiment's text, or its file."""
    if isinstance(experiment, Mapping):
        return _experiment.to_toml(experiment)
    if not isinstance(experiment, str | os.PathLike):
        raise TypeError(f"the experiment must be the path of a file or a dict, not {type(experiment).__name__}")
    if os.path.isdir(experiment):
        raise ValueError(f"{experiment} is a folder; to go on with a run, give its experiment again, and this as out")
    return Path(experiment)


def play(
    experiment: str | Path,
    functions: Sequence[_function.Function | Scorer],
    progress: Progress,
    *,
    out: str | os.PathLike[str] | None,
    reuse: str | os.PathLike[str] | None,
    fresh: bool,
    threads: int | None,
) -> tuple[_native.Results, Path | Scratch]:
    """The results, and where their folder is. Warnings go to the caller of the public function that calls this."""
    # The path is made absolute now, since a policy may change the working directory.
    place = Scratch() if out is None else Path(out).absolute()
    request = {
        "experiment": experiment,
        "out": run_folder(place) if out is None else Path(out),
        "reuse": None if reuse is None else Path(reuse),
        "fresh": bool(fresh),
        "charts": out is not None,
        "threads": _checks.threads(threads),
    }
    try:
        with _forks.lock_not_inherited(run_folder(place)), progress, _experiment.without_line_numbers():
            found = _native.run(request, functions, progress)
    except ValueError as error:
        if "`--" in str(error):
            error.add_note("From Python, those flags are keywords: out=..., reuse=..., fresh=True.")
        raise
    for warning in found.warnings():
        warnings.warn(warning, stacklevel=3)
    return found, place
