"""Writes tests/fixtures/verdict_values.json: adjusted differences, shares, quantiles and the confidence sequence.

    pip install scipy statsmodels pydantic && pip install --no-deps gbstats==0.8.0
    python tests/origins/verdict_values.py > tests/fixtures/verdict_values.json

The games and the cases are those of scipy_values.py. The sequence is GrowthBook's.
"""

import json
from typing import Any

import numpy as np
from gbstats.frequentist.tests import SequentialConfig, SequentialTwoSidedTTest
from gbstats.models.statistics import SampleMeanStatistic
from scipy import optimize, stats
from scipy_values import CASES, Case, Floats, difference, estimate, play, skewness_of_units, tested, units
from statsmodels.stats.proportion import proportion_confint

BUDGET = 60
PLANNED_UNITS = 500


def is_clustered(case: Case) -> bool:
    return case.population is None and case.repeats > 1


def sequence(case: Case, differences: Floats) -> list[float]:
    """At 95 %. GrowthBook compares two samples and counts the units of both, so the first is made a constant.

    The lab stretches that interval into the long tail, as it does one of a fixed size.
    """
    mean, n = difference(case, differences, 0.95), units(case)
    skew = skewness_of_units(case, differences) / np.sqrt(n)

    def growthbook(value: float) -> SequentialTwoSidedTTest:
        variance = mean["se"] ** 2 * n
        constant = SampleMeanStatistic(n=n, sum=n, sum_squares=n)
        sample = SampleMeanStatistic(n=n, sum=n * (value + 1), sum_squares=variance * (n - 1) + n * (value + 1) ** 2)
        config = SequentialConfig(difference_type="absolute", sequential_tuning_parameter=2 * PLANNED_UNITS)
        return SequentialTwoSidedTTest(constant, sample, config)

    def reach(critical: float, sign: float) -> float:
        return critical + max(sign * skew, 0) * (1 + 135 / n) * (2 * critical**2 + 1) / 6

    value, se = mean["value"], mean["se"]
    critical = (growthbook(value).confidence_interval[1] - value) / se
    low, high = (value + sign * se * reach(critical, sign) for sign in (-1, 1))
    if reach(0, -np.sign(value)) >= abs(value) / se:
        return [low, high, 1]
    at_zero = optimize.brentq(lambda critical: reach(critical, -np.sign(value)) - abs(value) / se, 0, 1e6, xtol=1e-13)
    with np.errstate(over="ignore"):
        return [low, high, max(growthbook(at_zero * se).p_value, mean["p"])]


def wilson(case: Case, within: Floats) -> list[float]:
    """With the effective sample size, and for clusters Student's t in place of the normal."""
    share, alpha = within.mean(), 1 - case.confidence
    size = round(share * (1 - share) / estimate(case, within)["se"] ** 2 + 1)
    if is_clustered(case):
        size, alpha = min(size, case.games), 2 * stats.norm.sf(stats.t.isf(alpha / 2, units(case) - 1))
    size = max(size, units(case))
    return [share, *proportion_confint(share * size, size, alpha, method="wilson")]


def quantile(case: Case, scores: Floats, percent: int) -> dict[str, Any]:
    ends = stats.quantile_test(scores, p=percent / 100).confidence_interval(case.confidence)
    # A hundred copies of the games make the worst part a whole number of them.
    worst = np.sort(np.repeat(scores, 100 if case.games % 100 else 1))[::-1]
    return {
        "interval": None if is_clustered(case) else [int(end) if end < case.max_queries else None for end in ends],
        "tail_mean": worst[: len(worst) * (100 - percent) // 100].mean(),
    }


def figures(case: Case) -> dict[str, Any]:
    (ours, won, luck), (theirs, _, their_luck) = play(case, 0), play(case, 1)
    # The two have the same luck by the formula, which would cancel. So ours is halved.
    luck_gap = luck / 2 - their_luck
    adjusted = difference(case, ours - theirs + luck_gap)
    within = [(scores <= BUDGET).astype(float) for scores in (ours, theirs)]
    return {
        "name": case.name,
        "adjusted": adjusted,
        "adjusted_p": (adjusted if won.all() else tested(case))["p"],
        "sequence": sequence(case, ours - theirs) if units(case) >= 30 else None,
        "share": wilson(case, within[0]),
        "share_difference": estimate(case, within[0] - within[1]),
        "quantiles": [quantile(case, ours, percent) for percent in (50, 90, 99)],
        "skewness": stats.skew(ours - theirs + luck_gap) if not is_clustered(case) else None,
    }


if __name__ == "__main__":
    rows = [json.dumps(figures(case)) for case in CASES if 7 <= case.games <= 100_000]
    print("[\n" + ",\n".join(rows) + "\n]")
