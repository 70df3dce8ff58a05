"""Writing a page to a path that the user names, without losing a file of theirs."""

import hashlib
import os
from pathlib import Path


def write(path: str | os.PathLike[str], page: str) -> None:
    """Writes the page, unless that would replace anything but an empty file or an unedited page from here."""
    file = Path(path)
    content = page.encode()
    if file.is_file() and not _is_replaceable(file.read_bytes()):
        raise FileExistsError(
            f"{file} exists, and was edited or not written by this method; choose another name, or remove it"
        )
    file.write_bytes(content + _seal(content))


def _is_replaceable(found: bytes) -> bool:
    return not found or found.endswith(_seal(found[: -len(_seal(b""))]))


def _seal(content: bytes) -> bytes:
    """The comment that ends a page, and shows later that nobody has edited it."""
    return f"\n<!-- maze_lab wrote this page with the hash {hashlib.sha256(content).hexdigest()} -->\n".encode()
