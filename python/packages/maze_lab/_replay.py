"""One game, played again."""

import os
from dataclasses import dataclass

from . import _notebook, _pages


@dataclass(frozen=True, eq=False, repr=False)
class Replay:
    """What `Results.replay` gives. It prints the game's result and turning points, and shows the viewer in a notebook."""

    _text: str
    _page: str

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the viewer to one HTML file, as `Results.report` does."""
        _pages.write(path, self._page)

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        return _notebook.frame(self._page, "Replay")
