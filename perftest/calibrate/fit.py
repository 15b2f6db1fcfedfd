#!/usr/bin/env python3
"""Fits the planner's cost model to the output of cunufft-calibrate: the files named, or standard input.

Prints the text of src/planner/calibration.hpp, and on standard error how well each family fits.
"""

import fileinput
import json
import sys
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares  # type: ignore

Array = NDArray[np.float64]
Sample = dict[str, Any]

# A kernel has its family's constants, except for the terms that depend on its own inner loop, on the shape
# of its accesses, or on how many loads its registers let it keep in flight.
OWN_TERMS = ("path", "weights", "steps", "runs", "cells", "sectors", "streams")

# These passes run near the memory's bandwidth in every family. Left free, they could stand in for other work
# a point, which would then scale wrongly to other GPUs.
PLAIN_TERMS = ("sweeps",)

# A kernel keeps its family's for OWN_TERMS too, unless that is off by this much of a typical sample's time.
NOTICEABLE = 0.02

HEADER = """\
// The cost model's constants: a row for each family of kernels, and then what each kernel has of its own.
// perftest/calibrate/fit.py writes this file, from timings of {gpu}.
#pragma once

#include "planner/cost_model.hpp"

namespace cunufft::calibration {{

using enum term::Term;

// clang-format off
inline constexpr CalibratedRow rows[] = {{
{rows}
}};
// clang-format on

}}  // namespace cunufft::calibration"""


@dataclass
class Model:
    """seconds() of cost_model.cpp."""

    gpu: str
    terms: list[str]
    first_work: int
    first_traffic: int

    def seconds(self, parts: Array) -> Array:
        kinds = np.split(parts, [self.first_work, self.first_traffic], axis=1)
        waits, work, traffic = (kind.sum(axis=1) for kind in kinds)
        return np.asarray(waits + np.cbrt(work**3 + traffic**3))


class Family:
    """Fits the logarithms of the family's constants, and of each kernel's ratios to them."""

    def __init__(self, model: Model, samples: list[Sample]) -> None:
        self.model = model
        self.names, self.kernel = np.unique([s["name"] for s in samples], return_inverse=True)
        self.terms = np.array([s["terms"] for s in samples])
        self.measured = np.array([s["seconds"] for s in samples])
        self.shared = self.terms.any(axis=0)
        own = np.isin(model.terms, OWN_TERMS) if len(self.names) > 1 else False
        self.own = np.array([self.terms[self.kernel == k].any(axis=0) & own for k in range(len(self.names))])

        self.fit()
        self.own &= self.effects() > NOTICEABLE
        self.fit()

    def unpacked(self, logs: Array) -> tuple[Array, Array]:
        """The family's constants, and each kernel's."""
        shared, own = np.zeros(self.shared.shape), np.zeros(self.own.shape)
        shared[self.shared], own[self.own] = np.split(logs, [self.shared.sum()])
        return np.exp(shared), np.exp(shared + own)

    def errors(self, constants: Array) -> Array:
        return np.asarray(np.log(self.model.seconds(self.terms * constants[self.kernel]) / self.measured))

    def fit(self) -> None:
        """A weak pull to 1 decides what the samples leave open. Outliers count less than their square."""
        shared_pull = np.where(np.isin(self.model.terms, PLAIN_TERMS), 1, 0.02)[self.shared]
        pull = np.concatenate([shared_pull, np.full(self.own.sum(), 0.08)])

        def residuals(logs: Array) -> Array:
            return np.concatenate([self.errors(self.unpacked(logs)[1]), pull * logs])

        found = least_squares(residuals, np.zeros(len(pull)), loss="soft_l1", f_scale=0.1, ftol=1e-5)
        self.constants, self.own_constants = self.unpacked(found.x)

    def effects(self) -> Array:
        """How far each kernel's times would move, were a constant of its own the family's."""
        effects = np.zeros(self.own.shape)
        for kernel, term in zip(*np.nonzero(self.own), strict=True):
            constants = self.own_constants.copy()
            constants[kernel, term] = self.constants[term]
            moved = self.errors(constants) - self.errors(self.own_constants)
            effects[kernel, term] = np.sqrt(np.mean(moved[self.kernel == kernel] ** 2))
        return effects

    def rows(self, name: str) -> list[str]:
        def row(name: str, constants: Array, given: NDArray[np.bool_]) -> str:
            pairs = (f"{{{self.model.terms[term]}, {constants[term]:.3g}}}" for term in np.flatnonzero(given))
            return f'    {{"{name}", {{{", ".join(pairs)}}}}},'

        kernels = zip(self.names, self.own_constants, self.own, strict=True)
        return [row(name, self.constants, np.asarray(self.shared)), *(row(*kernel) for kernel in kernels)]


def main() -> None:
    with fileinput.input() as lines:
        entries = list(map(json.loads, lines))
    headings = [entry for entry in entries if "gpu" in entry]
    gpus = dict.fromkeys(heading["gpu"] for heading in headings)
    model = Model(**headings[0] | {"gpu": " and ".join(gpus)})
    by_family: dict[str, list[Sample]] = defaultdict(list)
    for entry in entries:
        if "gpu" not in entry:
            by_family[entry["family"]].append(entry)

    rows = []
    for name, members in sorted(by_family.items()):
        family = Family(model, members)
        scatter = np.sqrt(np.mean(family.errors(family.own_constants) ** 2))
        print(f"{name:36} {len(members):5} samples, off by {scatter:4.0%}", file=sys.stderr)
        rows += family.rows(name)
    print(HEADER.format(gpu=model.gpu, rows="\n".join(rows)))


if __name__ == "__main__":
    main()
