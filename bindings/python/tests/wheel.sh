#!/usr/bin/env bash
# Builds a wheel, installs it in a new environment outside the checkout, and tests it there with NumPy.
# Usage: wheel.sh PYTHON SOURCE_DIR
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$2/bindings/python/tests" .

"$1" -m venv environment
environment/bin/pip wheel --quiet --no-deps "$2"
environment/bin/pip install --quiet cunufft-*.whl pytest
unset LD_LIBRARY_PATH PYTHONPATH
environment/bin/pytest tests/test_{arguments,sense,transforms}.py
environment/bin/python - <<'END'
import cunufft._library
cunufft._library.load("libcunufft_xla.so").cunufft_transform_gpu
assert any("site-packages" in line and "libcufft.so" in line for line in open("/proc/self/maps"))
END

# An empty library stands for CUDA 12's cuFFT, which an older PyTorch would have loaded.
"${CC:-cc}" -shared -Wl,-soname,libcufft.so.11 -xc /dev/null -o libcufft.so.11
LD_PRELOAD=$work/libcufft.so.11 environment/bin/python - <<'END'
import cunufft
assert any("site-packages" in line and "libcufft.so.12" in line for line in open("/proc/self/maps"))
END
