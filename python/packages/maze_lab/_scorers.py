"""Functions from a seed to a score, as the compiled part calls them: here, or in other processes."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import SupportsFloat

Seeded = Callable[[int], SupportsFloat]

# A worker process keeps the functions here, so that only a name and a seed travel for each game.
_functions_of_worker: dict[str, Seeded] = {}


@dataclass
class Scorer:
    name: str
    function: Seeded
    version: str | None
    pool: ProcessPoolExecutor | None

    @property
    def is_remote(self) -> bool:
        return self.pool is not None

    def score(self, seed: int) -> float:
        try:
            if self.pool is None:
                return _as_score(self.function(seed))
            return self.pool.submit(_score_in_worker, self.name, seed).result()
        except Exception as error:
            error.add_note(f"This happened in the policy {self.name!r}, on the seed {seed}.")
            raise


@contextmanager
def worker_pool(functions: Mapping[str, Seeded], processes: int) -> Iterator[ProcessPoolExecutor | None]:
    """Processes that know the functions. One process is this one, and needs no pool."""
    if processes == 1:
        yield None
        return
    # A fork needs no pickles, so lambdas and the functions of a notebook work. Only on Linux is it safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    with ProcessPoolExecutor(processes, context, _keep_functions, (dict(functions),)) as pool:
        # The first job starts the workers, which must happen before the lab starts its threads.
        pool.submit(int).result()
        yield pool


def _keep_functions(functions: Mapping[str, Seeded]) -> None:
    _functions_of_worker.update(functions)


def _score_in_worker(name: str, seed: int) -> float:
    return _as_score(_functions_of_worker[name](seed))


def _as_score(answer: object) -> float:
    if not isinstance(answer, SupportsFloat):
        raise TypeError(f"a score must be a number, not {type(answer).__name__}")
    return float(answer)
