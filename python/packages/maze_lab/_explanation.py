"""What a policy's choices cost it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _notebook, _pages

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """What `Results.explain` finds. It prints as `lab explain` does, and shows its page in a notebook."""

    summary: pd.DataFrame
    """A row for each suite: the mean, the reference, the regret and the luck."""
    situations: pd.DataFrame
    """The regret in each kind of situation, costliest first."""
    mistakes: pd.DataFrame
    """The costliest single choices."""
    _text: str
    _page: str

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the page, with its boards and replays, to one HTML file, as `Results.report` does."""
        _pages.write(path, self._page)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return _notebook.frame(self._page, "Explanation")
