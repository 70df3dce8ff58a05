"""report.html as a reader meets it: wide, on a phone, in the dark and on paper."""

import csv
import io
import re
import shlex
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import PHONE, WIDE, Lab, Tabs, screenshot, scrolls_sideways
from playwright.sync_api import Browser, Locator, Page

AWKWARD = 'a,"b"<i>&/..é한'
SUITES = """
games = 200
max_queries = 2000
[[suite]]
name = "grid"
generator = "scatter"
size = [3, 4]
density = 0.2
"""
FEW = f"""{SUITES}
[[policy]]
kind = "random"
[[policy]]
name = '{AWKWARD}'
kind = "fixed"
"""
KOREAN = """
games = 100
max_queries = 60
luck = true
[[suite]]
name = "미로"
generator = "scatter"
size = [4, 6]
density = 0.2
[[policy]]
name = "김하늘의 빠른 탐색 전략 최종 제출본"
kind = "random"
[[policy]]
name = "김하늘의 느린 탐색 전략 최종 제출본"
kind = "mdp"
toll = [5, 24]
"""
TWENTY = SUITES + "".join(f'[[policy]]\nname = "a policy with number {n}"\nkind = "random"\n' for n in range(20))

# The texts of charts that stick out of their chart, or lie on another text.
COLLISIONS = """() => [...document.querySelectorAll('figure svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
    const outside = a => a.left < frame.left - 1 || a.right > frame.right + 1
        || a.top < frame.top - 1 || a.bottom > frame.bottom + 1;
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    return texts.filter(([, a], i) => outside(a) || texts.slice(0, i).some(([, b]) => meet(a, b))).map(([t]) => t);
})"""
# The cells of tables that are not wholly on the screen.
CUT_CELLS = """() => [...document.querySelectorAll('td')].filter(
    cell => cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth > cell.clientWidth + 1
).map(cell => cell.textContent)"""
SMALLEST_CHART_TEXT = """() => Math.min(...[...document.querySelectorAll('figure text')].map(
    text => text.getAttribute('font-size') * text.ownerSVGElement.getScreenCTM().a))"""


@pytest.fixture(scope="module")
def few(lab: Lab) -> Path:
    return lab.play("few", FEW) / "report.html"


@pytest.fixture(scope="module")
def twenty(lab: Lab) -> Path:
    return lab.play("twenty", TWENTY) / "report.html"


@pytest.fixture(scope="module")
def korean(lab: Lab) -> Path:
    return lab.play("korean", KOREAN) / "report.html"


def saved(page: Page, button: Locator) -> bytes:
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


def luminance(page: Page, selector: str, style: str) -> float:
    """As WCAG defines it."""
    colour = page.locator(selector).first.evaluate("(element, style) => getComputedStyle(element)[style]", style)
    levels = [int(level) / 255 for level in re.findall(r"\d+", colour)[:3]]
    linear = [level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4 for level in levels]
    return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])


def test_the_finding_comes_first_and_the_experiment_last(tabs: Tabs, few: Path) -> None:
    page = tabs.open(few)
    assert page.inner_text("body").startswith("Over 2 suites, random is the best of 2")
    assert page.locator("h2").all_inner_texts() == [
        "All suites",
        "What is best where",
        "grid[size=3]",
        "grid[size=4]",
        "How to read this",
        "Data and experiment",
    ]
    assert page.locator("#suite-0 h3").all_inner_texts() == ["Paired differences from random", "Long games", "Worst games"]
    assert page.locator("#suite-0 figure").count() == 7


def test_the_ranking_shows_the_means_of_the_summary(tabs: Tabs, few: Path) -> None:
    with (few.parent / "summary.csv").open(encoding="utf-8") as table:
        means = {row["policy"]: float(row["mean"]) for row in csv.DictReader(table) if row["size"] == "3"}
    rows = tabs.open(few).locator("#suite-0 table").first.locator("tbody tr").all()
    cells = [row.locator("td").all_inner_texts() for row in rows]
    assert [row[1] for row in cells] == sorted(means, key=lambda policy: means[policy])
    assert [float(row[3].replace(",", "")) for row in cells] == pytest.approx(sorted(means.values()), abs=0.5)


def test_a_name_stays_text(tabs: Tabs, few: Path) -> None:
    page = tabs.open(few)
    assert page.locator("i").count() == 0
    assert AWKWARD in page.locator("td").all_inner_texts()
    assert AWKWARD in page.locator("figure text").all_text_contents()


def test_the_commands_replay_the_worst_games(tabs: Tabs, lab: Lab, few: Path) -> None:
    for game in tabs.open(few).locator("#suite-0 .worst li").all():
        queries = int(re.sub(r"\D", "", game.locator(".muted").inner_text()))
        transcript = lab.run(*shlex.split(game.locator("code").inner_text())[1:], "--transcript")
        assert len(re.findall("SLIDE|RAM|PLACE|REMOVE", transcript)) == queries


@pytest.mark.parametrize("width", [WIDE, 768, 390, PHONE])
@pytest.mark.parametrize("report", ["few", "twenty", "korean"])
def test_everything_fits_and_can_be_read(tabs: Tabs, request: pytest.FixtureRequest, report: str, width: int) -> None:
    page = tabs.open(request.getfixturevalue(report), width)
    screenshot(page, f"report-{report}-{width}")
    page.emulate_media(color_scheme="dark")
    screenshot(page, f"report-{report}-{width}-dark")
    assert not scrolls_sideways(page)
    assert page.evaluate(CUT_CELLS) == []
    assert page.locator(".game").bounding_box()["y"] < 500
    assert page.evaluate(COLLISIONS) == []
    assert page.evaluate(SMALLEST_CHART_TEXT) >= 8


@pytest.mark.parametrize("dark", [False, True])
def test_text_stands_out_in_either_theme(tabs: Tabs, few: Path, dark: bool) -> None:
    page = tabs.open(few, dark=dark)
    screenshot(page, f"report-{'dark' if dark else 'light'}")
    paper = luminance(page, "body", "backgroundColor")
    assert (paper < 0.5) == dark
    assert luminance(page, "figure rect", "fill") == paper
    for selector, style in [("h1", "color"), (".muted", "color"), ("nav a", "color"), ("figure text", "fill")]:
        darker, lighter = sorted([paper, luminance(page, selector, style)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, selector


def test_print_is_on_white_and_cuts_off_no_table(tabs: Tabs, few: Path) -> None:
    a4_within_margins = 718
    page = tabs.open(few, a4_within_margins, dark=True)
    page.emulate_media(media="print")
    screenshot(page, "report-print")
    assert luminance(page, "body", "backgroundColor") == luminance(page, "figure rect", "fill") == 1
    assert not scrolls_sideways(page)
    assert page.evaluate(CUT_CELLS) == []


def test_a_chart_is_saved_as_svg_and_png(tabs: Tabs, few: Path) -> None:
    page = tabs.open(few, dark=True)
    figure = page.locator("figure[data-file^=cdf]").first
    svg = ElementTree.fromstring(saved(page, figure.get_by_text("Save SVG")))
    assert AWKWARD in [text.text for text in svg.iter("{http://www.w3.org/2000/svg}text")]
    png = saved(page, figure.get_by_text("Save PNG"))
    assert struct.unpack(">II", png[16:24]) == (3 * int(svg.attrib["width"]), 3 * int(svg.attrib["height"]))
    assert len(png) > 20_000
    assert page.locator("figure .save").count() == page.locator("figure").count()


def test_a_table_is_saved_with_numbers_that_a_spreadsheet_reads(tabs: Tabs, korean: Path) -> None:
    page = tabs.open(korean)
    sheet = page.get_by_role("region", name="Paired differences").first
    rows = list(csv.reader(io.StringIO(saved(page, sheet.get_by_text("Save CSV")).decode("utf-8-sig"))))[1:]
    with (korean.parent / "comparisons.csv").open(encoding="utf-8") as table:
        stored = {row["policy"]: row for row in csv.DictReader(table) if row["suite"] == "미로[size=4]"}
    assert len(rows) == 2
    for policy, *figures in rows:
        expected = [float(stored[policy][f"adjusted_{column}"]) for column in ["difference", "ci_low", "ci_high"]]
        assert [float(figure) for figure in figures[:3]] == pytest.approx(expected, abs=0.5)
    assert float(sheet.locator("td").nth(1).inner_text()) < 0
    assert saved(page, page.get_by_role("link", name="summary.csv")) == (korean.parent / "summary.csv").read_bytes()


@pytest.mark.parametrize("width", [WIDE, 768, 390])
def test_a_game_opens_plays_to_its_end_and_leads_back(tabs: Tabs, korean: Path, width: int) -> None:
    page = tabs.open(korean, width)
    entry = page.locator(".watch li").first
    queries = re.findall(r"(\d+) quer", entry.inner_text())[0]
    entry.get_by_text("a typical game").click()
    page.locator(".viewer").wait_for()
    page.reload()
    screenshot(page, f"report-game-{width}")
    assert page.locator("#report").is_hidden() and not scrolls_sideways(page)
    assert page.inner_text("#total") == f" of {queries}"
    page.click("#last")
    page.locator(".side.over, .side .over").first.wait_for()
    page.go_back()
    page.locator("#report").wait_for()
    assert page.locator(".viewer").count() == 0 and page.evaluate(CUT_CELLS) == []


def test_text_tables_and_charts_show_without_scripts(browser: Browser, few: Path) -> None:
    page = browser.new_page(java_script_enabled=False)
    page.goto(few.as_uri())
    assert all(page.locator(part).first.is_visible() for part in [".gist", "table", "figure svg", "a[download]"])
    assert page.locator("button").count() == 0
    page.close()
