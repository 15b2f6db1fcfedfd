"""Runs the `cufinufft` package, and all that is built on it, on cunufft. No file is changed.

python -m cunufft.dropin script.py [ARGUMENT ...]
python -m cunufft.dropin -m module [ARGUMENT ...]
"""

import ctypes
import os
import runpy
import sys
from ctypes import c_double, c_float, c_int, c_int64, c_void_p
from types import ModuleType
from typing import Any

from ._library import CUFINUFFT_FIELDS, declare, library

__all__ = ["install"]

_LOADER = "cufinufft._cufinufft"
_FOR_CHILDREN = os.path.join(os.path.dirname(__file__), "_dropin_path")


class _Opts(ctypes.Structure):
    _fields_ = CUFINUFFT_FIELDS


def _bindings() -> dict[str, Any]:
    """What the package takes from the module that loads its library.

    The option struct is among them, so a package whose own is shorter than the library's gets the right one.
    """
    opts, at, xyz = ctypes.POINTER(_Opts), c_void_p, [c_void_p] * 3
    names = {
        "lib": library,
        "NufftOpts": _Opts,
        "_default_opts": declare("cufinufft_default_opts", opts, returns=None),
    }
    for f, real in (("", c_double), ("f", c_float)):
        names |= {
            f"_make_plan{f}": declare(
                f"cufinufft{f}_makeplan", c_int, c_int, at, c_int, c_int, real, at, opts
            ),
            f"_set_pts{f}": declare(f"cufinufft{f}_setpts", at, c_int64, *xyz, c_int, *xyz),
            f"_exec_plan{f}": declare(f"cufinufft{f}_execute", at, at, at),
            f"_destroy_plan{f}": declare(f"cufinufft{f}_destroy", at),
        }
    return names


def install() -> None:
    """Make `cufinufft` 2.4 or 2.5 run on cunufft in this process, whether or not it is imported yet.

    Python processes that this one starts afterwards follow, through PYTHONPATH. Plans that already exist stay
    on the library that made them.
    """
    bindings = _bindings()
    vars(sys.modules.setdefault(_LOADER, ModuleType(_LOADER))).update(bindings)
    if planner := sys.modules.get("cufinufft._plan"):
        vars(planner).update(bindings)
    if _FOR_CHILDREN not in sys.path:
        # multiprocessing hands on sys.path, whose first entry belongs to the script.
        sys.path.insert(0 if sys.flags.safe_path else 1, _FOR_CHILDREN)
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [_FOR_CHILDREN, os.getenv("PYTHONPATH")]))


def _main(arguments: list[str]) -> None:
    install()
    match arguments:
        case ["-m", module, *_]:
            sys.argv = arguments[1:]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_] if not script.startswith("-"):
            if not os.path.exists(script):
                sys.exit(f"cunufft.dropin: there is no script at {script}")
            sys.argv = arguments
            if not sys.flags.safe_path:
                sys.path[0] = os.path.dirname(os.path.realpath(script))
            runpy.run_path(script, run_name="__main__")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    _main(sys.argv[1:])
