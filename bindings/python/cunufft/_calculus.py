"""Derivatives and batches of a transform, as more transforms. PyTorch and JAX share these rules.

Every complex transform T is `out[n] = sum_m values[m] exp(s i a[m] . b[n])`, where a and b are points,
frequencies or the modes' wavenumbers. Along an axis d,

    d out / d b_d  is  T(s i a_d values),      and a change da_d adds  s i b_d T(da_d values).

So it is with real data too. A cosine or sine series is a complex one of about twice the modes, since its
derivative along one axis is of neither kind.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ._backend import Backend
from ._spec import COMPLEX, REAL, Array, Spec


class Operands(NamedTuple):
    """A transform's arrays; or their tangents or gradients, where None stands for zero."""

    points: Array
    frequencies: Array
    values: Array


def _ends(spec: Spec, operands: Sequence[Array]) -> tuple[Array, Array]:
    """What belongs to a and to b."""
    return (operands[0], operands[1]) if spec.reads_c() else (operands[1], operands[0])


def _columns(backend: Backend, coordinates: Array, like: Array) -> list[Array]:
    single_or_double = backend.cast(coordinates, REAL[backend.dtype(like)])
    return [single_or_double[..., axis] for axis in range(coordinates.shape[-1])]


def _wavenumbers(backend: Backend, spec: Spec, axis: int, like: Array) -> Array:
    size, later_axes = spec.shape[axis], len(spec.shape) - 1 - axis
    if spec.kind == "real" and later_axes == 0:
        return backend.arange(0, size // 2 + 1, like)
    k = backend.arange(-(size // 2), (size + 1) // 2, like)
    if dict(spec.options).get("modeord"):
        k = backend.xp.roll(k, -(size // 2))
    return k.reshape(size, *[1] * later_axes)


def _factors(backend: Backend, spec: Spec, coordinates: Array | None, like: Array) -> list[Array]:
    """s i times the coordinates along each axis; with none, times the wavenumbers."""
    if coordinates is None:
        columns = [_wavenumbers(backend, spec, axis, like) for axis in range(len(spec.shape))]
    else:
        columns = _columns(backend, coordinates, like)
    return [column * (1j * (-spec.sign if spec.is_adjoint else spec.sign)) for column in columns]


def _weighted(backend: Backend, spec: Spec, at: Operands, factors: list[Array], values: Array) -> Array:
    """T(factor * values) for each factor, in one batch."""
    batch = backend.stack([values if factor is None else factor * values for factor in factors])
    return backend.transform(spec, at.points, at.frequencies, batch)


def _dot(left: Sequence[Array], right: Array) -> Array:
    return sum((factor * right[axis] for axis, factor in enumerate(left[1:], 1)), left[0] * right[0])


def _as_complex(spec: Spec) -> Spec:
    """The complex transform that holds a cosine or sine series, with exp(+i k x) towards the points."""
    shape = tuple(2 * size + (1 if spec.kind == "sine" else -1) for size in spec.shape)
    options = tuple(option for option in spec.options if option[0] != "modeord")
    return Spec(spec.type, shape, 1 if spec.type == 2 else -1, spec.tol, "complex", options, spec.is_adjoint)


def _widen(backend: Backend, spec: Spec, array: Array, is_c: bool) -> Array:
    """A series' c or f as those of `_as_complex`."""
    xp = backend.xp
    array = backend.cast(array, COMPLEX[backend.dtype(array)])
    for _ in () if is_c else spec.shape:
        if spec.kind == "cosine":
            array = (
                xp.concatenate([xp.flip(array[..., 1:], (-1,)), 2 * array[..., :1], array[..., 1:]], -1) * 0.5
            )
        else:
            array = xp.concatenate([-xp.flip(array, (-1,)), 0 * array[..., :1], array], -1) * -0.5j
        array = backend.moveaxis(array, -1, -len(spec.shape))
    return array


def _narrow(backend: Backend, spec: Spec, array: Array, is_c: bool) -> Array:
    """The adjoint of `_widen`."""
    xp = backend.xp
    for size in () if is_c else reversed(spec.shape):
        positive, negative = array[..., -size:], xp.flip(array[..., :size], (-1,))
        array = (positive + negative) * 0.5 if spec.kind == "cosine" else (positive - negative) * 0.5j
        array = backend.moveaxis(array, -1, -len(spec.shape))
    return array.real


def pushforward(backend: Backend, spec: Spec, at: Operands, tangents: Operands, cache: int = 0) -> Array:
    """The change in the output, for changes in at least one operand."""
    terms = []
    if tangents.values is not None:
        terms.append(backend.transform(spec, at.points, at.frequencies, tangents.values, cache))
    if spec.is_trigonometric() and tangents.points is not None:
        wide = at._replace(values=_widen(backend, spec, at.values, spec.reads_c()))
        change = pushforward(backend, _as_complex(spec), wide, tangents._replace(values=None))
        return sum(terms, _narrow(backend, spec, change, not spec.reads_c()))

    (a, b), (da, db) = _ends(spec, at), _ends(spec, tangents)
    if da is not None:
        moments = _weighted(backend, spec, at, _columns(backend, da, at.values), at.values)
        terms.append(_dot(_factors(backend, spec, b, at.values), moments))
    if db is not None:
        slopes = _weighted(backend, spec, at, _factors(backend, spec, a, at.values), at.values)
        terms.append(_dot(_columns(backend, db, at.values), slopes))
    return sum(terms[1:], terms[0])


def pullback(
    backend: Backend, spec: Spec, at: Operands, gradient: Array, wanted: Sequence[bool], cache: int = 0
) -> Operands:
    """The gradients of Re(sum(conj(gradient) * output)) in the operands that are `wanted`."""
    if spec.is_trigonometric() and wanted[0]:
        wide = at._replace(values=_widen(backend, spec, at.values, spec.reads_c()))
        gradient = _widen(backend, spec, gradient, not spec.reads_c())
        found = pullback(backend, _as_complex(spec), wide, gradient, wanted)
        return found._replace(
            values=_narrow(backend, spec, found.values, spec.reads_c()) if wanted[2] else None
        )

    def contracted(slopes: Array, against: Array, coordinates: Array) -> Array:
        """(dim, *shared, *sets, count) to the shape of the coordinates."""
        products = (slopes * against.conj()).real
        shared = tuple(range(1, products.ndim + 1 - coordinates.ndim))
        total = products.sum(shared) if shared else products
        return backend.cast(backend.moveaxis(total, 0, -1), backend.dtype(coordinates))

    # The output's adjoint form has the same sum with a and b exchanged, so its slopes give a's gradient.
    adjoint, (a, b), (wants_a, wants_b) = spec.adjoint(), _ends(spec, at), _ends(spec, wanted)
    in_a = in_b = in_values = None
    if wants_a:
        factors = _factors(backend, adjoint, b, gradient)
        batch = _weighted(backend, adjoint, at, [*factors, None] if wanted[2] else factors, gradient)
        in_a = contracted(batch[: len(factors)], at.values, a)
        in_values = batch[-1] if wanted[2] else None
    elif wanted[2]:
        in_values = backend.transform(adjoint, at.points, at.frequencies, gradient, cache)
    if wants_b:
        slopes = _weighted(backend, spec, at, _factors(backend, spec, a, at.values), at.values)
        in_b = contracted(slopes, gradient, b)
    return Operands(*_ends(spec, (in_a, in_b)), in_values)


def batched(
    backend: Backend, spec: Spec, at: Operands, axes: Sequence[int | None], cache: int = 0
) -> tuple[Array, int]:
    """The transform mapped over one more axis of some operands, and where that axis is in the output."""
    xp = backend.xp
    size = next(array.shape[axis] for array, axis in zip(at, axes, strict=True) if axis is not None)

    def leading(array: Array, axis: int | None) -> Array:
        return (
            xp.broadcast_to(array, (size, *array.shape)) if axis is None else backend.moveaxis(array, axis, 0)
        )

    values = leading(at.values, axes[2])
    if axes[0] is None and axes[1] is None:
        return backend.transform(spec, at.points, at.frequencies, values, cache), 0
    points = leading(at.points, axes[0])
    frequencies = None if at.frequencies is None else leading(at.frequencies, axes[1])
    # The new axis is the first of the sets, which come after the shared axes.
    position = values.ndim - len(spec.cores(points, frequencies)[0]) - (points.ndim - 2)
    return backend.transform(spec, points, frequencies, backend.moveaxis(values, 0, position)), position
