#include "verify/bases.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace rootwalk::verify {

using machine::BlockId;
using machine::Opcode;
using machine::Operand;
using machine::Role;
using machine::VirtualId;
using Kind = ReferenceSource::Kind;

// ---- Following each reference back to its source ----

namespace {

bool has_statepoint_of_its_own(const ir::Function& function) {
  return std::ranges::any_of(function.values, [&](const ir::Value& value) {
    return value.is_call() && function.calls[value.call].is_statepoint && value.block &&
           value.suffix != ir::Suffix::Token;
  });
}

}  // namespace

Provenance::Provenance(const Code& code, const Safepoints& safepoints, const Timeline& timeline)
    : code_(code),
      timeline_(timeline),
      has_written_statepoints_(has_statepoint_of_its_own(code.ir_function)),
      block_times_(code.function.blocks.size()),
      derivations_(code.function.virtuals.size()) {
  fixed_ = add(Kind::Fixed, 0);
  unknown_ = add(Kind::Unknown, 0);
  // In this order a definition comes before all its uses but those on edges, which wait till last.
  for (const BlockId block : code.order()) follow_block(block, safepoints);
  close_merges();
  find_what_moves();
}

void Provenance::follow_block(BlockId block, const Safepoints& safepoints) {
  block_times_[block] = ++time_;
  const std::span<const VirtualId> parameters = code_.function.parameters(block);
  for (std::uint32_t i = 0; i < parameters.size(); ++i) {
    if (!code_.function.virtuals[parameters[i]].is_reference) continue;
    define(parameters[i], open_merge({.block = block, .parameter = i}));
  }
  for (const Point point : code_.points_of(block)) {
    const machine::Instruction& instruction = code_.at(point);
    if (instruction.opcode == Opcode::Call) {
      for (const Pair& pair : safepoints[instruction.call].pairs) {
        pairs_.push_back({point, &pair, claimed(block, pair.base), claimed(block, pair.derived)});
      }
    }
    if (!info(instruction.opcode).has(machine::OpcodeInfo::added_by_allocation)) {
      follow(block, instruction);
    }
  }
}

void Provenance::define(VirtualId value, Derivation derivation) {
  derivations_[value] = derivation;
  definitions_.emplace_back(value, derivation.source);
}

Derivation Provenance::add(Kind kind, std::uint32_t time) {
  return {sources_.add({.kind = kind, .time = time})};
}

Derivation Provenance::open_merge(OpenMerge merge) {
  merge.source = add(Kind::Merge, block_times_[merge.block]).source;
  open_merges_.push_back(merge);
  return {merge.source};
}

Derivation Provenance::derivation_of(VirtualId value) const {
  if (!value || code_.function.virtuals[value].is_constant()) return fixed_;
  return derivations_[value].source ? derivations_[value] : unknown_;
}

// A slot that its block hasn't stored to holds what it did at the end of some block further up, or
// else what the edges into the block bring.
Derivation Provenance::in_slot(BlockId block, Storage slot) {
  std::vector<BlockId> heirs;
  while (!slots_.contains({block, slot})) {
    if (const std::optional<BlockId> above = timeline_.inherited_from(block, {slot})) {
      heirs.push_back(std::exchange(block, *above));
    } else {
      slots_[{block, slot}] = open_merge({.block = block, .slot = slot});
    }
  }
  const Derivation held = slots_[{block, slot}];
  for (const BlockId heir : heirs) slots_[{heir, slot}] = held;
  return held;
}

Derivation Provenance::claimed(BlockId block, const Claim& claim) {
  if (claim.is_constant) return fixed_;
  return claim.name.value ? derivation_of(claim.name.value) : in_slot(block, claim.place);
}

void Provenance::follow(BlockId block, const machine::Instruction& instruction) {
  const std::span<const Operand> operands = code_.function.operands(instruction);
  const std::optional<Storage> slot =
      code_.has_root_slot_operand(instruction) ? code_.frame_operand(instruction) : std::nullopt;
  if (slot && instruction.opcode == Opcode::Store) {
    slots_[{block, *slot}] = instruction.has_immediate ? fixed_ : derivation_of(operands[0].value);
    // The second lane of a vector that is stored whole has no virtual register to follow.
    if (instruction.size == 16) slots_[{block, *slot + 8}] = unknown_;
    return;
  }
  for (const Operand& result : operands) {
    if (result.role != Role::Result) break;
    if (!code_.function.virtuals[result.value].is_reference) continue;
    if (slot) {
      define(result.value, instruction.opcode == Opcode::Load ? in_slot(block, *slot) : unknown_);
    } else if (!code_.derives_reference(instruction)) {
      define(result.value, add(Kind::Base, ++time_));
    } else if (instruction.opcode == Opcode::ConditionalMove) {
      define(result.value, choice_of(instruction));
    } else {
      define(result.value, follow_arithmetic(instruction));
    }
  }
}

Derivation Provenance::choice_of(const machine::Instruction& move) {
  if (move.has_memory()) return unknown_;
  const std::span<const Operand> operands = code_.function.operands(move);
  const Derivation derivation = add(Kind::Choice, ++time_);
  ReferenceSource& choice = sources_[derivation.source];
  choice.condition = move.condition;
  choice.inputs = {derivation_of(operands[1].value), derivation_of(operands[2].value)};

  // A lane that a variable names is read or written by a conditional move for each lane.
  if (move.origin.is_local()) {
    const ir::Opcode opcode = code_.ir_function[move.origin].opcode;
    const std::span<const ir::ValueId> ir_operands = code_.ir_function.operands(move.origin);
    if (opcode == ir::Opcode::ExtractElement) choice.lane_read = ir_operands[1];
    if (opcode == ir::Opcode::InsertElement) choice.lane_written = ir_operands[2];
  }
  return derivation;
}

// Of a copy, or of arithmetic. The result is derived from the one reference among the inputs.
Derivation Provenance::follow_arithmetic(const machine::Instruction& instruction) {
  const std::span<const Operand> inputs = code_.function.operands(instruction).subspan(1);
  // The registers of an address lead to memory, unless the address itself is the result.
  const bool is_lea = instruction.opcode == Opcode::Lea;
  VirtualId parent;
  for (const Operand& input : inputs) {
    if (is_address(input) != is_lea || !code_.function.virtuals[input.value].is_reference) continue;
    if (parent) return unknown_;
    parent = input.value;
  }
  if (!parent) return made_from_numbers(instruction);
  if (has_written_statepoints_ && may_undo_offset(instruction)) return unknown_;

  const bool reads_memory = instruction.has_memory() && !is_lea;
  const bool adds_nothing = inputs.size() == 1 && !reads_memory &&
                            instruction.opcode != Opcode::And && instruction.immediate == 0 &&
                            instruction.address.offset == 0;
  const Derivation derivation = derivation_of(parent);
  return {derivation.source, derivation.has_offset || !adds_nothing};
}

// Whether it masks or subtracts, as taking a tag off a pointer does.
bool Provenance::may_undo_offset(const machine::Instruction& instruction) const {
  const auto is_negative = [&](const Operand& operand) {
    return code_.function.virtuals[operand.value].recipe.value < 0;
  };
  return instruction.opcode == Opcode::And || instruction.opcode == Opcode::Sub ||
         instruction.immediate < 0 || instruction.address.offset < 0 ||
         std::ranges::any_of(code_.function.operands(instruction), is_negative);
}

// Of a reference that has no reference among the registers that it is made from.
Derivation Provenance::made_from_numbers(const machine::Instruction& instruction) {
  const auto& virtuals = code_.function.virtuals;
  const std::span<const Operand> operands = code_.function.operands(instruction);
  if (instruction.opcode == Opcode::Copy) {
    if (virtuals[operands[1].value].is_constant()) return fixed_;
  } else if (instruction.opcode == Opcode::Lea) {
    if (instruction.address.kind != machine::AddressKind::Registers) return fixed_;
  } else if (instruction.has_memory()) {
    return unknown_;
  }
  // Address arithmetic whose pointer is gone had a constant for one. Anything else is a cast.
  const ir::ValueId origin = virtuals[operands[0].value].origin;
  const bool is_address_arithmetic =
      origin.is_local() && code_.ir_function[origin].opcode == ir::Opcode::GetElementPtr;
  return is_address_arithmetic ? fixed_ : add(Kind::Base, ++time_);
}

// Closing a merge for a slot may open others, further up.
void Provenance::close_merges() {
  while (!open_merges_.empty()) {
    const OpenMerge merge = open_merges_.back();
    open_merges_.pop_back();
    for (const IncomingEdge& incoming : code_.edges_into(merge.block)) {
      const Derivation input =
          merge.parameter == no_index
              ? in_slot(incoming.from, merge.slot)
              : derivation_of(code_.function.arguments(*incoming.edge)[merge.parameter]);
      sources_[merge.source].inputs.push_back(input);
    }
  }
}

// A source may move if a base, or something unknown, is among all that leads to it.
void Provenance::find_what_moves() {
  std::vector<Groups<SourceId>::Entry> uses;
  std::vector<SourceId> worklist;
  for (const SourceId id : sources_.ids()) {
    for (const Derivation input : sources_[id].inputs) uses.emplace_back(input.source.index, id);
    if (sources_[id].kind == Kind::Base || id == unknown_.source) worklist.push_back(id);
  }
  const Groups<SourceId> users(sources_.size(), uses);
  while (!worklist.empty()) {
    const SourceId id = worklist.back();
    worklist.pop_back();
    if (std::exchange(sources_[id].may_move, true)) continue;
    worklist.insert(worklist.end(), users[id.index].begin(), users[id.index].end());
  }

  for (const VirtualId id : derivations_.ids()) {
    const bool is_reference = code_.function.virtuals[id].is_reference;
    may_move_.add(is_reference && sources_[derivation_of(id).source].may_move);
  }
  // A block that allocation has copied defines its values once more.
  for (const auto& [value, source] : definitions_) {
    if (sources_[source].may_move) may_move_[value] = true;
  }
}

// ---- The proof, by the rules of bases.h ----

namespace {

using GoalId = Id<struct GoalTag>;
using ProofId = Id<struct ProofTag>;

class BaseProver {
 public:
  explicit BaseProver(const Provenance& provenance)
      : provenance_(provenance), trusts_outsiders_(provenance.has_written_statepoints()) {}

  // The goal that `base` is the base of `derived`, made if it is new.
  GoalId ask(Derivation base, Derivation derived) {
    const auto [entry, is_new] =
        ids_.try_emplace({base.source, base.has_offset, derived.source}, GoalId{goals_.size()});
    if (is_new) goals_.add({base, derived});
    return entry->second;
  }

  void solve() {
    // A proof may ask for new goals, which this loop then comes to.
    std::vector<GoalId> refuted;
    for (GoalId id{0}; id.index < goals_.size(); ++id.index) {
      add_proofs(id);
      if (!holds(id)) refuted.push_back(id);
    }

    // A refuted goal brings down the proofs that need it, and a goal falls with its last proof.
    const Groups<ProofId> dependents(goals_.size(), dependencies_);
    while (!refuted.empty()) {
      const GoalId id = refuted.back();
      refuted.pop_back();
      for (const ProofId proof : dependents[id.index]) {
        const GoalId goal = std::exchange(proofs_[proof], {});
        if (goal && --goals_[goal].standing_proofs == 0) refuted.push_back(goal);
      }
    }
  }

  bool holds(GoalId id) const { return goals_[id].standing_proofs != 0; }

 private:
  struct Goal {
    Derivation base;
    Derivation derived;
    std::uint32_t standing_proofs = 0;
  };

  // A proof stands while all the goals that it needs hold.
  void begin_proof(GoalId id) {
    ++goals_[id].standing_proofs;
    proofs_.add(id);
  }

  // Adds to the proof that was begun last.
  void need(Derivation base, Derivation derived) {
    dependencies_.emplace_back(ask(base, derived).index, ProofId{proofs_.size() - 1});
  }

  // After `w = insertelement v, x, %i`, the read `extractelement w, %i` gives x, whatever %i is. So
  // in each lane that the read may choose, only what was written by the same index needs proof.
  void need_for_lanes_read(Derivation base, Derivation read, ir::ValueId index) {
    std::set<SourceId> visited;
    std::vector<Derivation> lanes{read};
    while (!lanes.empty()) {
      const Derivation lane = lanes.back();
      lanes.pop_back();
      const ReferenceSource& source = provenance_[lane.source];
      if (source.lane_read != index) {
        need(base, source.lane_written == index ? source.inputs[1] : lane);
      } else if (visited.insert(lane.source).second) {
        lanes.insert(lanes.end(), source.inputs.begin(), source.inputs.end());
      }
    }
  }

  // Adds a proof for each rule of bases.h that applies. A goal that gets none is refuted.
  void add_proofs(GoalId id) {
    const Goal goal = goals_[id];
    const ReferenceSource& base = provenance_[goal.base.source];
    const ReferenceSource& derived = provenance_[goal.derived.source];
    const bool is_beyond_the_checker = derived.kind == Kind::Unknown || base.kind == Kind::Unknown;
    if (!derived.may_move || is_beyond_the_checker) return begin_proof(id);
    if (goal.base.has_offset) return;
    const bool is_own_base = goal.base.source == goal.derived.source;
    if (derived.kind == Kind::Base && (is_own_base || trusts_outsiders_)) return begin_proof(id);

    if (base.kind == Kind::Merge && base.time == derived.time) {
      begin_proof(id);
      for (std::size_t i = 0; i < base.inputs.size(); ++i) need(base.inputs[i], derived.inputs[i]);
      return;
    }
    if (base.kind == Kind::Choice && derived.kind == Kind::Choice) {
      const bool is_reversed = base.condition == negated(derived.condition);
      begin_proof(id);
      need(base.inputs[0], derived.inputs[is_reversed ? 1 : 0]);
      need(base.inputs[1], derived.inputs[is_reversed ? 0 : 1]);
    }
    if (derived.lane_read) {
      begin_proof(id);
      need_for_lanes_read(goal.base, goal.derived, derived.lane_read);
    }
    // The earlier of the two keeps its value while the later one's fork is taken.
    if (base.is_fork() && base.time > derived.time) {
      begin_proof(id);
      for (const Derivation input : base.inputs) need(input, goal.derived);
    } else if (derived.is_fork() && (derived.time > base.time || trusts_outsiders_)) {
      begin_proof(id);
      for (const Derivation input : derived.inputs) need(goal.base, input);
    }
  }

  const Provenance& provenance_;
  bool trusts_outsiders_;  // Any base may be declared for a parameter, a load or a call's result.
  std::map<std::tuple<SourceId, bool, SourceId>, GoalId> ids_;
  Table<GoalId, Goal> goals_;
  Table<ProofId, GoalId> proofs_;  // The goal that each proves, or none once it has fallen.
  std::vector<Groups<ProofId>::Entry> dependencies_;  // A goal, and a proof that needs it.
};

}  // namespace

void check_bases(const Code& code, const Provenance& provenance) {
  BaseProver prover(provenance);
  for (const RecordedPair& recorded : provenance.pairs()) {
    prover.ask(recorded.base, recorded.derived);
  }
  prover.solve();
  for (const auto& [safepoint, pair, base, derived] : provenance.pairs()) {
    if (prover.holds(prover.ask(base, derived))) continue;
    code.fail({.fault = Fault::WrongBase,
               .value = pair->derived.name.origin,
               .other = pair->base.name.origin,
               .place = pair->derived.place,
               .other_place = pair->base.place,
               .use = safepoint,
               .culprit = safepoint,
               .safepoint = safepoint});
  }
}

}  // namespace rootwalk::verify
