#include "plate.h"

#include <algorithm>
#include <numeric>
#include <utility>

Plate::Plate(int width, int height, double room_temperature)
    : width_(width), height_(height), room_temperature_(room_temperature), current_(new double[width * height]),
      next_(new double[width * height]) {
  std::fill_n(current_, width * height, room_temperature);
  std::fill_n(next_, width * height, room_temperature);
}

Plate::~Plate() {
  delete[] current_;
  delete[] next_;
}

void Plate::conduct() {
  for (int y = 1; y < height_ - 1; y++) {
    for (int x = 1; x < width_ - 1; x++) {
      int cell = y * width_ + x;
      double here = current_[cell];
      double around = current_[cell - 1] + current_[cell + 1] + current_[cell - width_] + current_[cell + width_];
      double gained = conduction_ * (around - 4.0 * here);
      double lost = cooling_ * (here - room_temperature_);
      next_[cell] = here + gained - lost;
    }
  }
}

void Plate::step() {
  conduct();
  std::swap(current_, next_);
}

void Plate::heat(int x, int y, double degrees) { current_[y * width_ + x] += degrees; }

double Plate::mean_temperature() const {
  int cells = width_ * height_;
  return std::accumulate(current_, current_ + cells, 0.0) / cells;
}
