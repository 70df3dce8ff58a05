"""The lab's CSV tables as data frames."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# A policy may well be called "1" or "NA".
_NAMES = ["suite", "policy", "baseline", "input", "param_version"]


def frame(table: bytes | Path) -> pd.DataFrame:
    # Here, so that a process which only steps environments never pays for it.
    import pandas as pd

    # Before 3.1, pandas may misread a number's last digit unless it is asked not to. Since then it warns if it is asked.
    is_old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    precision: dict[str, Any] = {"float_precision": "round_trip"} if is_old else {}
    rows: pd.DataFrame = pd.read_csv(
        io.BytesIO(table) if isinstance(table, bytes) else table,
        dtype=dict.fromkeys(_NAMES, str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
        **precision,
    )
    return rows
