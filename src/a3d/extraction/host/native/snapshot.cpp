#include "snapshot.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>

namespace a3d::host {

static const char MAGIC[] = "A3DSNAP1", MAGIC_WITH_FATES[] = "A3DSNAP2";
constexpr uint64_t OFFSET_MASK = (uint64_t(1) << OFFSET_BITS) - 1;

void Objects::add(const char *base, size_t size, Fate fate) {
  if (numbers.emplace(base, bases.size()).second) bases.push_back(base), sizes.push_back(size), fates.push_back(fate);
}

uint64_t Objects::address(const void *pointer) const {
  auto past = numbers.upper_bound((const char *)pointer);
  if (past == numbers.begin()) return 0;
  auto [base, number] = *--past;
  uint64_t offset = (const char *)pointer - base;
  return offset > sizes[number] ? 0 : uint64_t(number + 1) << OFFSET_BITS | offset;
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

// Where an address lies among the bytes of a Memory.
static uint64_t position(const std::vector<uint64_t> &starts, uint64_t address) {
  return starts.at((address >> OFFSET_BITS) - 1) + (address & OFFSET_MASK);
}

// Visits each pointer of the segments, also of those that are added meanwhile, with whether the call has set it.
template <class Visit> static void each_pointer(const Walk &walk, const Objects &objects, const Memory *before, Visit visit) {
  std::vector<uint64_t> starts = starts_of(objects.sizes);
  for (size_t next = 0; next < walk.segments.size(); next++) {
    const Segment segment = walk.segments[next];
    for (const Field &field : walk.fields(segment.region))
      if (field.target >= 0)
        walk.each(segment, field, [&](char *slot, int64_t) {
          uint64_t address = objects.address(slot);
          const char *pointer, *old = nullptr;
          memcpy(&pointer, slot, sizeof pointer);
          if (before && address >> OFFSET_BITS <= starts.size()) memcpy(&old, &before->bytes.at(position(starts, address)), sizeof old);
          visit(field, address, pointer, before && pointer && pointer != old);
        });
  }
}

Memory read_memory(const Walk &walk, const Objects &objects, const Memory *before) {
  Memory memory;
  for (size_t n = 0; n < objects.bases.size(); n++)
    memory.bytes.insert(memory.bytes.end(), objects.bases[n], objects.bases[n] + objects.sizes[n]);
  std::vector<uint64_t> starts = starts_of(objects.sizes);
  // A pointer into no object is stored as it is, so it can be told whether the call has set it.
  each_pointer(walk, objects, before, [&](const Field &field, uint64_t slot, const char *pointer, bool is_set) {
    bool code = walk.plan.regions[field.target].form == CODE;
    uint64_t value = code && pointer ? std::max(walk.target_number(pointer), 0) : objects.address(pointer);
    if (!value && !code && is_set) value = DANGLING_ADDRESS;
    if (!value) return;
    memcpy(&memory.bytes.at(position(starts, slot)), &value, sizeof value);
    if (!code) memory.pointers.push_back(slot);
  });
  std::sort(memory.pointers.begin(), memory.pointers.end());
  memory.pointers.erase(std::unique(memory.pointers.begin(), memory.pointers.end()), memory.pointers.end());
  return memory;
}

void add_made_objects(Walk &walk, Objects &objects, Memory &before) {
  each_pointer(walk, objects, &before, [&](const Field &field, uint64_t, const char *pointer, bool is_set) {
    uint64_t number = objects.address(pointer) >> OFFSET_BITS;
    if (!is_set || (number && objects.fates[number - 1] != MADE)) return;
    size_t known = walk.segments.size();
    walk.reach(field, pointer);
    if (walk.segments.size() > known) objects.add(walk.segments.back().object, walk.segments.back().object_size, MADE);
  });
  before.bytes.resize(objects.total_bytes());
}

bool write_snapshot(const std::string &path, const Objects &objects, const Memory &before, const Memory &after) {
  FILE *file = fopen(path.c_str(), "wb");
  if (!file) return false;
  auto put = [&](const auto &items) { fwrite(items.data(), sizeof items[0], items.size(), file); };
  bool has_fates = std::count(objects.fates.begin(), objects.fates.end(), KEPT) < int64_t(objects.fates.size());
  fwrite(has_fates ? MAGIC_WITH_FATES : MAGIC, 8, 1, file);
  put(std::vector<uint64_t>{objects.sizes.size(), before.pointers.size(), after.pointers.size()});
  put(objects.sizes), put(before.pointers), put(after.pointers);
  if (has_fates) put(objects.fates);
  put(before.bytes), put(after.bytes);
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
  std::vector<uint64_t> header;
  Memory before;
  get(header, 4), get(sizes, header[1]), get(before.pointers, header[2]), get(after.pointers, header[3]);
  fates.resize(sizes.size(), KEPT);
  if (!memcmp(header.data(), MAGIC_WITH_FATES, 8)) get(fates, sizes.size());
  size_t total = std::accumulate(sizes.begin(), sizes.end(), size_t(0));
  get(before.bytes, total), get(after.bytes, total);
  fclose(file);
  starts = starts_of(sizes);
  // Those that the call makes come last.
  for (size_t n = 0; n < sizes.size() && fates[n] != MADE; n++) objects.add((char *)malloc(sizes[n]), sizes[n]);
  relocate(before, objects.bases);
  for (size_t n = 0; n < objects.bases.size(); n++) memcpy((char *)objects.bases[n], before.bytes.data() + starts[n], sizes[n]);
}

Revived::~Revived() {
  for (const char *base : objects.bases) free((char *)base);
}

// An object stays allocated, so that no new block gets its address.
void Revived::release(const char *block) {
  if (block && !made.release(block)) freed.insert(block);
}

// Turns the addresses of a file into pointers. An object that the call makes is wherever the first pointer to it now
// leads, which must be a new block of its size. Returns the address of a pointer for which that fails, or 0.
uint64_t Revived::relocate(Memory &memory, std::vector<const char *> &bases) const {
  std::set<const char *> matched;
  for (uint64_t slot : memory.pointers) {
    char *stored = &memory.bytes.at(position(starts, slot));
    const char *holder = bases.at((slot >> OFFSET_BITS) - 1), *pointer;
    uint64_t address;
    memcpy(&address, stored, sizeof address);
    if (!holder) return slot;
    auto present = [&] { return memcpy(&pointer, holder + (slot & OFFSET_MASK), sizeof pointer), pointer; };
    if (address == DANGLING_ADDRESS) {
      if (!present()) return slot;
    } else {
      size_t number = (address >> OFFSET_BITS) - 1;
      if (!bases.at(number)) {
        bases[number] = present() - (address & OFFSET_MASK);
        if (made.size_of(bases[number]) != int64_t(sizes[number]) || !matched.insert(bases[number]).second) return slot;
      }
      pointer = bases[number] + (address & OFFSET_MASK);
    }
    memcpy(stored, &pointer, sizeof pointer);
  }
  return 0;
}

uint64_t Revived::first_difference() {
  std::vector<const char *> bases = objects.bases;
  bases.resize(sizes.size());
  if (uint64_t slot = relocate(after, bases)) return slot;
  for (size_t n = 0; n < sizes.size(); n++) {
    const char *base = bases[n], *end = base + sizes[n];
    uint64_t address = uint64_t(n + 1) << OFFSET_BITS;
    if (!base || freed.count(base) != (fates[n] == FREED)) return address;
    if (fates[n] == FREED || fates[n] == UNCHECKED) continue;
    if (const char *at = std::mismatch(base, end, after.bytes.data() + starts[n]).first; at != end) return address + (at - base);
  }
  return 0;
}

}  // namespace a3d::host
