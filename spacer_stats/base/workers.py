"""Work that an executor may do, in other processes or on other machines."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from .errors import SpacerError
from .progress import tracked

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def farmed_out(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    executor: Executor | None,
    label: str,
) -> Iterator[Iterator[tuple[Item, Callable[[], Result]]]]:
    """Yields each item in order, with a call that gives its result.

    What no worker does is done here.
    """

    def submitted(item: Item) -> "Future[Result] | None":
        if not executor:
            return None
        try:
            return executor.submit(work, item)
        except BrokenExecutor:
            return None

    def result(item: Item, future: "Future[Result] | None") -> Result:
        try:
            if future:
                return future.result()
        except SpacerError:
            raise
        except Exception:
            # Each kind of executor has its own error for a lost worker.
            # A fault of ours comes up again below.
            pass
        return work(item)

    def each_with_its_call(
        queue: Iterator[Item],
    ) -> Iterator[tuple[Item, Callable[[], Result]]]:
        for item in queue:
            # It is taken off the list, so that a result is not held once it is used.
            yield item, partial(result, item, futures.pop(0))

    futures = list(map(submitted, items))
    try:
        with tracked(items, label) as queue:
            yield each_with_its_call(queue)
    finally:
        for future in filter(None, futures):
            future.cancel()
