// The globals of the loaded units. They are sorted at the first question, so a plain run pays almost nothing.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

using a3d::Extent;
using a3d::Unit;

namespace {

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
Unit *units;
Extent *sorted;
size_t count;
bool stale, any_thread_locals;

struct Lock {
  Lock() { pthread_mutex_lock(&mutex); }
  ~Lock() { pthread_mutex_unlock(&mutex); }
};

// By address. Where units disagree about the size of a weak symbol, the smallest comes last and so is found.
int compare(const void *left, const void *right) {
  const Extent &a = *(const Extent *)left, &b = *(const Extent *)right;
  if (a.base != b.base)
    return a.base < b.base ? -1 : 1;
  return (a.size < b.size) - (a.size > b.size);
}

void sort() {
  size_t total = 0;
  for (Unit *unit = units; unit; unit = unit->next)
    total += unit->count;
  free(sorted);
  sorted = (Extent *)malloc(total * sizeof(Extent));
  count = 0;
  if (!sorted)
    return;
  for (Unit *unit = units; unit; unit = unit->next) {
    memcpy(sorted + count, unit->globals, unit->count * sizeof(Extent));
    count += unit->count;
  }
  qsort(sorted, count, sizeof(Extent), compare);
  stale = false;
}

bool find_thread_local(const void *p, Extent &found) {
  struct Search {
    const void *p;
    Extent found;
  } search = {p, {}};
  auto visit = [](void *context, const char *base, size_t size) {
    auto *search = (Search *)context;
    if (Extent{base, size}.reaches(search->p))
      search->found = {base, size};
  };
  for (Unit *unit = units; unit; unit = unit->next)
    if (unit->list_thread_locals)
      unit->list_thread_locals(visit, &search);
  found = search.found;
  return found.base;
}

} // namespace

A3D_EXPORT void a3d_unit_load(Unit *unit) {
  a3d::sample_module_of(unit);
  Lock lock;
  unit->next = units;
  units = unit;
  stale = true;
  any_thread_locals |= unit->list_thread_locals != nullptr;
}

A3D_EXPORT void a3d_unit_unload(Unit *unit) {
  Lock lock;
  Unit **link = &units;
  while (*link && *link != unit)
    link = &(*link)->next;
  if (*link)
    *link = unit->next;
  stale = true;
}

bool a3d::find_global(const void *p, Extent &found) {
  Lock lock;
  if (stale)
    sort();
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (sorted[middle].base <= p)
      low = middle + 1;
    else
      high = middle;
  }
  if (low && sorted[low - 1].reaches(p))
    return found = sorted[low - 1], true;
  return any_thread_locals && find_thread_local(p, found);
}
