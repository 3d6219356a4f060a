// The module's stack map: a record for each call that asks for one.
//
// Selection said *what* each statepoint records: "the base v1, and the derived pointer v2". Now
// that registers, the frame and the code's addresses are all known, this says *where*: "at the
// return address 0x1c, one is 8 bytes above the stack pointer and the other is in register 3". The
// step encode_stack_map then makes the bytes.
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "emit/code_tables.h"
#include "ir/bits.h"
#include "runtime/format/statepoint.h"

namespace rootwalk::emit {
namespace {

using machine::Recorded;
using stack_map::LocationKind;
using stack_map::Role;

// The encoded table's layout, as far as is needed to find the functions' addresses in it, and
// the end of each record.
constexpr std::uint32_t header_bytes = 16;
constexpr std::uint32_t function_entry_bytes = 24;
constexpr std::uint32_t record_head_bytes = 16;
constexpr std::uint32_t location_bytes = 12;
constexpr std::uint32_t record_tail_bytes = 8;  // Of a record with no live-outs.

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

// The registers that code patched into a patchpoint can't use as scratch: its results, and all that
// a call preserves. LLVM lists those of them that are in use, so this may be more, but never fewer.
std::vector<std::uint16_t> live_outs_of(const FunctionCode& code,
                                        const machine::Instruction& call) {
  machine::RegisterSet live = code.callee_saved;
  for (const machine::Operand& operand : code.function->operands(call)) {
    if (operand.role == machine::Role::Result) live.add(operand.reg);
  }
  std::vector<std::uint16_t> numbers;
  for (const machine::Register reg : live) numbers.push_back(code.dwarf_number(reg));
  std::ranges::sort(numbers);
  return numbers;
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
  const bool is_plain = call.has_plain_record();
  const std::uint32_t count = (is_plain ? 0 : stack_map::leading_constants) + call.deopt.count +
                              call.pairs.count + call.cells.count;
  check_limit(count, "locations", position);

  const auto index = static_cast<std::uint32_t>(table_.records.size());
  const std::uint32_t return_offset = site.return_address - (is_plain ? call.patch_bytes : 0);
  table_.records.push_back(
      {call.id, return_offset, static_cast<std::uint32_t>(table_.locations.size()), count});
  if (account) {
    account->records.push_back({instruction.call,
                                instruction.origin,
                                index,
                                call.id,
                                return_offset,
                                {},
                                call.record_kind});
  }
  if (call.record_kind == machine::RecordKind::PatchPoint) {
    live_outs_[index] = live_outs_of(code, instruction);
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
  if (!is_plain) {
    put(Role::Convention, constant(static_cast<std::int64_t>(call.convention)));
    put(Role::Flags, constant(call.flags));
    put(Role::DeoptCount, constant(call.deopt.count));
  }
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

// The encoding step is for statepoints, which have no live-outs. Here a patchpoint's are put in.
void StackMapBuilder::add_live_outs(std::vector<std::uint8_t>& bytes) const {
  const std::vector<std::uint8_t> encoded = std::exchange(bytes, {});
  ByteWriter out(bytes);
  std::size_t copied = 0;
  std::size_t end = header_bytes + function_entry_bytes * table_.functions.size() +
                    sizeof(std::uint64_t) * table_.constants.size();
  for (std::uint32_t index = 0; index < table_.records.size(); ++index) {
    end += align_up(record_head_bytes + location_bytes * table_.records[index].location_count, 8) +
           record_tail_bytes;
    const auto found = live_outs_.find(index);
    if (found == live_outs_.end()) continue;
    if (end > encoded.size()) throw Error("the encoded stack map is too short to hold its records");
    out.append(std::span(encoded).subspan(copied, end - record_tail_bytes - copied));
    copied = end;
    out.u16(0);
    out.u16(found->second.size());
    for (const std::uint16_t reg : found->second) {
      out.u16(reg);
      out.u8(0);
      out.u8(sizeof(std::uint64_t));
    }
    out.align(8);
  }
  out.append(std::span(encoded).subspan(copied));
}

void StackMapBuilder::finish(ImageBuilder& image, steps::EncodeStackMap encode) const {
  // A module that declares the table's symbol gets its own table, however empty.
  const ir::GlobalId global = module_.find_global(ir::stack_map_symbol);
  const bool is_declared = global && !module_.globals[global].is_defined();
  const bool is_exported = module_.stack_map_linkage != ir::Linkage::Internal;
  if (table_.records.empty() && !is_declared) return;

  Section& section = image[sections::stack_maps];
  section.alignment = 8;
  section.is_retained = true;
  section.bytes = encode(table_);
  if (!live_outs_.empty()) add_live_outs(section.bytes);
  std::uint32_t offset = header_bytes;
  if (section.size() < offset + function_entry_bytes * function_starts_.size()) {
    throw Error("the encoded stack map is too short to hold its functions");
  }
  for (const auto& [symbol, addend] : function_starts_) {
    section.fixups.push_back({offset, FixupKind::Absolute64, symbol, addend});
    offset += function_entry_bytes;
  }

  if (global && !is_declared) return;  // The module has taken the name for something of its own.
  Symbol& symbol = image[image.external_symbol(ir::stack_map_symbol, {})];
  symbol = {.name = symbol.name, .section = sections::stack_maps, .size = section.size()};
  // The symbol is local unless it is exported, so that several objects can each have one. An empty
  // table gives way to one that another object exports, which is what its module must have meant.
  if (is_exported) symbol.binding = Binding::Global;
  if (table_.records.empty() || module_.stack_map_linkage == ir::Linkage::Weak) {
    symbol.binding = Binding::Weak;
  }
}

}  // namespace rootwalk::emit
