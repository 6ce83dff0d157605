#include "survey.h"

#include <sys/mman.h>

#include <string>
#include <vector>

namespace a3d::host {

static std::string describe_regions(const Walk &walk) {
  struct Reach {
    uint64_t objects, elements, pointer;
  };
  std::vector<Reach> regions(walk.plan.regions.size);
  for (const Segment &segment : walk.segments) {
    Reach &reach = regions[segment.region];
    if (!reach.objects++) reach.pointer = uint64_t(segment.pointer);
    reach.elements += segment.count;
  }
  std::string text;
  for (auto [objects, elements, pointer] : regions) {
    text += text.empty() ? "[" : ", [";
    text += std::to_string(objects) + ", " + std::to_string(elements) + ", " + std::to_string(pointer) + "]";
  }
  return "{\"regions\": [" + text + "]";
}

// The stand-alone kernel knows a function by its number. Tables of virtual functions are read-only until then.
static void number_functions(const Walk &walk) {
  constexpr uintptr_t PAGE = 4096;
  for (const Segment &segment : walk.segments)
    for (const Field &field : walk.fields(segment.region))
      if (field.target >= 0 && walk.plan.regions[field.target].form == CODE)
        walk.each(segment, field, [&](char *slot, int64_t) {
          void *function;
          memcpy(&function, slot, sizeof function);
          int64_t number = walk.target_number(function);
          if (!function || number < 0) return;
          uintptr_t page = uintptr_t(slot) & ~(PAGE - 1);
          mprotect((void *)page, uintptr_t(slot) + sizeof number - page, PROT_READ | PROT_WRITE);
          memcpy(slot, &number, sizeof number);
        });
}

// A line goes out in one write, since other processes of the run append to the same file.
static void append(const char *path, const std::string &line) {
  FILE *file = fopen(path, "a");
  if (!file) return;
  setvbuf(file, nullptr, _IONBF, 0);
  fwrite(line.data(), 1, line.size(), file);
  fclose(file);
}

void survey(const Walk &walk, char *frame, TraceCall trace_call, const char *path) {
  std::string regions = describe_regions(walk);
  append(path, regions + "}\n");

  number_functions(walk);
  char *text;
  size_t size;
  FILE *sites = open_memstream(&text, &size);
  bool has_ended = trace_call(frame, sites);
  fclose(sites);
  std::string listed(text, size ? size - 2 : 0);  // without the last comma
  if (has_ended) append(path, regions + ", \"sites\": [" + listed + "]}\n");
}

}  // namespace a3d::host
