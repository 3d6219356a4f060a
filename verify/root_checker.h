// The root checker: a proof, for one compilation, that the code and its stack map agree.
//
// Suppose that %p is kept in [rsp+8] across a call, and the call's record says so, but afterwards
// the code reads a copy of %p that it left in rbx. The program runs well until the object happens
// to move during that call. The checker finds the fault without running anything.
//
// It reads the allocated machine code and the decoded stack map, and shares no logic with the
// stages that made them. For each function it shows that
//
//   - each record has the shape and the constants that its call asks for (records.h);
//   - each instruction's operands are in registers that it can use (root_checker.cpp);
//   - each operand's register holds the value that the operand names, each location of a record
//     holds the value recorded there, and a reference that is used after a safepoint is read from
//     a place that the collector updated (demands.h);
//   - each derived pointer is paired with its true base (bases.h).
//
// The last two follow values up through the function. timeline.h and line.h let them skip the code
// that leaves a value alone, and can be left out of a first reading.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "runtime/format/stack_map.h"
#include "target/x64/frame.h"
#include "target/x64/instructions.h"

namespace rootwalk::verify {

// ---- Where a value is, and where an instruction is ----

// A place where a function keeps a value: a register, such as rbx, or bytes of its frame, such as
// [rsp+8]. Those are named by their address and not by their slot, since slots may overlap.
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

// ---- What the checker found wrong: as plain data to draw, and as a message ----

// The names in these comments are members of Failure.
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
  ir::ValueId other;  // For the first two faults, what `value` is called at the safepoint.
  Storage place;
  Storage other_place;
  Point use;                       // The instruction that needs the value.
  Point culprit;                   // The instruction at which it is lost.
  Point safepoint;                 // One from the culprit to the use, both included, if known.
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

// ---- The check ----

struct Program {
  const ir::Module& module;
  std::vector<const machine::Function*> functions;  // In the order in which they were emitted.
  stack_map::Table table;                           // Decoded from the image.
};

// Throws a RootError for the first fault that it finds.
void check_roots(const Program& program);

// For explaining a run that met a stale pointer. Gives all that the code keeps across these calls
// to read later, in a place that the collector doesn't update: numbers too, and whether or not the
// call is a safepoint. Each is the MissingRoot or StaleCopy that it would be, were it an address.
using CallsByFunction = std::map<ir::FunctionId, std::set<ir::ValueId>>;
std::vector<Failure> find_kept(const Program& program, const CallsByFunction& calls);

std::string name(Storage place);  // `rbx`, `[rsp+8]`

}  // namespace rootwalk::verify
