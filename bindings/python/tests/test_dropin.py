"""The cufinufft package on cunufft, each time in a new process.

CUNUFFT_TEST_CUFINUFFT lists folders that each hold a release of it; without it, the installed one is used.
"""

import importlib.util
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

# cufinufft takes any array with CUDA's interface, and this one is in the host device's memory.
TRANSFORM = """
import numpy as np, cufinufft, reference

class Host(np.ndarray):
    __cuda_array_interface__ = property(lambda self: self.__array_interface__)

rng = np.random.default_rng(0)
for real, complex_, tol in [("float32", "complex64", 1e-4), ("float64", "complex128", 1e-9)]:
    x, c = reference.points_in(rng, 2, 100, dtype=real), reference.noise(rng, 100, dtype=complex_)
    f = cufinufft.nufft2d1(*x.view(Host), c.view(Host), (8, 5), eps=tol, modeord=1, gpu_device_id=-100)
    assert reference.error(np.fft.fftshift(f), reference.type1(x.T, c, (8, 5))) < tol
"""


def python(*arguments, folder="", cwd=None):
    inherited = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    path = os.pathsep.join(filter(None, [folder, str(Path(__file__).parent), *inherited]))
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | {"PYTHONPATH": path}, cwd=cwd, capture_output=True, text=True
    )


@pytest.fixture(params=os.environ.get("CUNUFFT_TEST_CUFINUFFT", "").split(os.pathsep), ids=os.path.basename)
def folder(request):
    if not request.param and importlib.util.find_spec("cufinufft") is None:
        pytest.skip("cufinufft is not installed")
    return request.param


def test_a_script(folder, tmp_path):
    (tmp_path / "script.py").write_text(TRANSFORM)
    run = python("-m", "cunufft.dropin", tmp_path / "script.py", folder=folder)
    assert run.returncode == 0, run.stderr


def test_one_call_and_a_struct_that_is_long_enough(folder):
    check = "import ctypes; assert ctypes.sizeof(cufinufft.Plan._default_opts()) == 88"
    run = python(
        "-c", f"import cunufft.dropin; cunufft.dropin.install()\n{TRANSFORM}\n{check}", folder=folder
    )
    assert run.returncode == 0, run.stderr


def test_one_call_after_the_import(folder):
    # The package is imported with functions that all fail, since its own library may not load here.
    late = """
        import sys, unittest.mock
        sys.modules["cufinufft._cufinufft"] = unittest.mock.MagicMock()
        import cufinufft, cunufft.dropin
        cunufft.dropin.install()
    """
    run = python("-c", textwrap.dedent(late) + TRANSFORM, folder=folder)
    assert run.returncode == 0, run.stderr


def test_child_processes_follow(folder, tmp_path):
    (tmp_path / "child.py").write_text(TRANSFORM)
    parent = """
        import multiprocessing, runpy, subprocess, sys
        if __name__ == "__main__":
            subprocess.run([sys.executable, "child.py"], check=True)
            child = multiprocessing.get_context("spawn").Process(target=runpy.run_path, args=["child.py"])
            child.start()
            child.join()
            sys.exit(child.exitcode)
    """
    (tmp_path / "parent.py").write_text(textwrap.dedent(parent))
    run = python("-m", "cunufft.dropin", "parent.py", folder=folder, cwd=tmp_path)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("way", [["program.py"], ["-m", "program"]])
def test_a_program_runs_as_it_would_alone(tmp_path, way):
    (tmp_path / "neighbour.py").write_text("status = 7")
    (tmp_path / "program.py").write_text(
        "import sys, neighbour; print(__name__, sys.argv, sys.path[0]); sys.exit(neighbour.status)"
    )
    alone, inside = (
        python(*prefix, *way, "-x", "1", cwd=tmp_path) for prefix in ([], ["-m", "cunufft.dropin"])
    )
    assert (inside.returncode, inside.stdout) == (7, alone.stdout)


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "script.py"), (["missing.py"], "no script at missing.py")]
)
def test_usage(arguments, message):
    run = python("-m", "cunufft.dropin", *arguments)
    assert run.returncode == 1
    assert message in run.stderr
