#include "walk.h"

namespace a3d::host {

static const char *pointer_at(const char *slot) {
  const char *pointer;
  memcpy(&pointer, slot, sizeof pointer);
  return pointer;
}

static int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }
static int64_t at_least_zero(int64_t number) { return number < 0 ? 0 : number; }

// Calls `use` with a value of the unsigned type that is as large as a field, so that its copies need no call.
template <class Use> static void with_size(const Field &field, Use use) {
  switch (field.bytes) {
    case 1: return use(uint8_t());
    case 2: return use(uint16_t());
    case 4: return use(uint32_t());
    default: return use(uint64_t());
  }
}

Ports::Ports(const Plan &plan) : counts(plan.ports.size) {
  for (const Port &port : plan.ports) data.push_back(or_abort(calloc(port.depth, port.bytes)));
}

Ports::~Ports() {
  for (void *buffer : data) free(buffer);
}

Walk::Walk(const Plan &plan, char *frame, const void *const *targets, FindExtent find_extent, FindExtent find_surroundings)
    : plan(plan), targets(targets), find_extent(find_extent), find_surroundings(find_surroundings),
      regions(plan.regions.size), field_states(plan.fields.size) {
  for (int r = 0; r < plan.regions.size; r++) regions[r].used = plan.regions[r].reserved;
  for (const Field &field : plan.fields) {
    Table<Field> &own = regions[field.region].fields;  // A region's fields are consecutive in the plan.
    if (!own.size++) own.rows = &field;

    Vector<int64_t> &offsets = state(field).copies;
    offsets.push_back(field.offset);
    for (int level = 0; level < field.members; level++) {
      const Member &member = plan.members[field.first_member + level];
      Vector<int64_t> inner;
      for (int64_t offset : offsets)
        for (int64_t n = 0; n < member.count; n++) inner.push_back(offset + n * member.stride);
      offsets.swap(inner);
    }
  }
  segments.push_back({0, frame, 1, 0, frame, frame, size_t(plan.variables_offset + 8 * plan.variables)});
  regions[0].used = 1;
  for (size_t next = 0; next < segments.size(); next++) {
    const Segment segment = segments[next];
    for (const Field &field : fields(segment.region))
      if (field.target >= 0 && field.access & READ)
        each(segment, field, [&](char *slot, int64_t) { index_of(field, pointer_at(slot), true); });
  }
}

int32_t Walk::target_number(const void *function) const {
  for (int n = 0; n < plan.targets; n++)
    if (targets[n] == function) return n + 1;
  return UNKNOWN_OBJECT;
}

// A window may take in more than its object: the kernel touches only what the original would, separate() cuts it at other
// claims, and only what changed is written back. Any other region numbers its objects, so it needs their exact extents.
bool Walk::find_object(int region, const char *pointer, const char **object, size_t *size) {
  if (find_extent(pointer, object, size)) return true;
  if (plan.regions[region].form != WINDOW || !find_surroundings || !find_surroundings(pointer, object, size)) return false;
  return may_overreach = true;
}

// The rows of a matrix usually lie in one allocation, so the region's latest is tried before the runtime is asked.
bool Walk::object_around(int region, const char *pointer, const char **object, size_t *size) {
  const Vector<int> &found = regions[region].in_order;
  const Segment *latest = found.empty() ? nullptr : &segments[found.back()];
  if (!latest || uintptr_t(pointer) - uintptr_t(latest->object) >= latest->object_size)
    return find_object(region, pointer, object, size);
  *object = latest->object;
  *size = latest->object_size;
  return true;
}

int32_t Walk::index_of(const Field &field, const char *pointer, bool add) {
  const Region &region = plan.regions[field.target];
  RegionState &found = regions[field.target];
  if (!pointer) return NO_OBJECT;
  if (region.form == CODE) return target_number(pointer);

  char *element = const_cast<char *>(pointer) - field.target_offset, *start = element;
  if (int known = found.by_start.find(element); known >= 0) return segments[known].index;
  const char *object;
  size_t size;
  if (!object_around(field.target, pointer, &object, &size)) return UNKNOWN_OBJECT;
  // In a larger object, an index could wrap around in 32 bits and look valid.
  if (region.stride && int64_t(size) >= -UNKNOWN_OBJECT * region.stride) return UNKNOWN_OBJECT;

  // How far the element could move down or up and still have a byte of a field in the object.
  int64_t before = element + region.high - 1 - object, after = object + size - 1 - (element + region.low), count = 1;
  if (!region.stride) {
    if (region.low < region.high && (before < 0 || after < 0)) return UNKNOWN_OBJECT;
  } else if (region.form == WINDOW) {
    count = at_least_zero(floor_div(after, region.stride) + 1);
    if (count > region.capacity) count = region.capacity, found.truncated = true;
  } else {
    int64_t skipped = at_least_zero(floor_div(before, region.stride));
    start -= skipped * region.stride;
    if (int known = found.by_start.find(start); known >= 0) return segments[known].index + skipped;
    count = skipped + floor_div(after, region.stride) + 1;
  }
  // One spare element keeps the end of a segment apart from the start of the next.
  int64_t index = found.used + (region.stride && (found.used || !found.in_order.empty()));
  if (!add || count < 0) return UNKNOWN_OBJECT;
  if (index + count > region.capacity) {
    found.truncated = true;
    return UNKNOWN_OBJECT;
  }
  found.used = index + count;
  found.by_start.insert(start, segments.size());
  found.in_order.push_back(segments.size());
  segments.push_back({field.target, start, count, index, pointer, object, size});
  return index + (region.stride ? (element - start) / region.stride : 0);
}

bool Walk::pointer_to(const Field &field, int32_t index, char **pointer) const {
  const Region &region = plan.regions[field.target];
  *pointer = nullptr;
  if (index == NO_OBJECT) return true;
  if (region.form == CODE) return index > 0 && index <= plan.targets && (*pointer = (char *)targets[index - 1]);

  // Bisect for the last segment that starts at or before the index.
  const Vector<int> &order = regions[field.target].in_order;
  size_t low = 0, high = order.size();
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (segments[order[middle]].index <= index) low = middle + 1;
    else high = middle;
  }
  if (!low) return false;
  const Segment &segment = segments[order[low - 1]];
  *pointer = segment.start + (index - segment.index) * region.stride + field.target_offset;
  return index - segment.index < segment.count + (region.stride != 0);
}

// No byte may be on two ports if one of them is written. A window gives way, since the kernel checks its indices.
Problem Walk::separate() {
  struct Claim {
    const char *low, *high;
    Segment *segment;
    bool written;
  };
  Vector<Claim> claims;
  auto claim = [&](Segment &segment, int64_t from, int64_t to, bool written) {
    const char *low = segment.start + from, *high = segment.start + to, *end = segment.object + segment.object_size;
    if (low < segment.object) low = segment.object;
    if (high > end) high = end;
    if (low < high) claims.push_back({low, high, &segment, written});
  };
  for (Segment &segment : segments) {
    const Region &region = plan.regions[segment.region];
    bool written = false;
    for (const Field &field : fields(segment.region)) {
      const Vector<int64_t> &offsets = state(field).copies;
      written |= bool(field.access & WRITE);
      if (!region.stride) claim(segment, offsets[0], offsets.back() + field.bytes, field.access & WRITE);
    }
    if (region.stride && segment.count && fields(segment.region).size)
      claim(segment, region.low, (segment.count - 1) * region.stride + region.high, written);
  }
  if (claims.empty()) return {};
  qsort(claims.data(), claims.size(), sizeof(Claim), [](const void *a, const void *b) {
    const char *left = ((const Claim *)a)->low, *right = ((const Claim *)b)->low;
    return (left > right) - (left < right);
  });

  Vector<Claim *> unfinished;
  for (Claim &next : claims) {
    size_t kept = 0;
    for (Claim *earlier : unfinished)
      if (earlier->high > next.low) unfinished[kept++] = earlier;
    unfinished.truncate(kept);

    for (Claim *earlier : unfinished) {
      Segment &segment = *earlier->segment;
      const Region &region = plan.regions[segment.region];
      if (&segment == next.segment || !(earlier->written || next.written)) continue;
      if (region.form != WINDOW || !region.stride || earlier->low == next.low)
        return Problem().add("%s overlaps %s", region.name, plan.regions[next.segment->region].name);
      segment.count = at_least_zero(floor_div(next.low - segment.start - region.high, region.stride) + 1);
      regions[segment.region].used = segment.count;
      earlier->high = next.low;
    }
    unfinished.push_back(&next);
  }
  return {};
}

// Whether a segment is nothing but this field, over and over, and lies wholly in its object.
bool Walk::is_plain_array(const Segment &segment, const Field &field) const {
  const char *first = segment.start + field.offset;
  return plan.regions[segment.region].stride == field.bytes && !field.members && first >= segment.object &&
         first + segment.count * field.bytes <= segment.object + segment.object_size;
}

void Walk::gather(const Segment &segment, const Field &field, char *port) {
  if (field.target >= 0) {
    each(segment, field, [&](char *slot, int64_t position) {
      ((int32_t *)port)[position] = field.access & READ ? index_of(field, pointer_at(slot), false) : UNKNOWN_OBJECT;
    });
  } else if (is_plain_array(segment, field)) {
    memcpy(port + segment.index * field.bytes, segment.start + field.offset, segment.count * field.bytes);
  } else {
    with_size(field, [&](auto value) {
      each(segment, field, [&](char *slot, int64_t position) { memcpy(port + position * sizeof value, slot, sizeof value); });
    });
  }
}

// A result is compared with what was sent, and not with its slot: a thread or a message may since have changed what the
// kernel left alone.
void Walk::scatter(const Segment &segment, const Field &field, const char *port) const {
  const char *sent = state(field).sent.data();
  with_size(field, [&](auto value) {
    each(segment, field, [&](char *slot, int64_t position) {
      size_t at = position * sizeof value;
      if (memcmp(sent + at, port + at, sizeof value)) memcpy(slot, port + at, sizeof value);
    });
  });
}

Problem Walk::pack(Ports &ports) {
  for (int r = 1; r < plan.regions.size; r++)
    if (plan.regions[r].required && regions[r].in_order.empty())
      return Problem().add("%s is null, or its extent is unknown", plan.regions[r].name);
  if (Problem overlap = separate()) return overlap;

  for (int r = 0; r < plan.regions.size; r++)
    if (int port = plan.regions[r].count_port; port >= 0)
      *(int32_t *)ports.data[port] = regions[r].used, ports.counts[port] = 1;
  for (const Field &field : plan.fields) {
    if (field.port < 0) continue;
    const RegionState &region = regions[field.region];
    uint64_t count = ports.counts[field.port] = region.used * state(field).copies.size();
    const Segment *only = region.in_order.size() == 1 ? &segments[region.in_order[0]] : nullptr;
    bool has_no_gaps = only && !only->index && is_plain_array(*only, field);
    if (!has_no_gaps) memset(ports.data[field.port], 0, count * plan.ports[field.port].bytes);
  }
  for (const Segment &segment : segments)
    for (const Field &field : fields(segment.region))
      if (field.port >= 0) gather(segment, field, (char *)ports.data[field.port]);
  for (const Field &field : plan.fields)
    if (field.port >= 0 && field.access & WRITE)
      state(field).sent.append((char *)ports.data[field.port], ports.counts[field.port] * plan.ports[field.port].bytes);
  return {};
}

// The kernel's status does not say which index failed, so these are all that the host could not send whole.
Problem Walk::short_of_room() const {
  Problem names;
  for (int r = 0; r < plan.regions.size; r++) {
    const Region &region = plan.regions[r];
    if (regions[r].truncated) names.add("%s%s (%ld elements)", names ? " or " : "", region.name, long(region.capacity));
  }
  if (*plan.own_arrays) names.add("%s%s", names ? " or " : "", plan.own_arrays);
  return names;
}

// Every pointer is checked before anything is written.
Problem Walk::unpack(const Ports &ports) {
  const bool passes[] = {false, true};
  for (bool write : passes)
    for (const Segment &segment : segments)
      for (const Field &field : fields(segment.region)) {
        if (!(field.access & WRITE) || field.port < 0) continue;
        const char *port = (const char *)ports.data[field.port];
        if (field.target < 0) {
          if (write) scatter(segment, field, port);
          continue;
        }
        const int32_t *sent = (const int32_t *)state(field).sent.data(), *indices = (const int32_t *)port;
        bool valid = true;
        each(segment, field, [&](char *slot, int64_t position) {
          char *pointer;
          if (indices[position] == sent[position]) return;
          valid &= pointer_to(field, indices[position], &pointer);
          if (write) memcpy(slot, &pointer, sizeof pointer);
        });
        if (!valid) return Problem().add("a pointer written to %s leaves its object", plan.regions[segment.region].name);
      }
  return {};
}

}  // namespace a3d::host
