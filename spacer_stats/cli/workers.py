"""The processes that a command shares its work among."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from ..base import inputs

MOST_JOBS = 60


@contextmanager
def workers(jobs: object, items: int) -> Iterator[Executor | None]:
    """`jobs` is as the user gave it. There are no more workers than `items`."""
    count = min(inputs.whole(jobs, "--jobs", 1, MOST_JOBS), items)
    if count == 1:
        yield None
        return
    import multiprocessing
    import signal
    from concurrent.futures import ProcessPoolExecutor

    # Workers leave Ctrl-C to us, and we end them without waiting for their work.
    with ProcessPoolExecutor(
        max_workers=count,
        mp_context=multiprocessing.get_context("spawn"),
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    ) as pool:
        # They start while we ignore it too, or it could reach one that is loading.
        usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
        for _ in range(count):
            pool.submit(int)  # any small job starts a worker
        signal.signal(signal.SIGINT, usual)
        try:
            yield pool
        except KeyboardInterrupt:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise
