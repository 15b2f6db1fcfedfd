"""The multi-coil model, and its inverse."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, Unpack, cast

from . import _arguments, _library
from ._arguments import Points
from ._functions import ArrayT
from ._handles import Cache, Queue, Solver
from ._plan import Nufft
from ._progress import watched
from ._spec import BYTES, COMPLEX, Array, Options, Shape


class Sense:
    """The operator A that multiplies an image by each coil's map, and then applies a type 2.

    Calling it, `adjoint` and `normal` are differentiable in every array. Like `Nufft`, it keeps copies of its
    arrays, unless one needs a gradient.

    Parameters
    ----------
    points : (M, dim) array, or dim arrays of (M,)
    maps : (coils, *shape) array
        Their dtype sets the precision. For a plain inverse NUFFT, give one map of ones.
    weights : (M,) array, optional
        The diagonal of W, such as `density_weights` gives. They should not be negative. By default, ones.
    sign, tol, **options
        As in `nufft2`, but `modeord` must be 0.

    Examples
    --------
    >>> S = Sense(points, maps, weights=density_weights(points, maps.shape[1:]))
    >>> image = S.solve(samples, lam=1e-3)
    """

    def __init__(
        self,
        points: Array | Sequence[Array],
        maps: Array,
        *,
        weights: Array | None = None,
        sign: int = -1,
        tol: float = 1e-6,
        **options: Unpack[Options],
    ) -> None:
        self._at = at = Points(points, maps, weights)
        self._precision = at.precision("maps", maps)
        self._dtype = COMPLEX[self._precision]
        size = tuple(maps.shape)
        if len(size) != at.dim + 1 or min(size) < 1:
            raise ValueError(
                f"maps has shape {size}, but must have coils, and then the image's {at.dim} axes"
            )
        if options.get("modeord"):
            raise ValueError(f"modeord = {options['modeord']}, but a Sense needs 0")
        self._image: Shape = size[1:]
        self._samples: Shape = size[0], at.single_set().shape[0]
        self._spec = _arguments.spec(2, self._image, sign, tol, "complex", options)
        self._nufft = Nufft(at.array, self._image, sign=sign, tol=tol, **options)
        at.array = self._nufft._at.array
        self._maps = at.values("maps", maps, size, self._dtype)
        self._weights = None
        if weights is not None:
            # `density_weights` gives them in the points' precision, which may be above that of the maps.
            precision = at.precision("weights", weights)
            checked = self._one("weights", weights, self._samples[1:], precision)
            self._weights = at.backend.cast(checked, self._precision)

        self._cache = None
        if at.backend.can_prepare(at.array, self._maps, self._weights):
            self._cache = Cache()
            self._maps = at.backend.copy(self._maps)
            self._weights = None if weights is None else at.backend.copy(self._weights)

    def __call__(self, image: ArrayT) -> ArrayT:
        """Apply A to images of (..., *shape), for samples of (..., coils, M)."""
        x = self._at.beside(image).values("image", image, self._image, self._dtype)
        if self._is_direct(x):
            return cast(ArrayT, self._apply(_library.FORWARD, x, self._image, self._samples))
        return cast(ArrayT, self._nufft(self._maps * x.reshape(*x.shape[: -self._at.dim], 1, *self._image)))

    def adjoint(self, samples: ArrayT) -> ArrayT:
        """Apply A^H W to samples of (..., coils, M): the adjoint of A in the inner product that W weights."""
        y = self._at.beside(samples).values("samples", samples, self._samples, self._dtype)
        if self._is_direct(y):
            return cast(ArrayT, self._apply(_library.ADJOINT, y, self._samples, self._image))
        images = self._nufft.adjoint(y if self._weights is None else self._weights * y)
        return cast(ArrayT, (self._maps.conj() * images).sum(-1 - self._at.dim))

    def normal(self, image: ArrayT) -> ArrayT:
        """Apply A^H W A to images of (..., *shape), as a convolution where that is faster."""
        x = self._at.beside(image).values("image", image, self._image, self._dtype)
        if self._is_direct(x):
            return cast(ArrayT, self._apply(_library.NORMAL, x, self._image, self._image))
        return cast(ArrayT, self.adjoint(self(x)))

    def solve(
        self,
        samples: ArrayT,
        *,
        lam: float = 0.0,
        regularizer: Literal["identity", "difference"] = "identity",
        tolerance: float = 1e-4,
        max_iterations: int = 100,
        guess: Array | None = None,
        progress: bool | Callable[[int, float], object] = False,
    ) -> ArrayT:
        """Find the image x with ``(A^H W A + lam R) x = A^H W samples``, by conjugate gradients.

        The call waits for the GPU, and Ctrl-C stops it. It cannot be differentiated or compiled: for that,
        iterate with `normal`.

        Parameters
        ----------
        samples : (coils, M) array
        lam : float
            The regularizer's weight.
        regularizer : {"identity", "difference"}
            R is the identity, or D^H D, where D takes first differences along each axis.
        tolerance : float
            The relative residual to stop at. With 0, all of `max_iterations` are run, with no warning.
        max_iterations : int
        guess : array of the image's shape, optional
            Where to start, in place of zero.
        progress : bool or callable
            True shows a bar, with tqdm. A callable is given the iteration, from 0, and the relative
            residual. It stops the solve by returning true, and must not use this operator.

        Returns
        -------
        image : array of the image's shape

        Warns
        -----
        RuntimeWarning
            If `max_iterations` comes before `tolerance`.

        Raises
        ------
        ArithmeticError
            If the system is singular; FloatingPointError, which is one, if it meets a NaN or an infinity.
        """
        backend = self._at.backend
        opts = _library.SolveOpts(
            lambda_=_arguments.real("lam", lam),
            tolerance=_arguments.real("tolerance", tolerance),
            max_iterations=_arguments.integer("max_iterations", max_iterations),
            regularizer=_arguments.choice("regularizer", regularizer, _library.REGULARIZERS),
            use_guess=guess is not None,
        )
        if not (isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be a bool or a callable, not {type(progress).__name__}")
        y = self._one("samples", samples, self._samples, self._dtype)
        start = None if guess is None else self._one("guess", guess, self._image, self._dtype)
        arrays = {"points": self._at.array, "maps": self._maps, "weights": self._weights}
        for name, array in ({"samples": y, "guess": start} | arrays).items():
            if backend.is_traced(array):
                raise TypeError(f"{name} is being differentiated or traced, which solve does not allow")

        queue = backend.queue(y)
        y = backend.readable(y, queue)
        if start is None:
            image = backend.empty(self._image, self._dtype, y)
        else:
            image = backend.copy(backend.readable(start, queue))
        solver = self._solver(_library.NORMAL_AUTO, queue)
        with watched(progress, max_iterations) as opts.progress:
            solver.solve(backend.address(y), backend.address(image), opts)
        return cast(ArrayT, image)

    def _one(self, name: str, array: Array, shape: Shape, dtype: str) -> Array:
        """An argument that has no batch."""
        self._at.precision(name, array)
        if array.shape != shape:
            raise ValueError(f"{name} has shape {tuple(array.shape)}, but must be {shape}")
        return self._at.values(name, array, shape, dtype)

    def _is_direct(self, values: Array) -> bool:
        """Whether one call to the library may stand in for steps that the framework can follow."""
        backend = self._at.backend
        return (
            self._cache is not None
            and isinstance(values, backend.array_type)
            and not backend.is_traced(values)
        )

    def _solver(self, normal: int, queue: Queue) -> Solver:
        backend = self._at.backend

        def make() -> Solver:
            points, maps = backend.readable(self._at.array, queue), backend.readable(self._maps, queue)
            weights = None if self._weights is None else backend.readable(self._weights, queue)
            arrays = backend.coordinates(points), backend.coordinates(weights).address, backend.address(maps)
            solver = Solver(self._spec, self._precision, queue, len(maps), normal, *arrays)
            backend.hold(queue, points, weights, maps)
            return solver

        if self._cache is None:
            return make()
        return self._cache.get((normal, queue.stream), make, lambda: backend.is_capturing(queue))

    def _apply(self, operation: int, values: Array, source: Shape, target: Shape) -> Array:
        backend = self._at.backend
        values, queue = backend.dense(values), backend.queue(values)
        # A solver that convolves runs A and its adjoint at the finest tolerance, so those have their own.
        form = _library.NORMAL_AUTO if operation == _library.NORMAL else _library.NORMAL_PAIR
        solver = self._solver(form, queue)
        batch = values.shape[: -len(source)]
        result = backend.empty((*batch, *target), self._dtype, values)
        start, end, size = backend.address(values), backend.address(result), BYTES[self._dtype]
        for index in range(math.prod(batch)):
            offset = index * size
            solver.apply(operation, start + offset * math.prod(source), end + offset * math.prod(target))
        backend.hold(queue, values)
        return result
