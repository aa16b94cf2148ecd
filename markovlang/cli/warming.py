"""Compiles the solvers' usual kernels on the second core, while a first run is compiling those of the search.

numba holds Python's lock, so this takes a process of its own. It only fills the cache, and nobody waits for it.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from markovlang.runtime import progress


@contextmanager
def warming_if_cold() -> Iterator[None]:
    """Starts that process when the first kernel has to be compiled, and stops it at the end of the `with`."""
    started: list[Any] = []

    def start() -> None:
        import subprocess

        # From any other folder, Python might import a user's file in place of one of its own modules.
        home, cache = Path(__file__).parents[2], os.environ.get("MARKOVLANG_CACHE")
        environment = os.environ | ({"MARKOVLANG_CACHE": str(Path(cache).expanduser().absolute())} if cache else {})
        command, silent = [sys.executable, "-m", __name__], subprocess.DEVNULL
        if cache != "" and (os.cpu_count() or 1) > 1:
            with suppress(OSError):
                started.append(
                    subprocess.Popen(command, cwd=home, env=environment, stdin=silent, stdout=silent, stderr=silent)
                )

    progress.before_compiling.append(start)
    try:
        yield
    finally:
        for process in started:
            process.kill()


def _solve_a_toy() -> None:
    """Solves, with compiled kernels, for the tosses of a coin until heads."""
    from fractions import Fraction

    from markovlang.model.graph import Graph, Labels, ints, objects
    from markovlang.runtime import kernels
    from markovlang.solvers.arithmetic.base import Equations
    from markovlang.solvers.arithmetic.floats import Floating
    from markovlang.solvers.graphs.attractors import always_ends

    kernels.PLAIN_SIZE = 0
    labels, floats = Labels(objects([Fraction(1, 2)]), ()), Floating(float("inf"))
    # Most of the nodes are ends, as the blocks of a large graph are small beside it too.
    graph = Graph(ints([0, *[1] * 50_000]), ints([0, 2]), ints([0, 1]), ints([0, 0]), labels)
    always_ends(graph)
    floats.solve(Equations(graph, floats.zeros(graph.nodes), floats.numbers([1])))


if __name__ == "__main__":
    _solve_a_toy()
