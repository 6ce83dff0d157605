// The simulated card, which writes its coverage counters into the folder A3D_COUNTERS when its process ends.
#include "simulated_card.cpp"

__attribute__((destructor)) static void write_counters() {
  std::string file = std::string(getenv("A3D_COUNTERS")) + "/XXXXXX";
  if (FILE *made = fdopen(mkstemp(file.data()), "w")) fclose(made);
  card().context.coveragep()->forcePerInstance(true);
  card().context.coveragep()->write(file);
}
