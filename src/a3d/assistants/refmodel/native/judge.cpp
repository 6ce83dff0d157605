// Usage: judge CYCLES MODEL RTL. Steps the bench of judge.sv.j2 in the order in which model_main.cpp.j2 steps a model.
// For each cycle, MODEL has the inputs, the model's outputs and a mask of those that it specifies. RTL gets the RTL's
// outputs and whether they differ. All are vectors of 32-bit words.
#include <cstdio>
#include <cstdlib>

#include "Vbench.h"
#include "Vbench__Dpi.h"

static std::FILE *model_file, *rtl_file;

static size_t words(int width) { return (width + 31) / 32; }

static void fetch(int width, svBitVecVal* bits) {
  if (std::fread(bits, sizeof *bits, words(width), model_file) != words(width)) std::exit(2);
}

void a3d_stimulus(int width, svBitVecVal* bits) { fetch(width, bits); }

void a3d_model(int width, svBitVecVal* bits) { fetch(width, bits); }

void a3d_compared(int width, const svBitVecVal* bits, svBit differs) {
  const svBitVecVal flag = differs;
  std::fwrite(bits, sizeof *bits, words(width), rtl_file);
  std::fwrite(&flag, sizeof flag, 1, rtl_file);
}

int main(int argc, char** argv) {
  if (argc != 4 || !(model_file = std::fopen(argv[2], "rb")) || !(rtl_file = std::fopen(argv[3], "wb"))) return 2;
  VerilatedContext context;
  context.threads(1);
  Vbench bench(&context);
  for (long left = std::atol(argv[1]); left > 0 && !context.gotFinish(); --left) {
    bench.drive = bench.compare = bench.clock = 0;
    bench.eval();
    for (auto* phase : {&bench.drive, &bench.compare, &bench.clock}) {
      *phase = 1;
      bench.eval();
    }
  }
  bench.final();
  return std::fclose(rtl_file) != 0;
}
