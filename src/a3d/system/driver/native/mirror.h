// The host's view of the card's buffer, which is also its shadow copy: where the two are known to be equal, an input
// that equals the view is not sent again. Nothing is assumed of the application. Every input is compared in every call.
//
// The buffer has a zone that all kernels share, then one zone for each kernel, so that kernels which take turns keep
// their constant arrays. Scratch arrays follow, and nothing is known of those.
#pragma once
#include <stdlib.h>
#include <string.h>

#include "a3d_buffer.h"
#include "card.h"
#include "transport.h"

namespace a3d::card {

constexpr uint64_t BLOCK = 64;
inline uint64_t whole_blocks(uint64_t bytes) { return (bytes + BLOCK - 1) / BLOCK * BLOCK; }

struct Zone {
  uint64_t start, room;
  uint64_t known;  // its first bytes, in which the board's memory equals the view
};

// What one call needs.
struct Sizes {
  uint64_t shared, own, scratch;
};

class Mirror {
 public:
  // Makes room for a call of a kernel, and returns whether the board has it.
  bool begin(Transport &link, int kernel, const Sizes &sizes) {
    if (!zones && !(zones = (Zone *)calloc(1 + BUILD.size, sizeof(Zone)))) return false;
    transport = &link, own_zone = &zones[1 + kernel];
    first_changed = end_changed = 0, has_failed = false;
    if (!place(sizes)) {
      // Without the other kernels' zones and the room to spare, it may still fit.
      memset(zones, 0, (1 + BUILD.size) * sizeof(Zone));
      if (!place(sizes)) return false;
    }
    prefault_unknown(shared(), sizes.shared), prefault_unknown(own(), sizes.own);
    return true;
  }

  Zone &shared() const { return zones[0]; }
  Zone &own() const { return *own_zone; }
  uint64_t scratch_start() const { return zones[BUILD.size].start + zones[BUILD.size].room; }

  // Puts some bytes at an offset in the buffer. Offsets must rise within a call.
  void put(const Zone &zone, uint64_t offset, const char *from, uint64_t bytes) {
    uint64_t known = zone.start + zone.known;
    for (uint64_t end = offset + bytes, step; offset < end; offset += step, from += step) {
      uint64_t longest = offset < known ? CHUNK : BATCH;
      step = end - offset > longest ? longest : end - offset;
      if (offset + step <= known && !memcmp(view + offset, from, step)) continue;
      memcpy(view + offset, from, step);
      changes++;
      change(offset, step);
    }
  }

  // Has some bytes of the view sent. They join the transfer before them if the gap costs less than another transfer.
  void change(uint64_t offset, uint64_t bytes) {
    bool is_apart = offset > end_changed + BUILD.gap_bytes;
    // The host may still add to the block in which the last change ended, so a full batch stops short of that.
    uint64_t start = offset / BLOCK * BLOCK;
    if (is_apart || end_changed - first_changed >= BATCH) {
      uint64_t end = start < end_changed ? start : end_changed;
      if (!has_failed && end > first_changed) has_failed = !transport->begin_send(first_changed, end - first_changed);
      first_changed = start;
    }
    end_changed = whole_blocks(offset + bytes);
  }

  // Sends the last changes, of which there must be some. Returns whether all have arrived.
  bool send() { return !has_failed && transport->send(first_changed, end_changed - first_changed); }

  // After a clean call, whose shared part has been fetched.
  void confirm(const Sizes &sizes) {
    if (shared().known < sizes.shared) shared().known = sizes.shared;
    if (own().known < sizes.own) own().known = sizes.own;
  }

  // A call that has failed may have written anything.
  void forget() {
    for (int n = 0; n <= BUILD.size; n++) zones[n].known = 0;
  }

  // Sends the buffer's first bytes once more, after all others.
  bool send_again(uint64_t bytes) { return !has_failed && transport->send(0, bytes); }

  char *view = nullptr;
  uint64_t changes = 0;  // It rises whenever put() finds a difference.

 private:
  static constexpr uint64_t CHUNK = 4096;
  // So much is sent without waiting for the rest. The fixed cost of a transfer is then a few percent of its time.
  static constexpr uint64_t BATCH = 2 << 20;

  // A zone that has grown once will grow again, and each time moves those after it.
  static void grow(Zone &zone, uint64_t bytes) {
    if (bytes > zone.room) zone.room = zone.room ? whole_blocks(bytes + bytes / 4) : bytes;
  }

  void prefault_unknown(const Zone &zone, uint64_t bytes) const {
    if (bytes > zone.known) prefault(view + zone.start + zone.known, bytes - zone.known, TO_WRITE);
  }

  bool place(const Sizes &sizes) {
    grow(shared(), sizes.shared), grow(own(), sizes.own);
    uint64_t end = 0;
    for (Zone *zone = zones; zone <= zones + BUILD.size; end += zone++->room)
      if (zone->start != end) zone->start = end, zone->known = 0;
    end += sizes.scratch;
    if (end <= room) return true;

    forget();
    view = end <= BUILD.memory_bytes ? transport->buffer(end) : nullptr;
    room = view ? end : 0;
    return view;
  }

  Transport *transport = nullptr;
  Zone *zones = nullptr, *own_zone = nullptr;
  uint64_t room = 0, first_changed = 0, end_changed = 0;
  bool has_failed = false;
};

}  // namespace a3d::card
