// The verifier: the rules of valid IR that the grammar can't enforce.
//
// This file walks the module. It checks the globals, the shape of each block and the flow of
// control between blocks itself, and hands each instruction to operations.cpp or calls.cpp.

#include "ir/graph.h"
#include "ir/input.h"
#include "ir/printer.h"
#include "ir/prose.h"

namespace rootwalk::ir {
namespace {

void check_variables(const Module& module) {
  std::uint64_t data_bytes = 0;
  for (const GlobalId id : module.globals.ids()) {
    const Global& global = module.globals[id];
    if (global.kind != GlobalKind::Variable || !global.initializer) continue;
    const Type& type = module.types[global.type];
    if (!type.is_sized) {
      fail_at(global.position, "{} needs a type with a size", global_name(module, id));
    }
    data_bytes += type.size + global.alignment;
    if (data_bytes > limits::data_bytes) {
      fail_at(global.position, "{} takes the module's data over the limit of {} bytes",
              global_name(module, id), limits::data_bytes);
    }
  }
}

// Follows each chain of aliases once, marking the links with the alias that it started from.
void check_aliases(const Module& module) {
  Table<GlobalId, GlobalId> visited_from(module.globals.size());
  for (const GlobalId start : module.globals.ids()) {
    GlobalId at = start;
    while (module.globals[at].kind == GlobalKind::Alias && !visited_from[at]) {
      visited_from[at] = start;
      const Constant& target = module.constants[module.globals[at].initializer];
      if (!target.global || target.relative_to || !module.globals[target.global].is_defined()) {
        fail_at(module.globals[at].position, "the alias {} must point into a definition",
                global_name(module, at));
      }
      at = target.global;
    }
    if (visited_from[at] == start) {
      fail_at(module.globals[at].position, "the alias {} leads back to itself",
              global_name(module, at));
    }
  }
}

// Aggregate constants are not interned, so equal ones can have different ids.
bool are_same(const Module& module, ValueId a, ValueId b) {
  return a == b || (a.is_constant() && b.is_constant() &&
                    print_constant(module, a) == print_constant(module, b));
}

// The rules that tie blocks together: phis match the edges, only unwinding reaches a landing pad,
// and a definition dominates its uses. Every block must be known to end in a terminator already.
class FlowChecker {
 public:
  FlowChecker(const Module& module, const Function& function)
      : module_(module),
        function_(function),
        graph_(control_flow_graph(function)),
        dominators_(graph_),
        blocks_(function.blocks.size()),
        seen_(function.values.size()) {}

  void check() {
    for (const BlockId block : function_.layout) survey(block);
    for (const BlockId block : function_.layout) check_edges(block);
    for (const BlockId block : function_.layout) {
      const bool can_run = dominators_.is_reachable(block.index);  // If not, it may use anything.
      for (const ValueId id : function_.blocks[block].instructions) {
        if (function_[id].opcode == Opcode::Phi) {
          check_phi(id);
          check_inputs(id);
        } else if (can_run) {
          check_uses(id);
        }
        seen_[id] = true;
      }
    }
  }

 private:
  struct BlockFacts {
    bool is_landing_pad = false;
    std::uint32_t ways_in = 0;  // Reachable edges to it, other than those that loop back.
    // What `check_phi` knows of this block as a predecessor: how many of its edges still lack an
    // input, the last phi that had an input from it, and that input.
    std::uint32_t unmatched_edges = 0;
    ValueId phi;
    ValueId input;
  };

  std::string name(BlockId block) const { return FunctionPrinter(module_, function_).name(block); }

  // Checks the order within a block, and notes what the other checks need to know of it.
  void survey(BlockId block) {
    bool is_past_phis = false;
    for (const ValueId id : function_.blocks[block].instructions) {
      const Value& value = function_[id];
      if (is_past_phis && value.opcode == Opcode::Phi) {
        fail_at(value.position, "a 'phi' must come before the other instructions of its block");
      }
      if (value.opcode == Opcode::LandingPad) {
        if (is_past_phis) fail_at(value.position, "only phis can come before a 'landingpad'");
        if (block == entry_block) {
          fail_at(value.position, "the entry block cannot be a landing pad");
        }
        blocks_[block].is_landing_pad = true;
      }
      is_past_phis = value.opcode != Opcode::Phi;
    }
    // Only an invoke's result depends on the ways in, and a valid invoke needs a personality.
    if (!function_.personality || !dominators_.is_reachable(block.index)) return;
    for (const Node from : graph_.predecessors(block.index)) {
      blocks_[block].ways_in +=
          dominators_.is_reachable(from) && !dominators_.dominates(block.index, from);
    }
  }

  void check_edges(BlockId block) const {
    const Value& terminator = function_[function_.terminator(block)];
    const std::span<const BlockId> targets = function_.successors(block);
    for (std::size_t at = 0; at < targets.size(); ++at) {
      if (targets[at] == entry_block) {
        fail_at(terminator.position, "nothing can branch to the entry block {}", name(entry_block));
      }
      const bool unwinds = terminator.opcode == Opcode::Invoke && at == 1;
      if (unwinds == blocks_[targets[at]].is_landing_pad) continue;
      fail_at(terminator.position, "{} {}", name(targets[at]),
              unwinds ? "is unwound to, so it must start with a 'landingpad'"
                      : "is a landing pad, so only an invoke's unwind edge can lead to it");
    }
  }

  void check_phi(ValueId phi) {
    const Value& value = function_[phi];
    const std::span<const Node> predecessors = graph_.predecessors(value.block.index);
    const std::span<const BlockId> sources = function_.targets(phi);
    for (const Node from : predecessors) ++blocks_[BlockId{from}].unmatched_edges;
    for (std::size_t at = 0; at < sources.size(); ++at) {
      BlockFacts& source = blocks_[sources[at]];
      const ValueId input = function_.operands(phi)[at];
      if (source.unmatched_edges-- == 0) {
        fail_at(value.position, "{} has an input from {}, but no edge from there is left for it",
                source_name(module_, function_, phi), name(sources[at]));
      }
      if (source.phi == phi && !are_same(module_, source.input, input)) {
        fail_at(value.position, "{} has two different inputs from {}",
                source_name(module_, function_, phi), name(sources[at]));
      }
      source.phi = phi;
      source.input = input;
    }
    for (const Node from : predecessors) {
      if (blocks_[BlockId{from}].unmatched_edges == 0) continue;
      fail_at(value.position, "{} has no input for the edge from {}",
              source_name(module_, function_, phi), name(BlockId{from}));
    }
  }

  bool reaches_end_of(ValueId definition, BlockId block) const {
    const BlockId home = function_[definition].block;
    if (!dominators_.is_reachable(home.index)) return false;
    if (!dominators_.dominates(home.index, block.index)) return false;
    if (function_[definition].opcode != Opcode::Invoke) return true;
    // An invoke's result exists only once its normal edge has been taken.
    const BlockId normal = function_.targets(definition)[0];
    return blocks_[normal].ways_in == 1 && dominators_.immediate(normal.index) == home.index &&
           dominators_.dominates(normal.index, block.index);
  }

  bool is_instruction(ValueId id) const { return id.is_local() && !function_.is_parameter(id); }

  // An operand must have been computed on every path to its use.
  void check_uses(ValueId user) const {
    const BlockId place = function_[user].block;
    for (const ValueId used : function_.operands(user)) {
      if (!is_instruction(used)) continue;
      const bool is_ready =
          function_[used].block == place ? seen_[used] : reaches_end_of(used, place);
      if (!is_ready) fail_on_use(user, used);
    }
  }

  // A phi uses each input on the edge that brings it.
  void check_inputs(ValueId phi) const {
    const std::span<const ValueId> inputs = function_.operands(phi);
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      const ValueId used = inputs[at];
      const BlockId place = function_.targets(phi)[at];
      if (!is_instruction(used) || !dominators_.is_reachable(place.index)) continue;
      const bool is_ready = function_[used].block != place
                                ? reaches_end_of(used, place)
                                : function_[used].opcode != Opcode::Invoke ||
                                      function_.targets(used)[0] == function_[phi].block;
      if (!is_ready) fail_on_use(phi, used);
    }
  }

  [[noreturn]] void fail_on_use(ValueId user, ValueId used) const {
    const std::string written = source_name(module_, function_, used);
    throw Error(
        {{Severity::Error, function_[user].position,
          fmt::format("the definition of {} does not dominate this use", written)},
         {Severity::Note, function_[used].position,
          fmt::format("{} is defined here, but the use can be reached without it", written)}});
  }

  const Module& module_;
  const Function& function_;
  Graph graph_;
  Dominators dominators_;
  Table<BlockId, BlockFacts> blocks_;
  Table<ValueId, std::uint8_t> seen_;  // Whether the walk through the blocks has passed it.
};

// Structs and arrays are split into their scalars, so one that is held as a value must be small.
void check_other_type(const Module& module, TypeId id, Position position) {
  const Type& type = module.types[id];
  if (!type.is_sized) {
    fail_at(position, "a value cannot have type '{}'", print_type(module, id));
  }
  if (type.scalar_count > limits::scalars_in_value || type.part_count > limits::parts_in_value) {
    fail_at(position,
            "unsupported value of type '{}': it is over the limit of {} scalars; use llvm.memcpy",
            print_type(module, id), limits::scalars_in_value);
  }
}

// Nearly every value has one of the types that every table starts with.
inline void check_value_type(const Module& module, TypeId id, Position position) {
  if (id > types::reference || id == types::metadata) check_other_type(module, id, position);
}

std::size_t wanted_targets(const Value& value) {
  if (value.opcode == Opcode::Phi || value.opcode == Opcode::Switch) return value.operands.count;
  if (value.opcode == Opcode::Branch || value.opcode == Opcode::Invoke) return 2;
  return value.opcode == Opcode::Jump ? 1 : 0;
}

class FunctionChecker {
 public:
  FunctionChecker(const Module& module, const Function& function)
      : module_(module), function_(function) {}

  void check() {
    check_signature();
    for (const BlockId block : function_.layout) check_block_shape(block);
    for (const BlockId block : function_.layout) {
      const std::vector<ValueId>& instructions = function_.blocks[block].instructions;
      for (std::size_t at = 0; at < instructions.size(); ++at) {
        check_instruction(instructions[at],
                          at + 1 < instructions.size() ? instructions[at + 1] : ValueId{});
      }
    }
    FlowChecker(module_, function_).check();
  }

 private:
  void check_signature() const {
    const Global& global = module_.globals[function_.global];
    const Type& signature = module_.types[global.type];
    const auto check_type = [&](TypeId type, Position position) {
      check_value_type(module_, type, position);
      refuse_x87(module_, type, position);
      if (type == types::token) fail_at(position, "a function cannot take or return a token");
    };
    check_type(signature.element, global.position);
    for (const ValueId id : function_.parameters()) {
      const Value& parameter = function_[id];
      check_type(parameter.type, parameter.position);
      check_passing(module_, module_.attribute_lists[global.attributes].parameter(id.index),
                    parameter.type, parameter.position);
    }
  }

  // The parser can't break these rules, but a pass can.
  void check_block_shape(BlockId block) const {
    const std::vector<ValueId>& instructions = function_.blocks[block].instructions;
    if (instructions.empty()) fail_at(function_.blocks[block].position, "this block is empty");
    for (const ValueId id : instructions) {
      const Value& value = function_[id];
      if (value.block != block) fail_at(value.position, "this instruction is in the wrong block");
      if (value.is_terminator() != (id == instructions.back())) {
        fail_at(value.position, "a block must have one terminator, at its end");
      }
      bool targets_exist = value.targets.count == wanted_targets(value);
      for (const BlockId target : function_.targets(id)) {
        targets_exist &= target && !function_.blocks[target].instructions.empty();
      }
      if (!targets_exist) {
        fail_at(value.position, "this instruction names a block that is not there");
      }
    }
  }

  void check_operands(ValueId id) const {
    const Value& value = function_[id];
    const bool takes_token = value.opcode == Opcode::GcResult || value.opcode == Opcode::GcRelocate;
    for (const ValueId operand : function_.operands(id)) {
      if (!operand) fail_at(value.position, "this instruction lacks an operand");
      if (operand.is_constant()) {
        check_value_type(module_, module_.constants[operand].type, value.position);
      } else if (!function_.is_parameter(operand) && !function_[operand].block) {
        fail_at(value.position, "{} is used here, but was removed",
                source_name(module_, function_, operand));
      }
      if (module_.type_of(function_, operand) == types::token && !takes_token) {
        fail_at(value.position, "{} is a token, which only gc.result and gc.relocate can use",
                source_name(module_, function_, operand));
      }
    }
  }

  // A landing pad or resume, which handles an exception of the given type.
  void check_unwinding(const Value& value, TypeId exception) {
    if (!function_.personality) {
      fail_at(value.position, "{} handles exceptions, so it needs a personality",
              global_name(module_, function_.global));
    }
    // A token stands in for the exception where nothing looks at it.
    if (exception == types::token) return;
    if (exception_type_ && exception != exception_type_) {
      fail_at(value.position, "an exception has type '{}' here, but '{}' earlier in the function",
              print_type(module_, exception), print_type(module_, exception_type_));
    }
    exception_type_ = exception;
  }

  void check_instruction(ValueId id, ValueId next) {
    const Value& value = function_[id];
    check_value_type(module_, value.type, value.position);
    check_operands(id);
    if (value.is_call()) {
      check_call(module_, function_, id, next);
      const TypeId result = module_.types[function_.call(id).signature].element;
      check_value_type(module_, result, value.position);
      refuse_x87(module_, result, value.position);
      if (result == types::token) fail_at(value.position, "only a statepoint can give a token");
    } else if (value.opcode == Opcode::GcResult || value.opcode == Opcode::GcRelocate) {
      if (statepoints_.empty()) statepoints_ = statepoints_of_tokens(function_);
      check_projection(module_, function_, id, statepoints_);
    } else {
      check_operation(module_, function_, value, function_.operands(id));
    }
    if (value.opcode == Opcode::LandingPad) check_unwinding(value, value.type);
    if (value.opcode == Opcode::Resume) {
      check_unwinding(value, module_.type_of(function_, function_.operands(id)[0]));
    }
  }

  const Module& module_;
  const Function& function_;
  Table<ValueId, ValueId> statepoints_;  // Found when first needed.
  TypeId exception_type_;
};

}  // namespace

void verify_globals(const Module& module) {
  check_variables(module);
  check_aliases(module);
}

void verify(const Module& module, const Function& function) {
  FunctionChecker(module, function).check();
}

void verify(const Module& module) {
  verify_globals(module);
  for (const Function& function : module.functions) verify(module, function);
  check_wide_vectors(module);
}

}  // namespace rootwalk::ir
