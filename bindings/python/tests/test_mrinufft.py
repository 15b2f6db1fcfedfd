"""The backend for mri-nufft."""

import numpy as np
import pytest

from conftest import cupy_module
from reference import error, noise, points_in, type1, type2

mrinufft = pytest.importorskip("mrinufft")
import cunufft.mrinufft  # noqa: E402

SHAPE, COUNT = (10, 12), 400
NORM = np.sqrt(4 * 10 * 12)


@pytest.fixture(params=[None, 0], ids=["host", "gpu"])
def make(request):
    if request.param is not None:
        cupy_module()
    backend = mrinufft.get_operator("cunufft")
    return lambda x, **arguments: backend(x, SHAPE, gpu_device_id=request.param, **arguments)


@pytest.mark.filterwarnings("ignore:data is on gpu")
@pytest.mark.parametrize("framework", ["numpy", "torch-cpu", "cupy", "torch-cuda"], indirect=True)
@pytest.mark.parametrize("uses_maps", [False, True])
def test_operators(make, framework, rng, uses_maps):
    put, get = framework
    x, weights = points_in(rng, COUNT, 2), rng.uniform(0.5, 1, COUNT)
    maps = noise(rng, 3, *SHAPE) if uses_maps else np.ones(SHAPE)
    smaps = put(maps) if uses_maps else None
    operator = make(put(x), n_coils=3, n_batchs=2, smaps=smaps, density=put(weights), eps=1e-9)
    image, y = noise(rng, *operator.img_full_shape), noise(rng, *operator.ksp_full_shape)

    def adjoint(y):
        coils = maps.conj() * type1(x, weights * y, SHAPE) / NORM
        return coils.sum(1, keepdims=True) if uses_maps else coils

    forward, given = type2(x, maps * image, SHAPE) / NORM, put(image)
    found = operator.op(given)
    assert (type(found), found.device) == (type(given), given.device)
    assert error(get(found), forward) < 1e-9
    assert error(get(operator.adj_op(put(y))), adjoint(y)) < 1e-9
    assert error(get(operator.data_consistency(given, put(y))), adjoint(forward - y)) < 2e-9
    with operator.grad_traj_plan():
        assert error(get(operator.op(given)), type2(x, maps.conj() * image, SHAPE, 1) / NORM) < 1e-9


def test_new_samples_and_maps_take_effect(make, rng):
    x, maps, image = points_in(rng, COUNT, 2), noise(rng, 2, *SHAPE), noise(rng, *SHAPE)
    operator = make(x[::-1], n_coils=2, smaps=2 * maps, squeeze_dims=True)
    operator.op(image)
    operator.samples = x
    assert error(operator.op(image), type2(x, 2 * maps * image, SHAPE) / NORM) < 1e-6
    operator.smaps = maps
    assert error(operator.op(image), type2(x, maps * image, SHAPE) / NORM) < 1e-6
    with pytest.raises(ValueError, match="smaps has shape"):
        operator.smaps = maps[:, 1:]


def test_results_go_into_the_callers_arrays(make, rng):
    x, image = points_in(rng, COUNT, 2), noise(rng, *SHAPE)
    operator, y, back = make(x), np.zeros(COUNT, complex), np.zeros(SHAPE, complex)
    operator.op(image, y)
    operator.adj_op(y, back)
    assert error(y, type2(x, image, SHAPE) / NORM) < 1e-6
    assert error(back, type1(x, y, SHAPE) / NORM) < 1e-6


def test_a_gpu_needs_cupy(monkeypatch, rng):
    monkeypatch.setattr(cunufft.mrinufft, "CUPY_AVAILABLE", False)
    with pytest.raises(ImportError, match="needs CuPy"):
        mrinufft.get_operator("cunufft")(points_in(rng, COUNT, 2), SHAPE)


@pytest.mark.parametrize("framework", ["numpy", "torch-cpu", "cupy", "torch-cuda"], indirect=True)
@pytest.mark.filterwarnings("ignore:data is on gpu")
@pytest.mark.parametrize(("batch", "damp"), [(1, 0.7), (2, 0.0)])
def test_our_solver_gives_lsqrs_iterates(make, framework, rng, monkeypatch, batch, damp):
    put, get = framework
    operator = make(points_in(rng, COUNT, 2), smaps=noise(rng, 3, *SHAPE), n_batchs=batch, eps=1e-11)
    y, settings = put(noise(rng, batch, 3, COUNT)), {"damp": damp, "max_iter": 6, "progressbar": False}
    expected = operator.pinv_solver(y, callback=None, **settings)
    monkeypatch.setattr(operator, "op", None)  # Only mri-nufft's loop calls it.
    found = operator.pinv_solver(y, **settings)
    assert (type(found), found.device) == (type(y), y.device)
    assert error(get(found), get(expected)) < 1e-9


@pytest.mark.filterwarnings("ignore:invalid value")
def test_what_our_solver_refuses_goes_to_lsqr(make, rng):
    operator = make(points_in(rng, COUNT, 2), smaps=noise(rng, 2, *SHAPE))
    assert np.isnan(operator.pinv_solver(np.nan * noise(rng, 2, COUNT), max_iter=2, progressbar=False)).all()


def test_pinv_solver_with_estimated_density(make, rng):
    x, image = points_in(rng, 8 * COUNT, 2, dtype="float32"), noise(rng, *SHAPE, dtype="complex64")
    operator = make(x, density=True, squeeze_dims=True)
    y = operator.op(image)
    assert error(operator.adj_op(y), image) < 0.2
    operator.density = None
    assert error(operator.pinv_solver(y, max_iter=30, progressbar=False), image) < 1e-4
