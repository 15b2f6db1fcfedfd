"""Fixtures that run a test in each framework, on each device. What is missing is reported as skipped."""

import os
from typing import Any, NamedTuple

import numpy as np
import pytest

os.environ.setdefault("JAX_ENABLE_X64", "1")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


class Framework(NamedTuple):
    put: Any
    get: Any


def torch_device(name):
    torch = pytest.importorskip("torch")
    if name == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return torch.device(name)


def jax_device(name):
    jax = pytest.importorskip("jax")
    if name == "gpu" and jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    return jax.devices(name)[0]


def cupy_module():
    cupy = pytest.importorskip("cupy")
    if not cupy.cuda.is_available():
        pytest.skip("CuPy has no GPU")
    return cupy


@pytest.fixture
def cupy():
    return cupy_module()


@pytest.fixture
def cuda():
    return torch_device("cuda")


@pytest.fixture(params=["numpy", "torch-cpu", "jax-cpu", "cupy", "torch-cuda", "jax-gpu"])
def framework(request):
    name, _, place = request.param.partition("-")
    if name == "torch":
        device = torch_device(place)
        import torch

        return Framework(lambda a: torch.tensor(np.array(a), device=device), lambda a: a.numpy(force=True))
    if name == "jax":
        device = jax_device(place)
        import jax

        return Framework(lambda a: jax.device_put(a, device), np.asarray)
    if name == "cupy":
        return Framework(cupy_module().array, lambda a: a.get())
    return Framework(np.array, np.asarray)


@pytest.fixture
def rng():
    return np.random.default_rng(2026)


def pytest_sessionfinish(session):
    """Tells CTest when every test was skipped, which pytest counts as success."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if "skipped" in outcomes and not outcomes.keys() & {"passed", "failed", "error"}:
        session.exitstatus = 77
