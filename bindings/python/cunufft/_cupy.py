"""CuPy's arrays, on their own device whichever is current."""

import threading
from collections.abc import Sequence
from typing import Any

import cupy

from ._backend import Backend
from ._handles import Queue
from ._spec import Array, Shape

# Events, each with the arrays that the work before it reads.
_pending: list[tuple[Any, object]] = []
_pending_lock = threading.Lock()


class CuPy(Backend):
    noun = "a CuPy array"
    array_type = cupy.ndarray
    xp = cupy

    def device(self, array: Array) -> object:
        return f"cuda:{array.device.id}"

    def cast(self, array: Array, dtype: str) -> Array:
        with array.device:
            return array.astype(dtype, copy=False)

    def stack(self, arrays: Sequence[Array], axis: int = 0) -> Array:
        with arrays[0].device:
            return cupy.stack(arrays, axis)

    def copy(self, array: Array) -> Array:
        with array.device:
            copy = array.copy(order="C")
        self.hold(self.queue(array), array)
        return copy

    def dense(self, array: Array) -> Array:
        return array if array.flags.c_contiguous else self.copy(array)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        with like.device:
            return cupy.empty(shape, dtype)

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def queue(self, array: Array) -> Queue:
        device = array.device.id
        stream = cupy.cuda.get_current_stream(device)
        return Queue(device, stream.ptr, stream)

    def is_capturing(self, queue: Queue) -> bool:
        return queue.stream != 0 and bool(queue.owner.is_capturing())

    def hold(self, queue: Queue, *arrays: Array | None) -> None:
        # CuPy reuses freed memory at once, on the stream that allocated it. That is safe on one stream, but
        # not for an array that was made on the default stream and is read on another.
        if self.is_capturing(queue) or (queue.stream == 0 and not _pending):
            return
        with _pending_lock:
            while _pending and _pending[0][0].done:
                del _pending[0]
            if queue.stream != 0:
                with cupy.cuda.Device(queue.device):
                    _pending.append((queue.owner.record(), arrays))


backend = CuPy()
