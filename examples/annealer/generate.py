"""Writes inputs as a contest's generator does: `python3 generate.py COUNT` makes in/0000.txt and so on.

An input is a number of towns, and then a line `x y` for each. The task is to find a short tour through them all.
"""

import random
import sys
from pathlib import Path


def instance(seed: int) -> str:
    rng = random.Random(seed)
    towns = rng.choice([40, 60, 80])
    return f"{towns}\n" + "".join(f"{rng.randrange(1000)} {rng.randrange(1000)}\n" for _ in range(towns))


if __name__ == "__main__":
    folder = Path("in")
    folder.mkdir(exist_ok=True)
    for number in range(int(sys.argv[1])):
        (folder / f"{number:04}.txt").write_text(instance(number))
