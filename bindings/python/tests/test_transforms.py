"""The functions and the plan against direct sums, in every framework."""

import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cunufft
from reference import error, noise, points_in, sides, type1, type2, type3

SHAPES = [(51,), (20, 13), (7, 10, 9)]
PRECISIONS = [("float32", "complex64", 1e-4), ("float64", "complex128", 1e-10)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("real", "complex_", "tol"), PRECISIONS)
def test_each_type_meets_tol(framework, rng, shape, real, complex_, tol):
    put, get = framework
    x, t = points_in(rng, 900, len(shape), dtype=real), 3 * points_in(rng, 200, len(shape), dtype=real)
    c, f = noise(rng, 2, 3, 900, dtype=complex_), noise(rng, 2, *shape, dtype=complex_)
    given = put(c)
    for found, expected in [
        (cunufft.nufft1(put(x), given, shape, tol=tol), type1(x, c, shape)),
        (cunufft.nufft2(put(x), put(f), tol=tol), type2(x, f, shape)),
        (cunufft.nufft3(put(x), given, put(t), tol=tol), type3(x, c, t)),
    ]:
        assert (type(found), found.dtype, found.device) == (type(given), given.dtype, given.device)
        assert error(get(found), expected) < tol


@pytest.mark.parametrize("shape", [(16,), (10, 7), (5, 4, 6)])
@pytest.mark.parametrize("kind", ["complex", "real", "cosine", "sine"])
def test_kinds_and_their_adjoints(framework, rng, shape, kind):
    put, get = framework
    x, (c, f) = points_in(rng, 300, len(shape)), sides(rng, kind, shape, 300, (2,))
    options = {"kind": kind, "tol": 1e-10, "sign": -1}
    assert error(get(cunufft.nufft1(put(x), put(c), shape, **options)), type1(x, c, shape, -1, kind)) < 1e-10
    assert error(get(cunufft.nufft2(put(x), put(f), shape, **options)), type2(x, f, shape, -1, kind)) < 1e-10
    plan = cunufft.Nufft(put(x), shape, **options)
    forward, backward = get(plan(put(f))), get(plan.adjoint(put(c)))
    assert error(forward, type2(x, f, shape, -1, kind)) < 1e-10
    assert np.vdot(c, forward).real == pytest.approx(np.vdot(backward, f).real, rel=1e-11)


@pytest.mark.parametrize(
    ("sets", "batch"),
    [((3,), (3,)), ((3,), (2, 3)), ((3, 1), (3, 2)), ((1, 3), (2, 1)), ((2,), ()), ((1,), (4,))],
)
def test_leading_axes_broadcast(framework, rng, sets, batch):
    put, get = framework
    x, t, shape = points_in(rng, *sets, 150, 2), points_in(rng, 40, 2), (8, 9)
    c, f = sides(rng, "complex", shape, 150, batch)
    plan = cunufft.Nufft(put(x), shape, tol=1e-9)
    assert error(get(plan(put(f))), type2(x, f, shape)) < 1e-9
    assert error(get(plan.adjoint(put(c))), type1(x, c, shape)) < 1e-9
    assert error(get(cunufft.nufft3(put(x), put(c), put(t), tol=1e-9)), type3(x, c, t)) < 1e-9
    c = c[..., :40]
    assert error(get(cunufft.nufft3(put(t), put(c), put(x), tol=1e-9)), type3(t, c, x)) < 1e-9


def test_type_3_plan(framework, rng):
    put, get = framework
    x, t, c, f = points_in(rng, 200, 2), 5 * points_in(rng, 90, 2), noise(rng, 200), noise(rng, 90)
    plan = cunufft.Nufft(put(x), frequencies=put(t), tol=1e-9)
    assert error(get(plan(put(c))), type3(x, c, t)) < 1e-9
    assert error(get(plan.adjoint(put(f))), type3(t, f, x, -1)) < 1e-9
    assert plan.info["type"] == 3


def test_points_as_columns_and_strided_arrays(framework, rng):
    put, get = framework
    x, f = points_in(rng, 2, 400), noise(rng, 12, 20)
    expected = type2(x.T[::2], f.T[::2], (10, 12))
    for points in (put(x).T[::2], (put(x)[0, ::2], put(x)[1, ::2])):
        assert error(get(cunufft.nufft2(points, put(f).T[::2])), expected) < 1e-6
    line = cunufft.nufft2(put(x)[0], put(f)[0].conj())
    assert error(get(line), type2(x[0, :, None], f[0].conj(), (20,))) < 1e-6


def test_real_strengths_become_complex(framework, rng):
    put, get = framework
    x, c = points_in(rng, 100, 1), noise(rng, 100, dtype="float64")
    assert error(get(cunufft.nufft1(put(x), put(c), np.array([30]))), type1(x, c, (30,))) < 1e-6


def test_options_reach_the_library(framework, rng):
    put, get = framework
    x, c, shape = points_in(rng, 300, 2), noise(rng, 300), (9, 40)
    options = {"modeord": 1, "scale": 0.25, "upsampfac": 2.5, "gpu_method": 1, "kernel_width": 11}
    plan = cunufft.Nufft(put(x), shape, **options)
    assert error(get(plan.adjoint(put(c))), np.fft.ifftshift(type1(x, c, shape)) / 4) < 1e-8
    info = plan.info
    assert (info["method"], info["kernel_width"], info["dim"]) == (1, 11, 2)
    assert 23 <= info["fine_grid"][0] < 100 <= info["fine_grid"][1]
    assert info["bytes"] > 0


def test_double_coordinates_keep_a_long_series_accurate(framework, rng):
    put, get = framework
    x, c, shape = 1e4 * points_in(rng, 300, 1), noise(rng, 300, dtype="complex64"), (2000,)
    assert error(type1(x.astype("float32"), c, shape), type1(x, c, shape)) > 0.1
    found = get(cunufft.nufft1(put(x), put(c), shape, tol=1e-5))
    assert found.dtype == np.complex64
    assert error(found, type1(x, c, shape)) < 1e-5
    t = 1 + points_in(rng, 50, 1) / 1e3
    assert error(get(cunufft.nufft3(put(x), put(c), put(t), tol=1e-4)), type3(x, c, t)) < 1e-4


def test_empty_arrays(framework, rng):
    put, get = framework
    none, some = put(points_in(rng, 0, 2)), put(points_in(rng, 5, 2))
    assert np.array_equal(get(cunufft.nufft1(none, put(noise(rng, 0)), (3, 4))), np.zeros((3, 4)))
    assert cunufft.nufft2(none, put(noise(rng, 3, 4))).shape == (0,)
    assert cunufft.nufft2(some, put(noise(rng, 0, 3, 4))).shape == (0, 5)


def test_a_plan_takes_any_batch_and_keeps_its_points(rng):
    x, shape = points_in(rng, 100, 2), (8, 8)
    given = x.copy()
    plan = cunufft.Nufft(given, shape)
    given[:] = 0
    for batch in [*range(1, 8), 2]:
        f = noise(rng, batch, *shape)
        assert error(plan(f), type2(x, f, shape)) < 1e-6
    assert plan.info["ntransf"] == 2


def test_a_plan_can_be_copied_and_pickled(framework, rng):
    put, get = framework
    x, f = points_in(rng, 100, 1), noise(rng, 12)
    plan = cunufft.Nufft(put(x), 12)
    plan(put(f))
    for other in (copy.deepcopy(plan), pickle.loads(pickle.dumps(plan))):
        assert error(get(other(put(f))), type2(x, f, (12,))) < 1e-6


def test_a_plan_is_freed_without_the_collector(rng):
    plan = cunufft.Nufft(points_in(rng, 10), 4)
    plan(noise(rng, 4))
    handle = weakref.ref(plan._cache.latest.plan)
    gc.disable()
    try:
        del plan
        assert handle() is None
    finally:
        gc.enable()


def test_threads_may_share_a_plan(framework, rng):
    put, get = framework
    x, f = points_in(rng, 2000, 2), noise(rng, 16, 16, 16)
    plan = cunufft.Nufft(put(x), (16, 16), gpu_method=1)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda image: get(plan(put(image))), f))
    assert error(np.array(found), type2(x, f, (16, 16))) < 1e-6


def test_transforms_go_on_after_the_caches_are_released(framework, rng):
    put, get = framework
    x, f = points_in(rng, 500, 1), noise(rng, 64)
    plan = cunufft.Nufft(put(x), 64, gpu_method=1)
    plan(put(f))
    cunufft.release_caches()
    assert error(get(plan(put(f))), type2(x, f, (64,))) < 1e-6
