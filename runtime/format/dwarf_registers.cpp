#include "runtime/format/dwarf_registers.h"

#include <array>

namespace rootwalk::dwarf {

std::string register_name(std::uint16_t number) {
  constexpr std::array names = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"};
  if (number < names.size()) return names[number];
  if (number <= r15) return std::string("r").append(std::to_string(number));
  if (number == return_address) return "rip";
  if (number <= xmm15) return std::string("xmm").append(std::to_string(number - xmm0));
  return std::string("dwarf").append(std::to_string(number));
}

}  // namespace rootwalk::dwarf
