// What the root checker found wrong, and where: as plain data to draw, and as a message.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "target/x64/frame.h"
#include "target/x64/instructions.h"

namespace rootwalk::verify {

// A *place* where a function keeps a value: a register, or bytes of its frame. The frame goes by
// real addresses and not by slots, since slots may overlap.
struct Storage {
  bool is_memory = false;
  machine::Register reg = machine::no_register;  // For memory, what the offset counts from.
  std::int32_t offset = 0;

  Storage operator+(std::int64_t bytes) const {
    return {is_memory, reg, static_cast<std::int32_t>(offset + bytes)};
  }
  auto operator<=>(const Storage&) const = default;
};

inline Storage in_register(machine::Register reg) { return {false, reg}; }

inline Storage in_memory(machine::Register base, std::int32_t offset) {
  return {true, base, offset};
}

inline Storage in_slot(const machine::Frame& frame, machine::SlotId slot) {
  const machine::FrameAddress address = address_of(frame, slot);
  return in_memory(address.base, address.offset);
}

// Where a virtual register is kept when it is in no register. It must have a slot.
inline Storage slot_of(const machine::Frame& frame, const machine::Virtual& value) {
  return in_slot(frame, value.slot) + value.slot_offset;
}

// An instruction of the allocated function. May be absent.
struct Point {
  machine::BlockId block;
  std::uint32_t index = 0;  // Among the block's instructions.

  explicit operator bool() const { return bool{block}; }
  auto operator<=>(const Point&) const = default;
};

inline const machine::Instruction& instruction_at(const machine::Function& function, Point point) {
  return function.instructions(point.block)[point.index];
}

enum class Fault : std::uint8_t {
  MissingRoot,   // The safepoint's record doesn't have `value`.
  StaleCopy,     // It has `value` in `other_place`, but the code goes on with the copy in `place`.
  MovedNumber,   // The collector updates `place`, though `value` is no reference.
  WrongValue,    // The culprit put `other` in `place`, where `value` is expected.
  Destroyed,     // The culprit leaves nothing, or only a part of `value`, in `place`.
  NeverWritten,  // On some path, nothing puts `value` in `place`.
  WrongBase,     // The record pairs `value` with `other`, which isn't its base.
  BrokenRule,    // The culprit or its record is malformed, as `rule` says.
};

struct Failure {
  Fault fault = Fault::BrokenRule;
  ir::FunctionId function;
  ir::ValueId value;
  ir::ValueId other;
  Storage place;
  Storage other_place;
  Point use;                       // The instruction that needs the value.
  Point culprit;                   // The instruction at which it is lost.
  Point safepoint;                 // The first one from the culprit to the use, both included.
  bool is_on_unwind_edge = false;  // The use is reached by unwinding from that safepoint.
  std::string rule;
};

class RootError : public Error {
 public:
  RootError(const ir::Module& module, const machine::Function& function, Failure failure);

  const Failure& failure() const { return failure_; }

 private:
  Failure failure_;
};

}  // namespace rootwalk::verify
