#include "isel/calls/convention.h"

#include <algorithm>
#include <array>

namespace rootwalk::isel {
namespace {

using machine::Register;

constexpr std::array general_arguments = {Register::Rdi, Register::Rsi, Register::Rdx,
                                          Register::Rcx, Register::R8,  Register::R9};
// C needs only the first two. LLVM uses the third for a larger struct value, and so must we.
constexpr std::array general_results = {Register::Rax, Register::Rdx, Register::Rcx};
constexpr unsigned sse_argument_count = 8;
constexpr unsigned sse_result_count = 2;
constexpr unsigned fast_sse_result_count = 3;  // For `fastcc` and `tailcc`.
constexpr unsigned vector_result_count = 4;

constexpr Register xmm(unsigned index) {
  return static_cast<Register>(number(Register::Xmm0) + index);
}

}  // namespace

Place Convention::place_argument(Kind kind, PieceFlags flags) {
  if (flags.is_nest && !has_nest_) {
    has_nest_ = true;
    return {Register::R10};
  }
  if (bank_of(kind) == machine::Bank::Sse) {
    if (sse_arguments_ < sse_argument_count) return {xmm(sse_arguments_++)};
    return place_on_stack(size_of(kind), size_of(kind));
  }
  if (flags.begins_pair) is_pair_on_stack_ = general_arguments_ + 2 > general_arguments.size();
  const bool is_in_pair = flags.begins_pair || flags.ends_pair;
  if (general_arguments_ < general_arguments.size() && !(is_in_pair && is_pair_on_stack_)) {
    return {general_arguments[general_arguments_++]};
  }
  return place_on_stack(8, flags.begins_pair ? 16 : 8);
}

Place Convention::place_on_stack(std::uint32_t size, std::uint32_t alignment) {
  const std::uint32_t offset = align_up(stack_bytes_, std::max(alignment, 8U));
  stack_bytes_ = offset + align_up(size, 8);
  return {.offset = offset};
}

// r10 is free unless it has a static chain, and rax unless it has the count of SSE registers.
// Failing both, it must be a callee-saved one that no frame keeps for itself, as it may rbx and
// rbp.
Register Convention::callee_register(bool is_variadic) const {
  if (!has_nest_) return Register::R10;
  return is_variadic ? Register::R12 : Register::Rax;
}

Register Convention::place_result(Kind kind) {
  if (bank_of(kind) == machine::Bank::Sse) {
    const bool is_fast =
        convention_ == ir::CallingConvention::Fast || convention_ == ir::CallingConvention::Tail;
    unsigned count = is_fast ? fast_sse_result_count : sse_result_count;
    if (kind == Kind::Bytes16) count = vector_result_count;
    if (sse_results_ < count) return xmm(sse_results_++);
    const std::size_t on_x87 = x87_sizes_[0] == 0 ? 0 : 1;
    if (kind == Kind::Bytes16 || x87_sizes_[on_x87] != 0) return Register::None;
    x87_sizes_[on_x87] = size_of(kind);
    return machine::x87_carriers[on_x87];
  }
  return general_results_ < general_results.size() ? general_results[general_results_++]
                                                   : Register::None;
}

// A `tailcc` callee pops an odd number of words, as LLVM's does. With the return address that makes
// a multiple of 16 bytes, so a tail call keeps the stack aligned whatever it passes.
machine::Handover Convention::handover(bool is_variadic) const {
  const bool callee_pops = convention_ == ir::CallingConvention::Tail && !is_variadic;
  const std::uint32_t popped = align_up(stack_bytes_ + 8, machine::stack_alignment) - 8;
  return {.popped_bytes = callee_pops ? popped : 0, .extra_float_sizes = x87_sizes_};
}

machine::RegisterSet Convention::preserved_by_cold_callee() {
  return (registers_of(machine::Bank::General) | registers_of(machine::Bank::Sse)) -
         machine::callee_saved - machine::RegisterSet{Register::Rax, Register::Rsp};
}

}  // namespace rootwalk::isel
