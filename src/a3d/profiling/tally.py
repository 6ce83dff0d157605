"""Charging samples to the application's functions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from a3d.application.symbols import Definition

Identity = tuple[str, str, int, str]


def identity(function: Definition) -> Identity:
    """Equal for the copies of an inline function or template, of which the linker keeps one."""
    return function.symbol, function.file, function.line, function.unit if function.local or function.strong else ""


@dataclass
class Tally:
    """Counts of samples by function."""

    total: int = 0
    foreign: int = 0
    """Those in libraries other than for arithmetic."""
    functions: dict[Identity, Definition] = field(default_factory=dict)
    own: Counter[Identity] = field(default_factory=Counter)
    inclusive: Counter[Identity] = field(default_factory=Counter)
    looping: set[Identity] = field(default_factory=set)
    """The functions that were seen in a loop of their own, or in one of an algorithm from a library's header."""

    def add(self, stack: Sequence[Definition], foreign: bool, count: int) -> None:
        """Count samples that fell in these functions, innermost first.

        They are the own work of the innermost function with a loop, so that a kernel is not hidden behind its small
        helpers. `main` cannot be a kernel, so what its loops call keeps its samples. Foreign time is nobody's own:
        an accelerator could not take it over.
        """
        self.total += count
        self.foreign += count * foreign
        named = {identity(function): function for function in stack if function.name}
        self.functions |= named
        self.inclusive.update(dict.fromkeys(named, count))
        owner, in_loop = None, False
        for function in stack:
            if function.symbol == "main" and owner:
                in_loop = False
                break
            in_loop = in_loop or function.repeats
            if function.name:
                owner = identity(function)
                if in_loop:
                    break
        if owner and not foreign:
            self.own[owner] += count
            if in_loop:
                self.looping.add(owner)

    def ranked(self) -> list[Identity]:
        """Every function that was sampled, the hottest first."""
        return sorted(self.functions, key=lambda key: (-self.own[key], -self.inclusive[key], key))
