// The small chores of preparation, one after another, and at the end `prepare`, which runs them
// all.
#include "passes/prepare/prepare.h"

#include <algorithm>
#include <span>
#include <utility>

#include "ir/edit.h"
#include "ir/pointer_flow.h"
#include "passes/basics/queries.h"
#include "passes/calls/mod_ref.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Before the rewrite a reference stands for an object, and it may be true that a call writes no
// memory, or that a field never changes. Afterwards it stands for an address, and any safepoint may
// read, write and free the memory there. So such promises have to go.
void drop_promises(Attributes& attributes) {
  for (const Attribute promise :
       {Attribute::NoAlias, Attribute::NoFree, Attribute::NoSync, Attribute::Returned}) {
    attributes.remove(promise);
  }
  attributes.memory = {};
  attributes.dereferenceable = 0;
}

AnnotationsId without_promises(Module& module, AnnotationsId id) {
  Annotations kept = module.annotations[id];
  const bool has_immutable_tag = is_immutable_tag(module, kept.tbaa);
  if (!has_immutable_tag && !kept.noalias && !kept.invariant_load) return id;
  if (has_immutable_tag) kept.tbaa = {};
  kept.noalias = {};
  kept.invariant_load = {};
  return module.annotations.add(kept);
}

// Drops the same promises from metadata, and the `llvm.invariant.start` markers.
void drop_false_annotations(Module& module, Function& function) {
  std::vector<ValueId> markers;
  for (const ValueId id : function.values.ids()) {
    Value& value = function[id];
    if (!value.block) continue;
    if (value.annotations) value.annotations = without_promises(module, value.annotations);
    const bool is_marker = value.opcode == Opcode::Call &&
                           intrinsic_of(module, function, id) == Intrinsic::InvariantStart;
    if (is_marker) markers.push_back(id);
  }
  if (markers.empty()) return;

  // A marker's result is good for nothing but passing to `llvm.invariant.end`.
  Table<ValueId, ValueId> replacements(function.values.size());
  for (const ValueId marker : markers) replacements[marker] = module.poison(function[marker].type);
  remove_instructions(function, markers);
  replace_uses(function, std::move(replacements));
}

void call_runtime_instead(Module& module, Function& function, ValueId call) {
  std::vector<TypeId> parameters;
  for (const ValueId argument : function.call_operands(call).arguments) {
    parameters.push_back(module.type_of(function, argument));
  }
  const GlobalId runtime =
      module.declare_function("__llvm_deoptimize", module.types.function(types::void_type, {}));
  function.operands(call)[0] = module.address_of(runtime);
  function[call].type = types::void_type;
  function[call].name = {};

  Call& info = function.calls[function[call].call];
  AttributeList attributes = module.attribute_lists[info.attributes];
  attributes.result = {};
  info.attributes = module.attribute_lists.add(std::move(attributes));
  info.signature = module.types.function(types::void_type, parameters);
  info.tail = TailMarker::None;
}

// `llvm.experimental.deoptimize` pretends to return a value, which its function then returns. In
// truth the runtime drops the frame and never comes back. So the call becomes one of
// `__llvm_deoptimize`, followed by `unreachable`, and is then a safepoint like any other.
void lower_deoptimize(Module& module, Function& function) {
  for (const BlockId block : function.layout) {
    const std::vector<ValueId>& instructions = function.blocks[block].instructions;
    const ValueId last = instructions.back();
    if (function[last].opcode != Opcode::Return || instructions.size() < 2) continue;
    const ValueId call = instructions[instructions.size() - 2];
    if (intrinsic_of(module, function, call) != Intrinsic::Deoptimize) continue;
    call_runtime_instead(module, function, call);
    function[last].opcode = Opcode::Unreachable;
    function[last].operands = {};
  }
}

// Each of the blocks now between an invoke and its old landing pad gets a copy of the pad, and the
// old pad becomes a phi of the copies.
void copy_landing_pad(Function& function, BlockId old_block, std::span<const BlockId> new_blocks) {
  const ValueId pad = function.blocks[old_block].instructions[phis_of(function, old_block).size()];
  const std::vector<ValueId> clauses(function.operands(pad).begin(), function.operands(pad).end());
  std::vector<ValueId> copies;
  for (const BlockId block : new_blocks) {
    Value copy = function[pad];
    copy.suffix = Suffix::Edge;
    copy.block = block;
    copies.push_back(function.create(copy, clauses));
    std::vector<ValueId>& instructions = function.blocks[block].instructions;
    instructions.insert(instructions.begin(), copies.back());
  }

  if (function[pad].type == types::token) {  // No phi may have this type, and nothing needs one.
    std::erase(function.blocks[old_block].instructions, pad);
    function[pad].block = {};
    return;
  }
  function[pad].opcode = Opcode::Phi;
  function[pad].is_cleanup = false;
  function[pad].operands = function.operand_pool.add(copies);
  function[pad].targets = function.target_pool.add(new_blocks);
}

void copy_landing_pads(Function& function, std::span<const BlockEdge> edges,
                       std::span<const BlockId> new_blocks) {
  std::vector<Groups<BlockId>::Entry> entries;
  entries.reserve(edges.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    entries.emplace_back(edges[i].to.index, new_blocks[i]);
  }
  const Groups<BlockId> leading_to(function.blocks.size(), entries);
  for (const BlockId block : function.layout) {
    const std::span<const BlockId> new_pads = leading_to[block.index];
    if (!new_pads.empty()) copy_landing_pad(function, block, new_pads);
  }
}

// An invoke ends its block, so its result and its relocates have to go at the top of the two blocks
// that it leads to. That is right only if nothing else leads there, and if no phi wants them first.
// Where that isn't so, the edge gets a new block.
void isolate_invokes(Function& function) {
  if (!has_instruction(function, Opcode::Invoke)) return;
  Table<BlockId, std::uint32_t> edges_into(function.blocks.size());
  for (const BlockId block : function.layout) {
    for (const BlockId successor : function.successors(block)) ++edges_into[successor];
  }

  std::vector<BlockEdge> normal_edges;
  std::vector<BlockEdge> unwind_edges;
  for (const BlockId block : function.layout) {
    const ValueId invoke = function.terminator(block);
    if (function[invoke].opcode != Opcode::Invoke) continue;
    const auto needs_block = [&](BlockId to) {
      if (edges_into[to] > 1) return true;
      // A statepoint in the input has its relocates in these very blocks, so they must stay.
      return !phis_of(function, to).empty() && !function.is_statepoint(invoke);
    };
    const std::span<const BlockId> targets = function.targets(invoke);
    if (needs_block(targets[0])) normal_edges.push_back({block, targets[0]});
    if (needs_block(targets[1])) unwind_edges.push_back({block, targets[1]});
  }

  const std::vector<BlockId> new_pads = split_edges(function, unwind_edges);
  split_edges(function, normal_edges);
  copy_landing_pads(function, unwind_edges, new_pads);
}

// A constant with null for each undefined reference in it.
ValueId with_nulls(Module& module, ValueId constant) {
  const Constant value = module.constants[constant];
  if (!module.types[value.type].holds_references) return constant;
  if (value.is_undefined()) return module.zero(value.type);
  if (value.kind != ConstantKind::Aggregate) return constant;

  const std::span<const ValueId> old = module.constants.elements(value);
  std::vector<ValueId> elements(old.begin(), old.end());
  for (ValueId& element : elements) element = with_nulls(module, element);
  const bool is_all_null = std::ranges::all_of(elements, [&](ValueId element) {
    return element == module.zero(module.constants[element].type);
  });
  return is_all_null ? module.zero(value.type) : module.constants.aggregate(value.type, elements);
}

// `choice` is a condition, a lane number or a mask, and picks among `count` things. Where it is
// undefined or too large, the result has 0.
ValueId in_range(Module& module, ValueId choice, std::uint64_t count) {
  if (!choice.is_constant()) return choice;
  const Constant value = module.constants[choice];
  if (value.kind == ConstantKind::Aggregate) {
    const std::span<const ValueId> old = module.constants.elements(value);
    std::vector<ValueId> lanes(old.begin(), old.end());
    for (ValueId& lane : lanes) lane = in_range(module, lane, count);
    return module.constants.aggregate(value.type, lanes);
  }
  const bool is_beyond = value.kind == ConstantKind::Number && (value.low >= count || value.high);
  return value.is_undefined() || is_beyond ? module.zero(value.type) : choice;
}

// A select or a vector operation chooses among its inputs, or among their lanes. Its operands that
// are not inputs say which to take.
void define_choice(Module& module, Function& function, ValueId instruction) {
  const PointerFlow flow = pointer_flow(module, function, instruction);
  if (flow.how != FlowKind::Choice && flow.how != FlowKind::Lanes) return;
  std::uint64_t count = 0;
  for (const ValueId input : flow.inputs) {
    count += flow.how == FlowKind::Lanes ? module.types[module.type_of(function, input)].count : 1;
  }
  const std::span<ValueId> operands = function.operands(instruction);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!flow.carries(i)) operands[i] = in_range(module, operands[i], count);
  }
}

// `undef` and `poison` may be any bits, which is harmless if the program never looks at them. But
// the collector follows whatever a root holds. So an undefined reference becomes null, and an
// undefined choice between references becomes a choice of the first.
void define_references(Module& module, Function& function) {
  for (const ValueId value : function.values.ids()) {
    if (!function[value].block || function.is_statepoint(value)) continue;
    for (ValueId& operand : function.operands(value)) {
      if (operand.is_constant()) operand = with_nulls(module, operand);
    }
    if (module.types[function[value].type].holds_references) define_choice(module, function, value);
  }
}

// By the time that a guaranteed tail call runs, this frame is gone, and so has no roots.
bool needs_statepoint(const LeafCalls& leaves, const Function& function, ValueId call) {
  return leaves.is_safepoint(function, call) && !function.is_statepoint(call) &&
         !function.call(call).is_always_jump();
}

}  // namespace

Prepared prepare(Module& module, Function& function, const LeafCalls& leaves,
                 Diagnostics& warnings) {
  remove_unreachable_blocks(function);
  drop_false_annotations(module, function);
  lower_deoptimize(module, function);
  isolate_invokes(function);

  Prepared prepared;
  prepared.promoted = promote_allocas(module, function);
  prepared.split = split_aggregates(module, function);
  define_references(module, function);

  for (const BlockId block : function.layout) {
    for (const ValueId call : function.blocks[block].instructions) {
      if (!function[call].is_call()) continue;
      if (needs_statepoint(leaves, function, call)) prepared.calls.push_back(call);
      if (is_base_query(module, function, call)) prepared.base_queries.push_back(call);
    }
  }
  if (!prepared.calls.empty()) prepared.cells = make_stack_cells(module, function, warnings);
  return prepared;
}

void drop_false_attributes(Module& module) {
  for (AttributeList& list : module.attribute_lists) {
    drop_promises(list.function);
    drop_promises(list.result);
    for (Attributes& parameter : list.parameters) drop_promises(parameter);
  }
}

bool is_base_query(const Module& module, const Function& function, ValueId instruction) {
  const Intrinsic intrinsic = intrinsic_of(module, function, instruction);
  return intrinsic != Intrinsic::None && info(intrinsic).kind == IntrinsicKind::BaseQuery &&
         function[instruction].opcode == Opcode::Call && !function.is_statepoint(instruction);
}

bool is_lifetime_marker(const Module& module, const Function& function, ValueId instruction) {
  const Intrinsic intrinsic = intrinsic_of(module, function, instruction);
  return function[instruction].opcode == Opcode::Call &&
         (intrinsic == Intrinsic::LifetimeStart || intrinsic == Intrinsic::LifetimeEnd);
}

}  // namespace rootwalk::passes
