"""Shares work between two cores. Compiled kernels run without Python's lock."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")
LONG = 400_000
CORES = 2


def on_two_threads(work: Callable[[int, int], T], count: int) -> list[T]:
    """Calls `work(begin, end)` on ranges that together make `range(count)`. They must not write to the same entries."""
    if count < LONG:
        return [work(0, count)]
    with beside(lambda: work(count // 2, count)) as second:
        return [work(0, count // 2), second.result()]


def in_background(job: Callable[[], T]) -> Future[T]:
    """Starts a job on the other core. Nobody has to wait for it."""
    from concurrent.futures import ThreadPoolExecutor

    other_core = ThreadPoolExecutor(1)
    started = other_core.submit(copy_context().run, job)
    other_core.shutdown(wait=False)
    return started


@contextmanager
def beside(job: Callable[[], T]) -> Iterator[Future[T]]:
    """Runs a job on the other core while the `with` lasts, and waits for it at the end."""
    started = in_background(job)
    try:
        yield started
    finally:
        started.exception()


@contextmanager
def two_cores() -> Iterator[Callable[[Callable[[], Any]], Future[Any]]]:
    """Gives a function that starts a job on a free core. Jobs that have not begun when the block is left never do."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(CORES)
    try:
        yield lambda job: pool.submit(copy_context().run, job)
    finally:
        pool.shutdown(cancel_futures=True)


def on_both_cores(work: Callable[[T], None], jobs: Sequence[T]) -> None:
    """Does some jobs that do not depend on each other. They are begun in order."""
    if len(jobs) == 1:
        work(jobs[0])
        return
    with two_cores() as submit:
        for started in [submit(partial(work, job)) for job in jobs]:
            started.result()
