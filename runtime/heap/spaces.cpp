#include "runtime/heap/spaces.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "runtime/process.h"
#include "runtime/report/stop.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t large_page = 2 * mebibyte;
constexpr int anonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }
void* pointer(Address address) { return reinterpret_cast<void*>(address); }

[[noreturn]] void stop_on_refusal(std::size_t size) {
  stop(StopStatus::OutOfMemory,
       formatted("out of memory: the system refused %zu bytes of heap", size));
}

Address checked(void* mapping, std::size_t size) {
  if (mapping == MAP_FAILED) stop_on_refusal(size);
  return reinterpret_cast<Address>(mapping);
}

// Two mappings that take turns.
class Semispaces {
 public:
  Space open(std::size_t size) {
    std::swap(current_, spare_);
    if (size > current_.size) grow(current_, round_up(size, large_page));
    return {current_.begin, current_.begin, current_.begin + current_.size};
  }

 private:
  struct Mapping {
    Address begin = 0;
    std::size_t size = 0;
  };

  // Remapping keeps the pages that were already faulted in.
  static void grow(Mapping& mapping, std::size_t size) {
    void* memory = mapping.size == 0
                       ? mmap(nullptr, size, PROT_READ | PROT_WRITE, anonymous, -1, 0)
                       : mremap(pointer(mapping.begin), mapping.size, size, MREMAP_MAYMOVE);
    mapping = {checked(memory, size), size};
    madvise(memory, size, MADV_HUGEPAGE);
  }

  Mapping current_;
  Mapping spare_;
};

// A large range of unreadable addresses, from which the spaces are cut one after another.
class Reservation {
 public:
  Reservation() {
    std::size_t size = mebibyte * 1024 * 64;
    void* memory = reserve(size);
    while (memory == MAP_FAILED && size > large_page) {
      size /= 2;
      memory = reserve(size);
    }
    begin_ = checked(memory, size);
    end_ = begin_ + size;
    newest_ = {begin_, begin_, begin_};
  }

  // An unreadable page lies between one space and the next.
  Space open(std::size_t size) {
    size = round_up(size, page);
    Address begin = newest_.end + page;
    if (begin + size + page > end_) {
      begin = begin_;  // The addresses have run out, so the oldest are used again.
      if (begin + size + page > newest_.begin) stop_on_refusal(size);
    }
    remap(begin, begin + size, PROT_READ | PROT_WRITE, MAP_POPULATE);
    newest_ = {begin, begin, begin + size};
    return newest_;
  }

  // The kernel frees a page table only when one call covers all that it maps, so reach back over
  // the spaces closed before.
  void close(const Space& space) const {
    const Address reach = std::max(begin_, space.begin / large_page * large_page);
    const bool has_wrapped = newest_.begin < space.begin;
    remap(has_wrapped ? space.begin : reach, space.end + page, PROT_NONE, 0);
  }

 private:
  static void* reserve(std::size_t size) {
    return mmap(nullptr, size, PROT_NONE, anonymous, -1, 0);
  }

  static void remap(Address begin, Address end, int access, int flags) {
    const std::size_t size = end - begin;
    checked(mmap(pointer(begin), size, access, anonymous | MAP_FIXED | flags, -1, 0), size);
  }

  Address begin_ = 0;
  Address end_ = 0;
  Space newest_;
};

}  // namespace

Space open_space(std::size_t size) {
  size = std::max(size, page);
  return options().stress ? the<Reservation>().open(size) : the<Semispaces>().open(size);
}

void close_space(const Space& space) {
  if (options().stress) the<Reservation>().close(space);
}

}  // namespace rootwalk::runtime
