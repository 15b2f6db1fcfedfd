"""Checks cunufft-perftest's JSON, and what report.py makes of it: report_test.py PERFTEST LIBRARY."""

import importlib.util
import json
import statistics
import subprocess
import sys
import tempfile
from math import isclose
from pathlib import Path

import report

SKIPPED = 77


def measure(perftest: str, library: str, *options: str) -> report.Json:
    """The library stands in for the peer, through its cuFINUFFT names."""
    command = [perftest, "--device", "host", "--budget", "0", "--json", "-", "--against", library, *options]
    run: report.Json = json.loads(subprocess.check_output(command))
    return run


def check_methods(run: report.Json) -> None:
    assert len(run["results"]) == 4
    lines = report.methods(run).splitlines()
    for name, title in report.METHOD_TITLES.items():
        pairs = [(result["runs"][f"peer_{name}"], result["runs"][name]) for result in run["results"]]
        row = f"| {title} | 4 |"
        for keys in (["execute_ms"], ["setpts_ms", "execute_ms"]):
            ratios = [sum(peer[key] for key in keys) / sum(ours[key] for key in keys) for peer, ours in pairs]
            row += f" {statistics.geometric_mean(ratios):.2f}x | {min(ratios):.2f}x |"
        assert row in lines


def check_engines(run: report.Json) -> None:
    plan = run["results"][0]["ours"]["plan"]
    assert (plan["sort"], plan["fft"]) == ("thrust", "cufft")
    assert f"| GM-sort, w={plan['width']}, thrust, cufft |" in report.table(run)


def main(perftest: str, library: str) -> None:
    check_methods(measure(perftest, library, "--suite", "methods", "--only", "1d"))
    engines = ["--method", "gm-sort", "--sort", "thrust", "--fft", "cufft"]
    check_engines(measure(perftest, library, "--modes", "16x16", *engines))

    run = measure(perftest, library, "--suite", "tolerance", "--only", "1e-0[23]")
    results = run["results"]
    assert len(results) == 6
    for result in results:
        peer = result["peer"]
        assert 0 < result["ours"]["error"] <= result["tol"]
        best = min(trial["execute_ms"] for trial in peer["trials"] if trial["error"] <= peer["allowed_error"])
        assert isclose(result["vs_tuned"], best / result["ours"]["execute_ms"])
    speedups = [result["vs_tuned"] for result in results]
    assert isclose(run["summary"]["vs_tuned"]["geometric_mean"], statistics.geometric_mean(speedups))
    assert run["summary"]["vs_tuned"]["worst"] == min(speedups)

    lines = report.table(run).splitlines()
    for result in results:
        (row,) = (line for line in lines if line.startswith(f"| {result['case']} |"))
        assert f"| {result['ours']['execute_ms']:.3f} |" in row and f"| {result['vs_tuned']:.1f}x |" in row

    if importlib.util.find_spec("matplotlib") is None:
        print("The plots need matplotlib.")
        sys.exit(SKIPPED)
    with tempfile.TemporaryDirectory() as folder:
        for against, (axis_label, _) in report.AXES.items():
            image = Path(folder, f"{against}.svg")
            report.plot(run, against, image)
            assert all(
                text in image.read_text() for text in (axis_label, "Type 2, double", "cuFINUFFT, tuned")
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
