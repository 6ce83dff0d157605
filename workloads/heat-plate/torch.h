#pragma once

#include <cstdint>

class Plate;

// A flame that wanders over a plate at random.
class Torch {
public:
  Torch(const Plate &plate, std::uint32_t seed);

  // Moves by at most one cell each way, and heats the cell below.
  void burn(Plate &plate);

  int x() const { return x_; }
  int y() const { return y_; }

private:
  int random_move();

  std::uint32_t state_;
  int x_, y_;
};
