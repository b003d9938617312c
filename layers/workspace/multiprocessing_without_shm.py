"""Lets the workspace's Python use multiprocessing on Lambda, which has no /dev/shm for POSIX semaphores.

programs.py adds this to that Python's standard library. A semaphore becomes a counter in a temporary file.
"""

import fcntl
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Self

RECURSIVE_MUTEX = 0
COUNTER_BYTES = 8
FIRST_PAUSE, LONGEST_PAUSE = 0.0001, 0.005

_threads = threading.RLock()
"""The lock that keeps out other threads. A file's lock keeps out only other processes."""


class FileSemaphore:
    """A semaphore kept in a file, which takes the place of `_multiprocessing.SemLock`."""

    SEM_VALUE_MAX = 2**31 - 1
    handle = -1
    name: str | None

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        if value < 0:
            raise ValueError("A semaphore cannot start below zero.")
        self._open(kind, maxvalue, name, os.O_CREAT | os.O_EXCL)
        self._write(value)
        if unlink:
            sem_unlink(name)
            self.name = None

    @classmethod
    def _rebuild(cls, handle: int, kind: int, maxvalue: int, name: str) -> Self:
        semaphore = cls.__new__(cls)
        semaphore._open(kind, maxvalue, name, 0)
        return semaphore

    def _open(self, kind: int, maxvalue: int, name: str, flags: int) -> None:
        self.handle = os.open(_path(name), os.O_RDWR | flags, 0o600)
        self.kind, self.maxvalue = kind, maxvalue
        self.name = name
        self._held, self._holder = 0, 0

    def __del__(self, close: Callable[[int], None] = os.close) -> None:
        if self.handle >= 0:
            close(self.handle)

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        if self.kind == RECURSIVE_MUTEX and self._is_mine():
            self._held += 1
            return True
        started, pause = time.monotonic(), FIRST_PAUSE
        while not self._take():
            if not block or (timeout is not None and time.monotonic() - started >= timeout):
                return False
            time.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)
        return True

    def release(self) -> None:
        if self.kind == RECURSIVE_MUTEX:
            if not self._is_mine():
                raise AssertionError("attempt to release recursive lock not owned by thread")
            if self._held > 1:
                self._held -= 1
                return
        with self._value() as value:
            if value >= self.maxvalue:
                raise ValueError("semaphore or lock released too many times")
            self._write(value + 1)
            self._held -= 1

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *error: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._holder == threading.get_ident()

    def _get_value(self) -> int:
        with self._value() as value:
            return value

    def _is_zero(self) -> bool:
        return self._get_value() == 0

    def _after_fork(self) -> None:
        self._held = 0

    def _take(self) -> bool:
        with self._value() as value:
            if value:
                self._write(value - 1)
                self._held, self._holder = self._held + 1, threading.get_ident()
            return value > 0

    @contextmanager
    def _value(self) -> Iterator[int]:
        """Yields the counter, which nobody else reads or writes meanwhile."""
        with _threads:
            fcntl.lockf(self.handle, fcntl.LOCK_EX)
            try:
                yield int.from_bytes(os.pread(self.handle, COUNTER_BYTES, 0))
            finally:
                fcntl.lockf(self.handle, fcntl.LOCK_UN)

    def _write(self, value: int) -> None:
        os.pwrite(self.handle, value.to_bytes(COUNTER_BYTES), 0)


def sem_unlink(name: str) -> None:
    _path(name).unlink()


def _path(name: str) -> Path:
    return Path(tempfile.gettempdir(), f"sem.{name.lstrip('/')}")


def _renew_thread_lock() -> None:
    """Makes a new thread lock in a forked child, where the thread that held the old one does not exist."""
    global _threads
    _threads = threading.RLock()


def install() -> None:
    """Makes multiprocessing use files for its semaphores and shared values."""
    os.register_at_fork(after_in_child=_renew_thread_lock)
    vars(import_module("_multiprocessing")).update(SemLock=FileSemaphore, sem_unlink=sem_unlink)
    import_module("multiprocessing.heap").Arena._dir_candidates = []  # Shared values go to the temporary folder.
