// The few containers that following pointers needs. A board's own processor may have no C++ library to take them from.
#pragma once
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace a3d::host {

inline void *or_abort(void *memory) {
  if (!memory) fputs("a3d: out of memory\n", stderr), abort();
  return memory;
}

// For items that may be moved as bytes, and that are empty when they are all zeros, as a Vector itself is.
template <class T> class Vector {
 public:
  Vector() = default;
  explicit Vector(size_t size) : items((T *)or_abort(calloc(size + 1, sizeof(T)))), count(size), room(size) {}
  Vector(const Vector &) = delete;
  ~Vector() {
    for (T &item : *this) item.~T();
    free(items);
  }

  void append(const T *first, size_t more) {
    if (!more) return;
    if (count + more > room) {
      room = count + more > 2 * room ? count + more : 2 * room;
      items = (T *)or_abort(realloc(items, room * sizeof(T)));
    }
    memcpy(items + count, first, more * sizeof(T));
    count += more;
  }
  void push_back(T item) { append(&item, 1); }
  void truncate(size_t size) { count = size; }
  void swap(Vector &other) {
    char bytes[sizeof(Vector)];
    memcpy(bytes, (void *)this, sizeof bytes);
    memcpy((void *)this, (void *)&other, sizeof bytes);
    memcpy((void *)&other, bytes, sizeof bytes);
  }

  size_t size() const { return count; }
  bool empty() const { return !count; }
  T *data() const { return items; }
  T *begin() const { return items; }
  T *end() const { return items + count; }
  T &operator[](size_t at) const { return items[at]; }
  T &back() const { return items[count - 1]; }

 private:
  T *items = nullptr;
  size_t count = 0, room = 0;
};

// A hash table from addresses to numbers, with linear probing.
class AddressMap {
 public:
  // The number, or -1.
  int find(const char *address) const { return used ? entry(address).number_plus_one - 1 : -1; }

  void insert(const char *address, int number) {
    if (2 * ++used > entries.size()) {
      Vector<Entry> smaller(used > 4 ? 2 * entries.size() : 8);
      entries.swap(smaller);
      for (const Entry &old : smaller)
        if (old.number_plus_one) entry(old.address) = old;
    }
    entry(address) = {address, number + 1};
  }

 private:
  struct Entry {
    const char *address;
    int number_plus_one;
  };

  Entry &entry(const char *address) const {
    size_t mask = entries.size() - 1, at = (uintptr_t(address) * 0x9e3779b97f4a7c15ull >> 32) & mask;
    while (entries[at].number_plus_one && entries[at].address != address) at = (at + 1) & mask;
    return entries[at];
  }

  Vector<Entry> entries;
  size_t used = 0;
};

// Why a call cannot be offloaded, or nothing.
struct Problem {
  Problem() { *text = 0; }
  explicit operator bool() const { return *text; }

  __attribute__((format(printf, 2, 3))) Problem &add(const char *format, ...) {
    size_t length = strlen(text);
    va_list values;
    va_start(values, format);
    vsnprintf(text + length, sizeof text - length, format, values);
    va_end(values);
    return *this;
  }

  char text[1024];
};

}  // namespace a3d::host
