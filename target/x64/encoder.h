// From assembly to bytes, one instruction at a time.
//
// asmjit encodes most instructions, and only encoder.cpp uses it. But it never shortens a forward
// jump, can't leave a hole in a call, and has no nops of an exact length, so those are encoded
// here.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "emit/bytes.h"
#include "emit/image.h"
#include "ir/machine.h"
#include "target/x64/assembly.h"

namespace rootwalk::x64 {

class Encoder {
 public:
  // `validate` checks each instruction's operands against what x86-64 allows.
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

// Whether the encoder knows the instruction's mnemonic, whatever its arguments.
bool has_known_mnemonic(const machine::Assembly& assembly);

// A jump to a block. A short one holds its distance in one byte, and any other in four.
struct Jump {
  machine::BlockId target;  // Absent if there is no such jump.
  bool is_conditional = false;
  machine::Condition condition{};
  bool is_short = false;

  static constexpr std::uint32_t short_length = 2;

  std::uint32_t length() const {
    if (!target) return 0;
    if (is_short) return short_length;
    return is_conditional ? 6 : 5;
  }
};

// `distance` is from the start of the jump to its target.
void write_jump(emit::ByteWriter& out, const Jump& jump, std::int64_t distance);

// Appends exactly `count` bytes that do nothing, in as few instructions as run well.
void append_nops(std::vector<std::uint8_t>& bytes, std::uint32_t count);

emit::MachineBytes machine_bytes();

}  // namespace rootwalk::x64
