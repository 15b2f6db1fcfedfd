"""Runs clang-tidy on each source file of a build, once. Usage: tidy.py BUILD_DIR [FILE...]"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def clang_flags(command: str, source: Path) -> list[str]:
    """Keeps what decides a file's meaning, which GCC, nvcc and clang all spell alike."""
    compiler, *words = shlex.split(command.replace("-isystem ", "-isystem").replace("-isystem=", "-isystem"))
    flags = [word for word in words if word.startswith(("-D", "-I", "-isystem", "-std="))]
    if source.suffix != ".cu":
        return flags
    toolkit = Path(compiler).resolve().parents[1]
    return [
        *flags,
        "-xcuda",
        "--cuda-host-only",
        f"--cuda-path={toolkit}",
        f"-isystem{toolkit}/include/cccl",
        "-Wno-unknown-cuda-version",
    ]


def tidy(source: Path, command: str) -> bool:
    arguments = ["clang-tidy-22", "--quiet", str(source), "--", *clang_flags(command, source)]
    run = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        print(run.stdout + run.stderr, flush=True)
    return run.returncode == 0


def command_for(source: Path, commands: dict[Path, str]) -> str:
    """A file of a unity build takes the command of the unit that includes it."""
    for unit, command in commands.items():
        if unit == source or f'#include "{source}"' in unit.read_text():
            return command
    sys.exit(f"{source} is not part of this build")


def main(build_dir: str, *files: str) -> int:
    database = json.loads(Path(build_dir, "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in database}
    if files:
        commands = {source: command_for(source, commands) for source in map(Path.resolve, map(Path, files))}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(tidy, commands.keys(), commands.values()))
    print(f"clang-tidy: {clean} of {len(commands)} files are clean")
    return 0 if clean == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
