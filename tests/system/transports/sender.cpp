// Sends 3 MB and then a few bytes through a transport, and prints how that ended and whether all came back.
#include <stdio.h>
#include <string.h>

#include <algorithm>

#include "card.h"
#include "transport.h"

void a3d::card::say(const char *, ...) {}

int main() {
  constexpr size_t LARGE = 3 << 20, ALL = LARGE + 64;
  char why[512];
  a3d::card::Transport &link = *a3d::card::open_transport(why, sizeof why);
  char *view = link.buffer(ALL);
  memset(view, 7, LARGE);
  bool has_begun = link.begin_send(0, LARGE);
  memset(view + LARGE, 7, 64);
  bool has_arrived = link.send(LARGE, 64);
  memset(view, 0, ALL);
  bool is_back = has_arrived && link.fetch(0, ALL) && std::count(view, view + ALL, 7) == ALL;
  printf("%d %d %d\n", has_begun, has_arrived, is_back);
}
