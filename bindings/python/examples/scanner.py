"""What the examples share: objects to scan, a trajectory, and a way to draw an image."""

from math import pi

import torch
from matplotlib.axes import Axes
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def pixels(size: int) -> Tensor:
    """Each pixel's place, as a complex number in the square from -1 - i to 1 + i."""
    line = torch.linspace(-1, 1, size, device=DEVICE)
    return torch.complex(*torch.meshgrid(line, line, indexing="ij"))


def phantom(size: int) -> Tensor:
    """A head of random ellipses, in a bright skull."""
    z = pixels(size).cpu()  # Drawing takes many tiny steps, which a GPU would only slow.

    def ellipse(w: Tensor, a: float | Tensor, b: float | Tensor) -> Tensor:
        radius = torch.hypot(w.real / a, w.imag / b)
        return torch.sigmoid((1 - radius) * min(a, b) * size * 1.5)

    image = ellipse(z, 0.92, 0.74) - 0.6 * ellipse(z, 0.85, 0.67)
    for u, v, angle, a, b, shade in torch.rand(12, 6):
        w = (z - torch.complex(1.1 * u - 0.55, 0.8 * v - 0.4)) * torch.exp(1j * pi * angle)
        image += (0.6 * shade - 0.25) * ellipse(w, 0.04 + 0.2 * a, 0.03 + 0.08 * b)
    return image.to(DEVICE, torch.complex64)


def radial(spokes: int, length: int) -> Tensor:
    """Points of shape (spokes * length, 2), on lines through the centre of k-space."""
    angles = torch.arange(spokes, device=DEVICE) * pi / spokes
    radii = (torch.arange(length, device=DEVICE) + 0.5) * 2 * pi / length - pi
    return torch.view_as_real(radii * torch.exp(1j * angles)[:, None]).reshape(-1, 2)


def error(image: Tensor, truth: Tensor) -> Tensor:
    return ((image - truth).abs().square().sum() / truth.abs().square().sum()).sqrt()


def show(axes: Axes, image: Tensor, title: str) -> None:
    axes.imshow(image.abs().numpy(force=True), cmap="gray", vmin=0, vmax=1)
    axes.set_title(title)
    axes.set_axis_off()
