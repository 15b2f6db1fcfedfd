"""Watches a solve from inside the C library's loop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from . import _library

Watcher = Callable[[int, float], object]


@contextmanager
def _bar(total: int) -> Iterator[Watcher]:
    from tqdm.auto import tqdm

    with tqdm(total=total) as bar:

        def show(iteration: int, residual: float) -> None:
            bar.set_postfix_str(f"residual {residual:.1e}", refresh=False)
            bar.update(iteration - bar.n)

        yield show


@contextmanager
def watched(progress: bool | Watcher, max_iterations: int) -> Iterator[Any]:
    """Gives the C callback of a solve, which stops it on Ctrl-C or an exception, and raises that afterwards.

    ctypes discards what a callback raises, and Python runs a signal's handler before the callback's first
    `try`. So both the watcher and the handler are wrapped.
    """
    errors: list[BaseException] = []

    def deferring(function: Callable[..., object]) -> Callable[..., bool]:
        def call(*arguments: object) -> bool:
            try:
                return bool(function(*arguments))
            except BaseException as error:
                errors.append(error)
                return True

        return call

    with ExitStack() as stack:
        if progress is True:
            progress = stack.enter_context(_bar(max_iterations))
        watch = deferring(progress or (lambda iteration, residual: False))
        handler = signal.getsignal(signal.SIGINT)
        if callable(handler) and threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, handler)
            signal.signal(signal.SIGINT, deferring(handler))
        yield _library.Progress(lambda _, iteration, residual: watch(iteration, residual) or bool(errors))
    if errors:
        raise errors.pop(0)
