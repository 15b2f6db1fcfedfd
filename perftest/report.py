#!/usr/bin/env python3
"""Turns cunufft-perftest's JSON into a Markdown table, or into a plot of throughput."""

import argparse
import json
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]

RATIO_TITLES = {
    "vs_default": "Speed-up over cuFINUFFT's defaults: execute",
    "vs_tuned": "Speed-up over tuned cuFINUFFT: execute",
    "vs_tuned_with_setpts": "Speed-up over tuned cuFINUFFT: setpts and execute",
    "vs_tuned_one_shot": "Speed-up over tuned cuFINUFFT: one-shot call",
    "over_limit": "Execute over the hardware's limit",
    "over_forced": "Execute over the best forced settings",
    "over_forced_with_setpts": "Setpts and execute over the best forced settings",
}

METHOD_TITLES = {"gm": "GM", "gm-sort": "GM-sort", "sm": "SM"}


def plan_name(plan: Json) -> str:
    """As "SM, w=5, thrust, cufft", less the steps that the plan does not take."""
    parts = [plan["method"], plan["width"] and f"w={plan['width']}", plan.get("sort"), plan.get("fft")]
    return ", ".join(filter(None, parts))


# Title, path within a result, and how to print the value.
COLUMNS: list[tuple[str, str, Callable[[Any], str]]] = [
    ("Case", "case", str),
    ("Plan", "ours.plan", plan_name),
    ("Error", "ours.error", "{:.1e}".format),
    ("setpts (ms)", "ours.setpts_ms", "{:.3f}".format),
    ("execute (ms)", "ours.execute_ms", "{:.3f}".format),
    ("Over limit", "over_limit", "{:.1f}x".format),
    ("Over forced", "over_forced", "{:.2f}x".format),
    ("Peer default (ms)", "peer.defaults.execute_ms", "{:.3f}".format),
    ("Peer tuned (ms)", "peer.fastest.execute_ms", "{:.3f}".format),
    ("Speed-up", "vs_tuned", "{:.1f}x".format),
    ("With setpts", "vs_tuned_with_setpts", "{:.1f}x".format),
    ("One-shot", "vs_tuned_one_shot", "{:.1f}x".format),
    ("MiB", "ours.bytes", lambda count: f"{count / 2**20:.1f}"),
    ("Peer MiB", "peer.fastest_with_setpts.bytes", lambda count: f"{count / 2**20:.0f}"),
]

AXES: dict[str, tuple[str, Callable[[Json], float]]] = {
    "tolerance": ("Tolerance", lambda result: result["tol"]),
    "density": ("Points a mode", lambda result: result["points"] / math.prod(result["modes"])),
}

# Label, path within a result, and style.
CURVES = [
    ("cunufft", "ours.points_per_second", "o-C0"),
    ("cuFINUFFT, tuned", "peer.fastest.points_per_second", "s--C1"),
    ("cuFINUFFT, defaults", "peer.defaults.points_per_second", "^:C7"),
]


def lookup(result: Json, path: str) -> Any:  # noqa: ANN401 (JSON is untyped)
    """The value at a dotted path, or None if it was not measured."""
    value: Any = result
    for key in path.split("."):
        value = value.get(key) if value is not None else None
    return value


def markdown(rows: list[list[str]]) -> str:
    """A table whose first row is its heading."""
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def section(run: Json, *tables: list[list[str]]) -> str:
    """The command and device, the tables, and the cases that were not accurate."""
    parts = [f"`{run['command']}` on {run['device']}:\n", *map(markdown, tables)]
    if inaccurate := [result["case"] for result in run["results"] if not result["accurate"]]:
        parts.append(f"Not within tolerance: {'; '.join(inaccurate)}.\n")
    return "\n".join(parts)


def table(run: Json) -> str:
    """A row for each case, and the summary. Empty columns are left out."""
    columns = []
    for title, path, show in COLUMNS:
        values = [lookup(result, path) for result in run["results"]]
        if any(value is not None for value in values):
            columns.append([title, *("-" if value is None else show(value) for value in values)])
    tables = [[list(row) for row in zip(*columns, strict=True)]]
    if run["summary"]:
        rows = [
            [
                RATIO_TITLES[name],
                f"{ratio['geometric_mean']:.2f}x",
                f"{ratio['worst']:.2f}x",
                ratio["worst_case"],
            ]
            for name, ratio in run["summary"].items()
        ]
        tables.append([["Ratio", "Geometric mean", "Worst", "Worst case"], *rows])
    return section(run, *tables)


def methods(run: Json) -> str:
    """A row for each method of `--suite methods`: its speed-ups over the peer's method of the same name."""
    rows = [["Method", "Cases", "Execute: geometric mean", "Worst", "With setpts: geometric mean", "Worst"]]
    for name, title in METHOD_TITLES.items():
        if execute := run["summary"].get(f"{name}_vs_peer"):
            ratios = execute, run["summary"][f"{name}_vs_peer_with_setpts"]
            figures = [f"{ratio[key]:.2f}x" for ratio in ratios for key in ("geometric_mean", "worst")]
            rows.append([title, str(execute["cases"]), *figures])
    if len(rows) == 1:
        sys.exit("report.py: methods needs the JSON of --suite methods with --against")
    return section(run, rows)


TABLES = {"table": table, "methods": methods}


def plot(run: Json, against: str, image: Path) -> None:
    """Points a second in execute, with a panel for each precision and type."""
    from matplotlib.figure import Figure  # the table does without it

    axis_label, position = AXES[against]
    results = sorted(run["results"], key=position)
    precisions, types = (sorted({result[key] for result in results}) for key in ("precision", "type"))
    figure = Figure(figsize=(4.5 * len(types), 3 * len(precisions) + 0.6), layout="constrained")
    panels = figure.subplots(len(precisions), len(types), sharey="row", squeeze=False)
    for precision, row in zip(precisions, panels, strict=True):
        for kind, panel in zip(types, row, strict=True):
            series = [
                result for result in results if (result["precision"], result["type"]) == (precision, kind)
            ]
            for label, path, style in CURVES:
                if measured := [result for result in series if lookup(result, path) is not None]:
                    rates = [lookup(result, path) for result in measured]
                    panel.loglog([position(result) for result in measured], rates, style, label=label)
            panel.set_title(f"Type {kind}, {'single' if precision == 'f32' else 'double'}")
            panel.set_xlabel(axis_label)
            panel.xaxis.set_inverted(against == "tolerance")
            panel.grid(alpha=0.3)
        row[0].set_ylabel("Points a second")
    panels[0][0].legend()
    shapes = sorted({"x".join(map(str, result["modes"])) for result in results})
    figure.suptitle(f"{', '.join(shapes)} modes on {run['device']}")
    figure.savefig(image, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "output", choices=[*TABLES, *AXES], help="a table on standard output, or a plot's x axis"
    )
    parser.add_argument("json", type=Path, help="a file from cunufft-perftest --json")
    parser.add_argument("image", type=Path, nargs="?", help="the plot's file, such as tolerance.png or .svg")
    args = parser.parse_args()
    if (args.output in TABLES) != (args.image is None):
        parser.error("a plot needs an image file, and a table takes none")
    try:
        run = json.loads(args.json.read_bytes())
        if not run["results"]:
            parser.error(f"{args.json} holds no results")
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read {args.json} as cunufft-perftest's JSON: {error}")
    if args.output in TABLES:
        print(TABLES[args.output](run), end="")
    else:
        plot(run, args.output, args.image)


if __name__ == "__main__":
    main()
