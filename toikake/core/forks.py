"""What cannot cross a fork, made anew on its other side."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Held = TypeVar("Held")


def in_forked_child(action: Callable[[], object]) -> None:
    if hasattr(os, "register_at_fork"):  # Windows has no fork
        os.register_at_fork(after_in_child=action)


class PerProcess(Generic[Held]):
    """Calling it gives what `make` returns, made on first use and anew in a forked child.

    For what cannot cross a fork, such as a pool of native threads or a SQLite connection.
    """

    def __init__(self, make: Callable[[], Held]) -> None:
        self._make = make
        self._held: list[Held] = []
        self._lock = threading.Lock()
        _ALL.add(self)

    def __call__(self) -> Held:
        with self._lock:
            if not self._held:
                self._held.append(self._make())
            return self._held[0]

    def _abandon(self) -> None:
        # Never freed, not even at exit: that would wait for threads that only the parent has.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._held))
        self._held, self._lock = [], threading.Lock()


_ALL: weakref.WeakSet[PerProcess[Any]] = weakref.WeakSet()


def _abandon_all() -> None:
    for each in list(_ALL):
        each._abandon()


in_forked_child(_abandon_all)
