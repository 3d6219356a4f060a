// The target's share of call lowering: where each piece of a call goes under System V on x86-64.
#pragma once

#include <array>
#include <cstdint>

#include "ir/machine/frame.h"
#include "ir/machine/function.h"
#include "ir/machine/register.h"
#include "isel/parts.h"

namespace rootwalk::isel {

// A register, or else an offset among the arguments on the stack.
struct Place {
  machine::Register reg = machine::Register::None;
  std::uint32_t offset = 0;

  bool is_register() const { return reg != machine::Register::None; }
};

// What sets a piece apart from an ordinary argument.
struct PieceFlags {
  bool is_nest = false;      // A closure's static chain.
  bool begins_pair = false;  // The low half of an i128, which stays with its high half.
  bool ends_pair = false;
};

// Hands out places in order, for one call.
class Convention {
 public:
  explicit Convention(ir::CallingConvention convention = ir::CallingConvention::C)
      : convention_(convention) {}

  Place place_argument(Kind kind, PieceFlags flags = {});
  Place place_on_stack(std::uint32_t size, std::uint32_t alignment);
  // Register::None if the registers have run out, and the whole result must go through memory.
  machine::Register place_result(Kind kind);

  // A register that carries no argument, for the address of an indirect callee.
  machine::Register callee_register(bool is_variadic) const;

  // What the callee does on returning, once all the places have been handed out.
  machine::Handover handover(bool is_variadic) const;
  // What LLVM's callers of a `coldcc` function expect it to preserve, besides the callee-saved.
  static machine::RegisterSet preserved_by_cold_callee();

  std::uint32_t stack_bytes() const { return stack_bytes_; }
  std::uint32_t sse_arguments() const { return sse_arguments_; }

  static constexpr machine::Register sse_count_register = machine::Register::Rax;
  static constexpr machine::Register result_address_register = machine::Register::Rax;

 private:
  ir::CallingConvention convention_;
  std::uint32_t general_arguments_ = 0;
  std::uint32_t sse_arguments_ = 0;
  std::uint32_t general_results_ = 0;
  std::uint32_t sse_results_ = 0;
  std::uint32_t stack_bytes_ = 0;
  std::array<std::uint8_t, 2> x87_sizes_{};
  bool is_pair_on_stack_ = false;
  bool has_nest_ = false;
};

}  // namespace rootwalk::isel
