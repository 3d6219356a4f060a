#include "ir/parse/written_call.h"

#include "ir/fail.h"

namespace rootwalk::ir {

void WrittenCall::clear() {
  call = {};
  attributes.clear();
  callee = {};
  arguments.clear();
  for (Bundle* bundle : {&deopt, &transition, &live, &unknown}) {
    bundle->is_present = false;
    bundle->values.clear();
  }
}

TypeId WrittenCall::implied_signature(Types& types, TypeId result) {
  argument_types_.clear();
  for (const WrittenArgument& argument : arguments) argument_types_.push_back(argument.type);
  return types.function(result, argument_types_);
}

std::uint64_t WrittenCall::constant_argument(const Module& module, std::size_t index,
                                             std::string_view role, std::uint64_t most) const {
  if (index >= arguments.size()) {
    fail_at(position, "too few arguments: {} is missing", role);
  }
  const WrittenArgument& argument = arguments[index];
  if (!is_number(module, argument.value) || module.types[argument.type].kind != TypeKind::Integer) {
    fail_at(argument.position, "{} must be a constant integer", role);
  }
  const std::uint64_t value = module.constants[argument.value].low;
  if (value > most) {
    fail_at(argument.position, "{} is {}, but can be at most {}", role, value, most);
  }
  return value;
}

}  // namespace rootwalk::ir
