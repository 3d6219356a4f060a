#include "verify/transfer.h"

#include <algorithm>
#include <cstdint>

namespace rootwalk::verify {
namespace {

using machine::Opcode;
using machine::Operand;
using machine::Recipe;
using machine::Register;
using machine::Role;

// A move copies at least 4 bytes, as a narrower value is kept zero-extended to that size.
constexpr std::uint32_t least_move_size = 4;

// A slot that goes by an IR value has no virtual register to give its size. A reference takes a
// word, and anything else at least a byte.
constexpr std::uint8_t size_in_slot(bool is_reference) { return is_reference ? 8 : 1; }

}  // namespace

void Transfer::step(Point point, std::span<const Demand> unwinding, Uses uses) {
  point_ = point;
  instruction_ = &code_.at(point);
  operands_ = function_.operands(*instruction_);

  // What allocation added demands nothing of its own. It only passes demands on to its source.
  const Opcode opcode = instruction_->opcode;
  const std::optional<Place> memory = code_.frame_operand(*instruction_);
  const auto reg = [&](std::size_t operand) { return in_register(operands_[operand].reg); };
  const auto size = [&] { return std::uint32_t{function_.virtuals[operands_[0].value].size}; };
  if (opcode == Opcode::Move) return carry(reg(0), reg(1), std::max(size(), least_move_size));
  if (opcode == Opcode::Spill && memory) return carry(*memory, reg(0), instruction_->size);
  if (opcode == Opcode::Reload && memory) return carry(reg(0), *memory, size());
  if (opcode == Opcode::Materialize) return materialize();

  // Going backward, an instruction's writes come before its reads.
  cross_writes(memory);
  if (opcode == Opcode::Call) cross_call(unwinding, uses);
  if (uses == Uses::Add) add_uses();
}

Demand Transfer::demand_for(const Operand& operand, Point use, bool is_current) const {
  const machine::Virtual& value = function_.virtuals[operand.value];
  return {.place = in_register(operand.reg),
          .name = {operand.value},
          .size = value.size,
          .is_current = is_current && provenance_.may_move(operand.value),
          .wanted = value.origin,
          .use = use};
}

Demand Transfer::renamed(Demand demand, machine::VirtualId value) const {
  demand.name = {value};
  demand.is_current = demand.is_current && provenance_.may_move(value);
  // A register's upper bytes are zero or don't matter. In memory, all that will be loaded do.
  if (!demand.place.is_memory) demand.size = std::min(demand.size, function_.virtuals[value].size);
  return demand;
}

void Transfer::refute(const Demand& demand, Fault fault, Point culprit, ir::ValueId other) const {
  code_.fail({.fault = fault,
              .value = demand.wanted,
              .other = other,
              .place = demand.place,
              .use = demand.use,
              .culprit = culprit,
              .safepoint = demand.safepoint,
              .is_on_unwind_edge = demand.is_on_unwind_edge});
}

// Writes.

void Transfer::cross_writes(std::optional<Place> memory) {
  const Opcode opcode = instruction_->opcode;
  bool has_result = false;
  for (const Operand& operand : operands_) {
    if (operand.role != Role::Result) break;
    define(operand);
    has_result = true;
  }
  if (memory && opcode == Opcode::Store) {
    store(*memory);
  } else if (memory && !has_result && info(opcode).has(machine::OpcodeInfo::writes_memory)) {
    destroy(*memory, instruction_->size);
  }
  for (const Register reg : info(opcode).clobbers) destroy(in_register(reg));
}

void Transfer::carry(Place to, Place from, std::uint32_t size) {
  for (Demand demand : demands_.take(to, size)) {
    if (demand.place != to || demand.size > size) refute(demand, Fault::Destroyed, point_);
    // Only selection may write a slot that goes by an IR value.
    if (!demand.name.value) {
      refute(demand, Fault::WrongValue, point_, function_.virtuals[operands_[0].value].origin);
    }
    demand.place = from;
    // A reload extends what it reads, so each byte of a narrow value's slot matters.
    if (from.is_memory && demand.size < least_move_size) {
      demand.size = std::min(size, least_move_size);
    }
    demands_.add(renamed(demand, demand.name.value));
  }
}

// Whether the demand is for a constant that the recipe makes, in the bytes that matter.
bool Transfer::is_made_by(const Demand& demand, const Recipe& recipe) const {
  const Recipe& wanted = function_.virtuals[demand.name.value].recipe;
  const auto is_bits = [](const Recipe& constant) {
    return constant.kind == Recipe::Kind::Number || constant.kind == Recipe::Kind::Literal;
  };
  const auto bits = [&](const Recipe& constant) {
    const std::uint64_t all =
        constant.kind == Recipe::Kind::Literal ? function_.literals[constant.id] : constant.value;
    return all << (64 - 8 * std::min<unsigned>(demand.size, 8));
  };
  if (is_bits(wanted) && is_bits(recipe)) return bits(wanted) == bits(recipe);
  return wanted.kind != Recipe::Kind::None && wanted.kind == recipe.kind &&
         wanted.id == recipe.id && wanted.value == recipe.value;
}

void Transfer::materialize() {
  const machine::Virtual& constant = function_.virtuals[operands_[0].value];
  for (const Demand& demand : demands_.take(in_register(operands_[0].reg))) {
    if (!is_made_by(demand, constant.recipe)) {
      refute(demand, Fault::WrongValue, point_, constant.origin);
    }
  }
}

void Transfer::store_immediate(Place to) {
  const std::uint32_t size = instruction_->size;
  const Recipe number{Recipe::Kind::Number, 0, instruction_->immediate};
  for (const Demand& demand : demands_.take(to, size)) {
    const bool is_met = !demand.name.value ||
                        (demand.place == to && demand.size <= size && is_made_by(demand, number));
    if (!is_met) refute(demand, Fault::Destroyed, point_);
  }
}

void Transfer::store(Place to) {
  if (instruction_->has_immediate) return store_immediate(to);
  const std::uint32_t size = instruction_->size;
  const Operand& source = operands_[0];
  const machine::Virtual& stored = function_.virtuals[source.value];
  for (Demand demand : demands_.take(to, size)) {
    const bool is_covered = to <= demand.place && demand.place + demand.size <= to + size;
    if (!is_covered || !code_.has_root_slot_operand(*instruction_)) {
      refute(demand, Fault::Destroyed, point_);
    }
    if (!demand.name.value && code_.webs.are_surely_distinct(demand.name.origin, stored.origin)) {
      refute(demand, Fault::WrongValue, point_, stored.origin);
    }
    demand.place = in_register(source.reg);
    demands_.add(renamed(demand, demand.name.value ? demand.name.value : source.value));
  }
}

// A copy leaves its source's value in the register too, under both names.
void Transfer::copy(const Operand& result, const Operand& source) {
  const machine::Virtual& defined = function_.virtuals[result.value];
  for (Demand demand : demands_.take(in_register(result.reg))) {
    const bool is_for_result = demand.name.value == result.value;
    const bool is_cut_short = result.reg != source.reg && demand.size > defined.size;
    if (!is_for_result && is_cut_short) refute(demand, Fault::WrongValue, point_, defined.origin);
    demand.place = in_register(source.reg);
    demands_.add(is_for_result ? renamed(demand, source.value) : demand);
  }
}

void Transfer::define(const Operand& result) {
  if (instruction_->opcode == Opcode::Copy) return copy(result, operands_[1]);
  const machine::Virtual& defined = function_.virtuals[result.value];
  for (Demand demand : demands_.take(in_register(result.reg))) {
    if (demand.name.value != result.value) {
      refute(demand, Fault::WrongValue, point_, defined.origin);
    }
    if (instruction_->opcode == Opcode::Load && code_.has_root_slot_operand(*instruction_)) {
      // This is how selection gets a relocated value, so the slot must hold it.
      demand.place = code_.frame_operand(*instruction_).value_or(Place{});
      demand.name = {.origin = defined.origin};
      demand.size = size_in_slot(defined.is_reference);
      demands_.add(demand);
    } else if (demand.is_current && code_.derives_reference(*instruction_)) {
      for (const Operand& input : operands_.subspan(1)) {
        if (!provenance_.may_move(input.value)) continue;
        demand.place = in_register(input.reg);
        demand.wanted = function_.virtuals[input.value].origin;
        demands_.add(renamed(demand, input.value));
      }
    }
  }
}

void Transfer::destroy(Place place, std::uint32_t size) {
  for (const Demand& demand : demands_.take(place, size)) refute(demand, Fault::Destroyed, point_);
}

// Calls.

void Transfer::cross_call(std::span<const Demand> unwinding, Uses uses) {
  const Safepoint& safepoint = safepoints_[instruction_->call];
  // For the message, note by which edge each demand reaches a safepoint.
  if (safepoint.may_collect) {
    for (auto& [place, demand] : demands_) demand.is_on_unwind_edge = false;
  }
  for (Demand demand : unwinding) {
    if (safepoint.may_collect) demand.is_on_unwind_edge = true;
    demands_.add(demand);
  }

  // The runtime reads a record while the call is under way, and perhaps after a collection.
  if (uses == Uses::Add) {
    demand_pairs(safepoint, /*is_current=*/false);
    if (!safepoint.is_live_in) demand_deopt_values(safepoint);
  }

  if (safepoint.may_collect) {
    for (auto& [place, demand] : demands_) cross_collection(safepoint, demand);
  }
  const machine::RegisterSet preserved = preserved_by(function_.calls[instruction_->call]);
  for (const Register reg : all_registers - preserved) destroy(in_register(reg));
  if (function_.frame.outgoing_bytes != 0) {
    destroy(in_memory(Register::Rsp, 0), function_.frame.outgoing_bytes);
  }

  // The collector follows each base that it is given, so all must be current as the call begins.
  if (uses == Uses::Add) {
    demand_pairs(safepoint, /*is_current=*/true);
    demand_deopt_values(safepoint);
  }
}

void Transfer::cross_collection(const Safepoint& safepoint, Demand& demand) const {
  demand.safepoint = point_;
  const machine::VirtualId value = demand.name.value;
  if (safepoint.updates(demand.place)) {
    const bool is_number = value && !function_.virtuals[value].is_reference &&
                           !function_.virtuals[value].is_constant();
    if (is_number) refute(demand, Fault::MovedNumber, point_);
    return;
  }
  if (!demand.is_current) return;

  // The demand is refuted. For the message, see whether the record has the value somewhere else.
  const ir::ValueId origin = value ? function_.virtuals[value].origin : demand.name.origin;
  const auto recorded = std::ranges::find_if(safepoint.pairs, [&](const Pair& pair) {
    const Name name = pair.derived.name;
    return (value && name.value == value) ||
           (code_.webs.connect(name.origin, origin) &&
            code_.ir_function[name.origin].origin == code_.ir_function[origin].origin);
  });
  const bool is_elsewhere = recorded != safepoint.pairs.end();
  code_.fail({.fault = is_elsewhere ? Fault::StaleCopy : Fault::MissingRoot,
              .value = demand.wanted,
              .place = demand.place,
              .other_place = is_elsewhere ? recorded->derived.place : Place{},
              .use = demand.use,
              .culprit = point_,
              .safepoint = point_,
              .is_on_unwind_edge = demand.is_on_unwind_edge});
}

void Transfer::demand_pairs(const Safepoint& safepoint, bool is_current) {
  for (const Pair& pair : safepoint.pairs) {
    demand_claim(pair.base, is_current);
    demand_claim(pair.derived, is_current);
  }
}

void Transfer::demand_deopt_values(const Safepoint& safepoint) {
  // Only a function that uses statepoints promises anything about its references.
  const bool is_current = code_.ir_function.uses_statepoints();
  for (const Claim& claim : safepoint.deopt) demand_claim(claim, is_current);
}

void Transfer::demand_claim(const Claim& claim, bool is_current) {
  if (claim.is_constant) return;
  const auto [value, origin] = claim.name;
  const bool may_move =
      value ? provenance_.may_move(value) : claim.is_reference && origin.is_local();
  demands_.add({.place = claim.place,
                .name = claim.name,
                .size = value ? function_.virtuals[value].size : size_in_slot(claim.is_reference),
                .is_current = is_current && may_move,
                .wanted = origin,
                .use = point_,
                .safepoint = point_});
}

// Reads.

void Transfer::add_uses() {
  // These don't look at a reference's object. Comparisons in registers are judged in demands.cpp;
  // what comes from memory is current, so what is compared with it must be too.
  const Opcode opcode = instruction_->opcode;
  const bool uses_root_slot = code_.has_root_slot_operand(*instruction_);
  const bool accepts_stale = (opcode == Opcode::Compare && !instruction_->has_memory()) ||
                             (opcode == Opcode::Store && uses_root_slot) ||
                             opcode == Opcode::Test || code_.derives_reference(*instruction_);
  if (uses_root_slot && opcode != Opcode::Store && opcode != Opcode::Load &&
      opcode != Opcode::Lea) {
    // Selection has folded the load of a relocated value into its user.
    demands_.add({.place = code_.frame_operand(*instruction_).value_or(Place{}),
                  .size = 1,
                  .is_current = true,
                  .use = point_});
  }
  for (const Operand& operand : operands_) {
    if (operand.role == Role::Result || is_recorded(operand)) continue;
    const bool is_dereferenced = is_address(operand) && opcode != Opcode::Lea;
    demands_.add(demand_for(operand, point_, is_dereferenced || !accepts_stale));
  }
}

}  // namespace rootwalk::verify
