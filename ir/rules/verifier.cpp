// The verifier. It checks the globals and the shape of each function itself, and leaves single
// operations, calls and control flow to the other files of this folder.

#include "ir/verifier.h"

#include "ir/fail.h"
#include "ir/limits.h"
#include "ir/printer.h"
#include "ir/rules/calls.h"
#include "ir/rules/control_flow.h"
#include "ir/rules/conventions.h"
#include "ir/rules/operations.h"

namespace rootwalk::ir {
namespace {

// Structs and arrays are split into their scalars, so one that is held as a value must be small.
void check_value_type(const Module& module, TypeId id, Position position) {
  const Type& type = module.types[id];
  if (!type.is_sized && id != types::void_type && id != types::token) {
    fail_at(position, "a value cannot have type '{}'", print_type(module, id));
  }
  if (type.scalar_count > limits::scalars_in_value || type.part_count > limits::parts_in_value) {
    fail_at(position,
            "unsupported value of type '{}': it is over the limit of {} scalars; use llvm.memcpy",
            print_type(module, id), limits::scalars_in_value);
  }
}

std::size_t wanted_targets(const Value& value) {
  switch (value.opcode) {
    case Opcode::Jump: return 1;
    case Opcode::Branch:
    case Opcode::Invoke: return 2;
    case Opcode::Phi:
    case Opcode::Switch: return value.operands.count;
    default: return 0;
  }
}

class FunctionChecker {
 public:
  FunctionChecker(const Module& module, const Function& function)
      : module_(module), function_(function) {}

  void check();

 private:
  void check_signature() const;
  void check_block_shape(BlockId block) const;
  void check_operands(ValueId id) const;
  void check_instruction(ValueId id, ValueId next);
  void check_unwinding(const Value& value, TypeId exception);

  const Module& module_;
  const Function& function_;
  Table<ValueId, ValueId> statepoints_;  // Found when first needed.
  TypeId exception_type_;
};

void FunctionChecker::check_signature() const {
  const Global& global = module_.globals[function_.global];
  const Type& signature = module_.types[global.type];
  const auto check_type = [&](TypeId type, Position position) {
    check_value_type(module_, type, position);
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
void FunctionChecker::check_block_shape(BlockId block) const {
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
    if (!targets_exist) fail_at(value.position, "this instruction names a block that is not there");
  }
}

void FunctionChecker::check_operands(ValueId id) const {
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
void FunctionChecker::check_unwinding(const Value& value, TypeId exception) {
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

void FunctionChecker::check_instruction(ValueId id, ValueId next) {
  const Value& value = function_[id];
  check_value_type(module_, value.type, value.position);
  check_operands(id);
  if (value.is_call()) {
    check_call(module_, function_, id, next);
    const TypeId result = module_.types[function_.call(id).signature].element;
    check_value_type(module_, result, value.position);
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

void FunctionChecker::check() {
  check_signature();
  for (const BlockId block : function_.layout) check_block_shape(block);
  for (const BlockId block : function_.layout) {
    const std::vector<ValueId>& instructions = function_.blocks[block].instructions;
    for (std::size_t at = 0; at < instructions.size(); ++at) {
      check_instruction(instructions[at],
                        at + 1 < instructions.size() ? instructions[at + 1] : ValueId{});
    }
  }
  check_control_flow(module_, function_);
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

}  // namespace

void verify(const Module& module) {
  check_variables(module);
  check_aliases(module);
  for (const Function& function : module.functions) FunctionChecker(module, function).check();
  check_conventions(module);
}

}  // namespace rootwalk::ir
