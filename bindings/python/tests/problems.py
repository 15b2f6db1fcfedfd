"""Small double-precision functions whose derivatives PyTorch and JAX both check."""

from functools import partial

import pytest

import cunufft
from reference import noise, points_in, sides

TOL = 1e-12


def _transform(rng, type, shape, kind="complex", sets=(), **options):
    x, (c, f) = points_in(rng, *sets, 5, len(shape)), sides(rng, kind, shape, 5, (2, *sets))
    options |= {"shape": shape, "kind": kind, "tol": TOL}
    if type == "adjoint":
        return lambda x, c: cunufft.Nufft(x, **options).adjoint(c), (x, c)
    return partial(cunufft.nufft1 if type == 1 else cunufft.nufft2, **options), (x, c if type == 1 else f)


def _type3(rng, dim, sets=(), adjoint=False):
    def function(x, values, t):
        if adjoint:
            return cunufft.Nufft(x, frequencies=t, tol=TOL).adjoint(values)
        return cunufft.nufft3(x, values, t, sign=-1, tol=TOL)

    return function, (
        points_in(rng, *sets, 5, dim),
        noise(rng, 2, 4 if adjoint else 5),
        points_in(rng, 4, dim),
    )


def _sense(rng, method):
    def function(x, values, maps, weights):
        return getattr(cunufft.Sense(x, maps, weights=weights, tol=TOL), method)(values)

    values = noise(rng, 2, 5) if method == "adjoint" else noise(rng, 3, 4)
    return function, (points_in(rng, 5, 2), values, noise(rng, 2, 3, 4), rng.uniform(0.5, 1, 5))


PROBLEMS = {
    "type1-even": partial(_transform, type=1, shape=(6,)),
    "type1-odd-grid": partial(_transform, type=1, shape=(5, 4), gpu_method=1, scale=0.5),
    "type1-fft-order": partial(_transform, type=1, shape=(3, 4, 5), modeord=1, sign=-1),
    "type1-sets": partial(_transform, type=1, shape=(4, 3), sets=(3,)),
    "type2-odd": partial(_transform, type=2, shape=(7,)),
    "type2-even-grid": partial(_transform, type=2, shape=(4, 6), gpu_method=1),
    "type2-fft-order": partial(_transform, type=2, shape=(3, 4, 5), modeord=1, sign=1),
    "type2-sets": partial(_transform, type=2, shape=(4, 3), sets=(3,)),
    "real1": partial(_transform, type=1, shape=(3, 4), kind="real"),
    "real2-even": partial(_transform, type=2, shape=(3, 4), kind="real", modeord=1),
    "real2-odd": partial(_transform, type=2, shape=(4, 5), kind="real"),
    "real-adjoint": partial(_transform, type="adjoint", shape=(6,), kind="real"),
    "cosine1": partial(_transform, type=1, shape=(3, 4), kind="cosine", modeord=1),
    "cosine2": partial(_transform, type=2, shape=(2, 1, 3), kind="cosine"),
    "sine1": partial(_transform, type=1, shape=(2, 3, 4), kind="sine"),
    "sine2": partial(_transform, type=2, shape=(4, 3), kind="sine"),
    "type3": partial(_type3, dim=1),
    "type3-sets": partial(_type3, dim=2, sets=(2,)),
    "type3-adjoint": partial(_type3, dim=3, adjoint=True),
    "sense": partial(_sense, method="__call__"),
    "sense-adjoint": partial(_sense, method="adjoint"),
}


def problems(*names):
    """Runs a test with `problem(rng)`, which gives a function and its arguments."""
    names = names or list(PROBLEMS)
    return pytest.mark.parametrize("problem", [PROBLEMS[name] for name in names], ids=names)
