// The `rootwalk` tool: parses the command line, performs the command, and reports what it throws.
#ifdef __linux__
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#endif

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "driver/command_line.h"
#include "driver/commands.h"
#include "ir/bits.h"
#include "system/files.h"

namespace rootwalk::driver {
namespace {

// A compilation lasts milliseconds, and taking its memory from the kernel 4 KB at a time would be a
// third of that. So ask for one large heap, in huge pages, and give nothing back. This is not
// done under `ulimit -v`, where it could leave the compiled program no room.
void take_memory_in_bulk() {
#ifdef __GLIBC__
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
  constexpr int heap_bytes = 128 << 20;
  constexpr std::uintptr_t huge_page = 2 << 20;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_TOP_PAD, heap_bytes);
  // The first block makes the heap grow. Only a part of it that is aligned and still untouched can
  // get huge pages, so the second uses up what lies before that part.
  constexpr std::size_t enough_to_grow = 256 << 10;
  static void* volatile skipped[2];
  skipped[0] = std::malloc(enough_to_grow);
  const std::uintptr_t touched = reinterpret_cast<std::uintptr_t>(skipped[0]) + enough_to_grow;
  const std::uintptr_t start = align_up(touched + 4096, huge_page);
  madvise(reinterpret_cast<void*>(start), heap_bytes - 2 * huge_page, MADV_HUGEPAGE);
  skipped[1] = std::malloc(start - touched);
#endif
}

int perform(ReportingCompiler& compiler, Invocation invocation) {
  try {
    system::refuse_to_overwrite(invocation.output, invocation.inputs);
    plant_steps(compiler, invocation);
    invocation.command(compiler, invocation);
    return success;
  } catch (const Error& error) {
    compiler.report(error.diagnostics());
  } catch (const std::bad_alloc&) {
    std::fputs("rootwalk: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    compiler.report(Error(error.what()).diagnostics());
  }
  return bad_input;
}

}  // namespace
}  // namespace rootwalk::driver

int main(int count, char** words) {
  using namespace rootwalk::driver;
  const auto parsed = parse({words + std::min(count, 1), words + count});
  if (const int* status = std::get_if<int>(&parsed)) return *status;

  take_memory_in_bulk();
  // Unlike `return`, `exit` doesn't take the compilation apart piece by piece.
  ReportingCompiler compiler;
  std::exit(perform(compiler, std::get<Invocation>(parsed)));
}
