"""Keeps a forked child from holding a run folder's lock.

The lab unlocks the folder when a run ends. But if it is killed, the lock lasts while any child has the file open.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_lock_files: list[Path] = []


@contextmanager
def lock_not_inherited(folder: Path) -> Iterator[None]:
    lock_file = folder / ".lab.lock"
    _lock_files.append(lock_file)
    try:
        yield
    finally:
        _lock_files.remove(lock_file)


def _close_lock_files() -> None:
    """The threads that own these files do not exist in the child, so nothing will close them again."""
    for lock_file in _lock_files:
        for descriptor in map(int, os.listdir("/dev/fd")):
            with suppress(OSError):
                if os.path.samestat(os.fstat(descriptor), lock_file.stat()):
                    os.close(descriptor)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_close_lock_files)
