"""What a run found."""

from __future__ import annotations

import copy
import os
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from _maze_lab import _native

from . import _checks, _function, _pages, _tables
from ._explanation import Explanation
from ._function import Policy
from ._progress import Progress
from ._rendered import Rendered
from ._replay import Replay
from ._scratch import Scratch

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """What `run`, `race` and `load` give. It prints as `lab run` does, and shows tables and charts in a notebook.

    Each data frame has the columns of the run folder's CSV file of the same name.

    A pickle holds the tables, the pages and a temporary folder's games. Like a run folder, it holds no function.
    """

    def __init__(self, found: _native.Results, place: Path | Scratch, policies: Mapping[str, Policy]) -> None:
        self._found: _native.Results | Rendered = found
        self._place = place
        self._policies = dict(policies)
        self._tallies = self._read_tallies()

    @property
    def folder(self) -> Path:
        """The run folder. Without `out` it is a temporary one, which lasts as long as these results or a copy."""
        return run_folder(self._place)

    @property
    def is_partial(self) -> bool:
        """Whether games are missing, as in a run that was stopped."""
        return self._found.is_partial()

    @property
    def warnings(self) -> list[str]:
        """What the `lab` command would have warned of."""
        return self._found.warnings()

    @property
    def headline(self) -> str:
        """The sentence that says who won, or who still may."""
        return self._found.headline()

    @property
    def winner(self) -> str | None:
        """The best policy, or one within the margin of it. It is `None` while the games do not tell."""
        return self._found.winner()

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The policies from the leader down, on each suite and over all, and which of them are beaten."""
        return self._table("ranking", needs="two policies on one suite")

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each suite and policy: its mean, interval and quantiles."""
        return self._table("summary")

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each policy against the baseline, with its verdict. With luck, go by `adjusted_verdict`."""
        return self._table("comparisons")

    @cached_property
    def distribution(self) -> pd.DataFrame:
        """The games that were won in each number of queries."""
        return self._table("distribution", needs="games of the maze")

    @cached_property
    def quantiles(self) -> pd.DataFrame:
        """The median, p90 and p99, with their intervals."""
        return self._table("quantiles")

    @cached_property
    def timing(self) -> pd.DataFrame:
        """The seconds that each policy took. For a function they are wall time."""
        return self._table("timing")

    @cached_property
    def within(self) -> pd.DataFrame:
        """The share of games won within each of the experiment's `within`."""
        return self._table("within", needs="`within` in the experiment, such as [50, 100]")

    @cached_property
    def overall(self) -> pd.DataFrame:
        """Each policy against the baseline over all suites."""
        return self._table("overall", needs="a policy that meets the baseline on several suites")

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each game and policy. It is read from the folder when it is first asked for."""
        self._require_same_games()
        file = self.folder / "games.csv"
        if not file.is_file():
            raise FileNotFoundError(
                f"there is no {file}; it needs `keep_games`, and a run that is killed or under way has none"
            )
        return _tables.frame(file)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the whole report, with every table and chart, to one HTML file.

        It replaces an unedited page of its own, and raises `FileExistsError` for any other file with content.
        """
        _pages.write(path, self._found.report_html())

    def explain(
        self,
        policy: str,
        *,
        policies: Mapping[str, Policy] | None = None,
        suites: str | Sequence[str] = (),
        against: Literal["optimal", "champion"] | None = None,
        games: int | None = None,
        out: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        trust: bool = False,
    ) -> Explanation:
        """Play a policy's games again, and find which of its choices lose the queries, as `lab explain` does.

        A run that was loaded needs its function again, in `policies`. `out` is a folder to keep the files in.
        `trust` is `--trust`: it lets the bot of someone else's run start.
        """
        if not isinstance(policy, str):
            raise TypeError(f"policy must be the name of one of the run's policies, not {type(policy).__name__}")
        names = [suites] if isinstance(suites, str) else list(suites)
        if not all(isinstance(name, str) for name in names):
            raise TypeError(f"suites must be names of the run's suites, not {suites!r}")
        self._require_same_games()
        functions = _function.functions(self._policies if policies is None else policies, {})
        scratch = Scratch()
        with Progress(f"Judging the choices of {policy}") as progress:
            folder = scratch.path if out is None else Path(out).absolute()
            request = {
                "run": self.folder,
                "policy": policy,
                "suites": names,
                "against": against,
                "games": None if games is None else _checks.whole(games, "games", 1, 10**12),
                "out": folder,
                "threads": _checks.threads(threads),
                "trust": trust,
            }
            text, summary, cautions = _native.explain(request, functions, progress)
            situations, mistakes = (_tables.frame(folder / name) for name in ["situations.csv", "mistakes.csv"])
            page = (folder / "explain.html").read_text(encoding="utf-8")
            explanation = Explanation(_tables.frame(summary.encode()), situations, mistakes, text, page)
        for caution in cautions:
            warnings.warn(caution, stacklevel=2)
        return explanation

    def replay(
        self,
        policy: str,
        suite: str | None = None,
        game: int | None = None,
        *,
        versus: str | None = None,
        policies: Mapping[str, Policy] | None = None,
        against: Literal["optimal", "champion"] | None = None,
        trust: bool = False,
    ) -> Replay:
        """Play one game again, and give its viewer, as `lab replay --html` does.

        By default it is the policy's worst game of the first suite that it plays. `versus` puts a second policy beside
        it, of the run or built in. The other keywords are those of `explain`.
        """
        if not isinstance(suite, str | None):
            raise TypeError(f"suite must be the name of one of the run's suites, not {type(suite).__name__}")
        request = {
            "run": self.folder,
            "policy": _checks.policy_name(policy, "policy"),
            "suite": suite,
            "game": None if game is None else _checks.whole(game, "game", 0, 10**12),
            "versus": None if versus is None else _checks.policy_name(versus, "versus"),
            "against": against,
            "trust": trust,
        }
        self._require_same_games()
        functions = _function.functions(self._policies if policies is None else policies, {})
        with Progress(f"Replaying a game of {policy}") as progress:
            text, page, cautions = _native.replay(request, functions, progress)
        for caution in cautions:
            warnings.warn(caution, stacklevel=2)
        return Replay(text, page)

    def __getstate__(self) -> dict[str, Any]:
        if not isinstance(self._found, Rendered):
            self._found = Rendered(self._found)
        return vars(self) | {"_policies": {}}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copies the data frames. The rest never changes, and is shared."""
        twin = copy.copy(self)
        for name in vars(self).keys() - {"_found", "_place", "_policies"}:
            vars(twin)[name] = copy.deepcopy(vars(self)[name], memo)
        return twin

    def __repr__(self) -> str:
        return self._found.text().rstrip()

    def _repr_html_(self) -> str:
        return self._found.notebook_html()

    def _table(self, name: str, needs: str = "") -> pd.DataFrame:
        table = self._found.csv(f"{name}.csv")
        if table is None:
            # An AttributeError, so that editors and notebooks can list the attributes.
            raise AttributeError(f"this run has no {name} table, which needs {needs}")
        return _tables.frame(table)

    def _read_tallies(self) -> bytes | None:
        file = self.folder / "tallies.json"
        return file.read_bytes() if file.is_file() else None

    def _require_same_games(self) -> None:
        if self._read_tallies() != self._tallies:
            raise RuntimeError(f"{self.folder} has changed since these results; open it again with maze_lab.load")


def run_folder(place: Path | Scratch) -> Path:
    # The report takes its title from the folder's name.
    return place.path / "python" if isinstance(place, Scratch) else place


def load(folder: str | os.PathLike[str]) -> Results:
    """Open a run folder, finished or not. It needs neither the experiment nor its policies."""
    return Results(_native.load(Path(folder)), Path(folder).absolute(), {})
