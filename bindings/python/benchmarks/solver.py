"""Times 20 iterations of the solver on a GPU, beside the same iterations over cuFINUFFT.

It needs PyTorch, CuPy, mri-nufft and the real cufinufft. A solve includes its right-hand side. A peer with a
choice of settings gets the loosest that keep the image's error within 3% of ours.
"""

from collections.abc import Callable, Iterable
from functools import partial
from math import pi
from typing import Any, NamedTuple

import cufinufft
import cupy
import mrinufft
import torch
from mrinufft.operators import MRIFourierCorrected, MRISubspace
from torch import Tensor

import cunufft
from timing import run, seconds

STEPS, LAM, MARGIN = 20, 0.01, 1.03
TOLS = 1e-2, 1e-3, 1e-4
READOUT = 8192  # Samples in an arm of the spiral.
GOLDEN = pi * (3 - 5**0.5)

Solve = Callable[[], Tensor]
Setup = Callable[[], Solve]


class Scan(NamedTuple):
    points: Tensor
    maps: Tensor
    weights: Tensor
    truth: Tensor
    samples: Tensor
    model: dict[str, Any]

    def error(self, solve: Solve) -> float:
        return float((solve().reshape(self.truth.shape) - self.truth).norm() / self.truth.norm())


def places(shape: tuple[int, ...]) -> Tensor:
    return torch.stack(torch.meshgrid(*(torch.linspace(-1, 1, n) for n in shape), indexing="ij"), -1)


def phantom(shape: tuple[int, ...], shift: float = 0.3) -> Tensor:
    """A shaded ball, with a bright and a dark one inside it."""
    outer, bright, dark = ((places(shape) - centre).norm(dim=-1) for centre in (0, shift, -shift))
    tissue = (outer < 0.85) * (0.5 + 0.5 * (-2 * outer**2).exp() + 0.4 * (bright < 0.25) - 0.4 * (dark < 0.2))
    return tissue * torch.exp(0.5j * places(shape).prod(-1))


def acquire(points: Tensor, truth: Tensor, coils: int, **model: Any) -> Scan:
    """The coils stand in a ring, and their powers sum to 1."""
    shape = tuple(truth.shape[-points.shape[1] :])
    plane = torch.view_as_complex(places(shape)[..., -2:].contiguous())
    maps = torch.stack(
        [1 / (plane - 1.5 * torch.exp(2j * pi * coil / coils)) for coil in torch.arange(coils)]
    )
    maps /= torch.linalg.vector_norm(maps, dim=0)
    points, maps, truth = points.cuda(), maps.cuda(), truth.cuda()
    model = {name: array.contiguous().cuda() for name, array in model.items()}
    weights = cunufft.density_weights(points, shape, iterations=30)
    return Scan(points, maps, weights, truth, cunufft.Sense(points, maps, **model)(truth), model)


def radial(spokes: int, length: int, dim: int) -> Tensor:
    index = torch.arange(spokes, dtype=torch.float64)
    height = (index + 0.5) / spokes * (dim == 3)
    ring = torch.polar((1 - height**2).sqrt(), GOLDEN * index)
    directions = torch.stack([height, ring.real, ring.imag], -1)[:, None, -dim:].float()
    return (directions * ((torch.arange(length) + 0.5) * 2 * pi / length - pi)[:, None]).reshape(-1, dim)


def conjugate_gradients(normal: Callable[[Tensor], Tensor], rhs: Tensor) -> Tensor:
    """It never waits for the GPU."""
    x, r, p = torch.zeros_like(rhs), rhs, rhs
    power = torch.vdot(r.ravel(), r.ravel()).real
    for _ in range(STEPS):
        q = normal(p).add(p, alpha=LAM)
        step = power / torch.vdot(p.ravel(), q.ravel()).real
        x, r = x + step * p, r - step * q
        power, before = torch.vdot(r.ravel(), r.ravel()).real, power
        p = r + power / before * p
    return x


def ours(scan: Scan, tol: float) -> Solve:
    S = cunufft.Sense(scan.points, scan.maps, weights=scan.weights, tol=tol, **scan.model)
    return partial(S.solve, scan.samples, lam=LAM, tolerance=0, max_iterations=STEPS)


def toeplitz_in_pytorch(scan: Scan, tol: float, is_tuned: bool) -> Solve:
    """Tuned, it has a real spectrum, multiplies in place, and does not normalise the inverse FFT."""
    shape, columns = scan.truth.shape, scan.points.T.contiguous()
    grid, axes = tuple(2 * n for n in shape), tuple(range(1, len(shape) + 1))
    kernel = cufinufft.Plan(1, grid, eps=tol, isign=1, modeord=1)
    adjoint = cufinufft.Plan(1, tuple(shape), n_trans=len(scan.maps), eps=tol, isign=1)
    for plan in (kernel, adjoint):
        plan.setpts(*columns)
    spectrum = torch.fft.fftn(kernel.execute(scan.weights + 0j), norm="forward" if is_tuned else "backward")
    spectrum = spectrum.real.contiguous() if is_tuned else spectrum
    conjugates, crop = scan.maps.conj().resolve_conj(), (slice(None), *map(slice, shape))

    def normal(x: Tensor) -> Tensor:
        padded = torch.fft.fftn(scan.maps * x, grid, axes)
        product = padded.mul_(spectrum) if is_tuned else padded * spectrum
        images = torch.fft.ifftn(product, dim=axes, norm="forward" if is_tuned else "backward")
        return (conjugates * images[crop]).sum(0)

    return lambda: conjugate_gradients(
        normal, (conjugates * adjoint.execute(scan.weights * scan.samples)).sum(0)
    )


def in_mri_nufft(scan: Scan, tol: float, segments: int = 0) -> Solve:
    """With all coils in one transform and the maps on the GPU, which is faster than its defaults."""
    coils, *shape = scan.maps.shape
    fourier = mrinufft.get_operator("cufinufft")(
        cupy.asarray(scan.points),
        tuple(shape),
        density=cupy.asarray(scan.weights),
        smaps=cupy.asarray(scan.maps),
        n_coils=coils,
        n_trans=coils,
        eps=tol,
    )
    samples, scale = scan.samples, float(fourier.norm_factor)
    if segments:
        # Its field has the other sign.
        field, times = cupy.asarray(-scan.model["field"]), cupy.asarray(scan.model["times"][:READOUT])
        factors = {"name": "svd", "L": segments}
        operator = MRIFourierCorrected(fourier, field, times, interpolator=factors)
    else:
        operator = MRISubspace(fourier, cupy.asarray(scan.model["basis"]))
        samples = samples.reshape(1, coils, operator.n_frames, -1).permute(2, 0, 1, 3).contiguous()

    def back(values: Any, factor: float) -> Tensor:
        return factor * torch.from_dlpack(operator.adj_op(values)).reshape(scan.truth.shape)

    def normal(x: Tensor) -> Tensor:
        return back(operator.op(cupy.asarray(x)), scale**2)

    return lambda: conjugate_gradients(normal, back(cupy.asarray(samples), scale))


def race(name: str, scan: Scan, tol: float, *peers: Iterable[tuple[str, Setup]]) -> None:
    """Each peer's settings go from the loosest to the finest."""

    def measure(label: str, setup: Setup, solve: Solve) -> tuple[float, float]:
        times = seconds(solve), seconds(lambda: setup()())
        alone, whole = (f"{1e3 * time:.2f} ms" for time in times)
        print(f"  {label}: error {scan.error(solve):.4f}; {alone}; with set-up {whole}")
        return times

    info = cunufft.Sense(scan.points, scan.maps, tol=tol, **scan.model).info
    print(f"{name}: {tuple(scan.truth.shape)}, {len(scan.maps)} coils, {len(scan.points)} points")
    solve = ours(scan, tol)
    own = measure(
        f"cunufft, tol {tol:g}, {info['normal']}, {info['segments']} segments",
        partial(ours, scan, tol),
        solve,
    )
    bound = MARGIN * scan.error(solve)
    for settings in peers:
        for label, setup in settings:
            solve = setup()
            if scan.error(solve) <= bound:
                theirs = measure(label, setup, solve)
                print(f"    Ratio: {theirs[0] / own[0]:.1f}x; with set-up {theirs[1] / own[1]:.1f}x")
                break
        else:
            raise SystemExit(f"{name}: the peer's error stays at {scan.error(solve):.4f}, past {bound:.4f}")


def plain_scan(dim: int) -> Scan:
    if dim == 2:
        return acquire(radial(402, 512, 2), phantom((256, 256)), 32)
    return acquire(radial(20_000, 384, 3), phantom((192, 192, 192)), 8)


def spiral_scan() -> Scan:
    """16 arms of 20 ms, in a field from -60 to 120 Hz."""
    shape, along = (256, 256), torch.arange(READOUT) / READOUT
    turns = 8 * along.sqrt() + torch.arange(16)[:, None] / 16
    points = torch.view_as_real(pi * along.sqrt() * torch.exp(2j * pi * turns)).reshape(-1, 2)
    bump = (-4 * (places(shape) - 0.3).square().sum(-1)).exp()
    return acquire(points, phantom(shape), 16, times=(0.02 * along).repeat(16), field=180 * bump - 60)


def subspace_scan() -> Scan:
    """1,000 frames of one spoke, and the 5 leading components of recoveries from inversion."""
    recoveries = 1 - 2 * (-torch.linspace(0, 4, 1000) / torch.linspace(0.1, 3, 100)[:, None]).exp()
    basis = torch.linalg.svd(recoveries, full_matrices=False)[2][:5] * 1000**0.5
    truth = torch.stack([phantom((256, 256), 0.35 - 0.05 * c) / (1 + c) for c in range(5)])
    return acquire(radial(1000, 512, 2), truth, 16, basis=basis)


def sense() -> None:
    for dim in (2, 3):
        scan = plain_scan(dim)
        peer = partial(toeplitz_in_pytorch, scan)
        plain = [("Toeplitz in PyTorch, tol 0.0001", partial(peer, 1e-4, False))]
        race(
            "SENSE",
            scan,
            1e-4,
            plain,
            [(f"The same, tuned, tol {t:g}", partial(peer, t, True)) for t in TOLS],
        )


def off_resonance() -> None:
    scan = spiral_scan()
    settings = [(tol, count) for count in range(4, 12) for tol in TOLS[:2]]
    race(
        "Off-resonance",
        scan,
        1e-2,
        ((f"mri-nufft, tol {t:g}, {n} segments", partial(in_mri_nufft, scan, t, n)) for t, n in settings),
    )


def subspace() -> None:
    scan = subspace_scan()
    race("Subspace", scan, 1e-2, ((f"mri-nufft, tol {t:g}", partial(in_mri_nufft, scan, t)) for t in TOLS))


if __name__ == "__main__":
    run(__doc__, sense, off_resonance, subspace)
