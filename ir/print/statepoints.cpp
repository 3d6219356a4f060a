#include "ir/print/statepoints.h"

#include <algorithm>
#include <string_view>

#include "ir/fail.h"
#include "ir/print/quoting.h"
#include "ir/print/types.h"
#include "ir/printer.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

bool is_landing_pad(const Function& function, ValueId value) {
  return value.is_local() && function[value].opcode == Opcode::LandingPad;
}

bool uses_exception(const Function& function, ValueId id) {
  if (function[id].opcode == Opcode::GcRelocate) return false;
  return function[id].opcode == Opcode::Resume ||
         std::ranges::any_of(function.operands(id),
                             [&](ValueId operand) { return is_landing_pad(function, operand); });
}

bool is_variadic_with_result(const Type& signature) {
  return signature.variadic && signature.element != types::void_type;
}

}  // namespace

std::string gc_intrinsic_name(const Module& module, const Function& function, ValueId id) {
  const Value& value = function[id];
  const std::string_view stem = value.is_call()                    ? statepoint_intrinsic
                                : value.opcode == Opcode::GcResult ? result_intrinsic
                                                                   : relocate_intrinsic;
  const TypeId type =
      value.is_call() ? module.type_of(function, function.operands(id)[0]) : value.type;
  return "@" + spell_name(fmt::format("{}.{}", stem, mangle(module, type)));
}

std::string gc_intrinsic_declaration(const Module& module, const Function& function, ValueId id) {
  std::string parameters;
  if (function.is_statepoint(id)) {
    const TypeId callee = module.type_of(function, function.operands(id)[0]);
    parameters = fmt::format("i64, i32, {}, i32, i32, ...", print_type(module, callee));
  } else if (function[id].opcode == Opcode::GcResult) {
    parameters = "token";
  } else if (function[id].opcode == Opcode::GcRelocate) {
    parameters = "token, i32, i32";
  } else {
    return "";
  }
  return fmt::format("declare {} {}({})", print_type(module, function[id].type),
                     gc_intrinsic_name(module, function, id), parameters);
}

bool has_token_pads(const Function& function) {
  for (const ValueId id : function.values.ids()) {
    const Value& value = function[id];
    if (!value.block) continue;
    if (value.opcode == Opcode::LandingPad && value.type == types::token) return true;
    if (value.opcode == Opcode::GcRelocate && is_landing_pad(function, function.operands(id)[0])) {
      return true;
    }
  }
  return false;
}

void require_llvm_spelling(const Module& module, const Function& function) {
  const auto refuse = [&](ValueId id, std::string_view what) {
    fail_at(function[id].position,
            "unsupported in LLVM's text: {}; 'run' and 'build' can still compile it", what);
  };
  const bool token_pads = has_token_pads(function);
  for (const BlockId block : function.layout) {
    for (const ValueId id : function.blocks[block].instructions) {
      if (function.is_statepoint(id) &&
          is_variadic_with_result(module.types[function.call(id).signature])) {
        refuse(id, "a statepoint for a variadic call with a result");
      }
      if (token_pads && uses_exception(function, id)) {
        refuse(id,
               "this uses an exception, but landing pads must be tokens where references are "
               "relocated on an unwind edge");
      }
    }
  }
}

}  // namespace rootwalk::ir
