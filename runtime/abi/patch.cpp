// rw_patch_call: writing a call into a sled of nops.
//
// A statepoint can ask for some bytes of nops, a *sled*, in place of its call. Its record is for
// the sled's end. So the call goes last in the sled: its return address is then the one that the
// collector will look up. A sled of 16 bytes becomes `nop; nop; nop; mov r11, target; call r11`.
#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "runtime/code/modules.h"
#include "runtime/format/sled.h"
#include "runtime/handlers.h"
#include "runtime/memory.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/rootwalk.h"
#include "runtime/system.h"

namespace rootwalk::runtime {
namespace {

[[gnu::used]] constexpr auto link_the_start = &start_runtime;  // See process.h.

using Code = std::span<std::uint8_t>;

using sled::call_r11;
using sled::call_size;
using sled::move_to_r11;

constexpr std::uint8_t short_nop = 0x90;
constexpr std::array<std::uint8_t, 2> long_nop = {0x0F, 0x1F};
constexpr std::uint8_t size_prefix = 0x66;
constexpr std::uint8_t segment_prefix = 0x2E;

// The length of the nop that the code starts with, or 0. After any prefixes, a nop is the one byte
// 90, or else 0F 1F and a memory operand that is never read.
std::size_t nop_length(Code code) {
  std::size_t at = 0;
  while (at < code.size() && (code[at] == size_prefix || code[at] == segment_prefix)) ++at;
  if (at < code.size() && code[at] == short_nop) return at + 1;
  if (at + long_nop.size() >= code.size() || code[at] != long_nop[0] ||
      code[at + 1] != long_nop[1]) {
    return 0;
  }
  at += long_nop.size();

  // The operand's first byte (ModRM) says whether an index byte and a displacement follow.
  constexpr std::array<std::size_t, 4> displacement_sizes = {0, 1, 4, 0};
  const std::uint8_t operand = code[at++];
  const bool has_index_byte = (operand & 0b111) == 0b100;
  const std::size_t length = at + (has_index_byte ? 1 : 0) + displacement_sizes[operand >> 6];
  return length <= code.size() ? length : 0;
}

bool is_patched_call(Code code) {
  return code.size() == call_size &&
         std::ranges::equal(code.first(move_to_r11.size()), move_to_r11) &&
         std::ranges::equal(code.last(call_r11.size()), call_r11);
}

// A record doesn't say how long its sled is, or that it has one. The bytes do.
bool is_sled(Code code) {
  while (const std::size_t length = nop_length(code)) code = code.subspan(length);
  return code.empty() || is_patched_call(code);
}

void write_call(Address sled, std::size_t size, Address target) {
  std::vector<std::uint8_t> bytes(size, short_nop);
  const Code call = Code(bytes).last(call_size);
  std::ranges::copy(move_to_r11, call.begin());
  std::memcpy(&call[move_to_r11.size()], &target, sizeof target);
  std::ranges::copy(call_r11, call.last(call_r11.size()).begin());
  if (!the_system().write_code(sled, bytes)) {
    stop(StopStatus::Misuse, "rw_patch_call: the system does not let the program change its code");
  }
}

std::vector<CodePoint> calls_with_id(std::uint64_t id) {
  refresh_modules();
  try {
    return find_calls_with_id(id);
  } catch (const std::runtime_error& error) {
    stop(StopStatus::Misuse, error.what());
  }
}

// Returns false if the call has no sled of this size.
bool patch(const CodePoint& end, std::uint64_t size, Address target) {
  if (size > end.record->return_offset) return false;
  const Code sled(bytes_at(end.address - size, size), size);
  if (!is_sled(sled)) return false;
  const std::vector<std::uint8_t> before(sled.begin(), sled.end());
  write_call(end.address - size, size, target);
  if (is_watched()) announce(Patched{end, find_instruction(target), before, sled});
  return true;
}

}  // namespace

void patch_call(std::int64_t id, std::int64_t bytes, Address target) {
  if (bytes < static_cast<std::int64_t>(call_size)) {
    stop(StopStatus::Misuse,
         formatted("rw_patch_call: a call needs a sled of %zu bytes, not %ld", call_size, bytes));
  }
  const Exclusive exclusive;
  // Ordinary calls may share the id. No record at all is fine too: the sled was dead code.
  const std::vector<CodePoint> calls = calls_with_id(id);
  stop_if_stack_maps_are_missing();
  bool patched = false;
  for (const CodePoint& end : calls) {
    patched |= patch(end, bytes, target);
  }
  if (!patched && !calls.empty()) {
    stop(StopStatus::Misuse,
         formatted("rw_patch_call: no statepoint with id %ld has a sled of %ld bytes", id, bytes));
  }
}

extern "C" [[gnu::visibility("default")]] void rw_patch_call(std::int64_t id, std::int64_t bytes,
                                                             void* target) {
  patch_call(id, bytes, reinterpret_cast<Address>(target));
}

}  // namespace rootwalk::runtime
