"""A policy's expected queries and its first choice from every cell of a board."""

from __future__ import annotations

import base64
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from _maze_lab import _native

from . import _checks, _function, _tables
from ._function import Policy
from ._progress import Progress

if TYPE_CHECKING:
    import pandas as pd

_MOST_GAMES = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class ValueMap:
    """What `value_map` finds. It prints as its table, and shows its picture in a notebook."""

    table: pd.DataFrame
    """A row for each free cell, with the columns of `lab map`."""
    svg: str
    png: bytes

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self.png).decode()}"
        return f'<img alt="The expected queries from each cell" style="width: 36em; max-width: 100%" src="{source}">'


def value_map(
    board: str | os.PathLike[str],
    policy: str,
    policies: Mapping[str, Policy] | None = None,
    *,
    versus: str | None = None,
    experiment: str | os.PathLike[str] | None = None,
    games: int | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    batch_size: int = _function.BATCH_SIZE,
    threads: int | None = None,
) -> ValueMap:
    """Play a policy from every free cell of a board, and draw its expected queries and first choice, as `lab map` does.

    Args:
        board: The path of a board file.
        policy: The name of one of `policies`, of a policy of the `experiment`, or of a built-in one.
        policies: Your functions by name, as for `run`.
        versus: The name of a second policy. The picture then shows the paired difference.
        experiment: The path of a file that has the policies, the seed, `max_queries` and the confidence.
        games: The games from each cell. By default 1,000 on small boards, and down to 10 on the largest.
        seed: The seed of the dice.
        out: A folder for the table, the SVG and the PNG.
        batch_size: The most observations in one call of a function.
        threads: By default, one for each core. Functions are called on the caller's own.
    """
    if not isinstance(board, str | os.PathLike):
        raise TypeError(f"board must be the path of a board file, not {type(board).__name__}")
    request = {
        "board": Path(board),
        "policy": _checks.policy_name(policy, "policy"),
        "versus": None if versus is None else _checks.policy_name(versus, "versus"),
        "experiment": None if experiment is None else Path(experiment),
        "games": None if games is None else _checks.whole(games, "games", 1, _MOST_GAMES),
        "seed": None if seed is None else _checks.whole(seed, "seed", 0, _checks.LARGEST_SEED),
        # The path is made absolute now, since a policy may change the working directory.
        "out": None if out is None else Path(out).absolute(),
        "threads": _checks.threads(threads),
    }
    functions = _function.functions({} if policies is None else policies, {}, batch_size)
    try:
        with Progress("Getting exact tables") as progress:
            table, svg, png, cautions = _native.value_map(request, functions, progress)
    except ValueError as error:
        if "`--" in str(error):
            error.add_note("In maze_lab.value_map that is experiment=..., and a function goes in policies={name: ...}.")
        raise
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    return ValueMap(_tables.frame(table.encode()), svg, png)
