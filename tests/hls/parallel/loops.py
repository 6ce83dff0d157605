"""One kernel with a parallel loop of every kind, and with loops that must stay serial."""

import numpy as np
from system.rig import analysed, port

from a3d.abi.interface import Interface

ROOM = 6000

SOURCE = """#include "a3d_kernel.h"
using a3d::at;
extern "C" void kinds(const int &n, const int &side, const int &shift, const int &filled, const uint8_t weights[64],
                      const uint16_t from[ROOM], const int16_t start[ROOM], int grid[ROOM], int out[ROOM],
                      int64_t &total, int &least, int &last, int16_t bins[40], float &drift) {
  static int between[ROOM], scratch[40];
  a3d::require(n >= 0 && n < ROOM && side < 50, a3d::INDEX);
  int64_t sum = total;
  int low = least, i = 0, place = shift;
  MAP: for (; i < n; i++, place += side) {
    between[i] = from[i] * 3 + place;
    if (from[i] & 1) sum += (int64_t)between[i] * from[i];
    low = from[i] < low ? from[i] : low;
  }
  total = sum, least = low, last = i + place;
  between[0] = between[n / 2] + 1;
  GATHER: for (int r = n - 1; r >= 0; r--) {
    uint32_t hash = between[0];
    ROW: for (int k = start[r]; k < start[r + 1]; k++) hash = hash * 31 + between[at(from[at(k, n)], n)];
    out[r] = hash;
  }
  STEP: for (int step = 0; step < 2; step++)
    Y: for (int y = 1; y < side - 1; y++)
      X: for (int x = 1; x < side - 1; x++) {
        int here = y * side + x, source = step ? shift : 0, target = step ? 0 : shift;
        grid[at(target + here, ROOM)] = grid[at(source + here - side, ROOM)] - grid[at(source + here + 1, ROOM)];
      }
  PRIVATE: for (int p = 0; p < n / 8; p++) {
    FILL: for (int k = 0; k < (p ? filled : 40); k++) scratch[at(k, 40)] = weights[k & 63] * (p + 1);
    int mixed = out[p];
    USE: for (int k = 0; k < 40; k++) mixed = (mixed * 5) ^ scratch[(k * 7) % 40];
    out[p] = mixed;
  }
  PREFIX: for (int k = 1; k < n; k++) out[k] += out[k - 1] >> 3;
  SCATTER: for (int k = 0; k < n; k++) between[at(from[k], n)] ^= k;
  int e = 7, tallied = 0;
  PAIRS: for (int a = 0; a < n; a++)
    OTHERS: for (int k = start[a]; k < start[a + 1]; k++) {
      int b = from[at(k, n)];
      bins[at(a & 31, 40)] += b, bins[at(b & 7, 40)] -= k;
      if (side & 1 || (shift == 3000 && k == 9)) e = out[k] * b;
      tallied ^= e + k;
    }
  bins[39] += bins[3] + tallied;
  static int pointers[50];
  POINT: for (int y = 0; y < side; y++) pointers[y] = 3 + y * (side + 1);
  ROWS: for (int y = 0; y < side; y++)
    COLUMNS: for (int x = 0; x < side; x++) grid[at(pointers[y] + x, ROOM)] ^= x * y;
  float in_order = drift, best = -1;
  ORDERED: for (int a = 0; a < n; a++) {
    uint32_t bits = out[a];
    CHURN: for (int k = 0; k < 9; k++) bits = (bits * 69069 + k) ^ (bits >> 7);
    float term = bits >> (a & 15);
    in_order += term;
    if (term > best) best = term, last = a;
  }
  drift = in_order;
  SEARCH: for (int k = 0; k < n; k++) {
    if (between[k] == 123456789) break;
    out[k] ^= between[k];
  }
}
""".replace("ROOM", str(ROOM))

PIPELINES = dict.fromkeys(["MAP", "ROW", "Y", "FILL", "USE", "SCATTER", "OTHERS"], "min")
PLAIN = {
    "parallel": ["MAP", "GATHER", "Y", "X", "PRIVATE", "PAIRS", "ROWS", "COLUMNS", "ORDERED"],
    "pipeline": PIPELINES,
}
THREADED = PLAIN | {
    "threads": {"GATHER": 7, "PRIVATE": 3, "PAIRS": 30},
    "replicate": ["weights", "start"],
    "pack": {"from": 2},
    "goal": "latency",
}


def call(seed, n, side, shift=2500, filled=40):
    random = np.random.default_rng(seed)
    return {
        "n": np.array([n]),
        "side": np.array([side]),
        "shift": np.array([shift]),
        "filled": np.array([filled]),
        "weights": random.integers(0, 256, 64),
        "from": random.integers(0, max(n, 1), n),
        "start": np.sort(random.integers(0, n + 1, n + 1)),
        "grid": random.integers(-1000, 1000, ROOM),
        "out": random.integers(0, 99, n),
        "total": np.array([2**40]),
        "least": np.array([5000]),
        "last": np.array([0]),
        "bins": random.integers(-99, 99, 40),
        "drift": np.array([0.3]),
    }


def bench_of(folder):
    ports = [
        *(port(name, "int32") for name in ("n", "side", "shift", "filled")),
        port("weights", "uint8", depth=64),
        port("from", "uint16", depth=ROOM),
        port("start", "int16", depth=ROOM),
        *(port(name, "int32", "inout", ROOM) for name in ("grid", "out")),
        port("total", "int64", "inout"),
        *(port(name, "int32", "inout") for name in ("least", "last")),
        port("bins", "int16", "inout", 40),
        port("drift", "float32", "inout"),
    ]
    past_the_end = call(5, 300, 9)
    past_the_end["from"][150] = 300
    past_the_end["start"] = np.arange(301)
    calls = [call(1, 901, 34), call(2, 0, 0), past_the_end, call(3, 3, 3), call(4, 130, 49)]
    return analysed(folder, SOURCE, Interface(top="kinds", ports=ports), calls, for_card=True)


DEPENDENT_CALLS = [
    call(6, 100, 20, shift=7),
    call(7, 100, 20, filled=39),
    call(8, 100, 20, shift=3000),
]
"""The two grids overlap; iterations read scratch that only the first wrote; and they read another's `e`."""
