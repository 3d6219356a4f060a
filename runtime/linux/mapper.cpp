// The heap's memory, from the kernel. Moving a mapping moves its pages, and copies no data.
#include <sys/mman.h>

#include "runtime/system.h"

namespace rootwalk::runtime {
namespace {

constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void* memory_of(Mapping mapping) { return reinterpret_cast<void*>(mapping.begin); }

Mapping map_pages(Mapping wanted, int access, int flags = 0) {
  void* memory = mmap(memory_of(wanted), wanted.size, access, anonymous | flags, -1, 0);
  return memory == MAP_FAILED ? Mapping{} : Mapping{reinterpret_cast<Address>(memory), wanted.size};
}

// An emulator may ignore the addresses that we ask for. Its own it would soon hand out again.
void keep_from_reuse(Mapping gone) {
  if (gone.begin < first_heap_address || gone.begin > last_heap_address) map_pages(gone, PROT_NONE);
}

class Kernel final : public Mapper {
  Mapping map(Mapping wanted) override {
    const Mapping mapping = map_pages(wanted, PROT_READ | PROT_WRITE);
    madvise(memory_of(mapping), mapping.size, MADV_HUGEPAGE);
    return mapping;
  }

  bool extend(Mapping mapping, std::size_t size) override {
    return mremap(memory_of(mapping), mapping.size, size, 0) != MAP_FAILED;
  }

  Mapping move(Mapping mapping, Address wanted) override {
    // mremap would replace whatever is at its target, so the target is first made ours.
    const Mapping target = map_pages({wanted, mapping.size}, PROT_NONE);
    if (target.size != 0 &&
        mremap(memory_of(mapping), mapping.size, target.size, MREMAP_MAYMOVE | MREMAP_FIXED,
               memory_of(target)) != MAP_FAILED) {
      keep_from_reuse(mapping);
      return target;
    }
    if (target.size != 0) munmap(memory_of(target), target.size);
    unmap(mapping);
    return {};
  }

  void unmap(Mapping mapping) override {
    munmap(memory_of(mapping), mapping.size);
    keep_from_reuse(mapping);
  }

  void hide(Mapping part) override { map_pages(part, PROT_NONE, MAP_FIXED); }
};

constinit Kernel the_kernel;

}  // namespace

Mapper& linux_mapper() { return the_kernel; }

}  // namespace rootwalk::runtime
