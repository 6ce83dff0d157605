// A table of the loaded executable and libraries that a signal handler can read.
//
// The unwinder finds its tables through dl_iterate_phdr, whose lock the interrupted code may be half-way through
// taking. While a sample is taken, that function therefore answers from here.
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "modules.h"

using a3d::Module;

namespace {

constexpr size_t CAPACITY = 1024, MAX_SEGMENTS = 24;

struct Entry {
  Module module;
  size_t segment_count;
  ElfW(Phdr) segments[MAX_SEGMENTS];
} entries[CAPACITY]; // A later entry takes precedence, since addresses are used again after dlclose.
size_t entry_count;

__attribute__((tls_model("initial-exec"))) thread_local bool in_handler;

uint64_t build_id(const char *notes, size_t size) {
  auto padded = [](size_t bytes) { return (bytes + 3) & ~size_t(3); };
  for (const char *at = notes; at + sizeof(ElfW(Nhdr)) <= notes + size;) {
    auto *note = (const ElfW(Nhdr) *)at;
    const char *value = at + sizeof *note + padded(note->n_namesz);
    uint64_t id;
    if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz == sizeof id)
      return memcpy(&id, value, sizeof id), id;
    at = value + padded(note->n_descsz);
  }
  return 0;
}

bool is_arithmetic(const char *file) {
  return strstr(file, "/libm.so") || strstr(file, "/libmvec.so") || strstr(file, "/libgcc_s.so");
}

int add(dl_phdr_info *info, size_t, void *in_application) {
  Module::Kind kind = is_arithmetic(info->dlpi_name) ? Module::ARITHMETIC : Module::FOREIGN;
  Entry entry = {{UINTPTR_MAX, 0, info->dlpi_addr, 0, kind}};
  Module &module = entry.module;
  for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
    uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
    if (segment->p_type == PT_LOAD) {
      module.start = start < module.start ? start : module.start;
      module.end = end > module.end ? end : module.end;
    } else if (segment->p_type == PT_NOTE && !module.id) {
      module.id = build_id((const char *)start, segment->p_memsz);
    }
    if (entry.segment_count < MAX_SEGMENTS)
      entry.segments[entry.segment_count++] = *segment;
  }
  if (module.holds(uintptr_t(in_application)))
    module.kind = Module::APPLICATION;
  const Module *known = a3d::module_at(module.start);
  bool is_known = known && known->start == module.start && known->end == module.end && known->id == module.id &&
                  (known->kind == Module::APPLICATION || module.kind != Module::APPLICATION);
  if (!is_known && entry_count < CAPACITY) {
    entries[entry_count] = entry;
    __atomic_fetch_add(&entry_count, 1, __ATOMIC_RELEASE);
  }
  return 0;
}

} // namespace

void a3d::list_modules(const void *in_application) { dl_iterate_phdr(add, const_cast<void *>(in_application)); }

const Module *a3d::module_at(uintptr_t address) {
  for (size_t i = __atomic_load_n(&entry_count, __ATOMIC_ACQUIRE); i--;)
    if (entries[i].module.holds(address))
      return &entries[i].module;
  return nullptr;
}

void a3d::unwind_in_handler(_Unwind_Trace_Fn visit, void *argument) {
  in_handler = true;
  _Unwind_Backtrace(visit, argument);
  in_handler = false;
}

A3D_EXPORT int dl_iterate_phdr(int (*visit)(dl_phdr_info *, size_t, void *), void *argument) {
  if (!in_handler) {
    static decltype(&dl_iterate_phdr) original;
    if (!original)
      original = (decltype(original))dlsym(RTLD_NEXT, "dl_iterate_phdr");
    return original(visit, argument);
  }
  for (size_t i = __atomic_load_n(&entry_count, __ATOMIC_ACQUIRE); i--;) {
    dl_phdr_info info = {entries[i].module.bias, "", entries[i].segments, ElfW(Half)(entries[i].segment_count)};
    // Without the later fields, the unwinder leaves alone its cache, which only that lock protects.
    if (int result = visit(&info, offsetof(dl_phdr_info, dlpi_adds), argument))
      return result;
  }
  return 0;
}
