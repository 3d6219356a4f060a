#include "isel/dag/builder/library_calls.h"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "isel/calls/convention.h"

namespace rootwalk::isel {

Scalar call_library(Builder& builder, std::string_view name,
                    std::initializer_list<NodeId> arguments, ir::TypeId result) {
  Context& context = builder.context;
  Dag& dag = builder.dag;
  Convention convention;
  std::vector<Input> operands;
  for (const NodeId node : arguments) {
    if (!node) continue;
    operands.push_back(
        {node, machine::Role::Source, convention.place_argument(dag.kind(node)).reg});
  }
  const machine::Instruction instruction{
      .opcode = machine::Opcode::Call,
      .call = context.out().calls.add({.callee = context.library_symbol(name)})};
  const NodeId call = dag.effect({.op = Op::Machine, .instruction = instruction}, operands);
  if (result == ir::types::void_type) return {};

  const std::vector<Part>& parts = context.shapes[result].parts;
  const auto receive = [&](Kind kind) {
    return dag.result(kind, call, convention.place_result(kind));
  };
  Scalar value{receive(parts[0].kind), {}, context.module.types[result].bits};
  if (!value.is_wide()) return builder.math.wrap(value);
  value.high = receive(parts[1].kind);
  value.high = builder.math.convert(builder.math.wrap(value).high, Kind::I64);
  return value;
}

Scalar call_math_function(Builder& builder, std::string_view name, Scalar a, Scalar b, Scalar c) {
  const std::string full_name = fmt::format("{}{}", name, a.bits == 32 ? "f" : "");
  return call_library(builder, full_name, {a.low, b.low, c.low},
                      builder.lane_type_of(builder.current()));
}

}  // namespace rootwalk::isel
