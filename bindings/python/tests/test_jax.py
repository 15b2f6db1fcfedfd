"""jit, grad, jvp and vmap."""

import numpy as np
import pytest

import cunufft
from conftest import jax_device
from problems import problems
from reference import error, noise, points_in, type2

jax = pytest.importorskip("jax")
import jax.numpy as jnp  # noqa: E402
from jax.test_util import check_grads  # noqa: E402


@pytest.fixture(params=["cpu", "gpu"], autouse=True)
def device(request):
    with jax.default_device(jax_device(request.param)):
        yield


@problems()
def test_check_grads(rng, problem):
    function, arguments = problem(rng)
    check_grads(jax.jit(function), arguments, order=2, eps=1e-5)


@problems("type1-even", "type2-odd", "real-adjoint", "type3", "sense-adjoint")
def test_numpy_arrays_beside_jaxs(rng, problem):
    function, arguments = problem(rng)
    for index, array in enumerate(arguments):
        found = function(*arguments[:index], jnp.asarray(array), *arguments[index + 1 :])
        assert isinstance(found, jax.Array)
        assert error(found, function(*arguments)) < 1e-11


def test_a_solve_gathers_its_arrays_on_one_device(rng):
    x, maps, y = points_in(rng, 80, 2), noise(rng, 2, 4, 5), noise(rng, 2, 80)
    expected = cunufft.Sense(x, maps, tol=1e-11).solve(y, tolerance=1e-10)
    S = cunufft.Sense(jnp.asarray(x), maps, tol=1e-11)
    for samples in (y, jax.device_put(y, jax.devices("cpu")[0])):
        assert error(S.solve(samples, guess=jnp.zeros((4, 5)), tolerance=1e-10), expected) < 1e-8


@problems("type1-sets", "real2-odd", "type3-adjoint", "sense")
def test_vmap_over_each_argument(rng, problem):
    function, arguments = problem(rng)
    for mapped in [{index} for index in range(len(arguments))] + [set(range(len(arguments)))]:
        members = [
            [jnp.asarray(a * k if i in mapped else a) for i, a in enumerate(arguments)] for k in (1, 0.5)
        ]
        axes = tuple(1 if i in mapped else None for i in range(len(arguments)))
        stacked = [jnp.stack(m, 1) if i in mapped else m[0] for i, m in enumerate(zip(*members, strict=True))]
        assert error(jax.vmap(function, axes)(*stacked), np.stack([function(*m) for m in members])) < 1e-10


def test_hessians_agree(rng):
    x, c = jnp.asarray(points_in(rng, 4, 2)), jnp.asarray(noise(rng, 4))

    def loss(x):
        return jnp.sum(jnp.abs(cunufft.nufft1(x, c, (3, 4), tol=1e-12)) ** 2)

    assert error(jax.jit(jax.hessian(loss))(x), jax.jit(jax.jacrev(jax.grad(loss)))(x)) < 1e-10


def test_there_is_no_round_trip_through_the_host(rng):
    x, f = jnp.asarray(points_in(rng, 50, 2)), jnp.asarray(noise(rng, 6, 6))

    @jax.jit
    @jax.grad
    def gradient(x, f):
        return jnp.sum(cunufft.density_weights(x, (6, 6)) * jnp.abs(cunufft.nufft2(x, f)))

    program = gradient.lower(x, f).as_text()
    assert "custom_call @cunufft_transform" in program
    assert "callback" not in program
    with jax.transfer_guard("disallow"):
        found = gradient(x, f)
    assert np.isfinite(found).all()


def test_an_operator_in_jaxs_own_solver(rng):
    x, maps, y = (jnp.asarray(a) for a in (points_in(rng, 80, 2), noise(rng, 2, 4, 5), noise(rng, 2, 80)))
    S = cunufft.Sense(x, maps, tol=1e-11)
    found = jax.jit(lambda y: jax.scipy.sparse.linalg.cg(S.normal, S.adjoint(y), tol=1e-10)[0])(y)
    assert error(found, S.solve(y, tolerance=1e-10)) < 1e-8
    with pytest.raises(TypeError, match="samples is being differentiated or traced"):
        jax.jit(S.solve)(y)


def test_without_64_bit_types(rng):
    x, f = points_in(rng, 40, 2, dtype="float32"), noise(rng, 5, 6, dtype="complex64")
    with jax.enable_x64(False):
        found = jax.jit(cunufft.nufft2)(x, f)
        gradient = jax.grad(lambda x: cunufft.nufft2(x, jnp.asarray(f)).real.sum())(jnp.asarray(x))
    assert error(found, type2(x, f, (5, 6))) < 1e-5
    assert error(gradient[:, 0], type2(x, -1j * np.arange(-2, 3)[:, None] * f, (5, 6)).real) < 1e-5
