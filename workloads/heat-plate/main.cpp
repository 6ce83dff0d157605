#include <cstdio>
#include <cstdlib>

#include "plate.h"
#include "torch.h"

int main(int argc, char **argv) {
  int seed = argc > 1 ? std::atoi(argv[1]) : 1;
  int steps = argc > 2 ? std::atoi(argv[2]) : 2000;
  int steps_per_report = steps < 5 ? 1 : steps / 5;

  Plate plate(64, 48, 20.0);
  Torch torch(plate, seed);
  std::printf("step mean centre torch\n");
  for (int step = 1; step <= steps; step++) {
    torch.burn(plate);
    plate.step();
    if (step % steps_per_report == 0)
      std::printf("%d %.6f %.6f %.6f\n", step, plate.mean_temperature(),
                  plate.temperature(plate.width() / 2, plate.height() / 2), plate.temperature(torch.x(), torch.y()));
  }
}
