"""JAX's arrays. The transform is a primitive, which XLA runs through the handlers in xla.cpp."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _calculus, _library
from ._backend import Backend
from ._calculus import Operands
from ._handles import Queue
from ._spec import REAL, Array, Shape, Spec

_handlers = _library.load("libcunufft_xla.so")
for _name in ("cunufft_transform", "cunufft_density_weights"):
    for _platform, _suffix in (("cpu", "host"), ("CUDA", "gpu")):
        jax.ffi.register_ffi_target(_name, jax.ffi.pycapsule(_handlers[f"{_name}_{_suffix}"]), _platform)

# Its operands are the points, the frequencies in type 3 only, and the values.
_transform = Primitive("cunufft_transform")


def _operands(arrays: Sequence[Any]) -> Operands:
    return Operands(arrays[0], arrays[1] if len(arrays) == 3 else None, arrays[-1])


def _modes(shape: Shape) -> Any:
    return np.array([*reversed(shape), 1, 1, 1][:3], np.int64)


def _result(*arrays: Any, spec: Spec) -> Any:
    at = _operands(arrays)
    shape, dtype = spec.result(*at, backend.dtype(at.values))
    return jax.core.ShapedArray(shape, np.dtype(dtype))


@partial(jax.jit, static_argnames="spec")
def _call(*arrays: jax.Array, spec: Spec) -> Any:
    at, result = _operands(arrays), _result(*arrays, spec=spec)
    if result.size == 0:
        return jnp.zeros(result.shape, result.dtype)
    opts = spec.opts(at.points.shape[-1], REAL[backend.dtype(at.values)], backend.dtype(at.points))
    return jax.ffi.ffi_call("cunufft_transform", jax.ShapeDtypeStruct(result.shape, result.dtype))(
        at.points,
        at.points if at.frequencies is None else at.frequencies,
        at.values,
        type=np.int32(spec.type),
        modes=_modes(spec.shape),
        sign=np.int32(spec.sign),
        tol=np.float64(spec.tol),
        is_adjoint=spec.is_adjoint,
        opts=np.frombuffer(bytes(opts), np.uint8),
    )


def _jvp(arrays: Sequence[Array], tangents: Sequence[Array], *, spec: Spec) -> tuple[Array, Array]:
    changes = _operands([None if isinstance(tangent, ad.Zero) else tangent for tangent in tangents])
    return _transform.bind(*arrays, spec=spec), _calculus.pushforward(
        backend, spec, _operands(arrays), changes
    )


def _transpose(cotangent: Array, *arrays: Array, spec: Spec) -> list[Array | None]:
    *coordinates, _ = arrays
    if isinstance(cotangent, ad.Zero):
        return [None] * len(arrays)
    transposed = _transform.bind(*coordinates, jnp.conj(cotangent), spec=spec.adjoint()).conj()
    return [*(None for _ in coordinates), transposed]


def _batch(axis_data: Any, arrays: Sequence[Array], axes: Sequence[int | None], *, spec: Spec) -> Any:
    if all(axis is None for axis in axes):
        return _transform.bind(*arrays, spec=spec), None
    return _calculus.batched(backend, spec, _operands(arrays), _operands(axes))


_transform.def_impl(_call)
_transform.def_abstract_eval(_result)
mlir.register_lowering(_transform, mlir.lower_fun(_call, multiple_results=False))
ad.primitive_jvps[_transform] = _jvp
ad.primitive_transposes[_transform] = _transpose
batching.fancy_primitive_batchers[_transform] = _batch


class Jax(Backend):
    """Only a solve, which XLA could not interrupt, and `Nufft.info` reach for an array's address."""

    noun = "a JAX array"
    array_type = (jax.Array, np.ndarray)
    xp = jnp

    def dtype(self, array: Array) -> str:
        return str(jax.dtypes.canonicalize_dtype(array.dtype))

    def device(self, array: Array) -> object:
        if isinstance(array, np.ndarray) or self.is_traced(array) or not array.committed:
            return None
        return ", ".join(sorted(map(str, array.devices())))

    def is_traced(self, *arrays: Array | None) -> bool:
        return any(isinstance(array, jax.core.Tracer) for array in arrays)

    def can_prepare(self, *arrays: Array | None) -> bool:
        return False

    def copy(self, array: Array) -> Array:
        with jax.ensure_compile_time_eval():
            return jnp.array(array, copy=True)

    def dense(self, array: Array) -> Array:
        return array

    def readable(self, array: Array, queue: Queue) -> Array:
        with jax.ensure_compile_time_eval():
            return jax.device_put(array, queue.owner)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        with jax.ensure_compile_time_eval():
            return jnp.zeros(shape, dtype, device=like.device)

    def address(self, array: Array) -> int:
        return int(array.block_until_ready().unsafe_buffer_pointer())

    def queue(self, array: Array) -> Queue:
        with jax.ensure_compile_time_eval():
            device = min(jnp.asarray(array).devices(), key=lambda device: device.id)
        return Queue(_library.HOST if device.platform == "cpu" else device.local_hardware_id, owner=device)

    def transform(
        self, spec: Spec, points: Array, frequencies: Array | None, values: Array, cache: int = 0
    ) -> Array:
        return _transform.bind(
            *(jnp.asarray(a) for a in (points, frequencies, values) if a is not None), spec=spec
        )

    def density_weights(self, shape: Shape, points: Array, iterations: int) -> Array:
        result = jax.ShapeDtypeStruct(points.shape[:1], points.dtype)
        find = jax.ffi.ffi_call("cunufft_density_weights", result, vmap_method="sequential")
        return find(jax.lax.stop_gradient(points), modes=_modes(shape), iterations=np.int32(iterations))


backend = Jax()
