#include "passes/safety/natures.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "ir/pointer_flow.h"
#include "passes/basics/queries.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

constexpr std::uint64_t below_alignment = 7;  // The bits that are 0 in every object's address.

std::optional<std::uint64_t> number_in(const Module& module, ValueId value) {
  if (!is_number(module, value)) return std::nullopt;
  return signed_value(module, value);
}

}  // namespace

bool is_tag_offset(const runtime::ValueFormat& format, std::uint64_t offset) {
  const std::uint64_t bits = format.tag_bits | (format.number_mask != 0 ? below_alignment : 0);
  return (offset & ~bits) == 0 || (-offset & ~bits) == 0;
}

Natures::Natures(const Module& module, const Function& function, const runtime::ValueFormat& format)
    : module_(module),
      function_(function),
      format_(format),
      origins_(function.values.size()),
      births_(function.values.size()),
      evidence_(function.values.size()) {
  const Graph graph = control_flow_graph(function);
  const RelocatedPairs pairs(function);
  std::vector<ValueId> order;  // Each comes after its operands, but for those of phis.
  for (const ValueId parameter : function.parameters()) order.push_back(parameter);
  for (const Node block : reverse_postorder(graph)) {
    const std::vector<ValueId>& instructions = function.blocks[BlockId{block}].instructions;
    order.insert(order.end(), instructions.begin(), instructions.end());
  }
  for (const ValueId value : order) {
    const bool is_relocate = function[value].opcode == Opcode::GcRelocate;
    const ValueId source = is_relocate ? pairs.of(value).derived : source_of(value);
    origins_[value] = source ? origin(source) : value;
    if (!source) births_[value] = nature_by_birth(value);
  }
  for (const ValueId value : order) {
    learn_from_use(value);
    if (function[value].opcode == Opcode::Store) learn_from_store(value);
    if (function[value].opcode == Opcode::Branch) learn_from_branch(value, graph);
  }
  for (const ValueId value : order) {
    const auto is_allocating = [&](ValueId input) { return is_allocation_pointer(input); };
    if (function[value].opcode == Opcode::Phi &&
        std::ranges::any_of(function.operands(value), is_allocating)) {
      allocation_pointers_.insert(value);
    }
  }
  if (!number_blocks_.empty()) dominators_.emplace(graph);
  returns_only_numbers_ = std::ranges::all_of(order, [&](ValueId value) {
    const std::span<const ValueId> operands = function.operands(value);
    return function[value].opcode != Opcode::Return ||
           (!operands.empty() && of(operands[0]) == Nature::Number);
  });
}

ValueId Natures::source_of(ValueId value) const {
  const PointerFlow flow = pointer_flow(module_, function_, value);
  if (flow.how == FlowKind::Offset && is_number(module_, flow.inputs[0])) {
    return function_.operands(value).back();  // It counts from null.
  }
  if (flow.how == FlowKind::Same || flow.how == FlowKind::Converted ||
      flow.how == FlowKind::Offset) {
    return flow.inputs[0];
  }
  const Opcode opcode = function_[value].opcode;
  if (opcode != Opcode::Add && opcode != Opcode::Sub && flow.how != FlowKind::Masked) return {};
  const std::span<const ValueId> operands = function_.operands(value);
  if (const auto constant = number_in(module_, operands[1])) {
    const bool leaves_tag = opcode == Opcode::And && *constant <= UINT32_MAX;
    const bool makes_number = opcode == Opcode::Or && format_.is_number(*constant) &&
                              format_.is_number(~std::uint64_t{0});
    return leaves_tag || makes_number ? ValueId{} : operands[0];
  }
  if (is_from_reference(operands[0]) == is_from_reference(operands[1])) return {};
  if (is_from_reference(operands[0])) return operands[0];
  return opcode == Opcode::Sub ? ValueId{} : operands[1];
}

bool Natures::is_from_reference(ValueId value) const {
  const ValueId first = origin(value);
  return first.is_local() && module_.types[function_[first].type].holds_references;
}

Nature Natures::nature_by_birth(ValueId value) const {
  const Opcode opcode = function_[value].opcode;
  if (opcode == Opcode::Alloca) return Nature::Static;
  const PointerFlow flow = pointer_flow(module_, function_, value);
  if (flow.how == FlowKind::Choice) {
    // An input that comes round a loop has not been seen yet, and is Unknown.
    const auto is_number_or_static = [&](ValueId input) { return !may_move(of(input)); };
    return std::ranges::all_of(flow.inputs, is_number_or_static) ? of(flow.inputs[0])
                                                                 : Nature::Unknown;
  }
  // The sum or the mask of two integers that we know nothing of may well be an address.
  if (opcode == Opcode::Add || flow.how == FlowKind::Masked) {
    const auto is_known = [&](ValueId input) {
      return is_from_reference(input) || of(input) == Nature::Number;
    };
    return std::ranges::all_of(flow.inputs, is_known) ? Nature::Number : Nature::Unknown;
  }
  const bool is_computed = flow.how == FlowKind::Arithmetic || flow.how == FlowKind::Scrambled;
  return is_computed && !function_[value].is_call() ? Nature::Number : Nature::Unknown;
}

// Whether an instruction treats its operands as numbers.
bool Natures::counts_with_operands(ValueId user) const {
  const Opcode opcode = function_[user].opcode;
  const std::span<const ValueId> operands = function_.operands(user);
  if (opcode == Opcode::ICmp) return info(function_[user].predicate).is_signed();
  if (opcode == Opcode::AShr || opcode == Opcode::LShr) {
    // An address is shifted too, to hash it or to find its card, but by 3 or more and unsigned.
    const std::uint64_t count = number_in(module_, operands[1]).value_or(64);
    return count < 3 || (opcode == Opcode::AShr && (count == 3 || count == 32)) ||
           count == static_cast<std::uint64_t>(std::bit_width(format_.number_mask));
  }
  if (opcode == Opcode::Add && is_from_reference(operands[0]) && is_from_reference(operands[1])) {
    return true;
  }
  if (opcode == Opcode::Add || opcode == Opcode::Sub) {
    // With the tag 1, this is how 1 is added. It is no field's offset, and no tag.
    const std::uint64_t step = number_in(module_, operands[1]).value_or(0);
    return (step == 2 || -step == 2) && (format_.tag_bits & 2) == 0;
  }
  return opcode == Opcode::Mul || opcode == Opcode::SDiv || opcode == Opcode::SRem ||
         opcode == Opcode::SIToFP;
}

void Natures::learn_from_use(ValueId user) {
  const Value& value = function_[user];
  const std::span<const ValueId> operands = function_.operands(user);
  if (module_.types[value.type].holds_references) add(user, as_reference);
  if (loads(value.opcode) || stores(value.opcode)) add(accessed_address(function_, user), followed);
  if (value.opcode == Opcode::Trunc && value.type == types::i1) add(operands[0], tested);
  if (value.opcode == Opcode::And && number_in(module_, operands[1]).value_or(~0ULL) <= UINT8_MAX) {
    add(operands[0], tested);
  }
  if (counts_with_operands(user)) {
    for (const ValueId operand : operands) add(operand, counted);
  }
}

//     %tag = and i64 %bits, 1
//     %is_small = icmp ne i64 %tag, 0
//     br i1 %is_small, label %small, label %boxed
//
// Without --numbers, an odd word is taken for a number, unless --tag-bits has that bit.
void Natures::learn_from_branch(ValueId branch, const Graph& graph) {
  const ValueId test = function_.operands(branch)[0];
  if (!test.is_local()) return;
  ValueId word;
  std::uint64_t mask = 1;
  std::uint64_t pattern = 1;  // If `word & mask` is this, the branch takes the side `equal`.
  std::size_t equal = 0;
  if (function_[test].opcode == Opcode::Trunc) {
    word = function_.operands(test)[0];
  } else if (function_[test].opcode == Opcode::ICmp) {
    const ValueId tag = function_.operands(test)[0];
    const Predicate predicate = function_[test].predicate;
    if (predicate != Predicate::Eq && predicate != Predicate::Ne) return;
    if (!tag.is_local() || function_[tag].opcode != Opcode::And) return;
    const auto compared = number_in(module_, function_.operands(test)[1]);
    const auto kept = number_in(module_, function_.operands(tag)[1]);
    if (!compared || !kept) return;
    word = function_.operands(tag)[0];
    mask = *kept;
    pattern = *compared;
    equal = predicate == Predicate::Eq ? 0 : 1;
  }
  runtime::ValueFormat format = format_;
  if (format.number_mask == 0) format.number_mask = format.number_pattern = ~format.tag_bits & 1;
  if (!word || (format.number_mask & ~mask) != 0) return;
  const bool is_other_side = !format.is_number(pattern);
  if (is_other_side && !(std::has_single_bit(mask) && format.is_number(pattern ^ mask))) return;
  const BlockId block = function_.targets(branch)[is_other_side ? 1 - equal : equal];
  if (graph.predecessors(block.index).size() == 1) number_blocks_[origin(word)].push_back(block);
}

// After a slow path that collects, the pointer is a phi of several loads. Something may be added to
// the phi, or, once that is optimized, to each of its inputs.
void Natures::learn_from_store(ValueId store) {
  constexpr std::size_t longest_search = 32;
  const std::span<const ValueId> operands = function_.operands(store);
  if (module_.type_of(function_, operands[1]) == types::reference) return;
  // Each value that may be the one stored, and whether something is added to it on the way.
  std::vector<std::pair<ValueId, bool>> sources{{operands[0], false}};
  for (std::size_t done = 0; done < sources.size(); ++done) {
    const ValueId first = origin(sources[done].first);
    const bool is_bumped = sources[done].second || first != sources[done].first;
    if (!first.is_local()) continue;
    if (function_[first].opcode == Opcode::Phi) {
      for (const ValueId input : function_.operands(first)) {
        if (sources.size() == longest_search) break;
        sources.emplace_back(input, is_bumped);
      }
    } else if (is_bumped && function_[first].opcode == Opcode::Load) {
      const MemoryLocation from = location_of(module_, function_, first);
      const MemoryLocation to = location_of(module_, function_, store);
      if (from.anchor == to.anchor && from.offset == to.offset) allocation_pointers_.insert(first);
    }
  }
}

// What is true of a phi or a select is taken to be true of its inputs.
void Natures::add(ValueId value, unsigned evidence) {
  std::vector<ValueId> pending{value};
  while (!pending.empty()) {
    const ValueId first = origin(pending.back());
    pending.pop_back();
    if (!first.is_local() || (evidence_[first] & evidence) != 0) continue;
    evidence_[first] |= evidence;
    const PointerFlow flow = pointer_flow(module_, function_, first);
    if (flow.how != FlowKind::Choice) continue;
    pending.insert(pending.end(), flow.inputs.begin(), flow.inputs.end());
  }
}

Nature Natures::of(ValueId value) const {
  const ValueId first = origin(value);
  if (!first.is_local()) return is_number(module_, first) ? Nature::Number : Nature::Static;
  if (births_[first] == Nature::Static) return Nature::Static;
  const unsigned evidence = evidence_[first];
  const bool is_counted = births_[first] == Nature::Number || (evidence & counted) != 0;
  if ((evidence & followed) != 0) {
    return !is_counted && (evidence & as_reference) != 0 ? Nature::Object : Nature::Unknown;
  }
  if (births_[first] == Nature::Number) return Nature::Number;
  return is_counted && (evidence & tested) == 0 ? Nature::Number : Nature::Unknown;
}

bool Natures::is_number_in(ValueId value, BlockId block) const {
  constexpr std::size_t most_tests = 64;
  const auto found = number_blocks_.find(origin(value));
  if (found == number_blocks_.end() || !dominators_ || !dominators_->is_reachable(block.index)) {
    return false;
  }
  const std::span<const BlockId> tests = found->second;
  return std::ranges::any_of(tests.first(std::min(tests.size(), most_tests)), [&](BlockId after) {
    return dominators_->dominates(after.index, block.index);
  });
}

bool Natures::shows_numbers() const {
  for (const ValueId value : function_.values.ids()) {
    if (origins_[value] != value || (evidence_[value] & as_reference) == 0) continue;
    const bool is_tested_number = (evidence_[value] & tested) && (evidence_[value] & counted);
    if (of(value) == Nature::Number || is_tested_number) return true;
  }
  return false;
}

}  // namespace rootwalk::passes
