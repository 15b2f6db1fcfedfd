"""The benchmarks' clock and command line."""

import argparse
import statistics
import time
import warnings
from collections.abc import Callable

import torch

import cunufft


def seconds(job: Callable[[], object], *, wait: bool = True, budget: float = 0.2) -> float:
    job()
    times: list[float] = []
    while len(times) < 3 or sum(times) < budget:
        torch.cuda.synchronize()
        start = time.perf_counter()
        job()
        if wait:
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def run(description: str | None, *jobs: Callable[[], None]) -> None:
    """Runs the job that the command line names, or all of them."""
    by_name = {job.__name__: job for job in jobs}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", choices=by_name)
    only = parser.parse_args().only
    warnings.filterwarnings("ignore", module="mrinufft")
    print(f"{torch.cuda.get_device_name()}, cunufft {cunufft.__version__}")
    for job in [by_name[only]] if only else jobs:
        job()
