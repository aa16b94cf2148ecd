"""A kept kernel is used again only if nothing that it was made from has changed, whatever numba's settings are."""

import importlib
import json
import subprocess
import sys

import numba
import pytest
from cli.running import PATIENCE, ROOT, environment, run_apart
from runtime.tiny_kernel import three_squares_afresh

from markovlang.runtime import jit, version

KERNEL = """
from __future__ import annotations
from typing import NamedTuple
import numpy as np
import sizes_of_a_kernel as sizes
from markovlang.runtime.kernels import Kernel, inner

class Pair(NamedTuple):
    first: int; second: int

class Corner(NamedTuple):
    x: int; y: int

TABLE = np.zeros(2000, np.int64)
TABLE[1000] = 3

@inner
def shifted(number: int, by: int = 4) -> int:
    return number + by

def digits(pair: Pair) -> int:
    return pair.first + 10 * sizes.SIZE + 100 * TABLE[1000] + 1000 * shifted(0) + 10000 * Corner(5, 6).x

def run():
    return Kernel(digits).compiled(Pair(1, 7))
"""


@pytest.fixture
def result_of(tmp_path, monkeypatch):
    monkeypatch.setenv("MARKOVLANG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def result(old="", new=""):
        sources = {"sizes_of_a_kernel": "SIZE = 2", "edited_kernel": KERNEL}
        for name, text in sources.items():
            (tmp_path / f"{name}.py").write_text(text.replace(old, new))
        importlib.invalidate_caches()
        try:
            return importlib.import_module("edited_kernel").run()
        finally:
            for name in sources:
                del sys.modules[name]

    return result


def test_each_edit_is_noticed(result_of):
    edits = {
        ("first: int; second: int", "second: int; first: int"): 54327,
        ("SIZE = 2", "SIZE = 8"): 54381,
        ("[1000] = 3", "[1000] = 9"): 54921,
        ("by: int = 4", "by: int = 7"): 57321,
        ("x: int; y: int", "y: int; x: int"): 64321,
    }
    assert result_of() == 54321
    assert {edit: result_of(*edit) for edit in edits} == edits


def test_a_kernel_is_kept_until_the_version_changes(result_of, monkeypatch):
    compiled, compile_ = [], jit.compiled
    monkeypatch.setattr(jit, "compiled", lambda *arguments: compiled.append(1) or compile_(*arguments))
    assert (result_of(), result_of(), len(compiled)) == (54321, 54321, 1)
    monkeypatch.setattr(version, "VERSION", "99.0")
    assert (result_of(), len(compiled)) == (54321, 2)


NAMES = """
import importlib, json, pkgutil, sys, markovlang
from markovlang.runtime import kernel_cache, kernels
for package in ("model", "engine", "solvers"):
    for module in pkgutil.walk_packages([f"{markovlang.__path__[0]}/{package}"], f"markovlang.{package}."):
        importlib.import_module(module.name)
values = [value for name in sorted(sys.modules) if name.startswith("markovlang.")
          for value in vars(sys.modules[name]).values()]
print(json.dumps([kernel_cache._file_name(value.plain, ()) for value in values if isinstance(value, kernels.Kernel)]))
"""


def test_every_kernel_has_the_same_name_in_each_run():
    """Otherwise each run would compile it again."""
    first, second = (
        json.loads(subprocess.check_output([sys.executable, "-c", NAMES], env=env, cwd=ROOT, timeout=PATIENCE))
        for env in (environment(PYTHONHASHSEED="1"), environment(PYTHONHASHSEED="2"))
    )
    assert first == second and len(first) > 10


SETTINGS = {
    "NUMBA_DISABLE_JIT": "1",
    "NUMBA_BOUNDSCHECK": "1",
    "NUMBA_DEBUGINFO": "1",
    "NUMBA_DEBUG": "1",
    "NUMBA_DEBUG_JIT": "1",
    "NUMBA_DUMP_IR": "1",
    "NUMBA_DUMP_ASSEMBLY": "1",
    "NUMBA_OPT": "max",
}


def test_the_users_settings_for_numba_neither_count_nor_change(monkeypatch, capfd):
    with monkeypatch.context() as patch:
        for name, value in (SETTINGS | {"MARKOVLANG_CACHE": ""}).items():
            patch.setenv(name, value)
        found = three_squares_afresh(), numba.config.DISABLE_JIT, numba.config.BOUNDSCHECK, numba.config.OPT
    numba.config.reload_config()
    assert found == (14, 1, 1, 3) and capfd.readouterr() == ("", "")


def test_the_command_ignores_settings_for_numba():
    unusable = {"NUMBA_CPU_NAME": "abacus", "NUMBA_NUM_THREADS": "0", "NUMBA_THREADING_LAYER_PRIORITY": "none"}
    found = run_apart("solve drunkard --float --json --ask E(steps)", MARKOVLANG_CACHE="", **SETTINGS, **unusable)
    # A fair walk from the middle of 0..4 takes 2 * 2 steps.
    assert (found.err, found.json["answers"][0]["value"]) == ("", pytest.approx(4))


def test_a_second_process_compiles_the_kernels_that_a_solver_will_ask_for(tmp_path):
    command = [sys.executable, "-m", "markovlang.cli.warming"]
    subprocess.check_call(command, env=environment(MARKOVLANG_CACHE=str(tmp_path)), cwd=ROOT, timeout=PATIENCE)
    warmed = set(tmp_path.iterdir())
    found = run_apart("solve drunkard --float --json --ask E(steps)", MARKOVLANG_CACHE=str(tmp_path))
    assert found.json["answers"][0]["value"] == pytest.approx(4)
    compiled_later = {path.name.partition("-")[0] for path in set(tmp_path.iterdir()) - warmed}
    assert warmed and not compiled_later & {"solve_blocks", "excesses", "holds"}
