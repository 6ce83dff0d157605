// Following a plan's pointers through memory, and copying what they reach to and from ports.
#pragma once
#include "ports.h"
#include "runs.h"

namespace a3d::host {

inline int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }

// Consecutive elements of a region, in one allocation.
struct Segment {
  int region;
  char *start;
  int64_t count, index;
  const char *pointer;  // the one through which it was found
  const char *object;
  size_t object_size;
  int64_t step;  // from one element to the next
};

class Walk {
 public:
  // Finds all that is reachable from the frame. If it `joins_rows`, separate objects that are evenly spaced in one
  // allocation, as the rows behind a `double **` usually are, share a segment. The ports come out the same.
  // If it `cuts_windows`, one whose object is far longer than its usual elements has only those.
  Walk(const Plan &plan, char *frame, const void *const *targets, FindExtent find_extent,
       FindExtent find_surroundings = nullptr, bool joins_rows = false, bool cuts_windows = false);

  ~Walk();

  // Fills the ports, unless the call cannot be offloaded.
  Problem pack(Ports &ports);
  // Allocates the blocks that the call hands back, as further segments. They are freed again unless unpack() succeeds.
  Problem make_blocks(const Ports &ports);
  // Then this writes back what changed and frees what the call did, or changes nothing and says why.
  // The runner writes the ports that were left in pieces.
  Problem unpack(const Ports &ports, Runner *runner = nullptr);
  // Names the arrays that may be too small for this call, if any.
  Problem short_of_room() const;

  // Adds what a pointer leads to.
  void reach(const Field &field, const char *pointer) { search_index(field, pointer, true); }

  Table<Field> fields(int region) const { return regions[region].fields; }

  // Visits all copies of a field in a segment, in their order on its port and in as few runs as the layout allows.
  template <class Visit> void each_run(const Segment &segment, const Field &field, Visit visit) const {
    const FieldState &shape = state(field);
    int64_t stride = segment.step, position = segment.index * shape.copies;
    // The first and the last element may lie only partly in the object.
    auto visit_inside = [&](int64_t offset, Member row) {
      if (Run run = inside_object(segment, field, offset, row, position); run.count > 0) visit(run);
      position += row.count;
    };
    if (!shape.outer_members && stride && (shape.copies == 1 || stride == shape.row.stride * shape.copies))
      return visit_inside(field.offset, {stride / shape.copies, segment.count * shape.copies});
    for (int64_t element = 0; element < segment.count; element++) each_row(field, 0, element * stride + field.offset, visit_inside);
  }

  // Visits each of those copies, with its position on the port.
  template <class Visit> void each(const Segment &segment, const Field &field, Visit visit) const {
    each_run(segment, field, [&](const Run &run) {
      for (int64_t n = 0; n < run.count; n++) visit(run.first + n * run.step, run.position + n);
    });
  }

  int32_t target_number(const void *function) const;

  const Plan &plan;
  struct {
    void *(*allocate)(size_t bytes);
    void (*release)(void *block);
  } heap = {plan.allocate, free};
  Vector<Segment> segments;
  bool may_overreach = false;  // some window may go on past its object, into other data
  bool has_cut = false;        // some window has only its usual elements
  bool has_joined_too_much = false;  // pack() has failed, and may not if the rows are left apart

 private:
  struct RegionState {
    Table<Field> fields;
    AddressMap by_start;   // its segments
    Vector<int> in_order;  // the same, by index
    int64_t used;          // elements
    int64_t room;          // the same, before a window was cut
    bool truncated;        // some elements had no room
    int latest_plus_one;   // the whole array that the last pointer led into, as a segment
    bool has_pointers;
    bool has_made;         // the call hands back a block
    Vector<int> joined;    // its segments of several rows, of which `by_start` has only the first
    const char *highest;   // of its separate objects
  };
  // Where a field lies in an element: `row` over and over, as its first `outer_members` arrays say.
  struct FieldState {
    Member row;
    int outer_members;
    int64_t copies, last_offset;
  };

  template <class Visit> void each_row(const Field &field, int level, int64_t offset, Visit &visit) const {
    if (level == state(field).outer_members) return visit(offset, state(field).row);
    const Member &member = plan.members[field.first_member + level];
    for (int64_t n = 0; n < member.count; n++) each_row(field, level + 1, offset + n * member.stride, visit);
  }

  static Run inside_object(const Segment &segment, const Field &field, int64_t offset, Member row, int64_t position) {
    int64_t before = segment.start - segment.object + offset, highest = int64_t(segment.object_size) - field.bytes;
    int64_t first = before < 0 ? (row.stride - 1 - before) / row.stride : 0, end = row.count;
    if (before + (end - 1) * row.stride > highest) end = before > highest ? 0 : (highest - before) / row.stride + 1;
    return {segment.start + offset + first * row.stride, row.stride, position + first, end - first};
  }

  FieldState &state(const Field &field) const { return field_states[&field - plan.fields.rows]; }
  bool find_object(int region, const char *pointer, const char **object, size_t *size);
  bool object_around(int region, const char *pointer, const char **object, size_t *size);
  bool pointer_to(const Field &field, int32_t index, char **pointer) const;
  template <class Visit> void each_run(const Field &field, Visit visit) const;
  FieldState shape_of(const Field &field) const;
  void follow(const Field &field, const Run &pointers, int32_t *indices);
  int64_t follow_into_latest(const Field &field, const Run &pointers, int64_t first, int32_t *indices) const;
  Segment *rows_with(int region, const char *element);
  bool join(int region, char *element, const char *object);
  int32_t search_index(const Field &field, const char *pointer, bool add);
  const void *as_plain_array(const Field &field, int64_t count) const;
  bool may_stay_in_pieces(const Field &field, int64_t count, const Ports &ports) const;
  Pieces as_pieces(const Field &field, int64_t count, Vector<Piece> &list) const;
  const void *copy_of(const Field &field, int64_t count, Buffer &buffer);
  bool unpack_pointers(const Field &field, const Ports &ports, bool write) const;
  Problem separate();
  Problem list_blocks(int region, Ports &ports) const;
  bool is_dangling(const Field &field, int32_t index, char **pointer) const;
  void settle_blocks(const Ports &ports);

  const void *const *targets;
  FindExtent find_extent, find_surroundings;
  bool joins_rows, cuts_windows;
  Vector<RegionState> regions;
  Vector<FieldState> field_states;
  Vector<void *> made;
};

}  // namespace a3d::host
