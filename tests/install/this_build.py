"""The build that the tests belong to, for those that make another like it."""
import os
import re
from pathlib import Path

BUILD = Path(os.environ["MODQCD_BUILD"])
CMAKE = Path(os.environ["MODQCD_CMAKE"])
VERSION = os.environ["MODQCD_VERSION"]


def settings_of_this_build():
    names = ("Kokkos_DIR|MPI_CXX_COMPILER|HDF5_ROOT|HDF5_C_COMPILER_EXECUTABLE|CMAKE_PREFIX_PATH|"
             r"CMAKE_GENERATOR|MODQCD_(ARCH|FETCH|PRECOMPILE|UNITY|WERROR)|"
             r"FETCHCONTENT_SOURCE_DIR_\w+")
    cache = (BUILD / "CMakeCache.txt").read_text(encoding="utf-8")
    return [f"-D{line}" for line in cache.splitlines() if re.match(f"({names}):", line)]
