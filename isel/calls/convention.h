// The target's share of call lowering: where each piece of a call goes under System V on x86-64.
#pragma once

#include <cstdint>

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
  bool begins_pair = false;  // The low half of a wide integer, which stays with its high half.
  bool ends_pair = false;
};

// Hands out places in order, for one call.
class Convention {
 public:
  Place place_argument(Kind kind, PieceFlags flags = {});
  Place place_on_stack(std::uint32_t size, std::uint32_t alignment);
  // Register::None if the registers have run out, and the whole result must go through memory.
  machine::Register place_result(Kind kind);

  // A register that carries no argument, for the address of an indirect callee.
  machine::Register callee_register(bool is_variadic) const;

  std::uint32_t stack_bytes() const { return stack_bytes_; }
  std::uint32_t sse_arguments() const { return sse_arguments_; }

  static constexpr machine::Register sse_count_register = machine::Register::Rax;
  static constexpr machine::Register result_address_register = machine::Register::Rax;

 private:
  std::uint32_t general_arguments_ = 0;
  std::uint32_t sse_arguments_ = 0;
  std::uint32_t general_results_ = 0;
  std::uint32_t sse_results_ = 0;
  std::uint32_t stack_bytes_ = 0;
  bool is_pair_on_stack_ = false;
  bool has_nest_ = false;
};

}  // namespace rootwalk::isel
