#include "regalloc/moves.h"

#include <algorithm>

namespace rootwalk::regalloc {

using machine::Opcode;
using machine::Role;

void Mover::begin(machine::Function& function) {
  function_ = &function;
  const std::size_t locations = machine::register_count + function.virtuals.size();
  if (traffic_.size() < locations) traffic_.resize(locations);
}

machine::SlotId Mover::slot_of(machine::VirtualId value) {
  machine::Virtual& info = function_->virtuals[value];
  if (!info.slot) {
    const std::uint32_t size = std::max<std::uint32_t>(info.size, 8);
    info.slot = function_->frame.slots.add({machine::SlotKind::Spill, size, 8, info.origin});
  }
  return info.slot;
}

machine::Address Mover::address_of(machine::VirtualId value) {
  const machine::SlotId slot = slot_of(value);
  return {machine::AddressKind::Slot, 1,
          static_cast<std::int32_t>(function_->virtuals[value].slot_offset), slot.index};
}

void Mover::move(Code& code, Location to, Location from) {
  const machine::Virtual& source = function_->virtuals[from.value];
  if (!to.is_register() && !from.is_register()) {
    const bool is_general = source.bank == machine::Bank::General;
    const Location between{from.value,
                           is_general ? machine::general_scratch : machine::sse_scratch};
    move(code, between, from);
    return move(code, to, between);
  }

  Pool<machine::Operand>& operands = function_->operand_pool;
  const std::uint32_t first = operands.size();
  machine::Instruction instruction{.size = source.size, .origin = source.origin};
  if (to.is_register()) operands.push({from.value, Role::Result, to.reg});
  if (from.is_register()) operands.push({from.value, Role::Source, from.reg});
  if (!to.is_register()) {
    instruction.opcode = Opcode::Spill;
    instruction.size = function_->virtuals[to.value].size;
    instruction.address = address_of(to.slot_owner());
    ++statistics.stores;
  } else if (from.is_register()) {
    instruction.opcode = Opcode::Move;
    instruction.size = std::max<std::uint8_t>(source.size, 4);
    ++statistics.moves;
  } else if (source.is_constant()) {
    instruction.opcode = Opcode::Materialize;
  } else {
    instruction.opcode = Opcode::Reload;
    instruction.address = address_of(from.slot_owner());
    ++statistics.reloads;
  }
  instruction.operands = operands.since(first);
  code.push(instruction);
}

// Makes a move whose destination nobody waits to read, then the one that this unblocks, and so on.
void Mover::unwind_chain(Code& code, std::uint32_t index) {
  while (index != no_index && !pending_[index].is_done &&
         traffic_[key(pending_[index].to)].readers == 0) {
    Move& next = pending_[index];
    move(code, next.to, next.from);
    next.is_done = true;
    --traffic_[key(next.from)].readers;
    index = traffic_[key(next.from)].writer;
  }
}

// A scratch register, unless the cycle needs that itself for a move from slot to slot.
Location Mover::place_aside(const Move& start) {
  const Move* next = &start;
  do {
    if (!next->to.is_register() && !next->from.is_register()) {
      machine::Virtual spare = function_->virtuals[start.from.value];
      spare.slot = {};
      spare.slot_offset = 0;
      const machine::VirtualId value = function_->virtuals.add(spare);
      traffic_.emplace_back();
      return {.value = start.from.value, .borrowed = value};
    }
    next = &pending_[traffic_[key(next->from)].writer];
  } while (next != &start);
  const bool is_general = function_->virtuals[start.from.value].bank == machine::Bank::General;
  return {start.from.value, is_general ? machine::general_scratch : machine::sse_scratch};
}

void Mover::finish_parallel(Code& code) {
  for (std::uint32_t index = 0; index < pending_.size(); ++index) {
    ++traffic_[key(pending_[index].from)].readers;
    traffic_[key(pending_[index].to)].writer = index;
  }
  for (std::uint32_t index = 0; index < pending_.size(); ++index) unwind_chain(code, index);

  // Only cycles are left. Setting one source aside turns its cycle into a chain.
  for (Move& next : pending_) {
    if (next.is_done) continue;
    const Location aside = place_aside(next);
    move(code, aside, next.from);
    Traffic& freed = traffic_[key(next.from)];
    --freed.readers;
    ++traffic_[key(aside)].readers;
    next.from = aside;
    unwind_chain(code, freed.writer);
  }

  for (const Move& done : pending_) traffic_[key(done.to)].writer = no_index;
  pending_.clear();
}

}  // namespace rootwalk::regalloc
