"""The examples run, gain what they claim, and draw it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("torch")
image = pytest.importorskip("matplotlib.image")


@pytest.mark.parametrize(("name", "least_gain"), [("reconstruction", 3), ("trajectory", 1.5)])
def test_example(tmp_path, name, least_gain):
    script, picture = Path(__file__).parents[1] / "examples" / f"{name}.py", tmp_path / "picture.png"
    run = subprocess.run([sys.executable, script, picture], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    before, after = map(float, re.findall(r"\d+\.\d+", run.stdout))
    assert before > least_gain * after
    assert image.imread(picture).std() > 0.1
