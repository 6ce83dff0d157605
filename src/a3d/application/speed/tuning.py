"""Compiles units of a3d's build for a fast processor, without changing what they compute.

The units are given as the front end emitted them, so their macros and layouts stay those of the
rest of the build. Products and sums are still rounded one by one.
"""

import re
from pathlib import Path

_LEVEL = "x86-64-v3"
"""Every x86-64 server since 2015 has it, so a package's programs run on other machines too."""
_NEEDS = {"avx2", "bmi1", "bmi2", "f16c", "fma", "movbe", "abm"}
_GENERIC = re.compile(
    r' "target-cpu"="x86-64" "target-features"="\+cmov,\+cx8,\+fxsr,\+mmx,\+sse,\+sse2,\+x87"'
    r' "tune-cpu"="generic"'
)
_VECTOR_IN_SIGNATURE = re.compile(
    r"^(define|declare) (?!.*@llvm\.).*<(?!2 x float>)\d+ x ", re.MULTILINE
)


def tune(ir: str) -> tuple[str, list[str]]:
    """A unit's IR, and the options to add when it is compiled.

    A function for which the build chose a processor keeps that one.
    """
    # With wider registers, a function would pass its vectors in other places than its callers.
    if _VECTOR_IN_SIGNATURE.search(ir) or not _GENERIC.search(ir) or not has_level():
        return ir, ["-O3"]
    return _GENERIC.sub("", ir), ["-O3", f"-march={_LEVEL}", "-mtune=native"]


def has_level() -> bool:
    """Whether this machine can run what is tuned for that level."""
    with Path("/proc/cpuinfo").open(encoding="utf-8") as lines:
        flags = next((line for line in lines if line.startswith("flags")), "")
    return set(flags.split()) >= _NEEDS
