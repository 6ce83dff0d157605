#include "walk.h"

namespace a3d::host {

static const char *pointer_at(const char *slot) {
  const char *pointer;
  memcpy(&pointer, slot, sizeof pointer);
  return pointer;
}

constexpr int64_t LEAST_CUT = 16384;  // in bytes; a shorter one would not pay for a call that has to be repeated

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t at_least_zero(int64_t number) { return number < 0 ? 0 : number; }

// Arrays inside an element are joined from the innermost outwards, as long as the field stays evenly spaced.
Walk::FieldState Walk::shape_of(const Field &field) const {
  FieldState shape = {{field.bytes, 1}, field.members, 1, field.offset};
  for (int level = field.members; level--;) {
    const Member &member = plan.members[field.first_member + level];
    bool is_even = shape.copies == 1 || member.count == 1 || member.stride == shape.row.stride * shape.row.count;
    if (is_even && shape.outer_members == level + 1) {
      if (shape.copies == 1 && member.count > 1) shape.row.stride = member.stride;
      shape.row.count *= member.count;
      shape.outer_members = level;
    }
    shape.copies *= member.count;
    shape.last_offset += (member.count - 1) * member.stride;
  }
  return shape;
}

Walk::Walk(const Plan &plan, char *frame, const void *const *targets, FindExtent find_extent, FindExtent find_surroundings,
           bool joins_rows, bool cuts_windows)
    : plan(plan), targets(targets), find_extent(find_extent), find_surroundings(find_surroundings), joins_rows(joins_rows),
      cuts_windows(cuts_windows), regions(plan.regions.size), field_states(plan.fields.size) {
  for (int r = 0; r < plan.regions.size; r++) regions[r].used = plan.regions[r].reserved;
  for (const Field &field : plan.fields) {
    Table<Field> &own = regions[field.region].fields;  // A region's fields are consecutive in the plan.
    if (!own.size++) own.rows = &field;
    regions[field.region].has_pointers |= field.target >= 0;
    state(field) = shape_of(field);
  }
  segments.push_back({0, frame, 1, 0, frame, frame, size_t(plan.variables_offset + 8 * plan.variables), 0});
  regions[0].used = 1;
  regions[0].in_order.push_back(0);
  for (size_t next = 0; next < segments.size(); next++) {
    const Segment segment = segments[next];
    for (const Field &field : fields(segment.region))
      if (field.target >= 0 && field.access & READ)
        each_run(segment, field, [&](const Run &pointers) { follow(field, pointers, nullptr); });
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

// Thousands of pointers in a row may lead into one array, which then need not be searched for. Returns how many do, from
// the one numbered `first`.
int64_t Walk::follow_into_latest(const Field &field, const Run &pointers, int64_t first, int32_t *indices) const {
  int number = regions[field.target].latest_plus_one;
  if (!number) return 0;
  const Segment latest = segments[number - 1];
  const uint64_t stride = plan.regions[field.target].stride, bytes = latest.count * stride;
  const uintptr_t origin = uintptr_t(latest.start) + field.target_offset;
  const char *slots = pointers.first;
  const int64_t step = pointers.step, count = pointers.count;

  auto follow_by = [&](auto divide) {
    int64_t n = first;
    for (; n < count; n++) {
      uintptr_t pointer = load_element<uintptr_t>(slots + n * step), offset = pointer - origin, element = divide(offset);
      bool is_inside = pointer - uintptr_t(latest.object) < latest.object_size && offset < bytes;
      if (!is_inside || element * stride != offset) break;
      if (indices) indices[n] = latest.index + element;
    }
    return n - first;
  };
  // Most strides are powers of two, and a division would take most of the time.
  if (stride & (stride - 1)) return follow_by([=](uint64_t offset) { return offset / stride; });
  return follow_by([shift = __builtin_ctzll(stride)](uint64_t offset) { return offset >> shift; });
}

// Of up to `most` pointers after the one in `slot`, how many in a row each lead `step` further.
static int64_t evenly_spaced(const char *slot, int64_t slot_step, uintptr_t step, int64_t most) {
  constexpr int AT_ONCE = 32;
  int64_t count = 0;
  for (; slot_step == sizeof step && count + AT_ONCE <= most; count += AT_ONCE) {
    uintptr_t uneven = 0;
    for (int n = 0; n < AT_ONCE; n++)
      uneven |= load_element<uintptr_t>(slot, count + n + 1) - load_element<uintptr_t>(slot, count + n) - step;
    if (uneven) break;
  }
  auto address = [&](int64_t n) { return load_element<uintptr_t>(slot + n * slot_step); };
  while (count < most && address(count + 1) - address(count) == step) count++;
  return count;
}

// Adds what some pointers lead to or, given room for them, finds their indices. One that leads to joined rows is
// likely to be followed by those to the next rows, which need only be compared.
void Walk::follow(const Field &field, const Run &pointers, int32_t *indices) {
  const Region &region = plan.regions[field.target];
  RegionState &found = regions[field.target];
  for (int64_t n = 0; n < pointers.count; n++) {
    n += follow_into_latest(field, pointers, n, indices);
    if (n == pointers.count) break;
    const char *pointer = pointer_at(pointers.first + n * pointers.step);
    int32_t index = search_index(field, pointer, !indices);
    if (indices) indices[n] = index;
    Segment *rows = index < 0 || found.joined.empty() ? nullptr : rows_with(field.target, pointer - field.target_offset);
    if (!rows) continue;

    int64_t known = rows->index + rows->count - 1 - index, most = known;
    if (!indices && rows->index + rows->count == found.used && rows->start + (rows->count - 1) * rows->step == found.highest) {
      int64_t reach = region.high > field.target_offset ? region.high : field.target_offset + 1;
      int64_t inside = at_least_zero(rows->object + rows->object_size - found.highest - reach) / rows->step;
      most += least(inside, region.capacity - found.used);
    }
    most = least(most, pointers.count - 1 - n);
    int64_t step = rows->step, more = evenly_spaced(pointers.first + n * pointers.step, pointers.step, step, most);
    for (int64_t next = 1, last = indices ? more : 0; next <= last; next++) indices[n + next] = index + next;
    if (int64_t added = more - known; added > 0) rows->count += added, found.used += added, found.highest += added * step;
    n += more;
  }
}

// The segment of several rows that has this one, if any.
Segment *Walk::rows_with(int region, const char *element) {
  for (int number : regions[region].joined) {
    Segment &rows = segments[number];
    uint64_t offset = uintptr_t(element) - uintptr_t(rows.start);
    if (offset < uint64_t(rows.count * rows.step) && offset % rows.step == 0) return &rows;
  }
  return nullptr;
}

// Whether a new separate object has become the next row of its region's last segment. Rows have no pointers, so it
// does not matter that the walk may have passed that segment.
bool Walk::join(int region, char *element, const char *object) {
  constexpr size_t MOST_JOINED = 8;  // They are searched one by one.
  const Region &bounds = plan.regions[region];
  RegionState &found = regions[region];
  if (bounds.block_port >= 0) return false;  // Each of its objects needs an entry.
  if (!joins_rows || bounds.stride || bounds.low >= bounds.high || found.has_pointers || found.in_order.empty()) return false;
  Segment &last = segments[found.in_order.back()];
  int64_t gap = element - (last.start + (last.count - 1) * last.step);
  if (last.object != object || gap < bounds.high - bounds.low) return false;
  if (last.step ? gap != last.step : found.joined.size() == MOST_JOINED) return false;
  if (!last.step) found.joined.push_back(found.in_order.back());
  last.step = gap, last.count++;
  return true;
}

int32_t Walk::search_index(const Field &field, const char *pointer, bool add) {
  const Region &region = plan.regions[field.target];
  RegionState &found = regions[field.target];
  if (!pointer) return NO_OBJECT;
  if (region.form == CODE) return target_number(pointer);

  char *element = const_cast<char *>(pointer) - field.target_offset, *start = element;
  if (int known = found.by_start.find(element); known >= 0) return segments[known].index;
  if (const Segment *rows = rows_with(field.target, element)) return rows->index + (element - rows->start) / rows->step;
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
    if (cuts_windows && region.usual && (count - region.usual) * region.stride >= LEAST_CUT) count = region.usual, has_cut = true;
  } else {
    int64_t skipped = at_least_zero(floor_div(before, region.stride));
    start -= skipped * region.stride;
    if (int known = found.by_start.find(start); known >= 0) {
      found.latest_plus_one = known + 1;
      return segments[known].index + skipped;
    }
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
  if (element > found.highest) found.highest = element;
  if (join(field.target, element, object)) return index;
  found.by_start.insert(start, segments.size());
  found.in_order.push_back(segments.size());
  segments.push_back({field.target, start, count, index, pointer, object, size, region.stride});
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
  if (!low) return is_dangling(field, index, pointer);
  const Segment &segment = segments[order[low - 1]];
  *pointer = segment.start + (index - segment.index) * segment.step + field.target_offset;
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
      written |= bool(field.access & WRITE);
      if (!segment.step) claim(segment, field.offset, state(field).last_offset + field.bytes, field.access & WRITE);
    }
    if (segment.step && segment.count && fields(segment.region).size)
      claim(segment, region.low, (segment.count - 1) * segment.step + region.high, written);
  }
  if (claims.empty()) return {};
  qsort(claims.data(), claims.size(), sizeof(Claim), [](const void *a, const void *b) {
    const char *left = ((const Claim *)a)->low, *right = ((const Claim *)b)->low;
    return (left > right) - (left < right);
  });

  auto is_joined = [&](const Segment &segment) { return segment.step != plan.regions[segment.region].stride; };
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
      // Joined rows also claim the gaps between them.
      has_joined_too_much = is_joined(segment) || is_joined(*next.segment);
      if (has_joined_too_much || region.form != WINDOW || !region.stride || earlier->low == next.low)
        return Problem().add("%s overlaps %s", region.name, plan.regions[next.segment->region].name);
      segment.count = at_least_zero(floor_div(next.low - segment.start - region.high, region.stride) + 1);
      regions[segment.region].used = segment.count;
      earlier->high = next.low;
    }
    unfinished.push_back(&next);
  }
  return {};
}

// Visits the runs of a field in all segments, in their order on its port.
template <class Visit> void Walk::each_run(const Field &field, Visit visit) const {
  for (int number : regions[field.region].in_order) each_run(segments[number], field, visit);
}

// Where the application holds all of a port just as the kernel needs it, or null.
const void *Walk::as_plain_array(const Field &field, int64_t count) const {
  const void *found = nullptr;
  if (field.target >= 0 || regions[field.region].in_order.size() != 1 || state(field).outer_members) return found;
  each_run(field, [&](const Run &run) {
    if (run.step == field.bytes && !run.position && run.count == count) found = run.first;
  });
  return found;
}

// Where it holds a port in long runs, such as the pages of a list or one member of many rows, those need no copy either.
bool Walk::may_stay_in_pieces(const Field &field, int64_t count, const Ports &ports) const {
  constexpr int64_t LEAST_MEAN = 4096;
  const Region &region = plan.regions[field.region];
  if (!ports.takes_pieces || field.target >= 0 || state(field).outer_members) return false;
  if (field.access & WRITE) {
    // The results for the kernel's own blocks have no place in the application yet.
    bool has_blocks = region.reserved || region.block_port >= 0;
    if (has_blocks || !ports.is_converted || !ports.is_converted(field.port)) return false;
  }
  int64_t runs = 1;
  each_run(field, [&](const Run &) { runs++; });
  return count * field.bytes >= LEAST_MEAN * runs;
}

Pieces Walk::as_pieces(const Field &field, int64_t count, Vector<Piece> &list) const {
  int64_t filled = 0;
  list.truncate(0);
  each_run(field, [&](const Run &run) {
    if (run.position > filled) list.push_back({nullptr, uint64_t(run.position - filled), 0});
    list.push_back({run.first, uint64_t(run.count), run.step});
    filled = run.position + run.count;
  });
  if (count > filled) list.push_back({nullptr, uint64_t(count - filled), 0});
  return {list.data(), list.size()};
}

// A field's values as a port. Where the application has none, as between two segments, it has zeros.
const void *Walk::copy_of(const Field &field, int64_t count, Buffer &buffer) {
  int64_t bytes = plan.ports[field.port].bytes, filled = 0;
  size_t room = regions[field.region].room * state(field).copies * bytes;
  bool is_plain = field.target < 0 && state(field).row.stride == field.bytes &&
                  plan.regions[field.region].stride == state(field).copies * field.bytes;
  bool is_new_for_results = is_plain && field.access & WRITE && !buffer.has_room(room);
  char *port = is_new_for_results ? buffer.reserve(room) : buffer.room(room);
  each_run(field, [&](const Run &run) {
    if (run.position > filled) memset(port + filled * bytes, 0, (run.position - filled) * bytes);
    filled = run.position + run.count;
    if (is_new_for_results && run.step == field.bytes) {
      // Pages that the application has never touched would fault twice: when they are read, and when they are written.
      if (!may_overreach) prefault(run.first, run.count * run.step, TO_WRITE);
      return gather_into_zeros(run, port);
    }
    if (field.target < 0) return gather(run, field.bytes, port);
    int32_t *indices = (int32_t *)port + run.position;
    if (field.access & READ) return follow(field, run, indices);
    for (int64_t n = 0; n < run.count; n++) indices[n] = UNKNOWN_OBJECT;
  });
  if (count > filled) memset(port + filled * bytes, 0, (count - filled) * bytes);
  // A new block starts with zeros, which as pointers are null.
  const Region &region = plan.regions[field.region];
  if (field.target >= 0 && region.block_port >= 0)
    for (int64_t n = 0; n < region.reserved * state(field).copies; n++) store_element<int32_t>(port, n, NO_OBJECT);
  return port;
}

Problem Walk::pack(Ports &ports) {
  for (int r = 1; r < plan.regions.size; r++)
    if (plan.regions[r].required && regions[r].in_order.empty())
      return Problem().add("%s is null, or its extent is unknown", plan.regions[r].name);
  for (RegionState &region : regions) region.room = region.used;
  if (Problem overlap = separate()) return overlap;

  static const uint64_t NOTHING = 0;  // A scalar is read even where its object is missing.
  for (const void *&given : ports.given) given = &NOTHING;
  for (int r = 0; r < plan.regions.size; r++)
    if (int port = plan.regions[r].count_port; port >= 0) {
      char *scalar = ports.copies[port].room(sizeof(int32_t));
      store_element<int32_t>(scalar, 0, regions[r].used);
      ports.given[port] = scalar, ports.counts[port] = 1;
    }
  for (int r = 0; r < plan.regions.size; r++)
    if (Problem problem = plan.regions[r].block_port < 0 ? Problem() : list_blocks(r, ports)) return problem;
  for (const Field &field : plan.fields) {
    if (field.port < 0) continue;
    int64_t count = ports.counts[field.port] = regions[field.region].used * state(field).copies;
    // What may be written is copied unless it is converted, so that unpack() can tell what the kernel has changed.
    const void *plain = field.access & WRITE ? nullptr : as_plain_array(field, count);
    bool is_in_pieces = !plain && may_stay_in_pieces(field, count, ports);
    ports.pieces[field.port] = is_in_pieces ? as_pieces(field, count, ports.piece_lists[field.port]) : Pieces{};
    if (count && !is_in_pieces) ports.given[field.port] = plain ? plain : copy_of(field, count, ports.copies[field.port]);
  }
  for (int port = 0; port < plan.ports.size; port++) ports.results[port] = ports.given[port];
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

// Whether each pointer that the kernel has changed leads into an object.
bool Walk::unpack_pointers(const Field &field, const Ports &ports, bool write) const {
  const int32_t *sent = (const int32_t *)ports.given[field.port], *indices = (const int32_t *)ports.results[field.port];
  bool valid = true;
  for (int number : regions[field.region].in_order)
    each(segments[number], field, [&](char *slot, int64_t position) {
      char *pointer;
      if (indices[position] == sent[position]) return;
      valid &= pointer_to(field, indices[position], &pointer);
      if (write) memcpy(slot, &pointer, sizeof pointer);
    });
  return valid;
}

// Every pointer is checked before anything is written.
Problem Walk::unpack(const Ports &ports, Runner *runner) {
  auto has_results = [&](const Field &field) {
    return field.access & WRITE && field.port >= 0 && ports.results[field.port] != ports.given[field.port];
  };
  for (const Field &field : plan.fields)
    if (has_results(field) && field.target >= 0 && !unpack_pointers(field, ports, false))
      return Problem().add("a pointer written to %s leaves its object", plan.regions[field.region].name);

  for (const Field &field : plan.fields) {
    if (!has_results(field)) continue;
    const char *sent = (const char *)ports.given[field.port], *results = (const char *)ports.results[field.port];
    if (field.target >= 0) unpack_pointers(field, ports, true);
    else each_run(field, [&](const Run &run) { scatter(run, field.bytes, sent, results); });
  }
  if (runner) runner->write_back();  // first, since a piece may lie in a block that the call has freed
  settle_blocks(ports);
  return {};
}

}  // namespace a3d::host
