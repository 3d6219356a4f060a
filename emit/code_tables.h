// The tables that describe code: the stack map, for the collector; the unwind and exception
// tables, for whatever walks the stack; and the line table, for debuggers.
//
// The target encodes a function into the image, and says what it did in a FunctionCode. The tables
// are made from that, so they need to know no machine. They name registers by DWARF's numbers.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "emit/image.h"
#include "emit/steps/encode_stack_map.h"
#include "ir/machine.h"
#include "ir/module.h"
#include "runtime/format/stack_map.h"
#include "runtime/format/statepoint.h"

namespace rootwalk::emit {

struct Steps {
  steps::EncodeStackMap encode_stack_map = steps::encode_stack_map;
};

// What the target says of a function. Here and below, an offset in code counts from its start.

struct CallSite {
  const machine::Instruction* instruction = nullptr;
  std::uint32_t start = 0;
  std::uint32_t return_address = 0;  // Or the end of its patch bytes.
  std::uint32_t landing_pad = 0;     // If the call has one.
};

// How much of a frame exists at one instruction, which is what an unwinder must know to leave it. A
// prologue builds the frame a step at a time, and an epilogue takes it down.
struct FrameState {
  // The frame's *end* is `depth` bytes above this register. The end is where the stack pointer was
  // just before the function was called; DWARF calls it the CFA.
  std::uint16_t base = 0;
  std::uint32_t depth = 0;
  std::uint32_t saved = 0;  // How many of the function's saved registers have been stored.

  bool operator==(const FrameState&) const = default;
};

struct FrameChange {
  std::uint32_t offset = 0;  // The state holds from here on.
  FrameState state;
};

struct SavedRegister {
  std::uint16_t reg = 0;
  std::uint32_t depth = 0;  // In bytes below the frame's end.
};

struct SlotAddress {
  std::uint16_t base = 0;
  std::int32_t offset = 0;
};

struct FunctionCode {
  const machine::Function* function = nullptr;
  SymbolAddress start;
  std::uint32_t size = 0;
  std::vector<CallSite> calls;  // In address order.

  // For the stack map.
  std::uint64_t stack_size = 0;
  SlotAddress (*address_of)(const machine::Frame& frame, machine::SlotId slot) = nullptr;
  std::uint16_t (*dwarf_number)(machine::Register reg) = nullptr;
  machine::RegisterSet callee_saved;

  // For the unwind table.
  std::vector<SavedRegister> saved;
  std::vector<FrameChange> frame_changes;
};

// The account: where one function's instructions ended up, and what its stack map says, as plain
// data for listings and pictures.

struct EncodedInstruction {
  machine::BlockId block;
  std::uint32_t place = 0;  // Among the block's instructions.
  std::uint32_t offset = 0;
  std::uint32_t length = 0;  // 0 if it needed no code.
  ir::ValueId origin;  // The IR instruction that it is part of. Absent for the allocator's moves.
};

// One of the processor's own instructions, of which an EncodedInstruction may need several.
struct EncodedPiece {
  std::uint32_t instruction = 0;  // Among the account's.
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t hole = 0;  // From its own start, if it has one.
};

struct LocationAccount {
  stack_map::Role role = stack_map::Role::Deopt;
  stack_map::Location location;
  std::int64_t constant = 0;  // The value of a Constant or ConstantIndex.
  ir::ValueId origin;         // The statepoint's operand. Absent for the first three locations.
  machine::SlotId slot;       // Of a Direct or Indirect.
};

struct RecordAccount {
  machine::CallId call;
  ir::ValueId origin;       // The call in the IR.
  std::uint32_t index = 0;  // Among the module's records.
  std::uint64_t id = 0;
  std::uint32_t return_offset = 0;
  std::vector<LocationAccount> locations;
  // In a record that is no statepoint's, every location has the role Deopt, and `return_offset` is
  // where the bytes that may be patched begin.
  machine::RecordKind kind = machine::RecordKind::Statepoint;
};

struct Account {
  // The function's bytes are `size` from `offset` in this section. Holes are zero there.
  SectionId section;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint64_t stack_size = 0;  // As the stack map gives it.

  // In address order. A gap between two is padding that aligns a block.
  std::vector<EncodedInstruction> instructions;
  std::vector<EncodedPiece> pieces;    // Likewise.
  std::vector<RecordAccount> records;  // In address order.
};

// The tables.

// In stack_map_builder.cpp.
class StackMapBuilder {
 public:
  explicit StackMapBuilder(const ir::Module& module) : module_(module) {}

  // Adds a record for each call that asks for one. Throws if one is past the format's limits.
  void add(const FunctionCode& code, Account* account);
  // Puts the encoded table in the image, with a fix-up for each function's address.
  void finish(ImageBuilder& image, steps::EncodeStackMap encode) const;

 private:
  void add_record(const FunctionCode& code, const CallSite& site, Account* account);
  LocationAccount locate(const FunctionCode& code, const machine::Instruction& call,
                         const machine::Recorded& recorded);
  LocationAccount constant(std::int64_t value);
  void add_live_outs(std::vector<std::uint8_t>& bytes) const;

  const ir::Module& module_;
  stack_map::Table table_;
  std::vector<SymbolAddress> function_starts_;
  std::unordered_map<std::int64_t, std::int32_t> constant_indices_;
  std::map<std::uint32_t, std::vector<std::uint16_t>> live_outs_;  // By the index of the record.
};

// In unwind_table.cpp.
class UnwindTable {
 public:
  // What a call leaves for the function that it enters.
  struct Entry {
    FrameState state;
    SavedRegister return_address;
  };

  UnwindTable(const ir::Module& module, ImageBuilder& image, Entry entry)
      : module_(module), image_(image), entry_(entry) {}

  // Describes the function, and adds its exception table if it has landing pads.
  void add(const FunctionCode& code);

 private:
  std::uint32_t common_entry(SymbolAddress personality);

  const ir::Module& module_;
  ImageBuilder& image_;
  Entry entry_;
  std::map<SymbolAddress, std::uint32_t> common_entries_;  // By personality, which may be absent.
};

struct EmittedFunction {
  const ir::Function* function = nullptr;
  const Account* account = nullptr;
};

// In line_table.cpp. Only an object file has a use for this table, so it is made afterwards, from
// the accounts, and added to the finished image. The functions are in the order of their emission.
// Adds nothing if none has debug information.
void add_line_table(const ir::Module& module, std::span<const EmittedFunction> functions,
                    Image& image);

}  // namespace rootwalk::emit
