"""Rows by class, and work shared among threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController


@cache
def _controller(api: str) -> ThreadpoolController:
    """It knows the libraries that are loaded when it is first needed for an API."""
    return ThreadpoolController()


def by_class(labels: np.ndarray) -> list[np.ndarray]:
    """The row numbers of each class. Labels run from 0, and every class has a row."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def spread(labels: np.ndarray, most: int) -> np.ndarray:
    """At most `most` evenly spaced rows of each class, so that a small class is kept whole."""
    return np.concatenate(
        [
            rows[(2 * np.arange(most) + 1) * len(rows) // (2 * most)] if len(rows) > most else rows
            for rows in by_class(labels)
        ]
    )


def pieces(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def one_thread(api: str) -> AbstractContextManager:
    """For small fits, where more threads of "blas" or "openmp" would only wait for each other."""
    return _controller(api).select(user_api=api).limit(limits=1)


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Map on as many threads as BLAS may use. Each item gets one, so results do not vary."""
    blas = _controller("blas").select(user_api="blas")
    threads = max((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items)
