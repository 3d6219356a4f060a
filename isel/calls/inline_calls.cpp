#include "isel/calls/inline_calls.h"

#include <array>

namespace rootwalk::isel {

using ir::Intrinsic;

Intrinsic inline_operation(const Context& context, ValueId call) {
  struct Known {
    std::string_view name;
    Intrinsic intrinsic;
    ir::TypeId type;
  };
  static constexpr std::array<Known, 9> known = {{
      {"abs", Intrinsic::Abs, ir::types::i32},
      {"labs", Intrinsic::Abs, ir::types::i64},
      {"llabs", Intrinsic::Abs, ir::types::i64},
      {"fabs", Intrinsic::Fabs, ir::types::f64},
      {"fabsf", Intrinsic::Fabs, ir::types::f32},
      {"sqrt", Intrinsic::Sqrt, ir::types::f64},
      {"sqrtf", Intrinsic::Sqrt, ir::types::f32},
      {"copysign", Intrinsic::CopySign, ir::types::f64},
      {"copysignf", Intrinsic::CopySign, ir::types::f32},
  }};
  const ir::Module& module = context.module;
  const ir::Function& function = context.function();
  const ir::GlobalId callee = ir::direct_callee(module, function, call);
  if (!callee || module.globals[callee].body || context.values[call].statepoint != no_index)
    return Intrinsic::None;
  const ir::Global& global = module.globals[callee];
  // The Objective-C intrinsics are other names for functions.
  if (global.intrinsic == Intrinsic::ObjectiveC) return Intrinsic::None;
  if (global.intrinsic != Intrinsic::None) return global.intrinsic;

  for (const auto& [name, intrinsic, type] : known) {
    if (function[call].type != type || global.name != name) continue;
    const std::vector<ir::TypeId> parameters(intrinsic == Intrinsic::CopySign ? 2 : 1, type);
    const ir::Type& signature = module.types[function.call(call).signature];
    if (signature.members != parameters || signature.variadic ||
        ir::call_has(module, function, call, ir::Attribute::NoBuiltin)) {
      return Intrinsic::None;
    }
    // The library's `sqrt` sets errno for a negative number, unless the program says otherwise.
    const auto may_write = [&](ir::AttributeListId list) {
      return module.attribute_lists[list].function.memory.other >= ir::Access::Write;
    };
    if (intrinsic == Intrinsic::Sqrt && may_write(global.attributes) &&
        may_write(function.call(call).attributes)) {
      return Intrinsic::None;
    }
    return intrinsic;
  }
  return Intrinsic::None;
}

}  // namespace rootwalk::isel
