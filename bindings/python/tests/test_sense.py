"""The multi-coil operator, its solver and density weights, against dense linear algebra."""

import os
import signal
import threading

import numpy as np
import pytest

import cunufft
from reference import error, matrix, noise, points_in, wavenumbers

SHAPE, COILS, COUNT = (7, 10), 3, 200


@pytest.fixture
def scan(rng):
    """Points, maps, weights, and A as a matrix."""
    x, maps = points_in(rng, COUNT, 2), noise(rng, COILS, *SHAPE)
    fourier = matrix(wavenumbers(SHAPE).reshape(-1, 2), x, -1)
    return x, maps, rng.uniform(0.5, 1, COUNT), np.concatenate([fourier * coil.ravel() for coil in maps])


def test_operators(framework, rng, scan):
    put, get = framework
    x, maps, weights, A = scan
    AHW = A.conj().T * np.tile(weights, COILS)
    S = cunufft.Sense(put(x), put(maps), weights=put(weights), tol=1e-9)
    image, y = noise(rng, 2, *SHAPE), noise(rng, 2, COILS, COUNT)
    assert error(get(S(put(image))), (image.reshape(2, -1) @ A.T).reshape(y.shape)) < 1e-9
    assert error(get(S.adjoint(put(y))), (y.reshape(2, -1) @ AHW.T).reshape(image.shape)) < 1e-9
    assert error(get(S.normal(put(image[0]))), (AHW @ A @ image[0].ravel()).reshape(SHAPE)) < 2e-9


@pytest.mark.parametrize("regularizer", ["identity", "difference"])
def test_solve(framework, rng, scan, regularizer):
    put, get = framework
    x, maps, weights, A = scan
    AHW, y = A.conj().T * np.tile(weights, COILS), noise(rng, COILS, COUNT)
    R = np.eye(A.shape[1])
    if regularizer == "difference":
        D = np.concatenate([np.diff(R.reshape(*SHAPE, -1), axis=axis).reshape(-1, len(R)) for axis in (0, 1)])
        R = D.T @ D
    expected = np.linalg.solve(AHW @ A + 30 * R, AHW @ y.ravel()).reshape(SHAPE)
    S = cunufft.Sense(put(x), put(maps), weights=put(weights), tol=1e-11)
    settings, samples = {"lam": 30, "regularizer": regularizer}, put(y)
    found = S.solve(samples, tolerance=1e-10, **settings)
    assert (type(found), found.device) == (type(samples), samples.device)
    assert error(get(found), expected) < 1e-8

    seen, guess = [], put(1.001 * expected)
    S.solve(samples, guess=guess, progress=lambda *step: seen.append(step), **settings)
    assert seen[0] == (0, pytest.approx(1e-3, rel=1e-3))
    assert np.array_equal(get(guess), 1.001 * expected)


def test_double_coordinates_with_single_values(framework, rng, scan):
    put, get = framework
    x, maps, _, A = scan
    far, image = put(x + 2e5 * np.pi), noise(rng, *SHAPE, dtype="complex64")
    weights = cunufft.density_weights(far, SHAPE)
    S = cunufft.Sense(far, put(maps.astype("complex64")), weights=weights, tol=1e-5)
    samples = S(put(image))
    assert error(get(samples).ravel(), A @ image.ravel()) < 1e-5
    assert error(get(S.solve(samples, tolerance=1e-5)), image) < 1e-3


def test_density_weights_make_the_normal_operator_near_the_identity(framework, rng):
    put, get = framework
    x = np.concatenate([points_in(rng, 6000, 2), points_in(rng, 6000, 2) / 3]).astype("float32")
    points, f = put(x), noise(rng, 12, 20, dtype="complex64")
    weights = cunufft.density_weights(points, f.shape)
    assert error(get(cunufft.nufft1(points, weights * cunufft.nufft2(points, put(f)), f.shape)), f) < 0.1


@pytest.fixture
def solve(rng, scan):
    S, y = cunufft.Sense(*scan[:2]), noise(rng, COILS, COUNT)
    return lambda **arguments: S.solve(y, **arguments)


def test_the_limit_warns_and_gives_the_last_iterate(solve):
    with pytest.warns(RuntimeWarning, match="after 2 iterations") as caught:
        limited = solve(max_iterations=2)
    assert caught[0].filename == __file__
    assert np.array_equal(limited, solve(max_iterations=2, tolerance=0))
    assert np.array_equal(limited, solve(progress=lambda iteration, _: iteration == 2))


def test_an_exception_in_progress_ends_the_solve(solve):
    with pytest.raises(ZeroDivisionError):
        solve(progress=lambda iteration, _: 0 / (iteration - 2))
    assert np.isfinite(solve()).all()


def test_progress_bar(solve, capsys):
    pytest.importorskip("tqdm")
    solve(progress=True, max_iterations=3, tolerance=0)
    assert "3/3" in capsys.readouterr().err


def test_ctrl_c_stops_a_solve(framework, rng):
    put, _ = framework
    # Far too few points, and weights over many decades: this never converges.
    x, weights = points_in(rng, 20000, 2), 10 ** rng.uniform(-12, 0, 20000)
    S = cunufft.Sense(put(x), put(np.ones((1, 128, 128), complex)), weights=put(weights), tol=1e-12)
    y, started = put(noise(rng, 1, 20000)), threading.Event()
    sender = threading.Thread(target=lambda: started.wait(60) and os.kill(os.getpid(), signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    sender.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            S.solve(y, lam=1e-9, tolerance=0, max_iterations=10**6, progress=lambda *_: started.set())
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        sender.join()
        signal.signal(signal.SIGINT, before)
