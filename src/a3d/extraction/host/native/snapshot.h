// Snapshot files: the objects that one call can reach, before and after it. See docs/dev/snapshot-format.md.
#pragma once
#include <map>
#include <set>
#include <string>
#include <vector>

#include "heap_blocks.h"
#include "walk.h"

namespace a3d::host {

// In a file, an address is its object's number (from 1) above this many bits of offset.
constexpr int OFFSET_BITS = 40;

// Stands for a pointer that the call has set, and that leads into no object.
constexpr uint64_t DANGLING_ADDRESS = 1;

// What a call does with an object.
enum Fate : uint64_t { KEPT, FREED, MADE, UNCHECKED };

// Objects of this process, numbered in the order in which they were added.
class Objects {
 public:
  void add(const char *base, size_t size, Fate fate = KEPT);
  bool find(const void *pointer, const char **base, size_t *size) const;
  // A pointer as a file holds it; 0 if it points into none of the objects.
  uint64_t address(const void *pointer) const;
  size_t total_bytes() const;

  std::vector<const char *> bases;
  std::vector<uint64_t> sizes;
  std::vector<Fate> fates;

 private:
  std::map<const char *, int> numbers;
};

// The bytes of all objects, one after another, and the addresses of the pointers among them.
struct Memory {
  std::vector<char> bytes;
  std::vector<uint64_t> pointers;
};

// After a call, `before` tells which pointers it has set.
Memory read_memory(const Walk &walk, const Objects &objects, const Memory *before = nullptr);
// Adds the blocks that a call has made and left reachable. In `before` they get zeros.
void add_made_objects(Walk &walk, Objects &objects, Memory &before);
bool write_snapshot(const std::string &path, const Objects &objects, const Memory &before, const Memory &after);

// A snapshot brought back to life, each object in an allocation of its own.
class Revived {
 public:
  explicit Revived(const char *path);
  ~Revived();
  // The file address of the first byte that is not as the application left it, or 0.
  uint64_t first_difference();
  // Frees a block that the kernel has made, or notes that one of the objects is freed.
  void release(const char *block);

  Objects objects;  // without those that the call makes
  HeapBlocks made;

 private:
  uint64_t relocate(Memory &memory, std::vector<const char *> &bases) const;
  std::vector<uint64_t> starts, sizes;
  std::vector<Fate> fates;
  std::set<const char *> freed;
  Memory after;
};

}  // namespace a3d::host
