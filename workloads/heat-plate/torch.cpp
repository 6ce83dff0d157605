#include "torch.h"

#include <algorithm>

#include "plate.h"

namespace {
constexpr double DEGREES_PER_STEP = 60.0;
}

Torch::Torch(const Plate &plate, std::uint32_t seed) : state_(seed), x_(plate.width() / 2), y_(plate.height() / 2) {}

int Torch::random_move() {
  state_ = state_ * 1664525u + 1013904223u;
  return static_cast<int>((state_ >> 16) % 3) - 1;
}

void Torch::burn(Plate &plate) {
  x_ = std::clamp(x_ + random_move(), 1, plate.width() - 2);
  y_ = std::clamp(y_ + random_move(), 1, plate.height() - 2);
  plate.heat(x_, y_, DEGREES_PER_STEP);
}
