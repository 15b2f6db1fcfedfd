"""Times the package end to end on a GPU, beside its peers.

It needs PyTorch, CuPy, mri-nufft, pytorch-finufft, the real cufinufft and a C compiler. Each figure is the
median of repeated runs after a warm-up, and every result is checked against the peer's.
"""

import ctypes
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import cupy
import mrinufft
import numpy as np
import torch
from pytorch_finufft.functional import finufft_type1, finufft_type2
from torch import Tensor

import cunufft
import cunufft.mrinufft
from timing import run, seconds

TOL = 1e-4
CALLS = 50  # Few enough that the GPU's queue never fills, so the clock sees only the host's work.
C_LOOP = """
int repeat(int (*execute)(void*, void*, void*), void* plan, void* c, void* f, int calls) {
  int status = 0;
  while (calls-- > 0) status |= execute(plan, c, f);
  return status;
}
"""


def check(name: str, ours: Any, theirs: Any, bound: float) -> None:
    ours, theirs = (torch.from_dlpack(array).flatten() for array in (ours, theirs))
    error = float((ours - theirs).norm() / theirs.norm())
    if not error < bound:
        raise SystemExit(f"{name}: the results differ by {error:.1e}, which is past {bound:.1e}")


def noise(*shape: int) -> Tensor:
    return torch.randn(shape, dtype=torch.complex64, device="cuda")


def uniform(count: int, dim: int) -> Tensor:
    return (2 * torch.rand(count, dim, device="cuda") - 1) * np.pi


def calls() -> None:
    """The host's time to queue one execute: from Python, with its new output, and from a loop in C."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "loop.so")
        subprocess.run(
            ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", library], input=C_LOOP.encode(), check=True
        )
        repeat = ctypes.CDLL(str(library)).repeat
    repeat.argtypes = [ctypes.c_void_p] * 4 + [ctypes.c_int]

    def python_loop(plan: cunufft.Nufft, f: Any) -> None:
        for _ in range(CALLS):
            plan(f)

    x, f, c = uniform(100_000, 2), noise(256, 256), noise(100_000)
    for name, convert in (("PyTorch", torch.as_tensor), ("CuPy", cupy.asarray)):
        plan: Any = cunufft.Nufft(convert(x), (256, 256), tol=TOL)
        python = seconds(partial(python_loop, plan, convert(f)), wait=False) / CALLS
        native = plan._cache.latest.plan
        c_loop = partial(repeat, native._c.execute, native._handle, c.data_ptr(), f.data_ptr(), CALLS)
        direct = seconds(c_loop, wait=False) / CALLS
        check(name, plan(convert(f)), c, 1e-6)
        print(
            f"Calling a plan, {name}: {python * 1e6:.1f} us; from C {direct * 1e6:.1f} us; "
            f"{(python - direct) * 1e6:.1f} us more"
        )


def sense() -> None:
    """20 steps on a 256 x 256 image, from 32 coils and 402 radial spokes of 512 samples."""
    size, coils, steps = 256, 32, 20
    angles, radii = torch.arange(402) * np.pi / 402, (torch.arange(512) - 256) * np.pi / 256
    points = torch.view_as_real(radii * torch.exp(1j * angles)[:, None]).reshape(-1, 2)
    line = torch.linspace(-1, 1, size)
    plane = torch.complex(*torch.meshgrid(line, line, indexing="ij"))
    offsets = plane - 1.5 * torch.exp(2j * np.pi * torch.arange(coils) / coils)[:, None, None]
    maps = 1 / offsets / torch.linalg.vector_norm(1 / offsets, dim=0)
    image = ((plane.abs() < 0.8).float() - 0.5 * ((plane - 0.2).abs() < 0.3)).to(torch.complex64)
    points, maps, image = points.cuda(), maps.cuda(), image.cuda()
    samples = cunufft.Sense(points, maps)(image)

    def ours() -> Tensor:
        return cunufft.Sense(points, maps, tol=TOL).solve(samples, tolerance=0, max_iterations=steps)

    def through(backend: str, **arguments: Any) -> Any:
        make = mrinufft.get_operator(backend)
        operator = make(cupy.asarray(points), (size, size), n_coils=coils, smaps=cupy.asarray(maps))
        data = cupy.asarray(samples) / float(operator.norm_factor)
        return operator.pinv_solver(data, max_iter=steps, progressbar=False, **arguments)

    # LSQR's iterates are those of conjugate gradients, but for rounding, which the iteration magnifies.
    reference = through("cufinufft")
    check("Sense.solve", ours(), reference, 2e-2)
    print(f"SENSE, our operator, with set-up: {seconds(ours) * 1e3:.2f} ms")
    old = 1e3 * seconds(partial(through, "cufinufft"))
    for name, arguments in (("pinv_solver", {}), ("pinv_solver in mri-nufft's own loop", {"callback": None})):
        job = partial(through, "cunufft", **arguments)
        check(name, job(), reference, 2e-2)
        new = 1e3 * seconds(job)
        print(f"SENSE, {name}, with set-up: {new:.1f} ms; cuFINUFFT {old:.1f} ms; {old / new:.2f}x")


def gradient_ratio(type: int, shape: tuple[int, ...], count: int, batch: int) -> float:
    points, c, f = uniform(count, len(shape)), noise(batch, count), noise(batch, *shape)
    values, cotangent = (c, f) if type == 1 else (f, c)
    columns = points.T.contiguous().requires_grad_()
    points.requires_grad_()
    values.requires_grad_()

    def ours() -> tuple[Tensor, ...]:
        out = (cunufft.nufft1 if type == 1 else cunufft.nufft2)(points, values, shape, sign=1, tol=TOL)
        return tuple(torch.autograd.grad(out, (points, values), cotangent))

    def theirs() -> tuple[Tensor, ...]:
        transform = partial(finufft_type1, output_shape=shape) if type == 1 else finufft_type2
        out = transform(columns, values, isign=1, eps=TOL, modeord=0)
        return tuple(torch.autograd.grad(out, (columns, values), cotangent))

    name = f"Type {type}, {' x '.join(map(str, shape))}, {count} points, batch {batch}"
    found, expected = ours(), theirs()
    check(name, found[0], expected[0].T, 10 * TOL)
    check(name, found[1], expected[1], 10 * TOL)
    new, old = seconds(ours), seconds(theirs)
    print(f"{name}: {new * 1e3:.2f} ms; pytorch-finufft {old * 1e3:.2f} ms; {old / new:.2f}x")
    return old / new


def gradients() -> None:
    """Forward and backward, with gradients for the values and the points, which are uniform."""
    sizes = [
        ((256, 256), 200_000, 1),
        ((256, 256), 200_000, 16),
        ((1024, 1024), 4_000_000, 1),
        ((64, 64, 64), 500_000, 1),
        ((128, 128, 128), 2_000_000, 4),
        ((256, 256, 256), 10_000_000, 1),
    ]
    ratios = [gradient_ratio(type, *size) for size in sizes for type in (1, 2)]
    print(f"Forward and backward, geometric mean: {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    torch.manual_seed(0)
    run(__doc__, calls, sense, gradients)
