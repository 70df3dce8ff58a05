"""What a run found, as plain data that a pickle can hold."""

from _maze_lab import _native

_TABLES = ["ranking", "summary", "comparisons", "distribution", "quantiles", "timing", "within", "overall"]


class Rendered:
    """Every answer of the compiled results. It needs no run folder, which may be gone by the time it is read."""

    def __init__(self, found: _native.Results) -> None:
        self._tables = {f"{name}.csv": found.csv(f"{name}.csv") for name in _TABLES}
        self._text = found.text()
        self._winner = found.winner()
        self._headline = found.headline()
        self._report_html = found.report_html()
        self._notebook_html = found.notebook_html()
        self._warnings = found.warnings()
        self._is_partial = found.is_partial()

    def csv(self, file: str) -> bytes | None:
        return self._tables[file]

    def text(self) -> str:
        return self._text

    def winner(self) -> str | None:
        return self._winner

    def headline(self) -> str:
        return self._headline

    def report_html(self) -> str:
        return self._report_html

    def notebook_html(self) -> str:
        return self._notebook_html

    def warnings(self) -> list[str]:
        return list(self._warnings)

    def is_partial(self) -> bool:
        return self._is_partial
