"""Has the Makefile build the library and the command, and puts them into the wheel.

The Makefile's variables come from the environment, as in `CUDA=1 pip install .`.
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

LIBRARY = "libfruitmetrics.dylib" if sys.platform == "darwin" else "libfruitmetrics.so"


class MakeHook(BuildHookInterface):  # type: ignore[misc, type-arg, unused-ignore]
    """The wheel suits any Python 3 on one platform, since it holds no extension module."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """An editable install uses the checkout's own build, which `make` then keeps fresh."""
        editable = version == "editable"
        build = Path("build" if editable else "build/python")
        library, command = build / "lib" / LIBRARY, build / "bin" / "fruitmetrics"
        make = [os.environ.get("MAKE", "make"), f"-j{os.cpu_count() or 1}", f"BUILD={build}"]
        flags = {} if editable else {"CFLAGS": "-O2"}
        environment = {**flags, **os.environ, "MAKEFLAGS": ""}
        subprocess.run([*make, library, command], cwd=self.root, env=environment, check=True)

        # Only auditwheel may promise that a wheel is "manylinux".
        platform = next(tag for tag in platform_tags() if not tag.startswith(("many", "musl")))
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["shared_scripts"][str(command)] = command.name
        if not editable:
            real = Path(self.root, library).resolve()
            build_data["force_include"][str(real)] = f"fruitmetrics/{LIBRARY}"
