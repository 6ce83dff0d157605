#include "snapshot.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace a3d::host {

static const char MAGIC[] = "A3DSNAP1";
constexpr uint64_t OFFSET_MASK = (uint64_t(1) << OFFSET_BITS) - 1;

void Objects::add(const char *base, size_t size) {
  if (numbers.emplace(base, bases.size()).second) bases.push_back(base), sizes.push_back(size);
}

uint64_t Objects::address(const void *pointer) const {
  auto past = numbers.upper_bound((const char *)pointer);
  if (past == numbers.begin()) return 0;
  auto [base, number] = *--past;
  uint64_t offset = (const char *)pointer - base;
  return offset > sizes[number] ? 0 : uint64_t(number + 1) << OFFSET_BITS | offset;
}

char *Objects::pointer(uint64_t address) const {
  return const_cast<char *>(bases.at((address >> OFFSET_BITS) - 1)) + (address & OFFSET_MASK);
}

bool Objects::find(const void *pointer, const char **base, size_t *size) const {
  uint64_t number = address(pointer) >> OFFSET_BITS;
  if (number) *base = bases[number - 1], *size = sizes[number - 1];
  return number;
}

size_t Objects::total_bytes() const { return std::accumulate(sizes.begin(), sizes.end(), size_t(0)); }

static std::vector<uint64_t> starts_of(const std::vector<uint64_t> &sizes) {
  std::vector<uint64_t> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), uint64_t(0));
  return starts;
}

static char *byte_at(Memory &memory, const std::vector<uint64_t> &starts, uint64_t address) {
  return &memory.bytes.at(starts.at((address >> OFFSET_BITS) - 1) + (address & OFFSET_MASK));
}

Memory read_memory(const Walk &walk, const Objects &objects) {
  Memory memory;
  for (size_t n = 0; n < objects.bases.size(); n++)
    memory.bytes.insert(memory.bytes.end(), objects.bases[n], objects.bases[n] + objects.sizes[n]);
  std::vector<uint64_t> starts = starts_of(objects.sizes);
  for (const Segment &segment : walk.segments)
    for (const Field &field : walk.fields(segment.region))
      if (field.target >= 0)
        walk.each(segment, field, [&](char *slot, int64_t) {
          const void *pointer;
          memcpy(&pointer, slot, sizeof pointer);
          bool code = walk.plan.regions[field.target].form == CODE;
          uint64_t value = code && pointer ? std::max(walk.target_number(pointer), 0) : objects.address(pointer);
          if (!value) return;
          memcpy(byte_at(memory, starts, objects.address(slot)), &value, sizeof value);
          if (!code) memory.pointers.push_back(objects.address(slot));
        });
  std::sort(memory.pointers.begin(), memory.pointers.end());
  memory.pointers.erase(std::unique(memory.pointers.begin(), memory.pointers.end()), memory.pointers.end());
  return memory;
}

bool write_snapshot(const std::string &path, const Objects &objects, const Memory &before, const Memory &after) {
  FILE *file = fopen(path.c_str(), "wb");
  if (!file) return false;
  auto put = [&](const auto &items) { fwrite(items.data(), sizeof items[0], items.size(), file); };
  fwrite(MAGIC, 8, 1, file);
  put(std::vector<uint64_t>{objects.sizes.size(), before.pointers.size(), after.pointers.size()});
  put(objects.sizes), put(before.pointers), put(after.pointers), put(before.bytes), put(after.bytes);
  return !(ferror(file) | fclose(file));
}

Revived::Revived(const char *path) {
  FILE *file = fopen(path, "rb");
  auto get = [&](auto &items, size_t count) {
    items.resize(count);
    if (file && fread(items.data(), sizeof items[0], count, file) == count) return;
    fprintf(stderr, "%s is missing or truncated\n", path);
    exit(1);
  };
  std::vector<uint64_t> header, sizes;
  Memory before;
  get(header, 4), get(sizes, header[1]), get(before.pointers, header[2]), get(after.pointers, header[3]);
  for (uint64_t size : sizes) objects.add((char *)malloc(size), size);
  get(before.bytes, objects.total_bytes()), get(after.bytes, objects.total_bytes());
  fclose(file);
  starts = starts_of(sizes);
  relocate(before), relocate(after);
  for (size_t n = 0; n < sizes.size(); n++) memcpy((char *)objects.bases[n], before.bytes.data() + starts[n], sizes[n]);
}

Revived::~Revived() {
  for (const char *base : objects.bases) free((char *)base);
}

void Revived::relocate(Memory &memory) const {
  for (uint64_t slot : memory.pointers) {
    uint64_t address;
    memcpy(&address, byte_at(memory, starts, slot), sizeof address);
    char *pointer = objects.pointer(address);
    memcpy(byte_at(memory, starts, slot), &pointer, sizeof pointer);
  }
}

uint64_t Revived::first_difference() const {
  for (size_t n = 0; n < starts.size(); n++) {
    const char *base = objects.bases[n], *end = base + objects.sizes[n];
    if (const char *at = std::mismatch(base, end, after.bytes.data() + starts[n]).first; at != end)
      return objects.address(at);
  }
  return 0;
}

}  // namespace a3d::host
