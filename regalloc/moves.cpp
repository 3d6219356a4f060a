// The instructions that allocation adds: moves, stores, reloads, and the making of constants.
//
// The moves before a call, or on an edge, must seem to happen at once: they are one *parallel
// move*. Each location is written by at most one of them, so they form chains and cycles.
//
//     rdi <- rsi, rsi <- rax    a chain: it is made from its end, rdi, which nobody waits to read
//     rdi <- rsi, rsi <- rdi    a cycle: it is a chain once rsi is set aside in a scratch register
#include <algorithm>

#include "regalloc/phases.h"

namespace rootwalk::regalloc {
namespace {

Register scratch_for(const machine::Virtual& value) {
  return value.bank == machine::Bank::General ? machine::general_scratch : machine::float_scratch;
}

}  // namespace

// A value that has no home gets its slot when that is first asked for.
machine::Address Mover::address_of(VirtualId value) {
  machine::Virtual& info = function_.virtuals[value];
  if (!info.slot) {
    info.slot = function_.frame.slots.add({.kind = machine::SlotKind::Spill,
                                           .size = std::max<std::uint32_t>(info.size, 8),
                                           .origin = info.origin});
  }
  return {.kind = machine::AddressKind::Slot,
          .offset = static_cast<std::int32_t>(info.slot_offset),
          .id = info.slot.index};
}

void Mover::move(Code& code, Location to, Location from) {
  const machine::Virtual& source = function_.virtuals[from.value];
  if (!to.is_register() && !from.is_register()) {
    const Location between{from.value, scratch_for(source)};
    move(code, between, from);
    return move(code, to, between);
  }

  Pool<machine::Operand>& operands = function_.operand_pool;
  const std::uint32_t first = operands.size();
  Instruction instruction{.size = source.size, .origin = source.origin};
  if (to.is_register()) operands.push({from.value, Role::Result, to.reg});
  if (from.is_register()) operands.push({from.value, Role::Source, from.reg});
  if (!to.is_register()) {
    instruction.opcode = Opcode::Spill;
    instruction.size = function_.virtuals[to.value].size;
    instruction.address = address_of(to.slot_owner());
    ++statistics_.stores;
  } else if (from.is_register()) {
    instruction.opcode = Opcode::Move;
    instruction.size = std::max<std::uint8_t>(source.size, 4);
    ++statistics_.moves;
  } else if (source.is_constant()) {
    instruction.opcode = Opcode::Materialize;
  } else {
    instruction.opcode = Opcode::Reload;
    instruction.address = address_of(from.slot_owner());
    ++statistics_.reloads;
  }
  instruction.operands = operands.since(first);
  code.push(instruction);
}

// Makes a move whose destination nobody waits to read, then the one that this unblocks, and so on.
void Mover::finish_chain(Code& code, std::uint32_t index) {
  while (index != no_index && !pending_[index].is_done &&
         traffic_[key(pending_[index].to)].readers == 0) {
    Move& next = pending_[index];
    move(code, next.to, next.from);
    next.is_done = true;
    --traffic_[key(next.from)].readers;
    index = traffic_[key(next.from)].writer;
  }
}

// Where to set aside the source of a move that is on a cycle. That is a scratch register, unless
// the cycle needs that itself for a move from slot to slot. Then it is the slot of a new virtual
// register, which is made for the purpose.
Location Mover::place_aside(const Move& start) {
  const Move* next = &start;
  do {
    if (!next->to.is_register() && !next->from.is_register()) {
      machine::Virtual spare = function_.virtuals[start.from.value];
      spare.slot = {};
      spare.slot_offset = 0;
      const VirtualId value = function_.virtuals.add(spare);
      traffic_.emplace_back();
      return {.value = start.from.value, .borrowed = value};
    }
    next = &pending_[traffic_[key(next->from)].writer];
  } while (next != &start);
  return {start.from.value, scratch_for(function_.virtuals[start.from.value])};
}

void Mover::finish_parallel(Code& code) {
  if (pending_.empty()) return;
  for (std::uint32_t index = 0; index < pending_.size(); ++index) {
    ++traffic_[key(pending_[index].from)].readers;
    traffic_[key(pending_[index].to)].writer = index;
  }
  for (std::uint32_t index = 0; index < pending_.size(); ++index) finish_chain(code, index);

  // Only cycles are left. Setting one source aside turns its cycle into a chain.
  for (Move& next : pending_) {
    if (next.is_done) continue;
    const Location aside = place_aside(next);
    move(code, aside, next.from);
    Traffic& freed = traffic_[key(next.from)];
    --freed.readers;
    ++traffic_[key(aside)].readers;
    next.from = aside;
    finish_chain(code, freed.writer);
  }

  for (const Move& done : pending_) traffic_[key(done.to)].writer = no_index;
  pending_.clear();
}

}  // namespace rootwalk::regalloc
