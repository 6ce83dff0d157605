"""Amounts of an FPGA's resources."""

from pydantic import NonNegativeInt

from a3d.support.records import Record

WORDS = {
    "luts": "LUTs",
    "registers": "flip-flops",
    "dsps": "DSP blocks",
    "block_rams": "block RAMs",
    "ultra_rams": "URAMs",
}


class Resources(Record):
    """What a design uses, or what a board has."""

    luts: NonNegativeInt = 0
    registers: NonNegativeInt = 0
    """Flip-flops."""
    dsps: NonNegativeInt = 0
    block_rams: NonNegativeInt = 0
    """Of 18 Kb in ECP5, and of 36 Kb in UltraScale+."""
    ultra_rams: NonNegativeInt = 0

    def amounts(self) -> dict[str, int]:
        """By the name of each resource."""
        return {name: getattr(self, name) for name in WORDS}

    def __add__(self, other: "Resources") -> "Resources":
        theirs = other.amounts()
        return Resources(**{name: own + theirs[name] for name, own in self.amounts().items()})

    def __mul__(self, copies: int) -> "Resources":
        return Resources(**{name: own * copies for name, own in self.amounts().items()})

    def beyond(self, budget: "Resources") -> list[str]:
        """The names of the resources of which a budget has too little."""
        allowed = budget.amounts()
        return [name for name, used in self.amounts().items() if used > allowed[name]]

    def shares_of(self, whole: "Resources") -> dict[str, float]:
        """For each resource that the whole has, the part of it that this is."""
        used = self.amounts()
        return {name: used[name] / amount for name, amount in whole.amounts().items() if amount}
