// One x86-64 instruction at a time, from assembly to bytes. This is all that uses asmjit.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "target/x64/assembly.h"

namespace rootwalk::emit {

// Appends exactly `count` bytes that do nothing, in as few instructions as run well.
void append_nops(std::vector<std::uint8_t>& bytes, std::uint32_t count);

class Encoder {
 public:
  explicit Encoder(bool validate);
  ~Encoder();

  // Appends any instruction but a jump to a block. One that names a symbol or an anchor is left
  // with a hole of four bytes, whose offset is returned; for any other, no_index is.
  std::uint32_t encode(const machine::Assembly& assembly);

  std::uint32_t offset() const;
  std::span<const std::uint8_t> bytes() const;
  void clear();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::emit
