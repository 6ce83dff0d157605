#pragma once

// A rectangular plate of cells. Its border is held at the temperature of the room.
class Plate {
public:
  Plate(int width, int height, double room_temperature);
  ~Plate();
  Plate(const Plate &) = delete;
  Plate &operator=(const Plate &) = delete;

  // Advances the temperatures by one time step.
  void step();
  void heat(int x, int y, double degrees);

  int width() const { return width_; }
  int height() const { return height_; }
  double temperature(int x, int y) const { return current_[y * width_ + x]; }
  double mean_temperature() const;

private:
  void conduct();

  int width_, height_;
  double room_temperature_;
  double conduction_ = 0.2; // The part of a difference between neighbours that flows in one step.
  double cooling_ = 0.01;   // The same between a cell and the air.
  double *current_, *next_;
};
