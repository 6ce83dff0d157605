// The heap of a call that is replayed or traced. It knows each block that the kernel has made.
#pragma once
#include <stdint.h>
#include <stdlib.h>

#include <map>

namespace a3d::host {

class HeapBlocks {
 public:
  ~HeapBlocks() {
    for (auto &[base, block] : blocks) free((char *)base);
  }

  // With zeros, as in the recorded run.
  char *allocate(size_t size) {
    char *base = (char *)calloc(size, 1);
    blocks[base] = {size};
    return base;
  }

  // Says whether it was one of these.
  bool release(const char *base) {
    auto found = blocks.find(base);
    if (found == blocks.end()) return false;
    --live[found->second.site];
    blocks.erase(found);
    free((char *)base);
    return true;
  }

  // Notes where a block was allocated, and returns how many from there are live.
  uint64_t count(uint32_t site, const char *base) { return ++live[blocks.at(base).site = site]; }

  // That of the block which begins here, or -1.
  int64_t size_of(const char *base) const { return blocks.count(base) ? blocks.at(base).size : -1; }

  bool holds(const char *pointer) const {
    auto past = blocks.upper_bound(pointer);
    return past != blocks.begin() && (--past, size_t(pointer - past->first) < past->second.size);
  }

 private:
  struct Block {
    size_t size;
    uint32_t site = -1;
  };
  std::map<const char *, Block> blocks;
  std::map<uint32_t, uint64_t> live;
};

}  // namespace a3d::host
