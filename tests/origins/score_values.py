"""Writes tests/fixtures/score_values.json: scipy's figures for pairs of policies with real scores.

    python3 tests/origins/score_values.py > tests/fixtures/score_values.json

Each sample is symmetric about its mean, so that the lab has no skewness to allow for.
"""

import json

import numpy as np
from scipy import stats

rng = np.random.default_rng(1)


def symmetric(centres, spread):
    noise = rng.uniform(-spread, spread, (2, 100))
    return [centre + np.concatenate([own, -own]) for centre, own in zip(centres, noise, strict=True)]


samples = {
    "tiny": symmetric([3e-9, 3.1e-9], 1e-9),
    "huge": symmetric([1e15, 1.01e15], 1e14),
    "huge and close": [np.round(scores) for scores in symmetric([1e15, 1e15 + 9], 100)],
    "negative": symmetric([-200, -201], 20),
    "of either sign": symmetric([-0.1, 0.1], 1),
    "0 or 1": [np.tile([0.0, 1, 0, 1], 50), np.tile([0.0, 1, 1, 0], 50)],
}
for name, (ours, theirs) in samples.items():
    test = stats.ttest_rel(ours, theirs)
    figures = {
        "name": name,
        "scores": [ours.tolist(), theirs.tolist()],
        "mean": ours.mean(),
        "se": stats.sem(ours - ours[0]),
        "difference": (ours - theirs).mean(),
        "difference_se": stats.sem(ours - theirs),
        "interval": list(test.confidence_interval(0.95)),
    }
    print(json.dumps(figures))
