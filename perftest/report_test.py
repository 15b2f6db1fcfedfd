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


def main(perftest: str, library: str) -> None:
    # The library stands in for the peer, through its cuFINUFFT names.
    options = [
        "--device",
        "host",
        "--budget",
        "0",
        "--suite",
        "tolerance",
        "--only",
        "1e-0[23]",
        "--json",
        "-",
    ]
    run = json.loads(subprocess.check_output([perftest, *options, "--against", library]))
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
