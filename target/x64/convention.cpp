// Where each piece of a call goes under System V, the calling convention of x86-64 Linux, as LLVM
// extends it.
//
// In the common case that is two counters, one for each bank of registers. The arguments of
// `f(ptr %p, double %x, i32 %n)` go in rdi, xmm0 and rsi, and those that find no register go on the
// stack, in order. The caller and the callee both ask here, so they can't disagree.

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <span>

#include "runtime/format/transition.h"
#include "target/x64/frame.h"
#include "target/x64/select_parts.h"

namespace rootwalk::x64 {
namespace {

using namespace isel;
using machine::Register;
using machine::word_bytes;
using enum Register;

constexpr std::array general_arguments = {Rdi, Rsi, Rdx, Rcx, R8, R9};
constexpr std::array sse_arguments = {Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7};
// C needs only the first two of each. LLVM uses the others for larger struct values, and so must
// we.
constexpr std::array general_results = {Rax, Rdx, Rcx};
constexpr std::array sse_results = {Xmm0, Xmm1, Xmm2, Xmm3};

// This is what comes of LLVM's widening a vector and its lanes to powers of two: a <4 x i1> has
// 32 bits for each lane, a <3 x float> is a <4 x float>, and a <5 x float> goes lane by lane.
unsigned packed_lane_bits(std::uint64_t count, unsigned bits) {
  constexpr unsigned whole = bits_of(Kind::Bytes16);
  if (count == 1 || bits > 64) return 0;
  const bool is_odd_lane = bits < 8 || !std::has_single_bit(bits);
  if (!std::has_single_bit(count)) {
    return !is_odd_lane && std::bit_ceil(count) * bits == whole ? bits : 0;
  }
  if (!is_odd_lane) return bits;
  return count * std::max(bits, 8U) <= whole ? whole / count : 0;
}

// Results.

// How many of `sse_results` a piece may choose from.
std::size_t sse_result_count(Kind kind, ir::CallingConvention convention) {
  if (kind == Kind::Bytes16) return 4;
  const bool is_fast =
      convention == ir::CallingConvention::Fast || convention == ir::CallingConvention::Tail;
  return is_fast ? 3 : 2;
}

bool place_results(Context& /*context*/, CallLayout& layout) {
  std::size_t general = 0;
  std::size_t sse = 0;
  std::size_t x87 = 0;
  machine::Handover handover;
  for (Piece& piece : layout.results) {
    if (!is_floating(piece.kind)) {
      if (general == general_results.size()) return false;
      piece.reg = general_results[general++];
    } else if (sse < sse_result_count(piece.kind, layout.description.convention)) {
      piece.reg = sse_results[sse++];
    } else {
      // Two more numbers can go on the x87's stack.
      if (piece.kind == Kind::Bytes16 || x87 == std::size(machine::x87_carriers)) return false;
      handover.extra_float_sizes[x87] = size_of(piece.kind);
      piece.reg = machine::x87_carriers[x87++];
    }
  }
  layout.handover = handover;
  return true;
}

// Arguments.

// What the arguments so far have taken.
struct Taken {
  std::uint32_t general = 0;
  std::uint32_t sse = 0;
  std::uint32_t stack_bytes = 0;
  bool has_nest = false;
  bool is_pair_on_stack = false;
};

// Each argument takes a whole number of words, and even an empty one takes one.
void place_on_stack(Piece& piece, std::uint32_t alignment, Taken& taken) {
  piece.offset = align_up(taken.stack_bytes, std::max(alignment, word_bytes));
  taken.stack_bytes = piece.offset + align_up(std::max(piece.size, 1U), word_bytes);
}

void place_argument(Piece& piece, Taken& taken) {
  if (piece.content == Piece::Content::Copy) return place_on_stack(piece, piece.alignment, taken);
  if (piece.is_nest && !taken.has_nest) {
    taken.has_nest = true;
    piece.reg = R10;
  } else if (is_floating(piece.kind)) {
    if (taken.sse == sse_arguments.size()) return place_on_stack(piece, piece.size, taken);
    piece.reg = sse_arguments[taken.sse++];
  } else {
    // The halves of an i128 stay together.
    const bool begins_pair = piece.is_in_pair && piece.first_part == 0;
    if (begins_pair) taken.is_pair_on_stack = taken.general + 2 > general_arguments.size();
    if (taken.general == general_arguments.size() || (piece.is_in_pair && taken.is_pair_on_stack)) {
      return place_on_stack(piece, begins_pair ? 16 : 8, taken);
    }
    piece.reg = general_arguments[taken.general++];
  }
}

// Where an indirect call has its callee's address. r10 is free unless it has a `nest` argument, and
// rax unless the callee is variadic. Failing both, it must be a callee-saved register; and not rbx
// or rbp, which a frame may keep for itself.
Register callee_register(bool has_nest, bool is_variadic) {
  if (!has_nest) return R10;
  return is_variadic ? R12 : Rax;
}

void place_arguments(Context& /*context*/, CallLayout& layout) {
  const bool is_variadic = layout.description.is_variadic;
  Taken taken;
  for (Piece& piece : layout.arguments) place_argument(piece, taken);
  // A variadic callee is told in rax how many SSE registers have arguments, so that it can save
  // them.
  if (is_variadic) {
    layout.arguments.push_back(
        {.content = Piece::Content::Number, .kind = Kind::I32, .number = taken.sse, .reg = Rax});
  }
  layout.stack_bytes = taken.stack_bytes;
  layout.result_address_register = Rax;
  layout.callee_register = callee_register(taken.has_nest, is_variadic);
  layout.is_callee_register_saved = machine::callee_saved.contains(layout.callee_register);

  // A `tailcc` callee pops an odd number of words, as LLVM's does. With the return address that
  // makes a multiple of 16 bytes, so a tail call keeps the stack aligned whatever it passes.
  if (layout.description.convention == ir::CallingConvention::Tail && !is_variadic) {
    layout.handover.popped_bytes =
        align_up(taken.stack_bytes + word_bytes, machine::stack_alignment) - word_bytes;
  }
}

// The save area has a word for each general register, and then 16 bytes for each SSE register.
VariadicLayout place_variadic(const CallLayout& own) {
  machine::RegisterSet named;
  for (const Piece& piece : own.arguments) named.add(piece.reg);
  VariadicLayout layout;
  // Returns the offset of the first register that no named argument has.
  const auto add = [&](std::span<const Register> registers, Kind kind) {
    std::uint32_t first = layout.area_bytes;
    for (const Register reg : registers) {
      if (named.contains(reg)) {
        first += size_of(kind);
      } else {
        layout.registers.push_back({.kind = kind, .reg = reg, .offset = layout.area_bytes});
      }
      layout.area_bytes += size_of(kind);
    }
    return first;
  };
  layout.first_general = add(general_arguments, Kind::I64);
  layout.first_float = add(sse_arguments, Kind::Bytes16);
  return layout;
}

// Tail calls.

std::string_view find_mismatch(const CallLayout& callee, const CallLayout& own) {
  if ((callee.handover.popped_bytes == 0) != (own.handover.popped_bytes == 0)) {
    return "one of the two functions pops its arguments, and the other does not";
  }
  if (callee.handover.extra_float_sizes != own.handover.extra_float_sizes) {
    return "the two functions leave different results on the x87's stack";
  }
  return {};
}

// GC transitions.

// The trampoline needs r10 for itself, and returns only what C can return.
std::optional<std::uint32_t> describe_for_trampoline(const CallLayout& layout) {
  const auto has = [](const std::vector<Piece>& pieces, Register reg) {
    return std::ranges::count(pieces, reg, &Piece::reg) != 0;
  };
  if (has(layout.arguments, R10) || has(layout.results, Rcx) || layout.handover.popped_bytes != 0 ||
      layout.stack_bytes > transition::most_stack_bytes) {
    return std::nullopt;
  }
  const auto registers = std::ranges::count_if(
      general_arguments, [&](Register reg) { return has(layout.arguments, reg); });
  return transition::make_info(registers, layout.stack_bytes);
}

}  // namespace

const Convention system_v = {.stack_alignment = machine::stack_alignment,
                             .packed_lane_bits = packed_lane_bits,
                             .place_results = place_results,
                             .place_arguments = place_arguments,
                             .find_mismatch = find_mismatch,
                             .place_variadic = place_variadic,
                             .trampoline = transition::trampoline,
                             .describe_for_trampoline = describe_for_trampoline};

}  // namespace rootwalk::x64
