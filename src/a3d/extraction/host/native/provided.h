// What the host provides for the functions of the C library that run inside a kernel. A plan includes it if need be.
#pragma once
#include <ctype.h>

#include "containers.h"

namespace a3d::host {

// A block that the kernel hands back. `delete` and the aligned forms of `new` agree with this in every C++ library.
inline void *allocate_block(size_t bytes) {
  void *block;
  return posix_memalign(&block, 64, bytes) ? nullptr : memset(block, 0, bytes);
}

// A table of the present locale, from -128 to 255. It lies on the heap, where its extent is known.
template <class Entry, Entry of(int)> const void *character_table() {
  static Entry *table = (Entry *)or_abort(calloc(384, sizeof(Entry)));
  for (int c = -128; c < 256; c++) table[c + 128] = of(c);
  return table;
}

// With the bits that glibc's macros test.
inline uint16_t character_classes(int c) {
  return !!isblank(c) | !!iscntrl(c) << 1 | !!ispunct(c) << 2 | !!isalnum(c) << 3 | !!isupper(c) << 8 | !!islower(c) << 9 |
         !!isalpha(c) << 10 | !!isdigit(c) << 11 | !!isxdigit(c) << 12 | !!isspace(c) << 13 | !!isprint(c) << 14 | !!isgraph(c) << 15;
}
inline int32_t lower_case(int c) { return tolower(c); }
inline int32_t upper_case(int c) { return toupper(c); }

// A kernel's output, as queue.c writes it.
class Queue {
 public:
  static Queue &make() { return *(Queue *)or_abort(calloc(1, sizeof(Queue))); }

  const void *lengths() { return provide(written, 1); }
  const void *words() { return provide(word_array, ROOM); }
  const void *reals() { return provide(real_array, ROOM); }
  const void *streams() { return provide(stream_array, ROOM); }

  bool has_more() const { return read.words < written->words; }
  int64_t word() { return take(word_array[read.words++]); }
  double real() { return take(real_array[read.reals++]); }
  void *stream() { return take(stream_array[read.streams++]); }

  // With a zero after it, which is counted.
  void text(Vector<char> &text) {
    for (int64_t code; (code = word()) >= 0;) text.push_back(code);
    text.push_back(0);
  }

  void clear() { read = *written = {}; }

 private:
  enum { ROOM = 65536 };
  struct Lengths {
    int32_t words, reals, streams;
  };

  template <class T> static const void *provide(T *&array, size_t count) {
    return array ? array : array = (T *)or_abort(calloc(count, sizeof(T)));
  }
  // Zeros are left behind, since the arrays go to the kernel again.
  template <class T> static T take(T &entry) {
    T value = entry;
    entry = {};
    return value;
  }

  Lengths read, *written;
  int64_t *word_array;
  double *real_array;
  void **stream_array;
};

}  // namespace a3d::host
