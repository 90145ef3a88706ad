"""Progress, cancellation, Ctrl-C, threads and forks."""

import multiprocessing
import os
import signal
import threading
import time

import pytest

import synpack
from synpack import Network, OneToOne, Population, Run

FOR_EVER = 2**32 - 2


def chain():
    return Network([Population("a", 3000, host=True), Population("b", 3000), OneToOne("a", "b", 5)])


def test_progress_is_reported_on_the_calling_thread():
    seen = []
    chain().map(threads=2, progress=lambda *report: seen.append((threading.current_thread(), *report)))
    assert seen
    assert all(thread is threading.current_thread() and stage for thread, stage, _, _ in seen)


def test_progress_cancels():
    with pytest.raises(synpack.CancelledError):
        chain().map(progress=lambda *_: False)


def test_exception_in_progress_comes_through():
    with pytest.raises(ZeroDivisionError):
        chain().map(progress=lambda *_: 1 / 0)


def test_object_in_use_cannot_change():
    network = chain()
    with pytest.raises(RuntimeError, match="another call"):
        network.map(progress=lambda *_: network.add(Population("c", 1)))
    network.add(Population("c", 1))


def test_ctrl_c_stops_a_run_which_can_go_on():
    run, handler = Run(chain().map()), signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        run.advance(FOR_EVER)
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    steps = run.steps
    run.advance(3)
    assert run.steps == steps + 3


def test_interpreter_lock_is_released(tmp_path):
    """The library blocks on a pipe, which only this thread can drain."""
    image = chain().map()
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(target=image.save, args=[tmp_path / "pipe"])
    writer.start()
    time.sleep(0.01)
    assert (tmp_path / "pipe").read_bytes() == bytes(image)
    writer.join()


def mapped_chain():
    return chain().map(threads=2)


def test_forked_child_can_use_threads():
    image = mapped_chain()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert bytes(pool.apply_async(mapped_chain).get(timeout=60)) == bytes(image)
