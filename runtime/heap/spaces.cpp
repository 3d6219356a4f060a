#include "runtime/heap/spaces.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "runtime/process.h"
#include "runtime/report/stop.h"
#include "runtime/report/words.h"

namespace rootwalk::runtime {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t large_page = 2 << 20;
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

class Reservation {
 public:
  Reservation() {
    std::size_t size = std::size_t{64} << 30;
    void* memory = nullptr;
    while ((memory = mmap(nullptr, size, PROT_NONE, anonymous, -1, 0)) == MAP_FAILED) {
      size /= 2;
      if (size < large_page) stop_on_refusal(size);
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
      begin = begin_;
      if (begin + size + page > newest_.begin) stop_on_refusal(size);
    }
    remap(begin, begin + size, PROT_READ | PROT_WRITE, MAP_POPULATE);
    return newest_ = {begin, begin, begin + size};
  }

  // The kernel frees a page table only when one call covers all that it maps, so reach back over
  // the spaces closed before.
  void close(const Space& space) const {
    const Address reach = std::max(begin_, space.begin / large_page * large_page);
    remap(newest_.begin > space.begin ? reach : space.begin, space.end + page, PROT_NONE, 0);
  }

 private:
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
