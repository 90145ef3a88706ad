"""Calling the library: errors, ownership, callbacks and Ctrl-C. ctypes releases the interpreter lock."""

import ctypes
import io
import os
import signal
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

from . import _c, _values
from ._errors import BY_STATUS, Error

Output = _values.FilePath | BinaryIO
Progress = Callable[[str, int, int], bool | None]
"""Takes the stage, the work done and its total. Returning False cancels the call."""


class Handle:
    """Owns one object of the library. `needs` is what must outlive it."""

    def __init__(self, address: Any, free: str, needs: "Handle | None" = None) -> None:
        self._as_parameter_ = address
        self._claims: list[bool] = []
        # At exit another thread may still be working on it.
        weakref.finalize(self, lambda _: call(free, address), needs).atexit = False

    @contextmanager
    def claimed(self, exclusive: bool = False) -> Iterator[None]:
        """What would be a data race in C is an exception here."""
        self._claims.append(exclusive)
        try:
            if len(self._claims) > 1 and any(self._claims):
                raise RuntimeError("this object cannot change while another call uses it")
            yield
        finally:
            self._claims.remove(exclusive)


def call(name: str, *arguments: Any) -> Any:
    """Supplies the last parameter if it is an spk_error, and raises what that then holds."""
    function, parameters = getattr(_c.library, name), _c.PROTOTYPES[name][1:]
    with ExitStack() as claims:
        for argument, parameter in zip(arguments, parameters, strict=False):
            if isinstance(argument, Handle):
                claims.enter_context(argument.claimed(parameter is _c.exclusive))
        if _c.err not in parameters:
            return function(*arguments)
        error = _c.error()
        result = function(*arguments, error)
    if not result:
        raise _exception(error)
    return result


def _exception(error: Any) -> Error:
    return BY_STATUS[_c.STATUSES[error.status]](error.message.decode(errors="replace"))


@contextmanager
def freeing(pointer: Any, free: str) -> Iterator[Any]:
    try:
        yield pointer
    finally:
        call(free, pointer)


class Callbacks:
    """An exception cannot cross C. Within this block it cancels the call, and is raised at the end."""

    def __enter__(self) -> "Callbacks":
        self._raised: BaseException | None = None
        self._on_interrupt = None
        handler = signal.getsignal(signal.SIGINT)
        if callable(handler) and threading.current_thread() is threading.main_thread():
            # Python runs a pending handler on entry to a callback, where no `try` would catch it.
            self._on_interrupt = signal.signal(signal.SIGINT, self._guarded(handler))
        return self

    def __exit__(self, *_: object) -> None:
        if self._on_interrupt:
            signal.signal(signal.SIGINT, self._on_interrupt)
        if self._raised:
            raise self._raised from None

    def _guarded(self, function: Callable[..., object]) -> Callable[..., bool]:
        def guarded(*arguments: object) -> bool:
            try:
                return not self._raised and function(*arguments) is not False and not self._raised
            except BaseException as exception:
                self._raised = exception
                return False

        return guarded

    def job(self, threads: int | None, progress: Progress | None = None) -> Any:
        job = _c.job(_values.count_or_default("threads", threads))
        if progress or self._on_interrupt:
            report = self._guarded(lambda _, stage, *work: progress and progress(stage.decode(), *work))
            job.progress = _c.progress_function(report)
        return job

    def sink(self, write: Callable[[bytes], object]) -> Any:
        take = self._guarded(lambda _, data, size: write(ctypes.string_at(data, size)))
        return _c.sink(_c.write_function(take))

    def note(self, take: Callable[[str], object]) -> Any:
        return _c.note_function(self._guarded(lambda _, line: take(line.decode())))


@contextmanager
def job(threads: int | None, progress: Progress | None = None) -> Iterator[Any]:
    with Callbacks() as callbacks:
        yield callbacks.job(threads, progress)


def collect(write: Callable[[Any], object]) -> bytes:
    """What `write` gives to its sink."""
    output = io.BytesIO()
    save(output, write)
    return output.getvalue()


def save(to: Output, write: Callable[[Any], object]) -> None:
    """Passes on what `write` gives to its sink. A path is replaced only once all is written."""
    if not isinstance(to, str | os.PathLike):
        with Callbacks() as callbacks:
            write(callbacks.sink(to.write))
        return
    file = call("spk_file_create", _values.path(to))
    try:
        write(call("spk_file_sink", file))
    except BaseException:
        cause = _c.error()
        _c.library.spk_file_finish(file, False, cause)
        if cause.status:
            raise _exception(cause) from None
        raise
    call("spk_file_commit", file)
