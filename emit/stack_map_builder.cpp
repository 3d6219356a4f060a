// The module's stack map: a record for each call that asks for one.
//
// Selection said *what* each statepoint records: "the base v1, and the derived pointer v2". Now
// that registers, the frame and the code's addresses are all known, this says *where*: "at the
// return address 0x1c, one is 8 bytes above the stack pointer and the other is in register 3". The
// step encode_stack_map then makes the bytes.
#include <fmt/core.h>

#include <span>
#include <string_view>

#include "emit/code_tables.h"
#include "runtime/format/statepoint.h"

namespace rootwalk::emit {
namespace {

using machine::Recorded;
using stack_map::LocationKind;
using stack_map::Role;

// The encoded table's layout, as far as is needed to find the functions' addresses in it.
constexpr std::uint32_t header_bytes = 16;
constexpr std::uint32_t function_entry_bytes = 24;

constexpr std::string_view table_symbol = "__LLVM_StackMaps";

LocationAccount in_frame(const FunctionCode& code, LocationKind kind, std::uint32_t size,
                         machine::SlotId slot, std::int64_t offset) {
  const SlotAddress address = code.address_of(code.function->frame, slot);
  return {.location = {kind, static_cast<std::uint16_t>(size), address.base,
                       static_cast<std::int32_t>(address.offset + offset)},
          .slot = slot};
}

void check_limit(std::uint64_t amount, std::string_view what, Position position) {
  if (amount <= UINT16_MAX) return;
  throw Error(position, fmt::format("this safepoint needs {} {}, and a stack map record has a "
                                    "limit of {}",
                                    amount, what, UINT16_MAX));
}

}  // namespace

void StackMapBuilder::add(const FunctionCode& code, Account* account) {
  const machine::Function& function = *code.function;
  if (account) account->stack_size = code.stack_size;

  const std::size_t first_record = table_.records.size();
  for (const CallSite& site : code.calls) {
    if (function.calls[site.instruction->call].has_record) add_record(code, site, account);
  }
  if (table_.records.size() == first_record) return;
  table_.functions.push_back(
      {.stack_size = code.stack_size, .record_count = table_.records.size() - first_record});
  function_starts_.push_back(code.start);
}

void StackMapBuilder::add_record(const FunctionCode& code, const CallSite& site, Account* account) {
  const machine::Function& function = *code.function;
  const machine::Instruction& instruction = *site.instruction;
  const machine::Call& call = function.calls[instruction.call];
  const Position position = instruction.origin.is_local()
                                ? module_.functions[function.origin][instruction.origin].position
                                : Position{};
  const std::uint32_t count =
      stack_map::leading_constants + call.deopt.count + call.pairs.count + call.cells.count;
  check_limit(count, "locations", position);

  const auto index = static_cast<std::uint32_t>(table_.records.size());
  const std::uint32_t return_offset = site.return_address;
  table_.records.push_back(
      {call.id, return_offset, static_cast<std::uint32_t>(table_.locations.size()), count});
  if (account) {
    account->records.push_back(
        {instruction.call, instruction.origin, index, call.id, return_offset});
  }

  const auto put = [&](Role role, LocationAccount located, ir::ValueId origin = {}) {
    table_.locations.push_back(located.location);
    if (!account) return;
    located.role = role;
    located.origin = origin;
    account->records.back().locations.push_back(located);
  };
  const auto put_recorded = [&](Role role, const Recorded& recorded) {
    check_limit(recorded.size, "bytes for one value", position);
    put(role, locate(code, instruction, recorded), recorded.origin);
  };
  put(Role::Convention, constant(static_cast<std::int64_t>(call.convention)));
  put(Role::Flags, constant(call.flags));
  put(Role::DeoptCount, constant(call.deopt.count));
  for (const Recorded& value : function.recorded[call.deopt]) put_recorded(Role::Deopt, value);
  const std::span<const Recorded> pairs = function.recorded[call.pairs];
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    put_recorded(i % 2 == 0 ? Role::Base : Role::Derived, pairs[i]);
  }
  for (const Recorded& cell : function.recorded[call.cells]) put_recorded(Role::Cell, cell);
}

LocationAccount StackMapBuilder::locate(const FunctionCode& code, const machine::Instruction& call,
                                        const Recorded& recorded) {
  const machine::Function& function = *code.function;
  switch (recorded.kind) {
    case Recorded::Kind::Constant: return constant(recorded.value);
    case Recorded::Kind::SlotAddress:
      return in_frame(code, LocationKind::Direct, 8, recorded.slot, recorded.value);
    case Recorded::Kind::InSlot:
      return in_frame(code, LocationKind::Indirect, recorded.size, recorded.slot, recorded.value);
    case Recorded::Kind::Operand: break;
  }
  const machine::Operand& operand = function.operands(call)[recorded.value];
  if (operand.reg != machine::no_register) {
    const auto size = static_cast<std::uint16_t>(recorded.size);
    return {.location = {LocationKind::Register, size, code.dwarf_number(operand.reg), 0}};
  }
  const machine::Virtual& value = function.virtuals[operand.value];
  return in_frame(code, LocationKind::Indirect, recorded.size, value.slot, value.slot_offset);
}

// A location has room for 32 bits. A larger constant goes in the table's pool, once.
LocationAccount StackMapBuilder::constant(std::int64_t value) {
  const auto narrow = static_cast<std::int32_t>(value);
  if (narrow == value) {
    return {.location = {LocationKind::Constant, 8, 0, narrow}, .constant = value};
  }
  const auto [entry, is_new] = constant_indices_.try_emplace(value, table_.constants.size());
  if (is_new) table_.constants.push_back(value);
  return {.location = {LocationKind::ConstantIndex, 8, 0, entry->second}, .constant = value};
}

void StackMapBuilder::finish(ImageBuilder& image, steps::EncodeStackMap encode) const {
  // A module that declares the table's symbol gets its own table, however empty.
  const ir::GlobalId global = module_.find_global(table_symbol);
  const bool is_declared = global && !module_.globals[global].is_defined();
  if (table_.records.empty() && !is_declared) return;

  Section& section = image[sections::stack_maps];
  section.alignment = 8;
  section.is_retained = true;
  section.bytes = encode(table_);
  std::uint32_t offset = header_bytes;
  if (section.size() < offset + function_entry_bytes * function_starts_.size()) {
    throw Error("the encoded stack map is too short to hold its functions");
  }
  for (const auto& [symbol, addend] : function_starts_) {
    section.fixups.push_back({offset, FixupKind::Absolute64, symbol, addend});
    offset += function_entry_bytes;
  }

  // The symbol is local, so that several objects can each have one.
  if (global && !is_declared) return;  // The module has taken the name for something of its own.
  Symbol& symbol = image[image.external_symbol(table_symbol, {})];
  symbol = {.name = symbol.name, .section = sections::stack_maps, .size = section.size()};
}

}  // namespace rootwalk::emit
