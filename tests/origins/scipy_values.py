"""Writes tests/fixtures/scipy_values.json: what scipy and statsmodels make of some fixed games.

    pip install scipy statsmodels
    python tests/origins/scipy_values.py > tests/fixtures/scipy_values.json

The games come from a formula, which src/maze_task/tests/games.rs repeats. Every figure is worked out from single games.
"""

import json
import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import scipy
import statsmodels
import statsmodels.api as sm
from numpy.typing import NDArray
from scipy import optimize, stats
from statsmodels.stats.multitest import multipletests

Floats = NDArray[np.float64]
Words = NDArray[np.uint64]


@dataclass
class Case:
    name: str
    games: int
    repeats: int = 1
    population: int | None = None
    max_queries: int = 1_000_000
    confidence: float = 0.95
    # Policy 0 loses every game whose number this divides.
    lose_every: int | None = None

    def boards(self) -> Words:
        turn = np.arange(self.games, dtype=np.uint64) // np.uint64(self.repeats)
        return turn % np.uint64(self.population) if self.population else turn


CASES = [
    Case("two games", 2),
    Case("seven games", 7, confidence=0.9),
    Case("a thousand games", 1000, confidence=0.99),
    Case("just past the switch to the normal", 10_002),
    Case("ten million games", 10_000_000),
    Case("clusters", 200, repeats=4),
    Case("clusters, the last one short", 203, repeats=4),
    Case("five large clusters", 50_000, repeats=10_000),
    Case("one given board", 300, repeats=3, population=1),
    Case("given boards", 200, repeats=2, population=5),
    Case("given boards, a round cut short", 203, repeats=2, population=5),
    Case("given boards, one game each", 40, population=40),
    Case("unwon games", 2000, lose_every=150),
    Case("unwon games in clusters", 2000, repeats=5, lose_every=7, max_queries=10**9),
    Case("unwon games on given boards", 2000, population=4, lose_every=40),
]


def mix(word: Words) -> Words:
    """The SplitMix64 finaliser."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


def play(case: Case, policy: int) -> tuple[Floats, NDArray[np.bool_], Floats]:
    """Each game's score, whether it was won, and its luck."""
    game = np.arange(case.games, dtype=np.uint64)
    board = mix(case.boards() * np.uint64(8) + np.uint64(7)) % np.uint64(30 + 20 * policy)
    shared = mix(game * np.uint64(8) + np.uint64(6)) % np.uint64(40)
    tail = np.uint64(3000) // (np.uint64(1) + mix(game * np.uint64(8) + np.uint64(policy)) % np.uint64(500))
    queries = (board + shared + tail).astype(np.float64) + (10 if policy == 0 else 0)
    won = np.full(case.games, True)
    if policy == 0 and case.lose_every:
        won = game % np.uint64(case.lose_every) != 0
    return np.where(won, queries, case.max_queries), won, (19_500 - 1000 * shared.astype(np.float64)) / 1000


def residuals(case: Case, values: Floats) -> Any:
    return sm.OLS(values, np.equal.outer(case.boards(), np.unique(case.boards())).astype(float)).fit()


def is_stratified(case: Case) -> bool:
    return case.population is not None and case.games > case.population


def units(case: Case) -> int:
    return case.games if case.population else math.ceil(case.games / case.repeats)


def widened(
    value: float, se: float, degrees: float, skews: list[float], count: int, confidence: float
) -> dict[str, float]:
    """Student's interval, stretched by the skewness of each of the estimate's parts. The p-value is found by search."""

    def reach(critical: float, sign: float) -> float:
        unseen = 135 / max(count, 30) * sum(max(sign * part, 0) for part in skews)
        return critical + (max(sign * sum(skews), 0) + unseen) * (2 * critical**2 + 1) / 6

    def overshoot(critical: float) -> float:
        return reach(critical, -np.sign(value)) - abs(value) / se

    low, high = (value + sign * se * reach(stats.t.isf((1 - confidence) / 2, degrees), sign) for sign in (-1, 1))
    at_zero = optimize.brentq(overshoot, 0, 1e6, xtol=1e-13) if overshoot(0) < 0 else 0
    return {"value": value, "se": se, "low": low, "high": high, "p": 2 * stats.t.sf(at_zero, degrees)}


def estimate(case: Case, values: Floats, skew: float = 0, confidence: float | None = None) -> dict[str, float]:
    """The mean of the values, whose units have the skewness `skew`."""
    if is_stratified(case):
        fit = residuals(case, values)
        se, degrees = np.sqrt(fit.mse_resid / case.games), fit.df_resid
    elif case.repeats > 1:
        groups = {"groups": case.boards().astype(np.int64)}
        fit = sm.OLS(values, np.ones(case.games)).fit(cov_type="cluster", cov_kwds=groups, use_t=True)
        se, degrees = fit.bse[0], fit.df_resid_inference
    else:
        se, degrees = stats.sem(values), stats.ttest_1samp(values, 0).df
    return widened(values.mean(), se, degrees, [skew / np.sqrt(units(case))], units(case), confidence or case.confidence)


def skewness_of_units(case: Case, values: Floats) -> float:
    size = 1 if case.population else case.repeats
    return float(stats.skew(values[: case.games // size * size].reshape(-1, size).sum(axis=1)))


def skewness(case: Case, scores: Floats) -> float:
    return float(stats.skew(residuals(case, scores).resid)) if is_stratified(case) else skewness_of_units(case, scores)


def difference(case: Case, differences: Floats, confidence: float | None = None) -> dict[str, float]:
    return estimate(case, differences, skewness_of_units(case, differences), confidence)


def recount(case: Case) -> tuple[Floats, float]:
    """Policy 0's scores with its unwon games as the longest won one, and the skewness that the lab gives them."""
    (ours, won, _), (theirs, _, _) = play(case, 0), play(case, 1)
    recounted = np.where(won, ours, max(ours[won].max(), theirs.max()))
    return recounted, skewness(case, ours if case.repeats > 1 and not case.population else recounted)


def tested(case: Case) -> dict[str, float]:
    """The plain difference that is tested. After a recount it has the skewness of the side that varies more."""
    (_, won, _), (theirs, _, _) = play(case, 0), play(case, 1)
    recounted, skew = recount(case)
    if won.all():
        return difference(case, recounted - theirs)
    if estimate(case, recounted)["se"] < estimate(case, theirs)["se"]:
        skew = -skewness(case, theirs)
    return estimate(case, recounted - theirs, skew)


def welch(case: Case, ours: Floats, theirs: Floats) -> dict[str, float]:
    se = np.hypot(stats.sem(ours), stats.sem(theirs))
    skews = [stats.skew(part) * (stats.sem(part) / se) ** 3 / np.sqrt(case.games) for part in (ours, -theirs)]
    degrees = stats.ttest_ind(ours, theirs, equal_var=False).df
    return widened(ours.mean() - theirs.mean(), se, degrees, skews, case.games, case.confidence)


def nonnegative(mean: dict[str, float]) -> dict[str, float]:
    return mean | {"low": max(mean["low"], 0)}


def summary(case: Case, policy: int) -> dict[str, Any]:
    scores, won, luck = play(case, policy)
    quantiles = np.quantile(scores, [0, 0.5, 0.9, 0.99, 1], method="inverted_cdf")
    return {
        "mean": nonnegative(estimate(case, scores, skewness(case, scores))),
        "adjusted": nonnegative(estimate(case, scores + luck, skewness(case, scores))),
        "sd": scores.std(ddof=1),
        "mean_won": scores[won].mean(),
        "skewness": skewness(case, scores),
        "quantiles": [int(count) if count < case.max_queries else None for count in quantiles],
    }


def comparison(case: Case) -> dict[str, Any]:
    """Policy 0 against policy 1, which wins every game."""
    (ours, _, _), (theirs, _, _) = play(case, 0), play(case, 1)
    log_ratio = estimate(case, ours / ours.mean() - theirs / theirs.mean(), skewness_of_units(case, ours - theirs))
    ratio = ours.mean() / theirs.mean()
    test = tested(case)
    ends = {end: ratio * np.exp(log_ratio[end]) for end in ("low", "high")}
    # Where the ratio's interval disagrees with the test, its end towards 1 is that of the tested difference.
    if (ends["low"] > 1 or ends["high"] < 1) != (test["p"] < 1 - case.confidence):
        near = "low" if ratio > 1 else "high"
        ends[near] = np.exp(test[near] / max(ours.mean(), theirs.mean()))
    figures = {
        "difference": difference(case, ours - theirs),
        "p_value": test["p"],
        "ratio": [ratio, ends["low"], ends["high"]],
        "record": [int(np.sum(np.sign(ours - theirs) == sign)) for sign in (-1, 0, 1)],
    }
    if case.repeats == 1 and not case.population:
        recounted, _ = recount(case)
        assert np.isclose(estimate(case, recounted - theirs)["p"], stats.ttest_rel(recounted, theirs).pvalue, 1e-9, 0)
        unpaired = welch(case, ours, theirs)
        figures["welch"] = [unpaired["low"], unpaired["high"], welch(case, recounted, theirs)["p"]]
    return figures


def main() -> None:
    degrees = [1, 2.5, 29, 999, 10**4, 10**4 + 1, 10**5, 10**7, 10**8, 10**12]
    p_values = [0.04, 0.0001, 0.03, 0.5, 0.011, 0.011, 0.9, 0.2]
    values = {
        "origin": f"tests/origins/scipy_values.py, scipy {scipy.__version__}, statsmodels {statsmodels.__version__}",
        "critical": [[df, level, stats.t.isf((1 - level) / 2, df)] for df in degrees for level in (0.5, 0.95, 0.9999)],
        "two_tails": [[df, t, 2 * stats.t.sf(t, df)] for df in degrees for t in (0.01, 1.7, 6, 30)],
        "holm": [p_values, list(multipletests(p_values, method="holm")[1])],
    }
    cases = [{**asdict(case), "policies": [summary(case, 0), summary(case, 1)], **comparison(case)} for case in CASES]
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in values.items()]
    lines.append('"cases": [\n' + ",\n".join(json.dumps(case) for case in cases) + "\n]")
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main()
