"""The replay viewer as somebody steps through it, checked against the transcript and the terminal's listing."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import PHONE, WIDE, Lab, Tabs, screenshot, scrolls_sideways
from playwright.sync_api import Page, expect

AWKWARD = 'a,"b"<i>&/..é한</script>'
EXPERIMENT = f"""
games = 20
max_queries = 50_000
suite = [
    {{ name = "tiny", generator = "scatter", size = 3, density = 0.2 }},
    {{ name = "mid", generator = "scatter", size = 6, density = 0.25 }},
    {{ name = "vast", generator = "scatter", size = 40, density = 0.2, games = 1 }},
    {{ name = "done", board = "done.maze", games = 1 }},
]
policy = [
    {{ kind = "random" }},
    {{ kind = "optimal", suites = ["tiny"] }},
    {{ kind = "fixed", name = '{AWKWARD}', die = "DICE2" }},
    {{ kind = "fixed", name = "builder", coin = "COIN2" }},
]
"""

# The piece and the blocks, found by asking the drawing about the middle of each cell.
DRAWN = """size => {
    const shapes = [...document.querySelectorAll('.side:first-child :is(.blocks, .changed)')];
    const numbers = Array.from({length: size}, (_, i) => i + 1);
    const cells = numbers.flatMap(row => numbers.map(column => [row, column]));
    const piece = new DOMMatrix(document.querySelector('.piece').parentNode.style.transform);
    return [[piece.f, piece.e], cells.filter(([y, x]) => shapes.some(shape => shape.isPointInFill({x, y})))];
}"""

Cell = tuple[int, int]


@dataclass
class Position:
    piece: Cell
    blocks: set[Cell]


@pytest.fixture(scope="module")
def run(lab: Lab) -> Lab:
    (lab.folder / "done.maze").write_text("3 ... ... ... 2 2 2 2")
    lab.play("run", EXPERIMENT, "--no-charts")
    return lab


def replay(lab: Lab, suite: str, policy: str, *flags: str) -> str:
    return lab.run("replay", "run", "--suite", suite, "--policy", policy, "--worst", *flags)


def viewer(lab: Lab, suite: str, policy: str, *flags: str) -> Path:
    replay(lab, suite, policy, "--html", "game.html", *flags)
    return lab.folder / "game.html"


def follow(transcript: str) -> list[Position]:
    """Every position of a game, by the protocol alone."""
    words = iter(transcript.split())

    def cell() -> Cell:
        return int(next(words)), int(next(words))

    size = int(next(words))
    rows = [next(words) for _ in range(size)]
    cells = {(r, c) for r in range(1, size + 1) for c in range(1, size + 1)}
    finish = cell()
    positions = [Position(cell(), {(r, c) for r, c in cells if rows[r - 1][c - 1] == "#"})]
    for face in words:
        way, (row, column), blocks = next(words), positions[-1].piece, positions[-1].blocks
        adjacent = (row + ("S" in way) - ("N" in way), column + ("E" in way) - ("W" in way))
        if face == "RAM":
            blocks = (blocks - {cell()}) | {cell()}
        elif face != "SLIDE":
            blocks = blocks | {adjacent} if face == "PLACE" else blocks - {adjacent}
        piece = cell()
        positions.append(Position(finish if piece == (-1, -1) else piece, blocks & cells))
    return positions


def drawn(page: Page, size: int) -> Position:
    (row, column), blocks = page.evaluate(DRAWN, size)
    return Position((row, column), {(r, c) for r, c in blocks})


def played(page: Page) -> int:
    return int(page.input_value("#slider"))


def test_the_board_follows_the_transcript_forwards_and_backwards(run: Lab, tabs: Tabs) -> None:
    positions = follow(replay(run, "mid", "random", "--transcript"))
    page = tabs.open(viewer(run, "mid", "random"))
    for position in positions[:40]:
        assert drawn(page, 6) == position
        page.keyboard.press("ArrowRight")
    for index in range(len(positions) - 1, -1, -len(positions) // 20):
        page.fill("#slider", str(index))
        assert drawn(page, 6) == positions[index]


def test_throws_and_costs_are_those_of_the_terminal(run: Lab, tabs: Tabs) -> None:
    listing = replay(run, "tiny", "optimal")
    rows = re.findall(r"^ +\d+ +(COIN.) (\w+) +(DICE.) (\w+) .* (\S+) +(\S+) +(\S+) +(\S+)$", listing, re.MULTILINE)
    assert len(rows) > 10
    page = tabs.open(viewer(run, "tiny", "optimal"))
    for coin, face, die, direction, *costs in rows[:20]:
        assert page.locator(".throw p > *").all_inner_texts() == [coin, face, die, direction]
        shown = page.locator(".coin-row td, .face-row:has(.chosen) td")
        # One rounds a half up and the other to even.
        assert sorted(map(float, shown.all_inner_texts())) == pytest.approx(sorted(map(float, costs)), abs=0.011)
        chosen = [costs[coin == "COIN2"], costs[2 + (die == "DICE2")]]
        marked = page.locator(".chosen").all_inner_texts()
        assert list(map(float, marked)) == pytest.approx(list(map(float, chosen)), abs=0.011)
        page.click("#forward")


def test_a_rammed_block_is_marked_and_told(run: Lab, tabs: Tabs) -> None:
    ram = re.search(r"(\d+) +COIN1 RAM .* block (\d) (\d) to (\d) (\d)", replay(run, "mid", "random"))
    assert ram
    page = tabs.open(viewer(run, "mid", "random"))
    page.fill("#query", ram[1])
    page.keyboard.press("Enter")
    expect(page.locator(".effect")).to_contain_text(f"from ({ram[2]}, {ram[3]}) to ({ram[4]}, {ram[5]})")
    for layer, row, column in [(".changed", ram[2], ram[3]), (".ghost", ram[4], ram[5])]:
        assert page.locator(layer).evaluate(f"shape => shape.isPointInFill({{x: {column}, y: {row}}})")
    screenshot(page, "viewer-ram")


def test_keys_and_buttons_move_through_the_game(run: Lab, tabs: Tabs) -> None:
    page = tabs.open(viewer(run, "mid", "random"))
    last = int(page.get_attribute("#slider", "max") or "")
    keys = {"ArrowLeft": 0, "Shift+ArrowRight": 10, "PageDown": 110, "End": last, "ArrowRight": last, "Home": 0}
    for key, position in keys.items():
        page.keyboard.press(key)
        assert played(page) == position, key
    for button, position in {"#forward": 1, "#last": last, "#back": last - 1, "#first": 0}.items():
        page.click(button)
        assert played(page) == position, button


def test_space_plays_and_pauses(run: Lab, tabs: Tabs) -> None:
    page = tabs.open(viewer(run, "mid", "random"))
    page.keyboard.press("+")
    page.keyboard.press("Space")
    page.wait_for_function("document.getElementById('slider').value >= 2")
    page.keyboard.press("Space")
    paused = played(page)
    page.wait_for_timeout(500)
    assert played(page) == paused
    page.select_option("#speed", "10000")
    page.click("#play")
    expect(page.locator(".effect")).to_contain_text("Won in")


def test_versus_opens_at_the_first_disagreement(run: Lab, tabs: Tabs) -> None:
    query = re.search(r"first disagree in query (\d+)", replay(run, "tiny", "random", "--versus", "optimal"))
    assert query
    page = tabs.open(viewer(run, "tiny", "random", "--versus", "optimal"))
    assert page.input_value("#query") == query[1]
    one, other = (side.locator("small").all_inner_texts() for side in page.locator(".side").all())
    assert one != other
    page.keyboard.press("End")
    assert page.locator(".side.over").count() == 2
    page.keyboard.press("d")
    assert page.input_value("#query") == query[1]


def test_a_game_of_50_000_queries_plays_to_its_end_in_a_page_that_does_not_grow(run: Lab, tabs: Tabs) -> None:
    file = viewer(run, "vast", "builder")
    assert file.stat().st_size < 600_000
    page = tabs.open(file)
    elements = page.locator("*").count()
    page.fill("#slider", "45000")
    page.select_option("#speed", "10000")
    page.click("#play")
    expect(page.locator(".effect")).to_have_text("Not won: capped after 50,000 queries.", timeout=30_000)
    assert page.locator("*").count() == elements < 300


def test_a_game_won_at_the_start_has_a_page_too(run: Lab, tabs: Tabs) -> None:
    page = tabs.open(viewer(run, "done", "random"))
    page.click("#play")
    expect(page.locator(".effect")).to_have_text("Won in 0 queries.")


@pytest.mark.parametrize(("width", "dark"), [(WIDE, False), (800, True), (PHONE, False), (PHONE, True)])
@pytest.mark.parametrize("versus", [(), ("--versus", "optimal")])
def test_it_fits_the_screen_and_keeps_names_as_text(
    run: Lab, tabs: Tabs, width: int, dark: bool, versus: tuple[str, ...]
) -> None:
    page = tabs.open(viewer(run, "tiny", AWKWARD, *versus), width, dark)
    assert page.inner_text("h1").startswith(AWKWARD) and page.title().startswith(AWKWARD)
    assert not scrolls_sideways(page)
    for part in [*page.locator(".board").all(), page.locator("#play"), page.locator("#slider")]:
        expect(part).to_be_in_viewport(ratio=0.99)
    screenshot(page, f"viewer-{'versus' if versus else 'single'}-{width}-{'dark' if dark else 'light'}")
