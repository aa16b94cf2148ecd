"""Runs a command so that it ends promptly and cleanly, whatever happens."""

from __future__ import annotations

import errno
import gc
import os
import sys
import threading
import traceback
from contextlib import suppress

from markovlang.cli import terminal
from markovlang.cli.warming import warming_if_cold
from markovlang.runtime import memory_limit

INTERRUPTED, CLOSED_PIPE = 130, 141
_STACK = (256 << 20) - (64 << 10)
"""Windows allows a thread less than 256 MB."""
_SMALLEST_STACK = 16 << 20


def main() -> None:
    """Runs the command line, and ends the process with its exit status."""
    terminal.prepare()
    _prepare_environment()
    if sys.platform == "linux" and memory_limit.limit():
        from markovlang.cli.supervisor import supervised

        status = supervised(_run_in_a_thread)
    else:
        with warming_if_cold():
            status = _run_in_a_thread()
    # Taking down the interpreter, with LLVM in it, takes longer than solving a small game.
    os._exit(status)


def _prepare_environment() -> None:
    # The solvers' dense work is too small to gain from threads, and starting those slows every run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # These are meant for the user's own programs. Some values stop numba or matplotlib from loading at all.
    for name in list(os.environ):
        if name.startswith("NUMBA_") or name == "MPLBACKEND":
            del os.environ[name]
    # Start-up makes a great many objects that all live on, and collecting among them takes a fifth of a short run.
    gc.set_threshold(200_000, 20, 100)


def _run_in_a_thread() -> int:
    """Runs the command in a thread of its own, so that this one hears Ctrl-C even while a kernel is busy."""
    status: list[int] = []
    try:
        with suppress(ValueError):
            threading.stack_size(_stack_size())
        worker = threading.Thread(target=lambda: status.append(_run()), daemon=True)
        worker.start()
        threading.stack_size(0)
        while worker.is_alive():
            worker.join(0.1)
    except KeyboardInterrupt:
        with suppress(KeyboardInterrupt):
            terminal.abandon()
        return INTERRUPTED
    except (RuntimeError, MemoryError) as error:
        if memory_limit.is_to_blame(error):
            _explain(error)
        else:
            terminal.complain("the system lets no further thread start", "close other programs, or raise `ulimit -u`")
    return status[0] if status else 1


def _stack_size() -> int:
    """Returns the size of the working thread's stack.

    All of a stack counts against a limit on memory, though little of it is ever used.
    """
    limit = memory_limit.limit()
    if limit is None:
        return _STACK
    return min(max(limit >> 25 << 20, _SMALLEST_STACK), _STACK)


def _run() -> int:
    results = sys.stdout
    try:
        try:
            from markovlang.cli.commands import app

            app(prog_name="markovlang")
        except SystemExit as end:
            # Click meets a closed pipe by wrapping the stream and exiting with 1, which here means a faulty game.
            if sys.stdout is not results:
                return CLOSED_PIPE
            sys.stdout.flush()
            return int(end.code or 0)
    except Exception as error:
        if _is_a_closed_pipe(error):
            return CLOSED_PIPE
        if os.environ.get("MARKOVLANG_DEBUG"):
            traceback.print_exception(error)
        _explain(error)
    return 1


def _is_a_closed_pipe(error: Exception) -> bool:
    """Recognises a write to a closed pipe, which Windows calls an invalid argument."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _explain(error: Exception) -> None:
    if memory_limit.is_to_blame(error):
        terminal.complain("memory ran out", memory_limit.advice() or "try smaller params, or close other programs")
    elif isinstance(error, OSError):
        terminal.complain(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
    elif isinstance(error, ImportError) and not (error.name or "").startswith("markovlang"):
        hint = "install markovlang again, best in a new virtual environment"
        terminal.complain(f"a package that markovlang needs is missing or broken: {error}", hint)
    else:
        terminal.complain(
            f"markovlang has a bug: {error!r}. Set MARKOVLANG_DEBUG=1 to see where, and please report it."
        )
