// A call has one buffer in the board's memory. What has changed in it goes to the card, and one transfer comes back:
//
//   receipt, header, written arrays | arrays that are only read | scratch arrays
//   <------------ fetched ---------->
//   <------------- shared ----------> <------ kernel's own ----->       the zones of mirror.h
//
// The card writes the receipt last. Nothing is taken from the buffer unless that is this call's, and clean.
#include "card.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "a3d_buffer.h"
#include "chip.h"
#include "elements.h"
#include "lock.h"
#include "mirror.h"

namespace a3d::card {
namespace {

constexpr uint64_t HEADER = BLOCK;
constexpr int MOST_FAULTS = 3;      // bus errors and time-outs, after which the card is left alone
constexpr double GRACE_SECONDS = 5;  // beyond the watchdog's own limit

struct Receipt {
  uint64_t build;
  uint32_t status, serial;
};

// An array's slot of the header.
struct Place {
  uint32_t block, bytes;
};

Transport *transport;
Mirror mirror;
Chip chip;
uint32_t given_up;  // the status that was the reason
uint32_t serial;
int faults;

uint32_t give_up(uint32_t status, const char *problem, const char *detail = nullptr) {
  say("%s%s%s. The application runs on the processor.", problem, detail ? ": " : "", detail ? detail : "");
  __atomic_store_n(&given_up, status, __ATOMIC_RELAXED);
  return status;
}

uint64_t array_bytes(const Slot &slot, const uint64_t *counts) {
  return slot.kind == SCRATCH ? slot.scratch_bytes : counts[slot.port] * slot.card_bytes;
}

// The groups of arrays, in the buffer's order. Small inputs change most often, so they lie where a transfer that has
// begun with the header can take them along.
enum Group { WRITTEN, SMALL_INPUTS, LARGE_INPUTS, SCRATCH_ARRAYS, SCALARS };

Group group_of(const Slot &slot, const uint64_t *counts) {
  if (slot.kind != ARRAY) return slot.kind == SCALAR ? SCALARS : SCRATCH_ARRAYS;
  if (slot.written) return WRITTEN;
  return array_bytes(slot, counts) <= BUILD.gap_bytes ? SMALL_INPUTS : LARGE_INPUTS;
}

// Calls `visit` with each array's slot number and offset, in rising order. Returns where the three parts end.
template <class Visit> Sizes lay_out(const Core &core, const uint64_t *counts, uint64_t own, uint64_t scratch, Visit visit) {
  auto append = [&](Group group, uint64_t end) {
    for (int n = 0; n < core.size; n++) {
      if (group_of(core.slots[n], counts) != group) continue;
      visit(n, end);
      end += whole_blocks(array_bytes(core.slots[n], counts));
    }
    return end;
  };
  return {append(WRITTEN, HEADER + BUILD.header_bytes), append(LARGE_INPUTS, append(SMALL_INPUTS, own)),
          append(SCRATCH_ARRAYS, scratch)};
}

// The same, in the room that the mirror has made.
template <class Visit> void each_array(const Core &core, const uint64_t *counts, Visit visit) {
  lay_out(core, counts, mirror.own().start, mirror.scratch_start(), visit);
}

void put_array(const Slot &slot, uint64_t offset, const char *given, uint64_t count) {
  const Zone &zone = slot.written ? mirror.shared() : mirror.own();
  if (is_verbatim(slot)) return mirror.put(zone, offset, given, count * slot.card_bytes);
  char narrowed[8 * BLOCK_ELEMENTS];
  for (uint64_t done = 0; done < count; done += BLOCK_ELEMENTS) {
    uint64_t now = count - done < BLOCK_ELEMENTS ? count - done : BLOCK_ELEMENTS;
    narrow(slot, narrowed, given + done * slot.host_bytes, now);
    mirror.put(zone, offset + done * slot.card_bytes, narrowed, now * slot.card_bytes);
  }
}

void put_pieces(const Slot &slot, uint64_t offset, Pieces pieces) {
  with_size(slot.host_bytes, [&](auto type) {
    each_block<decltype(type)>(pieces, [&](const char *elements, uint64_t position, uint64_t count) {
      put_array(slot, offset + position * slot.card_bytes, elements, count);
    });
  });
}

// Returns whether the call has reached the board's memory, and notes in `launch` what need not be loaded from there.
bool send(const Core &core, const void *const *given, const Pieces *pieces, const uint64_t *counts, Launch &launch) {
  Chip::Array *on_chip = chip.arrays_of(launch.kernel);
  auto is_kept = [&](int n, uint64_t offset) { return on_chip && on_chip[n].is_likely_kept(offset, array_bytes(core.slots[n], counts)); };
  memset(mirror.view, 0, HEADER + BUILD.header_bytes);
  char *header = mirror.view + HEADER;
  for (int n = 0; n < core.size; n++)
    if (const Slot &slot = core.slots[n]; slot.kind == SCALAR) narrow(slot, header + 8 * n, given[slot.port], 1);
  auto place = [&](int n, uint64_t offset) {
    uint64_t loaded = is_kept(n, offset) ? 0 : array_bytes(core.slots[n], counts);
    store_element(header, n, Place{uint32_t(offset / BLOCK), uint32_t(loaded)});
  };
  each_array(core, counts, place);
  mirror.change(0, HEADER + BUILD.header_bytes);

  bool is_mended = false;
  each_array(core, counts, [&](int n, uint64_t offset) {
    const Slot &slot = core.slots[n];
    if (slot.kind != ARRAY) return;
    uint64_t changes = mirror.changes, bytes = array_bytes(slot, counts);
    bool was_guessed = is_kept(n, offset);
    if (pieces && pieces[slot.port].size) put_pieces(slot, offset, pieces[slot.port]);
    else put_array(slot, offset, (const char *)given[slot.port], counts[slot.port]);
    if (on_chip) on_chip[n].note(slot, offset, bytes, mirror.changes != changes);
    if (!was_guessed) return;
    if (is_kept(n, offset)) launch.kept_bytes += bytes;
    else place(n, offset), is_mended = true;
  });
  if (launch.kept_bytes) launch.kernel |= RELIES_ON_CHIP;
  return mirror.send() && (!is_mended || mirror.send_again(HEADER + BUILD.header_bytes));
}

// A result stays in the view, unless it has to be widened. Returns whether there was memory for that.
bool point_to_results(const Core &core, const uint64_t *counts, const void **results) {
  static Buffer *widened;  // by slot
  if (!widened && !(widened = (Buffer *)calloc(BUILD.header_bytes / 8, sizeof(Buffer)))) return false;
  auto point = [&](int n, uint64_t offset, uint64_t count) {
    const Slot &slot = core.slots[n];
    char *result = is_verbatim(slot) ? mirror.view + offset : widened[n].room(count * slot.host_bytes);
    if (!is_verbatim(slot)) widen(slot, result, mirror.view + offset, count);
    results[slot.port] = result;
  };
  for (int n = 0; n < core.size; n++)
    if (const Slot &slot = core.slots[n]; slot.kind == SCALAR && slot.written) point(n, HEADER + 8 * n, 1);
  each_array(core, counts, [&](int n, uint64_t offset) {
    if (const Slot &slot = core.slots[n]; slot.kind == ARRAY && slot.written) point(n, offset, counts[slot.port]);
  });
  return true;
}

uint64_t patience_of(const Core &core) {
  const char *chosen = getenv("A3D_WATCHDOG");
  uint64_t cycles = chosen ? strtoull(chosen, nullptr, 10) : 0;
  return cycles ? cycles : core.patience;
}

// Starts a call that has been sent, waits for it and fetches its results.
uint32_t launch_and_fetch(const Launch &launch, uint64_t fetched) {
  if (uint32_t status = transport->launch(launch, launch.patience / (BUILD.clock_mhz * 1e6) + GRACE_SECONDS)) return status;
  if (!transport->fetch(0, fetched)) return NO_ANSWER;

  auto receipt = load_element<Receipt>(mirror.view);
  if (!receipt.build || receipt.serial != launch.serial) return NO_ANSWER;
  return receipt.build == BUILD.id ? receipt.status : OTHER_BUILD;
}

// A failed check is the call's own matter. Anything else counts against the card.
uint32_t judge(uint32_t status) {
  if (status & OTHER_BUILD) return give_up(status, "the card holds a bitstream from another build");
  if (status & NO_ANSWER) return give_up(status, "the card did not answer");
  if (status & (BUS_ERROR | TIMEOUT) && ++faults == MOST_FAULTS)
    return give_up(status, "the card keeps failing", status & BUS_ERROR ? "bus errors" : "calls reach the limit of cycles");
  return status;
}

}  // namespace

void say(const char *format, ...) {
  if (getenv("A3D_QUIET")) return;
  char line[1200];
  va_list values;
  va_start(values, format);
  vsnprintf(line, sizeof line, format, values);
  va_end(values);
  fprintf(stderr, "a3d: %s\n", line);
}

bool is_given_up() { return __atomic_load_n(&given_up, __ATOMIC_RELAXED); }

uint32_t exchange(int number, const void *const *given, const Pieces *pieces, const uint64_t *counts, const void **results) {
  if (given_up) return given_up;
  if (char why[512] = ""; !transport && !(transport = open_transport(why, sizeof why)))
    return give_up(NO_CARD, "there is no card to run on", why);
  if (const char *why = transport->obstacle()) return give_up(NO_CARD, "there is no card to run on", why);

  const Core &core = BUILD.cores[number];
  bool lengths_fit = true;  // with a cache line to spare in 32 bits
  Sizes sizes = lay_out(core, counts, 0, 0, [&](int n, uint64_t) { lengths_fit &= array_bytes(core.slots[n], counts) < 0xffff0000; });
  if (!lengths_fit || !mirror.begin(*transport, number, sizes)) return NO_MEMORY;

  Launch launch = {uint32_t(number), ++serial, patience_of(core), BUILD.id};
  if (uint32_t status = send(core, given, pieces, counts, launch) ? launch_and_fetch(launch, sizes.shared) : NO_ANSWER) {
    mirror.forget();
    if (!(status & OTHER_BUILD && launch.kept_bytes)) return judge(status);
    chip.is_shared = true;
    return exchange(number, given, pieces, counts, results);
  }
  mirror.confirm(sizes);
  return point_to_results(core, counts, results) ? OK : NO_MEMORY;
}

uint32_t run(int number, void *const *ports, const uint64_t *counts, uint64_t *) {
  static Mutex one_call_at_a_time;
  static Buffer pointers;
  Lock held(one_call_at_a_time);
  const Core &core = BUILD.cores[number];
  auto **results = (const void **)pointers.room(core.ports * sizeof(void *));
  if (uint32_t status = exchange(number, ports, nullptr, counts, results)) return status;
  for (const Slot *slot = core.slots; slot < core.slots + core.size; slot++) {
    if (slot->kind == SCRATCH || !slot->written) continue;
    memcpy(ports[slot->port], results[slot->port], (slot->kind == SCALAR ? 1 : counts[slot->port]) * slot->host_bytes);
  }
  return OK;
}

}  // namespace a3d::card
