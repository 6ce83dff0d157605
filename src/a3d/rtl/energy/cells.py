"""What a standard cell computes, and the energy that it takes. Energies are in joules."""

import re
import statistics
from dataclasses import dataclass

import numpy as np

from a3d.rtl.energy.liberty import LibertyGroup, evaluate
from a3d.support.errors import A3dError

MAX_INPUTS = 6
STATE, NEXT = "<state>", "<next>"
"""Stand-in pins of a flip-flop: what it holds, and what it will hold after the clock."""
_PREFIXES = {"": 1, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_COLUMNS = [sum((row >> n & 1) << row for row in range(1 << MAX_INPUTS)) for n in range(MAX_INPUTS)]
"""The truth table of each input alone. A function evaluated on these gives its own table."""

Curve = tuple[list[float], list[float]]
"""Loads that a pin may drive, and the energy at each."""


@dataclass(frozen=True)
class TruthTable:
    """Bit r of the table is the result when bit n of r is the value of input n."""

    inputs: list[str]
    table: int


@dataclass(frozen=True)
class PinEnergy:
    """The energy of one transition of a pin."""

    farads: float
    supplies: list[list[Curve]]
    """Inside the cell: for each supply pin, a curve for each direction and cause."""

    def inside(self, load: float) -> float:
        """The sum over the supplies of the mean of their curves."""
        return sum(
            statistics.fmean(float(np.interp(load, *curve)) for curve in curves)
            for curves in self.supplies
            if curves
        )


@dataclass(frozen=True, eq=False)
class Cell:
    """One kind of cell."""

    pins: dict[str, PinEnergy]
    functions: dict[str, TruthTable]
    leakage_watts: float


class Cells:
    """The cells of a library, read when they are first asked for."""

    def __init__(self, library: LibertyGroup) -> None:
        self._groups = {group.name: group for group in library.each("cell")}
        self._templates = {group.name: group for group in library.each("power_lut_template")}
        volt = _unit(library, "voltage_unit", "1V")
        self._farad = _unit(library, "capacitive_load_unit", "1,pf")
        self._joule = self._farad * volt**2
        self._watt = _unit(library, "leakage_power_unit", "1nW")
        self.volts = volt * sum(library.numbers("nom_voltage"))
        """Zero if the library does not say."""
        self._cells: dict[str, Cell] = {}

    def __getitem__(self, name: str) -> Cell:
        if name not in self._cells:
            self._cells[name] = self._cell(self._groups[name])
        return self._cells[name]

    def _cell(self, group: LibertyGroup) -> Cell:
        pins = {pin.name: pin.attributes for pin in group.each("pin")}
        texts = {name: pin["function"] for name, pin in pins.items() if "function" in pin}
        # By the name in a function: the pin, and a mask that inverts it or leaves it.
        variables = {name: (name, 0) for name in pins if name not in texts}
        for flop in group.each("ff"):
            held, inverted = re.split(r"\s*,\s*", flop.name)
            variables |= {held: (STATE, 0), inverted: (STATE, -1)}
            texts[NEXT] = flop.attributes["next_state"]
        functions = {}
        for name, text in texts.items():
            words = re.findall(r"[\w.\[\]]+", text)
            used = {word: variables[word] for word in words if word in variables}
            inputs = list(dict.fromkeys(pin for pin, _ in used.values()))
            if len(inputs) > MAX_INPUTS:
                raise A3dError(
                    f"the cell {group.name} has {len(inputs)} inputs; "
                    f"the limit for energy is {MAX_INPUTS}"
                )
            values = {
                word: _COLUMNS[inputs.index(pin)] ^ flip for word, (pin, flip) in used.items()
            }
            functions[name] = TruthTable(inputs, evaluate(text, values) % (1 << (1 << MAX_INPUTS)))
        leakage = _leakage(group) * self._watt
        return Cell({pin.name: self._pin(pin) for pin in group.each("pin")}, functions, leakage)

    def _pin(self, pin: LibertyGroup) -> PinEnergy:
        """Inputs are taken to switch as fast as the tables allow."""
        supplies: dict[str, list[Curve]] = {}
        for power in pin.each("internal_power"):
            curves = supplies.setdefault(power.attributes.get("related_pg_pin", ""), [])
            curves += map(self._curve, power.each("rise_power", "fall_power", "power"))
        return PinEnergy(sum(pin.numbers("capacitance")) * self._farad, list(supplies.values()))

    def _curve(self, table: LibertyGroup) -> Curve:
        """Loads and their energies: a table along its load axis, at the first entry of others."""
        template = self._templates.get(table.name, table)
        indices = [table.numbers(f"index_{n}") or template.numbers(f"index_{n}") for n in "123"]
        axes = [axis for axis in indices if axis]
        shape = [len(axis) for axis in axes] or [1]
        values = np.reshape(table.numbers("values"), shape) * self._joule
        kinds = [template.attributes.get(f"variable_{n + 1}") for n in range(len(axes))]
        if "total_output_net_capacitance" not in kinds:
            return [0], [values.flat[0]]
        along = kinds.index("total_output_net_capacitance")
        row = np.moveaxis(values, along, 0).reshape(len(axes[along]), -1)[:, 0]
        return [load * self._farad for load in axes[along]], row.tolist()


def _leakage(cell: LibertyGroup) -> float:
    """The cell's one figure, or else for each supply pin the mean of those for its states."""
    if stated := cell.numbers("cell_leakage_power"):
        return stated[0]
    supplies: dict[str, list[float]] = {}
    for state in cell.each("leakage_power"):
        values = supplies.setdefault(state.attributes.get("related_pg_pin", ""), [])
        values += state.numbers("value")
    return sum(statistics.fmean(values) for values in supplies.values() if values)


def _unit(library: LibertyGroup, attribute: str, default: str) -> float:
    text = library.attributes.get(attribute, default)
    found = re.fullmatch(r"([\d.]+)[\s,]*([munpf]?)[vwf]", text.lower())
    if not found:
        raise A3dError(f"the Liberty file's {attribute} `{text}` is not a unit")
    return float(found[1]) * _PREFIXES[found[2]]
