"""Deals and plays games from the words of docs/reproducibility.md alone, sharing no code with the lab.

python3 tests/origins/streams.py > tests/fixtures/pinned-games.csv
"""

import hashlib
import struct
from collections.abc import Iterator

Cell = tuple[int, int]
MASK = 2**64 - 1
STEPS: list[Cell] = [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]
SEED = 2026
CAP = 5000


def mix(word: int) -> int:
    word &= MASK
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & MASK
    word = (word ^ word >> 27) * 0x94D049BB133111EB & MASK
    return word ^ word >> 31


def xoshiro(state: list[int]) -> Iterator[int]:
    def rotate(word: int, bits: int) -> int:
        return (word << bits | word >> 64 - bits) & MASK

    a, b, c, d = state
    while True:
        yield rotate(a + d & MASK, 23) + a & MASK
        a, b, c, d = a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17 & MASK), rotate(d ^ b, 45)


def state(purpose: str, settings: str, number: int) -> list[int]:
    digest = hashlib.sha256(f"maze-lab\n{purpose}\n{SEED}\n{settings}".encode()).digest()
    return [mix(word + mix(number)) for word in struct.unpack("<4Q", digest)]


def below(draws: Iterator[int], count: int) -> int:
    return next(draws) * count >> 64


def pick(draws: Iterator[int], cells: list[Cell], taken: Cell | None = None) -> Cell:
    while (cell := cells[below(draws, len(cells))]) == taken:
        pass
    return cell


def generate(draws: Iterator[int], size: int, density: float | None) -> tuple[set[Cell], Cell, Cell]:
    """The empty cells, the start and the finish. No density means corridors."""
    cells = [(row, column) for row in range(1, size + 1) for column in range(1, size + 1)]
    if density is not None:
        empty = {cell for cell in cells if (next(draws) >> 11) / 2**53 >= density}
    else:
        cells = [(row, column) for row, column in cells if row % 2 and column % 2]
        path = [pick(draws, cells)]
        empty = set(path)
        while path:
            row, column = path[-1]
            rooms = [(row + 2 * down, column + 2 * right) for down, right in STEPS[:4]]
            if undug := [room for room in rooms if room in cells and room not in empty]:
                path.append(pick(draws, undug))
                empty |= {path[-1], ((row + path[-1][0]) // 2, (column + path[-1][1]) // 2)}
            else:
                path.pop()
    start = pick(draws, cells)
    finish = pick(draws, cells, start)
    return empty | {start, finish}, start, finish


def act(empty: set[Cell], size: int, piece: Cell, action: int, step: Cell) -> Cell:
    def after(cell: Cell, times: int = 1) -> Cell:
        return cell[0] + times * step[0], cell[1] + times * step[1]

    def is_block(cell: Cell) -> bool:
        return cell not in empty and 1 <= min(cell) and max(cell) <= size

    if action == 2:
        empty.discard(after(piece))
    elif action == 3 and is_block(after(piece)):
        empty.add(after(piece))
    while action < 2 and after(piece) in empty:
        piece = after(piece)
    while action == 1 and is_block(after(piece)) and after(piece, 2) in empty:
        empty ^= {after(piece), after(piece, 2)}
        piece = after(piece)
    return piece


def play(settings: str, size: int, density: float | None, game: int, board: int, fixed: bool) -> list[int]:
    empty, piece, finish = generate(xoshiro(state("board", settings, board)), size, density)
    if settings.startswith("5\n"):
        empty = {(row, column) for row in range(1, 6) for column in range(1, 6)} - {(1, 1), (5, 3)}
        piece, finish = (1, 5), (4, 3)
    dice = xoshiro(state("dice", settings, game))
    seed = state("policy", settings, game)[0]
    own = xoshiro([mix(seed + turn * 0x9E3779B97F4A7C15) for turn in range(1, 5)])
    flips = (draw >> bit & 1 for draw in own for bit in range(64))
    counts = [0, 0, 0, 0]
    while piece != finish and sum(counts) < CAP:
        coin, die = (0, 1) if fixed else (next(flips), next(flips))
        draw = next(dice)
        action = 2 * coin + (draw >> 63)
        piece = act(empty, size, piece, action, STEPS[draw >> 60 & (7 if die else 3)])
        counts[action] += 1
    return counts


def main() -> None:
    anywhere = "start any finish any"
    suites: list[tuple[str, str, int, float | None, int]] = [
        ("sample", "5\n#....\n.....\n.....\n.....\n..#..\n4 3\n1 5\n", 5, 0.0, 1),
        ("small", f"scatter 5 {struct.pack('>d', 0.2).hex()} {anywhere}", 5, 0.2, 1),
        ("dense", f"scatter 40 {struct.pack('>d', 0.5).hex()} {anywhere}", 40, 0.5, 1),
        ("repeated", f"corridors 9 {anywhere}", 9, None, 2),
    ]
    print("suite,policy,game,slides,rams,places,removes")
    for name, settings, size, density, repeats in suites:
        for game in range(6):
            for policy in ["random", "fixed"]:
                counts = play(settings, size, density, game, game // repeats, policy == "fixed")
                print(name, policy, game, *counts, sep=",")


if __name__ == "__main__":
    main()
