// `malloc`, with the same addresses in every run, and the functions that make a text in its memory.
//
// Small blocks are cut from chunks, and once freed are kept for the next request of their size. A
// large one is a region of its own, so that a use after `free` faults, as it does with glibc.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "ir/bits.h"
#include "simulator/library/doors.h"

namespace rootwalk::simulator {
namespace {

constexpr Size malloc_limit = Size{1} << 30;
constexpr Size chunk_bytes = 256 << 10;
constexpr Size large_bytes = 128 << 10;
constexpr Size record_bytes = 48;  // About what the host spends on a block. It counts too.
constexpr Size gap_bytes = 4096;   // Between regions.

// There are four sizes from each power of two to the next, so that freed blocks find takers.
Size size_class(Size size) {
  return align_up(std::max<Size>(size, 1), std::max<Size>(16, std::bit_floor(size) / 4));
}

}  // namespace

Address Allocator::map(Size size, Size alignment) {
  const Address begin = align_up(unmapped_, std::max(alignment, gap_bytes));
  if (total_ + size > malloc_limit || begin + size > malloc_end) return 0;
  if (!memory_.map(begin, size, Rights::ReadWrite, "malloc's memory")) return 0;
  total_ += size;
  unmapped_ = begin + size + gap_bytes;
  return begin;
}

Address Allocator::allocate(Size size, Size alignment) {
  if (size > malloc_limit || alignment > malloc_limit) return 0;
  if (alignment > gap_bytes) size = std::max(size, large_bytes);
  size = size < large_bytes ? size_class(size) : align_up(size, gap_bytes);
  Address block = 0;
  if (size >= large_bytes) {
    block = map(size, alignment);
  } else if (std::vector<Address>& kept = free_[size];
             !kept.empty() && kept.back() % alignment == 0) {
    block = kept.back();
    kept.pop_back();
  } else {
    if (align_up(next_, alignment) + size > chunk_end_) {
      const Address chunk = map(chunk_bytes, alignment);
      if (!chunk) return 0;
      next_ = chunk;
      chunk_end_ = chunk + chunk_bytes;
    }
    block = align_up(next_, alignment);
    next_ = block + size;
    total_ += record_bytes;
  }
  if (block) blocks_[block] = {size};
  return block;
}

Size Allocator::size_of(Address block, std::string_view function) const {
  const auto found = blocks_.find(block);
  if (found != blocks_.end() && !found->second.is_free) return found->second.size;
  throw LibraryStop{LibraryStop::Kind::Abort,
                    fmt::format("{} was given {:#x}, which {}", function, block,
                                found == blocks_.end() ? "is not a block that malloc has given out"
                                                       : "has been freed already")};
}

void Allocator::release(Address block, std::string_view function) {
  if (block == 0) return;
  const Size size = size_of(block, function);
  if (size < large_bytes) {
    blocks_[block].is_free = true;
    std::ranges::fill(memory_.writable(block, size), 0xDF);  // So that a use after `free` shows.
    free_[size].push_back(block);
  } else {
    blocks_.erase(block);
    memory_.unmap(block);
    total_ -= size;
  }
}

namespace {

Address allocate_aligned(Libc& c, Size alignment, Size size) {
  c.processor.spend(20);
  alignment = std::bit_ceil(std::clamp<Size>(alignment, 16, 2 * malloc_limit));
  const Address block = c.allocator.allocate(size, alignment);
  if (!block) c.set_error(ErrorNumber::NoMemory);
  return block;
}

Address allocate_plain(Libc& c, Size size) { return allocate_aligned(c, 16, size); }

Address allocate_zeros(Libc& c, Size count, Size each) {
  const Size size = std::min<Unsigned128>(Unsigned128{count} * each, UINT64_MAX);
  const Address block = allocate_plain(c, size);
  if (block && size < large_bytes) std::ranges::fill(c.target(block, size), 0);
  return block;
}

Address reallocate(Libc& c, Address old, Size size) {
  if (!old) return allocate_plain(c, size);
  const Size old_size = c.allocator.size_of(old, "realloc");
  if (size <= old_size && size > old_size / 2) return old;
  Address block = 0;
  if (size != 0) {
    block = allocate_plain(c, size);
    if (!block) return 0;
    c.copy(block, old, std::min(size, old_size));
  }
  c.allocator.release(old, "realloc");
  return block;
}

ErrorNumber allocate_posix(Libc& c, Address result, Size alignment, Size size) {
  if (alignment < 8 || !std::has_single_bit(alignment)) return ErrorNumber::Invalid;
  const Address block = allocate_aligned(c, alignment, size);
  if (!block) return ErrorNumber::NoMemory;
  c.memory.write(result, block);
  return ErrorNumber::None;
}

Address duplicate_text(Libc& c, Text text) {
  const Address block = allocate_plain(c, text.size() + 1);
  if (block) c.put_text(block, text);
  return block;
}

Address duplicate(Libc& c, Address from, Size most) {
  return duplicate_text(c, c.text(from, most));
}

int print_to_new_block(Libc& c, Address result, Text format, Arguments rest) {
  const std::string text = print_formatted(c, format, rest);
  const Address block = duplicate_text(c, text);
  c.memory.write(result, block);
  return block ? static_cast<int>(text.size()) : -1;
}

Long read_whole_line(Libc& c, Address line, Address room, std::FILE* stream) {
  std::string text;
  for (int byte = 0; byte != '\n' && (byte = std::fgetc(stream)) != EOF;) {
    c.processor.spend(20);
    text += static_cast<char>(byte);
  }
  auto block = c.memory.read<Address>(line);
  if (!block || c.memory.read<Size>(room) <= text.size()) {
    block = reallocate(c, block, text.size() + 1);
    if (!block) return -1;
    c.memory.write(line, block);
    c.memory.write<Size>(room, text.size() + 1);
  }
  c.put_text(block, text);
  return text.empty() ? -1 : static_cast<Long>(text.size());
}

// These are all that the simulator's own functions set.
std::string describe_error(int number) {
  switch (static_cast<ErrorNumber>(number)) {
    case ErrorNumber::None: return "Success";
    case ErrorNumber::NoMemory: return "Cannot allocate memory";
    case ErrorNumber::Invalid: return "Invalid argument";
    case ErrorNumber::Domain: return "Numerical argument out of domain";
    case ErrorNumber::Range: return "Numerical result out of range";
  }
  throw LibraryStop{LibraryStop::Kind::Unsupported,
                    fmt::format("the simulator has no words for the error {}", number)};
}

void print_error(Libc& c, Address subject) {
  const Text lead = subject ? c.text(subject) : "";
  fmt::print(stderr, "{}{}{}\n", lead, lead.empty() ? "" : ": ",
             describe_error(c.memory.read<int>(variable::error_number)));
}

constexpr LibraryFunction malloc_table[] = {
    {"malloc", plain<allocate_plain>},
    {"calloc", plain<allocate_zeros>},
    {"realloc", plain<reallocate>},
    {"aligned_alloc", plain<allocate_aligned>},
    {"posix_memalign", plain<allocate_posix>},
    {"free", [](Libc& c, Address block) { c.allocator.release(block, "free"); }},
    {"strdup", [](Libc& c, Address from) { return duplicate(c, from, UINT64_MAX); }},
    {"strndup", plain<duplicate>},
    {"asprintf", plain<print_to_new_block>},
    {"getline", plain<read_whole_line>},
    {"strerror", [](Libc& c, int number) { return duplicate_text(c, describe_error(number)); }},
    {"perror", plain<print_error>},
};

}  // namespace

std::span<const LibraryFunction> malloc_functions() { return malloc_table; }

}  // namespace rootwalk::simulator
