import csv
import gc
import threading
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from support import CHECKOUT, TINY, Array, always, lab, scrambled, storm_value, uniform

import maze_lab

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FOUR = {"generator": "scatter", "size": 4, "density": 0.2, "finish": (2, 2)}
SMALL = {"games": 200, "max_queries": 60, "suite": "small", "policy": "greedy"}


def games_of(results: maze_lab.Results, policy: str) -> pd.DataFrame:
    return results.games[results.games.policy == policy].drop(columns="policy").reset_index(drop=True)


@pytest.mark.parametrize(("batch_size", "threads"), [(1, 1), (7, 3), (1024, 2)])
@pytest.mark.parametrize("luck", [False, True])
def test_a_function_plays_the_games_of_its_built_in_twin(batch_size: int, threads: int, luck: bool) -> None:
    teacher, sizes = maze_lab.Teacher("optimal"), []

    def act(observations: Array) -> Array:
        sizes.append(len(observations))
        return teacher.actions(observations)

    policies = ["optimal", {"kind": "fixed", "die": "DICE2"}]
    experiment = {"games": 80, "max_queries": 50, "luck": luck, "suite": FOUR, "policy": policies}
    results = maze_lab.run(experiment, {"mine": act, "mover": always(3)}, batch_size=batch_size, threads=threads)
    pd.testing.assert_frame_equal(games_of(results, "mine"), games_of(results, "optimal"))
    pd.testing.assert_frame_equal(games_of(results, "mover"), games_of(results, "fixed"))
    assert max(sizes) == min(batch_size, 80) and results.games.luck.notna().all() == luck


def test_a_batch_has_boards_of_one_size() -> None:
    experiment = {"games": 50, "max_queries": 30, "suite": {"board": CHECKOUT / "seeds/boards"}, "policy": "fixed"}
    results = maze_lab.run(experiment, {"mine": always(0)})
    pd.testing.assert_frame_equal(games_of(results, "mine"), games_of(results, "fixed"))
    assert set(results.games["size"]) == {3, 4, 5}


def test_uniform_probabilities_agree_with_the_exact_value_of_random() -> None:
    row = maze_lab.run({"games": 10_000, "suite": {"generator": "scatter"} | TINY}, {"mine": uniform}).summary.iloc[0]
    assert abs(row["mean"] - storm_value("random")) < 4 * row.se


def test_probabilities_are_drawn_from_each_games_own_stream() -> None:
    ours, theirs = (maze_lab.run(SMALL, {"mine": uniform}, batch_size=size).games for size in (9, 200))
    pd.testing.assert_frame_equal(ours, theirs)
    results = maze_lab.run(SMALL, {"sure": lambda seen: np.eye(8)[scrambled(seen)], "plain": scrambled})
    pd.testing.assert_frame_equal(games_of(results, "sure"), games_of(results, "plain"))


def test_until_stops_at_the_same_game_for_any_batch_size() -> None:
    experiment = SMALL | {"games": 10**6, "max_queries": 10**4, "until": "decided", "baseline": "mine", "policy": "mdp"}
    ours, theirs = (maze_lab.run(experiment, {"mine": uniform}, batch_size=size).comparisons for size in (50, 1024))
    pd.testing.assert_frame_equal(ours, theirs)
    assert (ours.policy[0], ours.baseline[0], ours.verdict[0]) == ("mdp", "mine", "better")
    assert ours.games[0] < 5000


def test_frames_are_the_files_of_the_command() -> None:
    Path("x.toml").write_text(
        "games = 100\nwithin = [20]\nsuite = [{name = 'small'}, {name = 'sample'}]\n"
        "policy = [{kind = 'random'}, {kind = 'greedy', edit = [0.3, 0.6]}]"
    )
    printed = lab("run", "x.toml", "--out", "theirs", "--no-charts").stdout
    for results in (maze_lab.run("x.toml", out="ours"), maze_lab.load("theirs")):
        for name in ["summary", "comparisons", "distribution", "quantiles", "within", "overall", "games"]:
            pd.testing.assert_frame_equal(getattr(results, name), pd.read_csv(f"theirs/{name}.csv"))
        with open("theirs/summary.csv") as file:
            assert results.summary.se.tolist() == [float(row["se"]) for row in csv.DictReader(file)]
        assert str(results) == printed.rstrip() and not results.is_partial and len(results.timing) == 6
    assert Path("ours/report.html").is_file() and Path("ours/charts/means-small.png").is_file()


def test_a_table_places_a_function_and_gives_it_suites() -> None:
    policies = [{"kind": "function", "name": "mine", "suites": ["sample"]}, "greedy"]
    results = maze_lab.run(SMALL | {"suite": ["small", "sample"], "policy": policies}, {"mine": uniform})
    rows = results.summary[["suite", "policy", "kind"]].to_numpy().tolist()
    assert rows == [["small", "greedy", "greedy"], ["sample", "mine", "function"], ["sample", "greedy", "greedy"]]


def test_functions_are_called_on_the_callers_thread() -> None:
    threads = set()

    def act(observations: Array) -> Array:
        threads.add(threading.get_ident())
        return uniform(observations)

    maze_lab.run(SMALL, {"mine": act}, threads=4)
    assert threads == {threading.get_ident()}


def test_a_report_replaces_only_an_unedited_page() -> None:
    results = maze_lab.run(SMALL | {"games": 5, "policy": []}, {"mine": uniform})
    for source in (results, results.explain("mine", games=2)):
        page, notes = Path("page.html"), Path("notes.txt")
        page.write_text("")
        source.report(page)
        source.report(page)
        page.write_bytes(page.read_bytes().replace(b"<body>", b"<body>My words"))
        notes.write_text("mine")
        for file in (page, notes):
            before = file.read_bytes()
            with pytest.raises(FileExistsError, match="another name"):
                source.report(file)
            assert file.read_bytes() == before


def test_names_stay_text() -> None:
    name = "<script>alert(1)</script>"
    results = maze_lab.run(SMALL | {"games": 20, "policy": []}, {"NA": uniform, "007": uniform, name: uniform})
    assert results.summary.policy.tolist() == ["NA", "007", name] and set(results.comparisons.baseline) == {"NA"}
    results.report("report.html")
    for page in (results._repr_html_(), Path("report.html").read_text()):
        assert "&lt;script&gt;alert" in page and "<script>" not in page
    assert "<script" not in results._repr_html_()
    assert results._repr_html_().count("<img") == 2 and "<table" in results._repr_html_()
    explanation = results.explain(name, games=2)
    explanation.report("explain.html")
    assert name not in Path("explain.html").read_text() and explanation._repr_html_().count("<") == 2


def test_a_function_is_explained_as_its_built_in_twin() -> None:
    results = maze_lab.run(SMALL | {"suite": FOUR, "policy": "fixed"}, {"mine": always(0)})
    ours, theirs = results.explain("mine", out="why"), results.explain("fixed")
    for name in ["summary", "situations", "mistakes"]:
        pd.testing.assert_frame_equal(*(getattr(it, name).drop(columns="policy") for it in (ours, theirs)))
    assert ours.summary.against[0] == "optimal" and ours.summary.regret[0] > 1
    assert Path("why/explain.html").is_file() and "mine" in str(ours)


def test_the_temporary_folder_goes_with_the_results() -> None:
    results = maze_lab.run(SMALL)
    folder = results.folder
    assert folder.is_dir() and not hasattr(results, "within")
    del results
    gc.collect()
    assert not folder.parent.exists()


@pytest.mark.parametrize(
    ("act", "error", "words"),
    [
        (lambda seen: None, TypeError, "not NoneType"),
        (lambda seen: 3, ValueError, r"shape \(200,\)"),
        (lambda seen: [0] * 201, ValueError, r"shape \(200,\)"),
        (lambda seen: np.zeros((len(seen), 1), int), ValueError, r"shape \(200,\)"),
        (lambda seen: (always(1)(seen), None), TypeError, "the actions alone"),
        (always(1.0), TypeError, "float64"),
        (always("1"), TypeError, "integers"),
        (always(8), ValueError, "from 0 to 7, not 8"),
        (always(-1), ValueError, "from 0 to 7, not -1"),
        (lambda seen: uniform(seen) * 2, ValueError, "add up to 1"),
        (lambda seen: uniform(seen) * np.nan, ValueError, "add up to 1"),
        (lambda seen: uniform(seen) + [1, -1, 0, 0, 0, 0, 0, 0], ValueError, "non-negative"),
        ("greedy", TypeError, "must be a function"),
    ],
)
def test_wrong_answers_are_refused(act: Any, error: type[BaseException], words: str) -> None:
    with pytest.raises(error, match=f"policy 'mine'.*{words}"):
        maze_lab.run(SMALL, {"mine": act})


@pytest.mark.parametrize(
    ("experiment", "keywords", "error", "words"),
    [
        ("absent.toml", {}, FileNotFoundError, "absent.toml"),
        (".", {}, ValueError, "is a folder"),
        (5, {}, TypeError, "a file or a dict"),
        (SMALL | {"game": 5}, {}, ValueError, "did you mean `games`"),
        (SMALL | {"policy": [uniform]}, {}, TypeError, "policies="),
        (SMALL | {"policy": {"kind": "function", "name": "mine"}}, {}, ValueError, "no function `mine`"),
        (SMALL, {"policies": uniform}, TypeError, "a dict by name"),
        (SMALL, {"policies": {"greedy": uniform}}, ValueError, "another name"),
        (SMALL, {"policies": {"=1": uniform}}, ValueError, "formula"),
        (SMALL, {"policies": {" =1": uniform}}, ValueError, "a space"),
        (SMALL, {"policies": {"mine": uniform}, "versions": {"mine": "=1"}}, ValueError, "version of `mine`.*formula"),
        (SMALL, {"versions": {"mine": 1}}, ValueError, "not among the policies"),
        (SMALL, {"batch_size": 0}, ValueError, "batch_size"),
        (SMALL, {"threads": -1}, ValueError, "threads"),
    ],
)
def test_wrong_requests_are_refused(
    experiment: Any, keywords: dict[str, Any], error: type[BaseException], words: str
) -> None:
    with pytest.raises(error, match=words):
        maze_lab.run(experiment, **keywords)
