#!/usr/bin/env python3
"""Fits the planner's cost model to the output of cunufft-calibrate.

Prints the text of src/plan/calibration.hpp, and on standard error how well each row fits.
"""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares  # type: ignore

Array = NDArray[np.float64]
Sample = dict[str, Any]

# A row is the latency's constant, four for compute and four for memory. Fits start from what instruction
# counts and profiles suggest, by the last word of the family's name.
GUESSES = {
    "RW": [8, 0.2, 6, 30, 2, 2, 2, 2.5, 1.3],
    "GM": [7, 1, 0.3, 0.3, 1, 1, 1, 1, 2],
    "GM-sort": [7, 1, 0.2, 0.2, 0.5, 0.5, 3, 3, 1.5],
    "SM": [10, 1, 0.2, 0.5, 2, 1, 3, 2, 1.3],
    "FFT": [3, 0.03, 1, 1, 1, 1.6, 1.6, 1, 0.6],
}

HEADER = """\
// The cost model's constants, one row for each variant. perftest/calibrate/fit.py writes this file.
// Measured on one {device}.
#pragma once

#include "planner/cost_model.hpp"

namespace cunufft {{

// clang-format off
inline constexpr Calibration calibration[] = {{
{rows}
}};
// clang-format on
static_assert(std::size(calibration) == variant_count, "the variants have changed: calibrate again");

}}  // namespace cunufft"""


class Samples:
    def __init__(self, samples: list[Sample]) -> None:
        self.terms = np.array([[s["latency"], *s["compute"], *s["memory"]] for s in samples])
        self.serial = np.array([s["serial"] for s in samples])
        self.seconds = np.array([s["seconds"] for s in samples])

    def errors(self, constants: Array) -> Array:
        """The logarithm of the modelled time over the measured one; see seconds() in cost_model.cpp."""
        parts = self.terms * constants
        overlapped = np.hypot(parts[:, 1:5].sum(axis=1), parts[:, 5:].sum(axis=1))
        return np.asarray(np.log((parts[:, 0] + self.serial + overlapped) / self.seconds))

    def fit(self, prior: Array, stiffness: float) -> Array:
        """The prior decides what the samples leave open. Outliers count less than their square."""

        def residuals(logs: Array) -> Array:
            return np.concatenate([self.errors(np.exp(logs)), stiffness * (logs - np.log(prior))])

        return np.asarray(np.exp(least_squares(residuals, np.log(prior), loss="soft_l1", f_scale=0.1).x))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="the output of one or more runs on the same GPU")
    lines = [json.loads(line) for file in parser.parse_args().files for line in file.read_text().splitlines()]

    by_variant: dict[int, list[Sample]] = defaultdict(list)
    by_family: dict[str, list[Sample]] = defaultdict(list)
    for sample in lines[1:]:
        if "variant" in sample:
            by_variant[sample["variant"]].append(sample)
            by_family[sample["family"]].append(sample)
    if missing := sorted(set(range(lines[0]["variants"])) - by_variant.keys()):
        sys.exit(f"variants {missing} have no samples: calibrate for longer")

    priors = {
        family: Samples(samples).fit(np.array(GUESSES.get(family.split()[-1], [2.0] * 9)), 0.1)
        for family, samples in by_family.items()
    }
    rows = []
    for _, samples in sorted(by_variant.items()):
        name, measured = samples[0]["name"], Samples(samples)
        constants = measured.fit(priors[samples[0]["family"]], 0.1)
        scatter = np.sqrt(np.mean(measured.errors(constants) ** 2))
        print(f"{name:36} {len(samples):5} samples, off by {scatter:4.0%}", file=sys.stderr)
        text = [f"{constant:.3g}" for constant in constants * measured.terms.any(axis=0)]
        rows.append(f"    {{{text[0]}, {{{', '.join(text[1:5])}}}, {{{', '.join(text[5:])}}}}},  // {name}")
    print(HEADER.format(device=lines[0]["device"], rows="\n".join(rows)))


if __name__ == "__main__":
    main()
