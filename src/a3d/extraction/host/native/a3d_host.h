// The tables that generated host code holds, and the runtime that reads them.
#pragma once
#include <stddef.h>
#include <stdint.h>

namespace a3d::host {

// On a port, a pointer is the index of an element of its region, or one of these.
constexpr int32_t NO_OBJECT = -(1 << 30);       // null
constexpr int32_t UNKNOWN_OBJECT = -(1 << 29);  // no known extent, or no room left

enum Form {
  PACKED,  // every allocation that is pointed to, one after another
  WINDOW,  // the elements from the region's one pointer onwards
  CODE,    // functions, numbered from 1
};

struct Region {
  const char *name;
  Form form;
  int64_t stride;     // 0 for separate objects that are never indexed
  int64_t low, high;  // the bytes of an element that hold fields
  int64_t capacity;   // in elements, with the reserved ones
  int64_t reserved;   // the first elements, which are the kernel's own
  bool required;      // the kernel assumes that its pointer is not null
  int count_port;     // gets the number of elements in use; -1 for none
  int block_port = -1;     // has its table of heap blocks; see blocks.cpp
  bool is_opaque = false;  // it is the queue of output or a stream, which the original code leaves otherwise
  int64_t usual = 0;       // the elements of a window that are enough for the `production` run; 0 if that is unknown
};

// The slots of one of the kernel's allocations, in elements of their region.
struct Pool {
  int region;
  int64_t first, spacing, slots;
  int64_t offset;  // where a block begins in its first element
};

// An array inside an element.
struct Member {
  int64_t stride, count;
};

enum Access { READ = 1, WRITE = 2, READ_WRITE = 3 };

struct Field {
  int region;
  int64_t offset;
  int bytes;
  Access access;
  int target;  // the region that a pointer field points into; -1 for data
  int64_t target_offset;
  int port;  // -1 for none
  int first_member, members;
  bool real = false;
  bool sign_may_change = false;  // a negation, `fabs` or the like can lie on a value's way here
};

struct Signs {
  bool positive = false, negative = false;
};

struct Port {
  int64_t bytes, depth;
};

template <class T> struct Table {
  const T *rows;
  int size;
  const T *begin() const { return rows; }
  const T *end() const { return rows + size; }
  const T &operator[](int row) const { return rows[row]; }
};

// Region 0 is the frame: the arguments, the result, then the addresses of the globals.
struct Plan {
  const char *name;
  Table<Region> regions;
  Table<Field> fields;
  Table<Member> members;
  Table<Port> ports;
  int64_t variables_offset;
  int variables, targets;
  const char *own_arrays = "";  // names those of the kernel's own arrays whose size depends on its input
  bool has_reals = false;       // the kernel has floating-point operations
  Signs nan_literals = {};      // of the NaNs among its literals
  Table<Pool> pools = {};       // in the order of their slots
  void *(*allocate)(size_t bytes) = nullptr;
  void (*provide)(const void **symbols) = nullptr;  // gives the addresses of the variables that are the host's own
  void (*print_output)() = nullptr;
};

// Finds the live object that a pointer points into or just past.
using FindExtent = bool (*)(const void *pointer, const char **base, size_t *size);

struct Session;
struct Kernel {
  const Plan *plan;
  const void **symbols;  // the globals, then the call targets
  FindExtent find_extent;
  Session *session;
  // In a build without a3d's runtime, it finds readable memory that holds all of an object whose extent is unknown.
  FindExtent find_surroundings;
};

// One thread's part in one kernel.
struct Recording;
struct Thread {
  uint64_t iterations, operations;  // since its call began; the application's own code counts them
  const char *frame;                // of the call that is running on the original code
  uint64_t number;
  Recording *recording;
  bool has_called;
  uint64_t fell_back_at;  // its processor time, in nanoseconds
};

// What enter() makes of a call. Unless it is done, the hook runs the original and then passes this to leave().
constexpr uintptr_t NESTED = 0, DONE = 1, OUTERMOST = 2;

__attribute__((visibility("default"))) uintptr_t enter(Kernel &kernel, Thread &thread, char *frame);
__attribute__((visibility("default"))) void leave(Kernel &kernel, Thread &thread, uintptr_t token);

}  // namespace a3d::host
