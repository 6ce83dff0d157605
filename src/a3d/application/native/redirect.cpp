// An audit library (see rtld-audit(7)) that makes a copy of the built tree load its own shared libraries.
//
// Programs find them through absolute paths from the time of the build: run paths, libtool's scripts, dlopen. Every
// path below A3D_BUILT_TREE is changed to the same path below A3D_COPIED_TREE.
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

extern "C" unsigned la_version(unsigned version) { return version; }

extern "C" char *la_objsearch(const char *name, uintptr_t *, unsigned) {
  static char changed[PATH_MAX];
  const char *from = getenv("A3D_BUILT_TREE"), *to = getenv("A3D_COPIED_TREE");
  if (!from || !to || strncmp(name, from, strlen(from)))
    return const_cast<char *>(name);
  const char *rest = name + strlen(from);
  if (*rest != '/' || strlen(to) + strlen(rest) >= sizeof changed)
    return const_cast<char *>(name);
  return strcat(strcpy(changed, to), rest);
}
