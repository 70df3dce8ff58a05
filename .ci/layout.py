"""Checks the layout that docs/development.md describes.

Each part of src/ imports only the parts before it, the lab's own parts import nothing of the maze, no files import
each other in a circle, and only cli/ prints, handles signals or exits. Tests are exempt.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "src"
PARTS = [
    *["base", "stats", "process", "maze", "puzzle", "exact", "policy", "plan", "engine", "run", "tune"],
    *["maze_task", "program_task", "any_task", "report", "judge", "inspect", "publish", "compare", "versions"],
    *["import", "race", "check", "train", "bench", "cli", "api"],
]
LAB_PARTS = {"stats", "process", "engine", "run", "tune"}
MAZE_PARTS = {"maze", "puzzle", "exact", "policy"}
TERMINAL = re.compile(r"\be?print(ln)?!|\bio::(stdout|stderr)\(|\bprocess::exit\b|\bsignal_hook\b|\bindicatif\b")
USE = re.compile(r"^\s*(?:pub(?:\(\w+\))? )?use ([^;]+);", re.MULTILINE)

# A module or an item, by the names that lead to it from the crate's root.
Name = tuple[str, ...]


def read_modules() -> dict[Name, str]:
    """Gives each module's code, without comments and tests."""
    modules = {}
    for file in SOURCE.rglob("*.rs"):
        name = tuple(part for part in file.relative_to(SOURCE).with_suffix("").parts if part != "mod")
        if name[0] not in ("lib", "main", "fuzz") and "tests" not in name:
            code = re.split(r"#\[cfg\((?:all\()?test\b.*\]\n(?:pub\S* )?mod \w+ \{", file.read_text())[0]
            modules[name] = re.sub(r"^\s*//.*", "", code, flags=re.MULTILINE)
    return modules


def expand(tree: str) -> list[str]:
    """Turns `a::{b, c::{d, e}}` into `a::b`, `a::c::d` and `a::c::e`."""
    tree = " ".join(tree.split())
    while group := re.search(r"([\w:]+)::\{([^{}]*)\}", tree):
        members = [f"{group[1]}::{member.strip()}" for member in group[2].split(",") if member.strip()]
        tree = tree.replace(group[0], ", ".join(members), 1)
    return [path.strip() for path in tree.split(",")]


class Crate:
    def __init__(self) -> None:
        self.modules = read_modules()

    def uses(self, module: Name) -> Iterator[tuple[str, str]]:
        """Gives each name that a module's `use` lines bring in, with its path."""
        for tree in USE.findall(self.modules[module]):
            for path in expand(tree):
                path, _, alias = path.removesuffix("::self").replace("::self as", " as").partition(" as ")
                yield alias or path.split("::")[-1], path

    def home(self, module: Name, path: str) -> Name | None:
        """Follows a path from a module, through any re-exports, to the module that defines its item."""
        for step, word in enumerate(path.split("::")):
            if word == "crate":
                module = ()
            elif word == "super":
                module = module[:-1]
            elif (*module, word) in self.modules:
                module = (*module, word)
            elif module in self.modules and (origin := dict(self.uses(module)).get(word, word)) != word:
                found = None if origin.startswith(f"{word}::") else self.home(module, origin)
                if found is None or not origin.endswith(found[-1]):
                    return found
                module = found
            else:
                return module if step > 0 and module else None
        return module

    def imports(self, module: Name) -> set[Name]:
        """Gives the modules whose items a module uses. Re-exporting an item does not count as using it."""
        body = re.sub(r"^\s*(pub\S* )?mod \w+;", "", USE.sub("", self.modules[module]), flags=re.MULTILINE)
        words = set(re.findall(r"\w+", body))
        paths = set(re.findall(r"(?<![\w:])[a-z_]\w*(?:::\w+)+", body))
        paths.update(path for name, path in self.uses(module) if name == "*" or name in words and name[0].isupper())
        paths.update(path for name, path in self.uses(module) if re.search(rf"(?<![\w.:]){re.escape(name)}\(", body))
        return {home for path in paths if (home := self.home(module, path)) and home != module}


def circles(imports: dict[Name, set[Name]]) -> set[frozenset[Name]]:
    """Gives each group of modules that can all reach each other."""
    reach = {}
    for start in imports:
        seen: set[Name] = set()
        waiting = [start]
        while waiting:
            new = imports[waiting.pop()] - seen
            seen |= new
            waiting.extend(new)
        reach[start] = seen
    groups = (frozenset(other for other in seen if module in reach[other]) for module, seen in reach.items())
    return {group for group in groups if group}


def faults() -> Iterator[str]:
    crate = Crate()
    imports = {module: crate.imports(module) for module in crate.modules}
    for module, others in imports.items():
        part, name = module[0], "::".join(module)
        if part not in PARTS:
            yield f"{name} is in no part of the layout"
            continue
        for other in others:
            is_later = other[0] in PARTS[PARTS.index(part) + 1 :]
            if is_later or (part in LAB_PARTS and other[0] in MAZE_PARTS):
                yield f"{name} must not import {'::'.join(other)}"
        if part != "cli" and (found := TERMINAL.search(crate.modules[module])):
            yield f"{name} has `{found[0]}`, which only cli/ may have"
    for circle in circles(imports):
        yield "these import each other in a circle: " + ", ".join(sorted("::".join(module) for module in circle))


if __name__ == "__main__":
    sys.exit("\n".join(sorted(faults())) or None)
