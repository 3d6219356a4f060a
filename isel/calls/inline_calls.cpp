#include "isel/calls/inline_calls.h"

#include <array>
#include <string_view>
#include <vector>

namespace rootwalk::isel {
namespace {

using ir::Intrinsic;

struct LibraryFunction {
  std::string_view name;
  Intrinsic intrinsic;
  ir::TypeId type;  // Of its result and of each parameter.
  unsigned parameter_count = 1;
};

constexpr std::array<LibraryFunction, 9> inlined_functions = {{
    {"abs", Intrinsic::Abs, ir::types::i32},
    {"labs", Intrinsic::Abs, ir::types::i64},
    {"llabs", Intrinsic::Abs, ir::types::i64},
    {"fabs", Intrinsic::Fabs, ir::types::f64},
    {"fabsf", Intrinsic::Fabs, ir::types::f32},
    {"sqrt", Intrinsic::Sqrt, ir::types::f64},
    {"sqrtf", Intrinsic::Sqrt, ir::types::f32},
    {"copysign", Intrinsic::CopySign, ir::types::f64, 2},
    {"copysignf", Intrinsic::CopySign, ir::types::f32, 2},
}};

// The call has the known function's name and result, but a program may mean its own by that.
bool can_inline(const Context& context, ValueId call, const ir::Global& callee,
                const LibraryFunction& known) {
  const ir::Module& module = context.module;
  const ir::Call& details = context.function().call(call);
  const ir::Type& signature = module.types[details.signature];
  if (signature.members != std::vector(known.parameter_count, known.type) || signature.variadic ||
      ir::call_has(module, context.function(), call, ir::Attribute::NoBuiltin)) {
    return false;
  }
  // The library's `sqrt` sets errno for a negative number, unless the program says otherwise.
  const auto may_write = [&](ir::AttributeListId list) {
    return module.attribute_lists[list].function.memory.other >= ir::Access::Write;
  };
  return known.intrinsic != Intrinsic::Sqrt || !may_write(callee.attributes) ||
         !may_write(details.attributes);
}

}  // namespace

Intrinsic inline_operation(const Context& context, ValueId call) {
  const ir::GlobalId id = ir::direct_callee(context.module, context.function(), call);
  if (!id || context.is_recorded(call)) return Intrinsic::None;
  const ir::Global& callee = context.module.globals[id];
  // The Objective-C intrinsics are other names for functions.
  if (callee.body || callee.intrinsic == Intrinsic::ObjectiveC) return Intrinsic::None;
  if (callee.intrinsic != Intrinsic::None) return callee.intrinsic;

  for (const LibraryFunction& known : inlined_functions) {
    if (context[call].type != known.type || callee.name != known.name) continue;
    if (can_inline(context, call, callee, known)) return known.intrinsic;
  }
  return Intrinsic::None;
}

}  // namespace rootwalk::isel
