"""Lets long computations tell a listener, such as the terminal's spinner, what they are doing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str], None]
COMPILING = "Compiling kernels. Each is compiled once, and later runs reuse it."
before_compiling: list[Callable[[], None]] = []
"""What is to be done, once, if a kernel turns out not to be in the cache."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(activity: str) -> None:
    """Tells the current listener, if there is one, what is being done now.

    The listener may raise to cancel the work.
    """
    if listener := _listener.get():
        listener(activity)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Sends the reports made inside the block to this listener, or with None to nobody."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
