// The small parts of preparation. The larger ones have files of their own.
#include "passes/rewrite/prepare.h"

#include "ir/edit.h"
#include "passes/rewrite/common.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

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

// A lane number or condition that chooses one of `count` things; 0 if it would have chosen none.
ValueId within(Module& module, ValueId choice, std::uint64_t count) {
  if (!choice.is_constant()) return choice;
  const Constant value = module.constants[choice];
  if (value.kind == ConstantKind::Aggregate) {
    const std::span<const ValueId> old = module.constants.elements(value);
    std::vector<ValueId> lanes(old.begin(), old.end());
    for (ValueId& lane : lanes) lane = within(module, lane, count);
    return module.constants.aggregate(value.type, lanes);
  }
  const bool is_beyond = value.kind == ConstantKind::Number && (value.low >= count || value.high);
  return value.is_undefined() || is_beyond ? module.zero(value.type) : choice;
}

void define_choice(Module& module, Function& function, ValueId instruction) {
  const std::span<ValueId> operands = function.operands(instruction);
  const auto width = [&] { return module.types[module.type_of(function, operands[0])].count; };
  switch (function[instruction].opcode) {
    case Opcode::Select: operands[0] = within(module, operands[0], 2); break;
    case Opcode::ExtractElement: operands[1] = within(module, operands[1], width()); break;
    case Opcode::InsertElement: operands[2] = within(module, operands[2], width()); break;
    case Opcode::ShuffleVector: operands[2] = within(module, operands[2], 2 * width()); break;
    default: break;
  }
}

// Whether a type-based alias tag says that the memory never changes. The flag is the last operand,
// after either (name, parent) or (base type, access type, offset).
bool is_immutable_tag(const Module& module, MetadataId tag) {
  const std::vector<MetadataOperand>& operands = module.metadata[tag].operands;
  const std::size_t flag = !operands.empty() && operands[0].node ? 3 : 2;
  return flag < operands.size() && is_number(module, operands[flag].constant) &&
         module.constants[operands[flag].constant].low != 0;
}

void drop_promises(Attributes& attributes) {
  for (const Attribute promise :
       {Attribute::NoAlias, Attribute::NoFree, Attribute::NoSync, Attribute::Returned}) {
    attributes.remove(promise);
  }
  attributes.memory = {};
  attributes.dereferenceable = 0;
}

}  // namespace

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

void isolate_invokes(Function& function) {
  if (!has_instruction(function, Opcode::Invoke)) return;
  Table<BlockId, std::uint32_t> entries(function.blocks.size());
  for (const BlockId block : function.layout) {
    for (const BlockId successor : function.successors(block)) ++entries[successor];
  }

  std::vector<BlockEdge> normal_edges;
  std::vector<BlockEdge> unwind_edges;
  for (const BlockId block : function.layout) {
    const ValueId invoke = function.terminator(block);
    if (function[invoke].opcode != Opcode::Invoke) continue;
    // A hand-written statepoint's relocates are tied to the blocks that it has to itself.
    const auto needs_block = [&](BlockId to) {
      return entries[to] > 1 || (!phis_of(function, to).empty() && !function.is_statepoint(invoke));
    };
    const std::span<const BlockId> targets = function.targets(invoke);
    if (needs_block(targets[0])) normal_edges.push_back({block, targets[0]});
    if (needs_block(targets[1])) unwind_edges.push_back({block, targets[1]});
  }

  const std::vector<BlockId> new_pads = split_edges(function, unwind_edges);
  split_edges(function, normal_edges);
  std::vector<Groups<BlockId>::Entry> by_old_pad;
  by_old_pad.reserve(new_pads.size());
  for (std::size_t i = 0; i < new_pads.size(); ++i) {
    by_old_pad.emplace_back(unwind_edges[i].to.index, new_pads[i]);
  }
  const Groups<BlockId> pads_of(function.blocks.size(), by_old_pad);
  for (const BlockId block : function.layout) {
    if (!pads_of[block.index].empty()) copy_landing_pad(function, block, pads_of[block.index]);
  }
}

void define_references(Module& module, Function& function) {
  for (const ValueId value : function.values.ids()) {
    if (!function[value].block || function.is_statepoint(value)) continue;
    for (ValueId& operand : function.operands(value)) {
      if (operand.is_constant()) operand = with_nulls(module, operand);
    }
    if (module.types[function[value].type].holds_references) define_choice(module, function, value);
  }
}

void drop_false_attributes(Module& module) {
  for (AttributeList& list : module.attribute_lists) {
    drop_promises(list.function);
    drop_promises(list.result);
    for (Attributes& parameter : list.parameters) drop_promises(parameter);
  }
}

void drop_false_annotations(Module& module, Function& function) {
  std::vector<ValueId> markers;
  for (const ValueId value : function.values.ids()) {
    if (!function[value].block) continue;
    if (function[value].opcode == Opcode::Call &&
        intrinsic_of(module, function, value) == Intrinsic::InvariantStart) {
      markers.push_back(value);
    }
    if (!function[value].annotations) continue;
    Annotations kept = module.annotations[function[value].annotations];
    const bool is_immutable = kept.tbaa && is_immutable_tag(module, kept.tbaa);
    if (!is_immutable && !kept.noalias && !kept.invariant_load) continue;
    if (is_immutable) kept.tbaa = {};
    kept.noalias = kept.invariant_load = {};
    function[value].annotations = module.annotations.add(kept);
  }

  if (markers.empty()) return;
  Table<ValueId, ValueId> replacements(function.values.size());
  for (const ValueId marker : markers) replacements[marker] = module.poison(function[marker].type);
  remove_instructions(function, markers);
  replace_uses(function, std::move(replacements));
}

}  // namespace rootwalk::passes
