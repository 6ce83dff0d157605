// The heap blocks that a call makes or frees.
//
// Their region has a table on a port of its own. The entry for the first element of a live block is its size plus one,
// and all others are zero. The kernel's own blocks lie in the slots of its pools, before those of the application.
#include "walk.h"

namespace a3d::host {

// What the application is left with where the kernel has kept a pointer to a block that it freed. C leaves
// the value of such a pointer indeterminate, so this only keeps it apart from null.
static char *const DANGLING = (char *)16;

static int64_t first_element(const Segment &segment) {
  int64_t before = segment.object - segment.start;
  return segment.step ? segment.index + floor_div(before, segment.step) : segment.index;
}

Problem Walk::list_blocks(int number, Ports &ports) const {
  const Region &region = plan.regions[number];
  int64_t count = regions[number].used;
  int32_t *table = (int32_t *)memset(ports.copies[region.block_port].room(4 * count), 0, 4 * count);
  for (int each : regions[number].in_order) {
    const Segment &segment = segments[each];
    int64_t first = first_element(segment);
    // A block without an entry is one that the kernel cannot free or resize.
    if (first < region.reserved || first >= count || segment.object_size >= INT32_MAX) continue;
    if (table[first]) return Problem().add("two blocks of %s begin in one element", region.name);
    table[first] = segment.object_size + 1;
  }
  ports.given[region.block_port] = table, ports.counts[region.block_port] = count;
  return {};
}

Problem Walk::make_blocks(const Ports &ports) {
  for (int number = 0; number < plan.regions.size; number++) {
    const Region &region = plan.regions[number];
    if (region.block_port < 0) continue;
    const int32_t *table = (const int32_t *)ports.results[region.block_port];
    Vector<int> in_order;
    for (const Pool &pool : plan.pools)
      for (int64_t slot = 0; pool.region == number && slot < pool.slots; slot++) {
        int64_t first = pool.first + slot * pool.spacing, size = int64_t(table[first]) - 1;
        if (size < 0) continue;
        int64_t count = region.stride ? (pool.offset + size + region.stride - 1) / region.stride : 1;
        char *block = first + count <= region.reserved ? (char *)heap.allocate(size) : nullptr;
        if (!block) return Problem().add("there is no memory for a new block of %s", region.name);
        made.push_back(block);
        in_order.push_back(segments.size());
        segments.push_back({number, block - pool.offset, count, first, block, block, size_t(size), region.stride});
      }
    regions[number].has_made = !in_order.empty();
    in_order.append(regions[number].in_order.data(), regions[number].in_order.size());
    regions[number].in_order.swap(in_order);
  }
  return {};
}

// While any of the kernel's blocks is live, such an index might rather be that of a pointer to before its start.
bool Walk::is_dangling(const Field &field, int32_t index, char **pointer) const {
  int64_t stride = plan.regions[field.target].stride;
  if (regions[field.target].has_made) return false;
  for (const Pool &pool : plan.pools) {
    int64_t apart = index - pool.first + (stride ? (field.target_offset - pool.offset) / stride : 0);
    bool is_slot = apart >= 0 && apart < pool.slots * pool.spacing && apart % pool.spacing == 0;
    if (pool.region == field.target && is_slot) return *pointer = DANGLING;
  }
  return false;
}

void Walk::settle_blocks(const Ports &ports) {
  made.truncate(0);
  for (const Segment &segment : segments) {
    const Region &region = plan.regions[segment.region];
    if (region.block_port < 0) continue;
    int64_t first = first_element(segment);
    if (first < region.reserved || first >= regions[segment.region].used) continue;
    auto entry = [&](const void *table) { return ((const int32_t *)table)[first]; };
    if (entry(ports.given[region.block_port]) && !entry(ports.results[region.block_port])) heap.release((void *)segment.object);
  }
}

Walk::~Walk() {
  for (void *block : made) heap.release(block);
}

}  // namespace a3d::host
