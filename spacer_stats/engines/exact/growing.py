"""Arrays and sparse matrices that grow in place.

A copy would double the memory that a large scene takes. A view of one is good only
until it next grows.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from ..runs import Values


def grow(array: NDArray[Any], size: int) -> None:
    if len(array) < size:
        array.resize(size + size // 8, refcheck=False)


def put(array: NDArray[Any], start: int, values: Values) -> None:
    grow(array, start + len(values))
    array[start : start + len(values)] = values


class GrowingMatrix:
    """A sparse matrix, with so many `rows` and `entries` so far."""

    def __init__(self, kind: DTypeLike) -> None:
        self.rows = 0
        self._ends = np.zeros(1, np.int32)
        self._columns = np.zeros(0, np.int32)
        self._values = np.zeros(0, kind)

    @property
    def entries(self) -> int:
        return int(self._ends[self.rows])

    def append(self, matrix: sparse.csr_array) -> None:
        put(self._ends, self.rows + 1, matrix.indptr[1:] + self.entries)
        put(self._columns, self.entries, matrix.indices)
        put(self._values, self.entries, matrix.data)
        self.rows += matrix.shape[0]

    def view(self, columns: int) -> sparse.csr_array:
        parts = (
            self._values[: self.entries],
            self._columns[: self.entries],
            self._ends[: self.rows + 1],
        )
        return sparse.csr_array(parts, (self.rows, columns))
