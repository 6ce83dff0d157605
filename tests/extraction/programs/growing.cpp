// Vectors that are returned, that grow in place, and that hold vectors.
#include <vector>

#include "random.h"

struct Hit {
  int place;
  double weight;
};

std::vector<Hit> kernel(const std::vector<int> &data, std::vector<int> &history, std::vector<std::vector<float>> &rows) {
  std::vector<Hit> hits;
  std::vector<int> odd;
  for (size_t i = 0; i < data.size(); i++) {
    if (data[i] % 4) hits.push_back({int(i), data[i] * 0.25});
    if (i % 2) odd.push_back(data[i]);
  }
  for (int value : odd) history.push_back(value);
  for (size_t r = 0; r < rows.size(); r++) rows[r] = std::vector<float>(r + 2, data[r]);
  return hits;
}

int main(int argc, char **argv) {
  state = atoi(argv[1]);
  std::vector<int> history;
  std::vector<std::vector<float>> rows(3);
  for (int call = 0; call < 4; call++) {
    std::vector<int> data(20 + call);
    for (int &value : data) value = draw() % 100;
    for (Hit hit : kernel(data, history, rows)) printf("%d %g\n", hit.place, hit.weight);
    for (auto &row : rows) printf("%zu %g\n", row.size(), row.back());
  }
  for (int value : history) printf("%d\n", value);
}
