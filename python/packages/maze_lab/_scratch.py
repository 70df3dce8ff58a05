"""A temporary folder that survives forks and pickling."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Self


class Scratch:
    """The folder lasts as long as this object does in the process that made it. A pickle holds the files."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="maze-lab-"))
        weakref.finalize(self, _remove, self.path, os.getpid())
        for name, content in (files or {}).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, bytes]]]:
        files = [path for path in self.path.rglob("*") if path.is_file()]
        return type(self), ({file.relative_to(self.path).as_posix(): file.read_bytes() for file in files},)


def _remove(folder: Path, owner: int) -> None:
    # A forked child runs its parent's finalizers too.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
