"""Kernels with every kind of port, as a system behind the driver."""

import numpy as np
from hls.bench import Bench

from a3d.abi.interface import Interface, Port
from a3d.abi.judge import difference
from a3d.abi.library import run_library
from a3d.hls import engine
from a3d.hls.directives import Directives
from a3d.system.assembly import Part, assemble, estimated_logic
from a3d.system.shell.generate import write_rtl
from a3d.system.simulation.card import build_simulator, connect

DEPTH = 70_000

MIX = """
#include "a3d_kernel.h"
extern "C" void mix(const int &n, const int &key, const int16_t small[N], const uint32_t order[N],
                    int64_t sums[N], uint8_t marks[N], int64_t &total, int &odd) {
  static int64_t scratch[N];
  a3d::require(n >= 0 && n <= N, a3d::INDEX);
  COPY: for (int i = 0; i < n; i++) scratch[i] = small[i] * (int64_t)key;
  SCATTER: for (int i = 0; i < n; i++) {
    int to = a3d::at(order[i], n);
    sums[to] += scratch[to];
    if (small[i] & 1) marks[i] = to, odd++;
  }
  SUM: for (int i = 0; i < n; i++) total ^= sums[i] + small[i];
}
""".replace("N]", f"{DEPTH}]").replace("<= N", f"<= {DEPTH}")

SPIN = """
#include "a3d_kernel.h"
extern "C" void spin(const uint32_t &rounds, uint32_t table[3]) {
  uint32_t x = table[0];
  for (uint32_t i = 0; i < rounds; i++) x = x * 1664525u + 1013904223u;
  table[x % 3] = x;
}
"""


def port(name, element, direction="in", depth=None):
    bits = 8 * np.dtype(element).itemsize
    return Port(name=name, direction=direction, element=element, bits=bits, depth=depth)


def mix_call(seed, n, reach=40):
    """`reach` is how far the scatter strays. One past `n` fails a check."""
    random = np.random.default_rng(seed)
    order = (np.arange(n) + random.integers(0, reach, n)) % max(n, 1)
    return {
        "n": np.array([n]),
        "key": random.integers(-(2**31), 2**31, 1),
        "small": random.integers(-(2**15), 2**15, n),
        "order": order,
        "sums": random.integers(-(2**62), 2**62, n),
        "marks": random.integers(0, 256, n),
        "total": np.array([seed]),
        "odd": np.array([-5]),
    }


def mix_bench(folder):
    ports = [
        port("n", "int32"),
        port("key", "int32"),
        port("small", "int16", depth=DEPTH),
        port("order", "uint32", depth=DEPTH),
        port("sums", "int64", "inout", DEPTH),
        port("marks", "uint8", "out", DEPTH),
        port("total", "int64", "inout"),
        port("odd", "int32", "inout"),
    ]
    failing = mix_call(4, 300)
    failing["order"][200] = 300
    calls = [mix_call(1, 1001), mix_call(2, 0), failing, mix_call(3, 1)]
    calls += [mix_call(5, 3000, reach=3000), mix_call(6, 40_003)]
    return analysed(folder, MIX, Interface(top="mix", ports=ports), calls)


def spin_bench(folder):
    ports = [port("rounds", "uint32"), port("table", "uint32", "inout", 3)]
    calls = [{"rounds": np.array([n]), "table": np.array([7, 8, 9])} for n in (5, 3000, 0)]
    return analysed(folder, SPIN, Interface(top="spin", ports=ports), calls)


def analysed(folder, source, interface, calls, for_card=False):
    folder.mkdir()
    bench = Bench(folder, source, interface, calls)
    bench.info = bench.analyse(for_card)
    return bench


def part_of(bench, technology, out, workers=1, **directives):
    given = Directives(clock_ns=technology.ram_cycle_ns, **directives)
    design = engine.schedule(bench.folder / "analysis", given, technology, out)
    critical_ns = design.clock_ns / technology.margin
    name, (logic, worker) = bench.interface.top, estimated_logic(design)
    return Part(
        name,
        "id",
        out,
        design,
        bench.interface,
        bench.info,
        logic,
        critical_ns,
        design.cycles,
        worker,
        workers,
    )


def simulated(board, parts, folder):
    system = write_rtl(assemble(board, parts), [part.folder for part in parts], folder / "rtl")
    simulator = build_simulator(system, folder / "rtl", folder / "simulator.so")
    return connect(system, simulator, folder / "driver")


def statuses(card, bench, calls=slice(None), **environment):
    """Each call's status. One that is clean must have the kernel's results."""
    outcomes = run_library(
        card.library(bench.interface.top),
        bench.interface,
        bench.inputs[calls],
        env=card.environment | environment,
    )
    for outcome, expected in zip(outcomes, bench.expected[calls], strict=True):
        if not outcome.status:
            assert not expected.status
            assert not difference(expected.image, outcome.image, bench.interface)
    return [outcome.status for outcome in outcomes]
