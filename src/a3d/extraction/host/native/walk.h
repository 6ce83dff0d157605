// Following a plan's pointers through memory, and copying what they reach to and from ports.
#pragma once
#include "a3d_host.h"
#include "containers.h"

namespace a3d::host {

// Consecutive elements of a region, in one allocation.
struct Segment {
  int region;
  char *start;
  int64_t count, index;
  const char *pointer;  // the one through which it was found
  const char *object;
  size_t object_size;
};

// The buffers behind a kernel's ports.
struct Ports {
  explicit Ports(const Plan &plan);
  ~Ports();
  Vector<void *> data;
  Vector<uint64_t> counts;
};

class Walk {
 public:
  // Finds all that is reachable from the frame.
  Walk(const Plan &plan, char *frame, const void *const *targets, FindExtent find_extent,
       FindExtent find_surroundings = nullptr);

  // Fills the ports, unless the call cannot be offloaded.
  Problem pack(Ports &ports);
  // Writes back what changed, or writes nothing and says why.
  Problem unpack(const Ports &ports);
  // Names the arrays that may be too small for this call, if any.
  Problem short_of_room() const;

  Table<Field> fields(int region) const { return regions[region].fields; }

  // Visits each copy of a field in a segment, with its position on the field's port. The first and the last element
  // may lie only partly in the object.
  template <class Visit> void each(const Segment &segment, const Field &field, Visit visit) const {
    const Vector<int64_t> &offsets = state(field).copies;
    int64_t stride = plan.regions[segment.region].stride, position = segment.index * offsets.size();
    const char *low = segment.object, *high = segment.object + segment.object_size - field.bytes;
    for (int64_t element = 0; element < segment.count; element++)
      for (int64_t offset : offsets) {
        char *slot = segment.start + element * stride + offset;
        if (slot >= low && slot <= high) visit(slot, position);
        position++;
      }
  }

  int32_t target_number(const void *function) const;

  const Plan &plan;
  Vector<Segment> segments;
  bool may_overreach = false;  // some window may go on past its object, into other data

 private:
  struct RegionState {
    Table<Field> fields;
    AddressMap by_start;   // its segments
    Vector<int> in_order;  // the same, by index
    int64_t used;          // elements
    bool truncated;        // some elements had no room
  };
  struct FieldState {
    Vector<int64_t> copies;  // its offsets in an element
    Vector<char> sent;       // its port as it was packed, if it may be written
  };

  FieldState &state(const Field &field) const { return field_states[&field - plan.fields.rows]; }
  bool find_object(int region, const char *pointer, const char **object, size_t *size);
  bool object_around(int region, const char *pointer, const char **object, size_t *size);
  int32_t index_of(const Field &field, const char *pointer, bool add);
  bool pointer_to(const Field &field, int32_t index, char **pointer) const;
  bool is_plain_array(const Segment &segment, const Field &field) const;
  void gather(const Segment &segment, const Field &field, char *port);
  void scatter(const Segment &segment, const Field &field, const char *port) const;
  Problem separate();

  const void *const *targets;
  FindExtent find_extent, find_surroundings;
  Vector<RegionState> regions;
  Vector<FieldState> field_states;
};

}  // namespace a3d::host
