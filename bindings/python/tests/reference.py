"""The transforms as dense matrices, and random data."""

import numpy as np


def points_in(rng, *shape, dtype="float64"):
    return rng.uniform(-np.pi, np.pi, shape).astype(dtype)


def noise(rng, *shape, dtype="complex128"):
    values = rng.standard_normal(shape)
    return (values + 1j * rng.standard_normal(shape) if "complex" in dtype else values).astype(dtype)


def wavenumbers(shape, kind="complex"):
    """An array of (*modes, dim)."""
    first = {"cosine": 0, "sine": 1}.get(kind)
    axes = [np.arange(n) + (-(n // 2) if first is None else first) for n in shape]
    if kind == "real":
        axes[-1] = np.arange(shape[-1] // 2 + 1)
    return np.stack(np.meshgrid(*axes, indexing="ij"), -1)


def matrix(points, frequencies, sign=1, kind="complex"):
    """An array of (..., frequencies, points)."""
    phases = frequencies.astype(float)[..., :, None, :] * points.astype(float)[..., None, :, :]
    if kind in ("cosine", "sine"):
        return (np.cos if kind == "cosine" else np.sin)(phases).prod(-1)
    return np.exp(1j * sign * phases.sum(-1))


def type3(points, c, frequencies, sign=1, kind="complex"):
    return (matrix(points, frequencies, sign, kind) @ c[..., None])[..., 0]


def type1(points, c, shape, sign=1, kind="complex"):
    k = wavenumbers(shape, kind)
    f = type3(points, c, k.reshape(-1, len(shape)), sign, kind)
    return f.reshape(*f.shape[:-1], *k.shape[:-1])


def type2(points, f, shape, sign=-1, kind="complex"):
    k = wavenumbers(shape, kind)
    if kind == "real":
        f = f * np.where((k[..., -1] == 0) | (2 * k[..., -1] == shape[-1]), 1, 2)
    c = type3(k.reshape(-1, len(shape)), f.reshape(*f.shape[: -len(shape)], -1), points, sign, kind)
    return c.real if kind == "real" else c


def error(found, expected):
    assert found.shape == expected.shape
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def sides(rng, kind, shape, count, batch=()):
    """Random c and f."""
    c = noise(rng, *batch, count, dtype="complex128" if kind == "complex" else "float64")
    modes = wavenumbers(shape, kind).shape[:-1]
    return c, noise(rng, *batch, *modes, dtype="float64" if kind in ("cosine", "sine") else "complex128")
