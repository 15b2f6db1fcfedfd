"""NumPy's arrays, which run on the host device."""

import numpy as np

from ._backend import Backend
from ._handles import Queue
from ._spec import Array, Shape


class NumPy(Backend):
    noun = "a NumPy array"
    array_type = np.ndarray
    xp = np

    def device(self, array: Array) -> object:
        return "cpu"

    def copy(self, array: Array) -> Array:
        return np.array(array, order="C")

    def dense(self, array: Array) -> Array:
        return np.require(array, requirements=["C", "A"])

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        return np.empty(shape, dtype)

    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def queue(self, array: Array) -> Queue:
        return Queue()


backend = NumPy()
