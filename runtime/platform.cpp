#include "runtime/platform.h"

#include <cstdio>

#ifdef __linux__
#include <sys/auxv.h>
#endif

namespace rootwalk::runtime {

const char* executable_path() {
  constexpr const char* link = "/proc/self/exe";
  if (std::FILE* file = std::fopen(link, "re")) {
    std::fclose(file);
    return link;
  }
#ifdef __linux__
  // A chroot may have no /proc. The path that was executed is second best: it may be relative.
  if (const unsigned long path = getauxval(AT_EXECFN)) return reinterpret_cast<const char*>(path);
#endif
  return link;
}

}  // namespace rootwalk::runtime
