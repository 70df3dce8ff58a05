"""`explain.html` as somebody follows its links, checked against the CSV files."""

import csv
import re
from pathlib import Path

import pytest
from harness import PHONE, WIDE, Lab, Tabs, screenshot, scrolls_sideways
from playwright.sync_api import Page, expect

AWKWARD = 'a,"b"<i>&/..é한</script></template>'
EXPERIMENT = f"""
games = 12
suite = [
    {{ name = '{AWKWARD}', generator = "scatter", size = 3, density = 0.2 }},
    {{ name = "long", generator = "scatter", size = 14, density = 0, start = [1, 1], finish = [7, 7], games = 1 }},
]
policy = [{{ kind = "random", name = '{AWKWARD}' }}]
"""

# The words, the marked rows and the drawings of a reason.
CONTENT = """reason => [
    reason.textContent,
    [...reason.querySelectorAll('tr.decisive')].map(row => row.textContent),
    [...reason.querySelectorAll('.diagram')].map(svg => svg.innerHTML),
]"""
OUTSIDE_THE_DIAGRAMS = """reason => [...reason.querySelectorAll('.outcome > *')].filter(shape => {
    const [box, frame] = [shape.getBBox(), shape.ownerSVGElement.viewBox.baseVal];
    return box.x < frame.x || box.y < frame.y
        || box.x + box.width > frame.x + frame.width || box.y + box.height > frame.y + frame.height;
}).length"""


@pytest.fixture(scope="module")
def file(lab: Lab) -> Path:
    lab.play("run", EXPERIMENT, "--no-charts")
    lab.run("explain", "run", "--policy", AWKWARD, "--out", "out")
    return lab.folder / "out" / "explain.html"


def mistakes(file: Path, suite: str) -> list[dict[str, str]]:
    with (file.parent / "mistakes.csv").open(encoding="utf-8") as table:
        return [row for row in csv.DictReader(table) if row["suite"] == suite]


def assert_shows(page: Page, mistake: dict[str, str]) -> None:
    expect(page.locator("#query")).to_have_value(mistake["query"])
    expect(page.locator("#replay header")).to_contain_text(f"game {mistake['game']},")
    chosen, best = (page.locator(".choices tr", has_text=mistake[column]) for column in ["chosen", "best"])
    assert "mistake" in (chosen.get_attribute("class") or "")
    cost = float(chosen.locator(".cost").inner_text()) - float(best.locator(".cost").inner_text())
    assert cost == pytest.approx(float(mistake["cost"]), abs=0.011)
    regret = page.inner_text(".coin-regret" if "COIN" in mistake["chosen"] else ".die-regret")
    assert float(regret) == pytest.approx(float(mistake["cost"]), abs=0.006)


@pytest.mark.parametrize(("index", "suite"), [(0, AWKWARD), (1, "long")])
def test_each_costliest_choice_opens_in_the_viewer_at_its_query(file: Path, tabs: Tabs, index: int, suite: str) -> None:
    page = tabs.open(file)
    listed = mistakes(file, suite)[:5]
    # The long game is held in several parts.
    assert suite != "long" or any(int(mistake["query"]) > 1000 for mistake in listed)
    for number, mistake in enumerate(listed):
        link = page.locator(".suite").nth(index).locator("article a").nth(number)
        link.click()
        assert_shows(page, mistake)
        page.keyboard.press("ArrowLeft")
        page.go_back()
        expect(link).to_be_in_viewport()


def test_a_card_gives_its_reason_and_the_viewer_gives_the_same(file: Path, tabs: Tabs) -> None:
    page = tabs.open(file)
    for card in page.locator("article").all():
        reason = card.locator(".reason")
        assert re.match(r"(COIN|DICE)\d is (better|worse)", reason.locator(".why").inner_text())
        assert reason.locator("tr.decisive").count() == reason.locator("g.decisive").count() > 0
        assert reason.evaluate(OUTSIDE_THE_DIAGRAMS) == 0
        choice, loss = re.findall(r"choice of (\w+) loses .*?([\d.]+) queries", card.locator("h4").inner_text())[0]
        said = reason.evaluate(CONTENT)
        card.locator("a").click()
        section = page.locator(".reasons section", has_text=f"The choice of {choice} loses {loss} queries")
        expect(page.locator(".stale")).to_have_count(0)
        assert section.locator(".reason").evaluate(CONTENT) == said
        page.go_back()


@pytest.mark.parametrize("way_back", ["link", "history"])
def test_the_readers_place_survives_the_keyboard_and_a_reload(file: Path, tabs: Tabs, way_back: str) -> None:
    page = tabs.open(file)
    link = page.locator("article a").nth(8)
    link.focus()
    before = link.bounding_box()
    page.keyboard.press("Enter")
    page.locator(".viewer").wait_for()
    page.reload()
    page.locator(".viewer").wait_for()
    if way_back == "link":
        page.click("nav a")
    else:
        page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box() == pytest.approx(before, abs=2)


def test_the_way_back_from_a_shared_address_leads_to_its_card(file: Path, tabs: Tabs) -> None:
    address = tabs.open(file).locator("article a").nth(8).get_attribute("href")
    page = tabs.open(file, fragment=address or "")
    page.click("nav a")
    expect(page.locator("article a").nth(8)).to_be_in_viewport()


def test_each_kind_of_mistake_opens_at_a_case_of_it(file: Path, tabs: Tabs) -> None:
    page = tabs.open(file)
    for link in page.locator(".suite").first.locator(".situations a").all():
        words = link.inner_text().split()
        link.click()
        chosen = {"moving": "COIN1", "editing": "COIN2", "rolling": words[1]}[words[0]]
        expect(page.locator(".choices .mistake", has_text=chosen)).to_be_visible()
        assert words[0] != "rolling" or page.inner_text(".face") == words[3]
        page.click("nav a")


def test_an_address_opens_its_game_and_query_and_survives_a_reload(file: Path, tabs: Tabs) -> None:
    mistake = mistakes(file, "long")[0]
    page = tabs.open(file, fragment=f"#suite=1&game=0&query={mistake['query']}")
    assert_shows(page, mistake)
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(page.locator("#query")).to_have_value(str(int(mistake["query"]) + 1))
    expect(tabs.open(file, fragment="#suite=7&game=x").locator("#explanation")).to_be_visible()


@pytest.mark.parametrize(("width", "dark"), [(WIDE, False), (PHONE, True)])
def test_it_fits_the_screen_and_keeps_names_as_text(file: Path, tabs: Tabs, width: int, dark: bool) -> None:
    page = tabs.open(file, width, dark)
    assert page.inner_text("h1") == f"Where {AWKWARD} loses its queries"
    expect(page.locator(".suite h2").first).to_be_in_viewport(ratio=1)
    assert not scrolls_sideways(page)
    screenshot(page, f"explain-{width}")
    page.locator("article a").first.click()
    expect(page.locator("#replay h1")).to_have_text(AWKWARD)
    assert not scrolls_sideways(page)
