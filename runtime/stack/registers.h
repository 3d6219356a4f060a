// The registers of compiled code at the moment it called the runtime.
//
// abi/entry.S saves them in this form and loads them back afterwards, so writing here changes the
// caller's register. That is how a root in a callee-saved register gets updated.
#pragma once

#include <array>
#include <cstddef>

#include "runtime/events.h"
#include "runtime/format/dwarf_registers.h"

namespace rootwalk::runtime {

struct Registers {
  // By DWARF number. The stack pointer is the caller's, as it will be after the return.
  std::array<Address, dwarf::return_address + 1> general;
  std::array<std::array<std::byte, 16>, 16> vector;
};

static_assert(sizeof(Registers) == 392, "abi/entry.S depends on this layout");

}  // namespace rootwalk::runtime
