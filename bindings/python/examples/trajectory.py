"""Learns a k-space trajectory by gradient descent through a reconstruction, and draws the result.

Usage: trajectory.py [PICTURE]. It runs on a GPU if PyTorch has one.
"""

import sys

import torch
from matplotlib.figure import Figure
from torch import Tensor

import cunufft
from scanner import error, phantom, radial, show

SIZE, SPOKES, LENGTH, STEPS = 48, 10, 72, 120


def reconstruct(points: Tensor, images: Tensor) -> Tensor:
    """Scans the images, and takes five steps of conjugate gradients towards each."""

    def dot(a: Tensor, b: Tensor) -> Tensor:
        return (a.conj() * b).real.sum((-2, -1), keepdim=True)

    A = cunufft.Nufft(points, (SIZE, SIZE), tol=1e-4, scale=1 / SIZE)
    estimate = torch.zeros_like(images)
    direction = residual = A.adjoint(A(images))
    for _ in range(5):
        product, power = A.adjoint(A(direction)), dot(residual, residual)
        length = power / dot(direction, product)
        estimate, residual = estimate + length * direction, residual - length * product
        direction = residual + dot(residual, residual) / power * direction
    return estimate


torch.manual_seed(0)
start = radial(SPOKES, LENGTH)
points = start.clone().requires_grad_()
optimizer = torch.optim.Adam([points], lr=0.02)
for _ in range(STEPS):
    images = torch.stack([phantom(SIZE) for _ in range(2)])
    bending = points.reshape(SPOKES, LENGTH, 2).diff(2, 1).square().mean()  # A scanner's slew rate.
    loss = error(reconstruct(points, images), images) + 3 * bending
    optimizer.zero_grad()
    torch.autograd.backward(loss)
    optimizer.step()

unseen = phantom(SIZE)
figure = Figure(figsize=(11, 3), layout="constrained")
panels = figure.subplots(1, 4).reshape(2, 2)
for name, trajectory, (left, right) in zip(
    ("Radial", "Learnt"), (start, points.detach()), panels, strict=True
):
    image = reconstruct(trajectory, unseen)
    print(f"{name} trajectory, on a new object: error {error(image, unseen):.3f}")
    rows, columns = trajectory.reshape(SPOKES, LENGTH, 2).numpy(force=True).T
    left.plot(columns, rows, color="tab:blue", linewidth=1)
    left.set(title=f"{name} trajectory", aspect=1, xlim=(-3.3, 3.3), ylim=(-3.3, 3.3), xticks=[], yticks=[])
    show(right, image, f"Error {error(image, unseen):.1%}")
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "trajectory.png")
