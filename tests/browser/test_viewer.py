"""The replay viewer as somebody steps through it, checked against the transcript and the terminal's listing."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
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
    {{ kind = "greedy", suites = ["tiny"], explore = 0.3 }},
    {{ kind = "fixed", name = '{AWKWARD}', die = "DICE2" }},
    {{ kind = "fixed", name = "builder", coin = "COIN2" }},
]
"""

# The piece and the blocks, found by asking the drawing about the middle of each cell.
DRAWN = """size => {
    const shapes = [...document.querySelectorAll('.side:first-child .board :is(.blocks, .changed)')];
    const numbers = Array.from({length: size}, (_, i) => i + 1);
    const cells = numbers.flatMap(row => numbers.map(column => [row, column]));
    const piece = new DOMMatrix(document.querySelector('.piece').parentNode.style.transform);
    return [[piece.f, piece.e], cells.filter(([y, x]) => shapes.some(shape => shape.isPointInFill({x, y})))];
}"""

# What the page says of each of the next queries.
EFFECTS = """count => Array.from({length: count}, () => {
    const words = document.querySelector('.effect').textContent.replaceAll('\u00a0', ' ');
    document.getElementById('forward').click();
    return words;
})"""

# For each of the next queries, the average and the rows of each option: both coins, and then both dice.
OPTIONS = """async count => {
    const texts = row => [...row.cells].map(cell => cell.textContent);
    const read = table => [texts(table.tFoot.rows[0])[1], [...table.tBodies[0].rows].map(texts)];
    const queries = [];
    while (queries.length < count) {
        while (document.querySelector('.stale')) await new Promise(requestAnimationFrame);
        queries.push([...document.querySelectorAll('.outcomes')].map(read));
        document.getElementById('forward').click();
    }
    return queries;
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


def figures(page: Page, selector: str) -> list[float]:
    return [float(text.replace("−", "-")) for text in page.locator(selector).all_inner_texts()]


def test_throws_and_figures_are_those_of_the_terminal(run: Lab, tabs: Tabs) -> None:
    listing = replay(run, "tiny", "greedy")
    pattern = r"^ +\d+ +(COIN.) (\w+) +(DICE.) (\w+) .*?((?: +-?\d+\.\d\d){10}) *([a-z ]*)$"
    rows = re.findall(pattern, listing, re.MULTILINE)[:25]
    assert {"", "exploring"} <= {row[-1] for row in rows}
    page = tabs.open(viewer(run, "tiny", "greedy"))
    assert f"  {page.inner_text('.account')}\n" in listing
    for coin, face, die, direction, numbers, at_random in rows:
        assert page.locator(".throw p > *").all_inner_texts() == [coin, face, die, direction]
        *regrets, luck = figures(page, ".figures b")
        shown = [*figures(page, "td.own-cost"), sum(regrets), luck] + figures(page, "td.cost")
        # One rounds a half up and the other to even, and the regret is the sum of two rounded figures.
        assert shown == pytest.approx(list(map(float, numbers.split())), abs=0.016)
        assert [text.split()[0] for text in page.locator(".chosen th").all_inner_texts()] == [coin, die]
        assert (page.text_content(".random-play") or "").split(",")[0] == at_random
        page.click("#forward")


def test_turning_points_are_marked_and_lead_to_their_queries(run: Lab, tabs: Tabs) -> None:
    pattern = r"quer(?:y|ies) (\d+)( to \d+)? \(([\d.]+) (?:regret of the )?(coin|die|good luck|bad luck)\)"
    points = re.findall(pattern, replay(run, "tiny", "random"))
    page = tabs.open(viewer(run, "tiny", "random"))
    assert page.locator(".plot i").count() == len(points) == 6
    for (query, last, amount, kind), button in zip(points, page.locator(".turning-points button").all(), strict=True):
        button.click()
        assert page.input_value("#query") == query
        if not last:
            [shown] = figures(page, ".query-luck" if "luck" in kind else f".{kind}-regret")
            assert shown == pytest.approx(float(amount) * (-1 if kind == "bad luck" else 1), abs=0.011)
    page.keyboard.press("t")
    assert page.input_value("#query") == points[0][0]


def test_a_click_on_a_mark_goes_to_its_very_query(run: Lab, tabs: Tabs) -> None:
    page = tabs.open(viewer(run, "mid", "random"), PHONE)
    marks = page.locator(".plot i")
    boxes = [(mark.get_attribute("data-query"), mark.bounding_box()) for mark in marks.all()]
    assert int(page.get_attribute("#slider", "max") or "") > 2 * PHONE
    for (query, box), mark in zip(boxes, marks.all(), strict=True):
        assert box
        mark.evaluate("mark => mark.scrollIntoView({block: 'center'})")
        mark.click(position={"x": box["width"] / 2 + 2, "y": box["height"] / 2}, force=True)
        covering = [other for other, at in boxes if at and at["y"] == box["y"] and abs(at["x"] - box["x"]) < 6]
        assert page.input_value("#query") in covering, query


def test_the_outcomes_of_any_query_add_up_to_its_costs_and_hold_the_one_that_came(run: Lab, tabs: Tabs) -> None:
    positions = follow(replay(run, "mid", "random", "--transcript"))
    page = tabs.open(viewer(run, "mid", "random"))
    for (before, after), options in zip(pairwise(positions[:41]), page.evaluate(OPTIONS, 40), strict=True):
        for average, rows in options:
            chances = [Fraction(chance.replace(" in ", "/")) for _, chance, _ in rows]
            mean = sum(chance * float(row[2]) for chance, row in zip(chances, rows, strict=True))
            assert sum(chances) == 1 and mean == pytest.approx(float(average), abs=0.02)
        cell = after.piece if after.piece != before.piece else min(after.blocks ^ before.blocks, default=None)
        came = f"({cell[0]},\u00a0{cell[1]})" if cell else "changes nothing"
        assert any(came in row[0] for row in options[2][1])


def go_to(page: Page, query: int) -> None:
    page.fill("#query", str(query))
    page.keyboard.press("Enter")


def test_a_reload_and_a_shared_address_keep_the_query(run: Lab, tabs: Tabs) -> None:
    positions = follow(replay(run, "mid", "random", "--transcript"))
    file = viewer(run, "mid", "random")
    page = tabs.open(file)
    go_to(page, 97)
    page.keyboard.press("ArrowRight")
    page.reload()
    for tab in [page, tabs.open(file, fragment=page.url.removeprefix(file.as_uri()))]:
        assert (tab.input_value("#query"), drawn(tab, 6)) == ("98", positions[97])
    for query, position in {"5": 4, "0": 0, "99999999": len(positions) - 1, "x": 0}.items():
        page.goto(f"{file.as_uri()}#query={query}")
        expect(page.locator("#slider")).to_have_value(str(position))


def test_back_returns_to_one_state(run: Lab, tabs: Tabs) -> None:
    positions = follow(replay(run, "mid", "random", "--transcript"))
    page = tabs.open(viewer(run, "mid", "random"))
    length = page.evaluate("history.length")
    for query in [200, 300]:
        go_to(page, query)
    assert page.evaluate("history.length") == length
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#query"), played(page), drawn(page, 6)) == ("300", 299, positions[299])


def test_a_finger_scrolls_from_the_strip_and_a_tap_or_a_sideways_drag_jumps(run: Lab, tabs: Tabs) -> None:
    page = tabs.open(viewer(run, "mid", "random"), PHONE, touch=True)
    session, last = page.context.new_cdp_session(page), int(page.get_attribute("#slider", "max") or "")

    def drag(right: int, down: int) -> None:
        page.locator(".plot").evaluate("plot => plot.scrollIntoView({block: 'center'})")
        box = page.locator(".plot").bounding_box()
        assert box
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for step in range(21):
            point = {"x": x + right * step / 20, "y": y + down * step / 20}
            kind = "touchMove" if step else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.locator(".plot").tap()
    assert played(page) == pytest.approx(last / 2, rel=0.05)
    drag(90, 4)
    assert played(page) > 0.7 * last
    before, scrolled = played(page), page.evaluate("scrollY")
    drag(6, 120)
    page.wait_for_function(f"scrollY < {scrolled - 50}")
    assert played(page) == before


def test_space_presses_the_focused_button(run: Lab, tabs: Tabs) -> None:
    page = tabs.open(viewer(run, "mid", "random"))
    page.focus("#last")
    page.keyboard.press("Space")
    expect(page.locator(".effect")).to_contain_text("Won in")


def test_space_plays_after_a_click_on_any_button(run: Lab, tabs: Tabs) -> None:
    page = tabs.open(viewer(run, "mid", "random"))
    page.select_option("#speed", "100")
    page.click("#first")
    page.keyboard.press("Space")
    page.wait_for_function("document.getElementById('slider').value >= 2")


def test_a_bot_that_fails_is_not_said_to_agree(run: Lab, tabs: Tabs) -> None:
    flags = ["replay", "run", "--suite", "tiny", "--policy", "random", "--worst", "--versus", "random"]
    run.run(*flags, "--html", "game.html", "--", "false", status=3)
    expect(tabs.open(run.folder / "game.html").locator(".alike")).to_have_text("No query to compare")
    expect(tabs.open(viewer(run, "tiny", "random", "--versus", "random")).locator(".alike")).to_have_text("No disagreement")


def test_a_short_game_beside_a_long_one_has_its_own_strip_and_end(run: Lab, tabs: Tabs) -> None:
    page = tabs.open(viewer(run, "mid", "random", "--versus", "champion"))
    long, short = (int(re.sub(r"\D", "", text)) for text in page.locator(".result").all_inner_texts())
    assert long > 10 * short
    for side, queries in zip(page.locator(".side").all(), [long, short], strict=True):
        side.locator(".plot").click()
        assert played(page) == pytest.approx(queries / 2, abs=1 + queries / 100)
        side.locator(".to-end").click()
        assert played(page) == queries


def test_a_newcomer_is_told_the_words_and_why_nothing_changes(run: Lab, tabs: Tabs) -> None:
    positions = follow(replay(run, "mid", "random", "--transcript"))
    page = tabs.open(viewer(run, "mid", "random"))
    expect(page.locator(".rules")).to_be_in_viewport()
    assert {"Coins", "Dice", "Cost", "Regret", "Luck"} <= set(page.locator("dt").all_inner_texts())
    reasons = set()
    for (before, after), effect in zip(pairwise(positions[:151]), page.evaluate(EFFECTS, 150), strict=True):
        assert effect.startswith("Nothing changes: ") == (before == after)
        if before == after and (cell := re.search(r"\((\d), (\d)\)", effect)):
            assert ((int(cell[1]), int(cell[2])) in before.blocks) == ("has no block" not in effect)
            reasons.add(effect.replace(cell[0], ""))
    assert len(reasons) >= 3


@pytest.mark.parametrize("suite", ["tiny", "vast"])
def test_coordinates_are_legible_on_a_phone(run: Lab, tabs: Tabs, suite: str) -> None:
    page = tabs.open(viewer(run, suite, AWKWARD, "--versus", "greedy"), PHONE)
    heights = page.locator(".board text").evaluate_all("all => all.map(text => text.getBoundingClientRect().height)")
    assert len(heights) >= 12 and min(heights) >= 11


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
    one, other = (side.locator(".throw small").all_inner_texts() for side in page.locator(".side").all())
    assert one != other
    page.keyboard.press("End")
    assert page.locator(".side.over").count() == 2
    page.keyboard.press("d")
    assert page.input_value("#query") == query[1]


def test_a_game_of_50_000_queries_plays_to_its_end_in_a_page_that_does_not_grow(run: Lab, tabs: Tabs) -> None:
    file = viewer(run, "vast", "builder")
    assert file.stat().st_size < 4_000_000
    page = tabs.open(file)
    page.fill("#slider", "45000")
    page.select_option("#speed", "10000")
    page.click("#play")
    expect(page.locator(".effect")).to_have_text("Not won: capped after 50,000 queries.", timeout=30_000)
    assert page.locator("*").count() < 800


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
