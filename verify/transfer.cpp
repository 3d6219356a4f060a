#include "verify/transfer.h"

#include <algorithm>

namespace rootwalk::verify {
namespace {

using machine::Opcode;
using machine::Operand;
using machine::Recipe;
using machine::Register;
using machine::Role;

bool is_address(const Operand& operand) {
  return operand.role == Role::Base || operand.role == Role::Index;
}

}  // namespace

void Transfer::step(Point point, std::span<const Demand> unwinding, bool adds_uses) {
  point_ = point;
  instruction_ = &function_.instructions(point.block)[point.place];
  operands_ = function_.operands(*instruction_);
  if (adds_uses) check_constraints();

  const Opcode opcode = instruction_->opcode;
  const std::optional<Place> memory = code_.frame_operand(*instruction_);
  const auto reg = [&](std::size_t operand) { return in_register(operands_[operand].reg); };
  const auto size = [&] { return std::uint32_t{function_.virtuals[operands_[0].value].size}; };
  if (opcode == Opcode::Move) return carry(reg(0), reg(1), std::max(size(), 4U));
  if (opcode == Opcode::Spill && memory) return carry(*memory, reg(0), instruction_->size);
  if (opcode == Opcode::Reload && memory) return carry(reg(0), *memory, size());
  if (opcode == Opcode::Materialize) return materialize();

  bool has_result = false;
  for (const Operand& operand : operands_) {
    if (operand.role != Role::Result) break;
    define(operand);
    has_result = true;
  }
  if (opcode == Opcode::Store && memory) store(*memory);
  if (opcode >= Opcode::Add && opcode <= Opcode::Xor && memory && !has_result) {
    destroy(*memory, instruction_->size);
  }
  if (destroys_rax_and_rdx(opcode)) {
    destroy(in_register(Register::Rax));
    destroy(in_register(Register::Rdx));
  }
  if (opcode == Opcode::Prologue || opcode == Opcode::JumpTable) {
    destroy(in_register(machine::general_scratch));
  }
  if (opcode == Opcode::Call) call(unwinding, adds_uses);
  if (adds_uses) add_uses();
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

void Transfer::carry(Place to, Place from, std::uint32_t size) {
  for (Demand demand : demands_.take(to, size)) {
    if (demand.place != to || demand.size > size) refute(demand, Fault::Destroyed, point_);
    if (!demand.name.value) {
      refute(demand, Fault::WrongValue, point_, function_.virtuals[operands_[0].value].origin);
    }
    demand.place = from;
    if (from.is_memory && demand.size < 4) demand.size = std::min(size, 4U);
    demands_.add(renamed(demand, demand.name.value));
  }
}

bool Transfer::is_constant(const Demand& demand, const Recipe& recipe) const {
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
    if (!is_constant(demand, constant.recipe)) {
      refute(demand, Fault::WrongValue, point_, constant.origin);
    }
  }
}

void Transfer::store(Place to) {
  const std::uint32_t size = instruction_->size;
  if (instruction_->has_immediate) {
    const Recipe number{Recipe::Kind::Number, 0, instruction_->immediate};
    for (const Demand& demand : demands_.take(to, size)) {
      const bool is_met = !demand.name.value || (demand.place == to && demand.size <= size &&
                                                 is_constant(demand, number));
      if (!is_met) refute(demand, Fault::Destroyed, point_);
    }
    return;
  }
  const Operand& source = operands_[0];
  const machine::Virtual& stored = function_.virtuals[source.value];
  for (Demand demand : demands_.take(to, size)) {
    if (demand.place < to || to + size < demand.place + demand.size ||
        !code_.has_root_slot_operand(*instruction_)) {
      refute(demand, Fault::Destroyed, point_);
    }
    if (!demand.name.value && code_.is_opaque(demand.name.origin) &&
        code_.is_opaque(stored.origin) &&
        !code_.are_one_family(demand.name.origin, stored.origin)) {
      refute(demand, Fault::WrongValue, point_, stored.origin);
    }
    demand.place = in_register(source.reg);
    demands_.add(renamed(demand, demand.name.value ? demand.name.value : source.value));
  }
}

void Transfer::define(const Operand& result) {
  const Opcode opcode = instruction_->opcode;
  const machine::Virtual& defined = function_.virtuals[result.value];
  if (opcode == Opcode::Copy) {
    // A copy leaves its source's value in the register too, under both names.
    for (Demand demand : demands_.take(in_register(result.reg))) {
      const bool is_for_result = demand.name.value == result.value;
      if (!is_for_result && result.reg != operands_[1].reg && demand.size > defined.size) {
        refute(demand, Fault::WrongValue, point_, defined.origin);
      }
      demand.place = in_register(operands_[1].reg);
      demands_.add(is_for_result ? renamed(demand, operands_[1].value) : demand);
    }
    return;
  }

  for (Demand demand : demands_.take(in_register(result.reg))) {
    if (demand.name.value != result.value)
      refute(demand, Fault::WrongValue, point_, defined.origin);
    if (opcode == Opcode::Load && code_.has_root_slot_operand(*instruction_)) {
      demand.place = code_.frame_operand(*instruction_).value_or(Place{});
      demand.name = {.origin = defined.origin};
      demand.size = defined.is_reference ? 8 : 1;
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

void Transfer::call(std::span<const Demand> unwinding, bool adds_uses) {
  const Safepoint& safepoint = safepoints_[instruction_->call];
  for (auto& entry : demands_) entry.second.is_on_unwind_edge &= !safepoint.may_collect;
  for (Demand demand : unwinding) {
    demand.is_on_unwind_edge |= safepoint.may_collect;
    demands_.add(demand);
  }
  // The runtime reads a record while the call is under way, and perhaps after a collection.
  if (adds_uses) {
    for (const Pair& pair : safepoint.pairs) {
      demand_claim(pair.base, /*is_current=*/false);
      demand_claim(pair.derived, /*is_current=*/false);
    }
    for (const Claim& claim : safepoint.deopt) {
      if (!safepoint.is_live_in) demand_claim(claim, code_.source.uses_statepoints());
    }
  }

  if (safepoint.may_collect) {
    for (auto& entry : demands_) cross(safepoint, entry.second);
  }
  for (const Register reg : machine::RegisterSet(UINT32_MAX) - machine::callee_saved) {
    destroy(in_register(reg));
  }
  if (function_.frame.outgoing_bytes != 0) {
    destroy({true, Register::Rsp, 0}, function_.frame.outgoing_bytes);
  }

  // The collector follows each base that it is given, so all must be current as the call begins.
  if (adds_uses) {
    for (const Pair& pair : safepoint.pairs) {
      demand_claim(pair.base, /*is_current=*/true);
      demand_claim(pair.derived, /*is_current=*/true);
    }
    for (const Claim& claim : safepoint.deopt) demand_claim(claim, code_.source.uses_statepoints());
  }
}

void Transfer::cross(const Safepoint& safepoint, Demand& demand) const {
  demand.safepoint = point_;
  const machine::VirtualId value = demand.name.value;
  if (safepoint.updates(demand.place)) {
    const bool is_number = value && !function_.virtuals[value].is_reference &&
                           !function_.virtuals[value].is_constant();
    if (is_number) refute(demand, Fault::MovedNumber, point_);
    return;
  }
  if (!demand.is_current) return;

  const ir::ValueId origin = value ? function_.virtuals[value].origin : demand.name.origin;
  const auto recorded = std::ranges::find_if(safepoint.pairs, [&](const Pair& pair) {
    const Name name = pair.derived.name;
    return (value && name.value == value) ||
           (code_.are_one_family(name.origin, origin) &&
            code_.source[name.origin].origin == code_.source[origin].origin);
  });
  const bool is_recorded = recorded != safepoint.pairs.end();
  code_.fail({.fault = is_recorded ? Fault::StaleCopy : Fault::MissingRoot,
              .value = demand.wanted,
              .place = demand.place,
              .other_place = is_recorded ? recorded->derived.place : Place{},
              .use = demand.use,
              .culprit = point_,
              .safepoint = point_,
              .is_on_unwind_edge = demand.is_on_unwind_edge});
}

void Transfer::demand_claim(const Claim& claim, bool is_current) {
  if (claim.is_constant) return;
  const machine::VirtualId value = claim.name.value;
  const std::uint8_t unnamed_size = claim.is_reference ? 8 : 1;
  demands_.add(
      {.place = claim.place,
       .name = claim.name,
       .size = value ? function_.virtuals[value].size : unnamed_size,
       .is_current = is_current && (value ? provenance_.may_move(value)
                                          : claim.is_reference && claim.name.origin.is_local()),
       .wanted = claim.name.origin,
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
    if (operand.role == Role::Result || operand.role >= Role::InSlot) continue;
    const bool is_dereferenced = is_address(operand) && opcode != Opcode::Lea;
    demands_.add(demand_for(operand, point_, is_dereferenced || !accepts_stale));
  }
}

void Transfer::check_constraints() const {
  const auto require = [&](bool holds, const char* rule) { code_.require(holds, point_, rule); };
  const std::vector<Register>& saved = function_.frame.saved;
  for (const Operand& operand : operands_) {
    require(operand.reg != Register::None || operand.role >= Role::InSlot,
            "has an operand with no register");
    require(operand.role != Role::Tied || operand.reg == operands_[0].reg,
            "must write its result over its first source");
    require(operand.role != Role::Result || !machine::callee_saved.contains(operand.reg) ||
                std::ranges::find(saved, operand.reg) != saved.end(),
            "overwrites a register of the caller's that the prologue doesn't save");
  }
  if (destroys_rax_and_rdx(instruction_->opcode)) {
    const auto is_clear = [](const Operand& operand) { return operand.reg != Register::Rdx; };
    require(
        operands_[1].reg == Register::Rax && std::ranges::all_of(operands_.subspan(2), is_clear),
        "needs its first source in rax, and no source in rdx");
  }
}

}  // namespace rootwalk::verify
