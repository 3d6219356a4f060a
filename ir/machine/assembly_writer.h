// A shorthand for writing x86-64 instructions in C++: `mov rax, [rsp + 16]` is
// `put(Mov, in(Rax), at(Rsp, 16, 8))`.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/machine/assembly.h"

namespace rootwalk::machine {

inline Argument in(Register reg, unsigned size = 8) {
  return {.kind = Argument::Kind::Register, .size = static_cast<std::uint8_t>(size), .reg = reg};
}

inline Argument immediate(std::int64_t value) {
  return {.kind = Argument::Kind::Immediate, .value = value};
}

inline Argument at(Register base, std::int64_t offset, unsigned size) {
  return {.kind = Argument::Kind::Memory,
          .size = static_cast<std::uint8_t>(size),
          .reg = base,
          .value = offset};
}

inline Argument at(FrameAddress address, unsigned size) {
  return at(address.base, address.offset, size);
}

inline Argument at(Anchor anchor, std::uint32_t id, std::int64_t offset, unsigned size) {
  Argument memory = at(Register::None, offset, size);
  memory.anchor = anchor;
  memory.id = id;
  return memory;
}

inline Argument indexed(Argument memory, Register index, std::uint8_t scale) {
  memory.index = index;
  memory.scale = scale;
  return memory;
}

class AssemblyWriter {
 public:
  explicit AssemblyWriter(std::vector<Assembly>& code) : code_(code) {}

  void put(Mnemonic mnemonic, const Argument& first = {}, const Argument& second = {},
           const Argument& third = {}) {
    code_.push_back({mnemonic, Condition::Equal, {first, second, third}});
  }
  void put_if(Mnemonic mnemonic, Condition condition, const Argument& first = {},
              const Argument& second = {}) {
    code_.push_back({mnemonic, condition, {first, second}});
  }

 private:
  std::vector<Assembly>& code_;
};

}  // namespace rootwalk::machine
