#include "ir/rules/conventions.h"

#include <algorithm>
#include <bit>

#include "ir/fail.h"
#include "ir/printer.h"

namespace rootwalk::ir {
namespace {

// Whether it is, or holds, a vector that one SSE register is too small for.
bool has_wide_vector(const Types& types, TypeId id) {
  const Type& type = types[id];
  if (type.kind == TypeKind::Vector) {
    return type.count * std::bit_ceil(std::max(types[type.element].bits, 8U)) > 128;
  }
  const auto is_wide = [&](TypeId member) { return has_wide_vector(types, member); };
  return (type.element && is_wide(type.element)) || std::ranges::any_of(type.members, is_wide);
}

class ConventionChecker {
 public:
  explicit ConventionChecker(const Module& module) : module_(module) {}

  void check(const Function& function) {
    const Global& global = module_.globals[function.global];
    const bool has_avx = module_.attribute_lists[global.attributes].function.has(Attribute::Avx);
    if (has_avx && has_wide_vector(module_.types, global.type)) {
      refuse_avx_if_exposed(function.global, global.position);
    }
    const auto is_tail_convention = [](const Call& call) {
      return call.convention == CallingConvention::Tail;
    };
    if (!has_avx && !has_tail_functions_ &&
        std::ranges::none_of(function.calls, is_tail_convention))
      return;

    for (const BlockId block : function.layout) {
      for (const ValueId id : function.blocks[block].instructions) {
        if (!function[id].is_call() || intrinsic_of(module_, function, id) != Intrinsic::None)
          continue;
        check_who_pops(function, id);
        const auto is_wide = [&](ValueId argument) {
          return has_wide_vector(module_.types, module_.type_of(function, argument));
        };
        if (has_avx && (has_wide_vector(module_.types, function.call(id).signature) ||
                        std::ranges::any_of(function.call_operands(id).arguments, is_wide))) {
          refuse_avx_if_exposed(direct_callee(module_, function, id), function[id].position);
        }
      }
    }
  }

 private:
  // Code for AVX passes a wide vector in one ymm register. Ours uses several SSE registers, which
  // is fine as long as we compile both sides. `callee` is absent for a call through a pointer.
  void refuse_avx_if_exposed(GlobalId callee, Position position) {
    if (is_exposed_.empty()) is_exposed_ = find_exposed(module_);
    if (callee && !is_exposed_[callee]) return;
    fail_at(position,
            "unsupported: a vector of more than 16 bytes as an argument or result, in a function "
            "that is made for AVX; pass its address, or make the callee internal");
  }

  // A `tailcc` function takes its arguments off the stack, and any other leaves them there.
  void check_who_pops(const Function& function, ValueId call) const {
    const GlobalId callee = direct_callee(module_, function, call);
    if (!callee) return;
    const bool callee_pops = module_.globals[callee].convention == CallingConvention::Tail;
    if (callee_pops == (function.call(call).convention == CallingConvention::Tail)) return;
    fail_at(function[call].position, "{} is {}`tailcc`, but this call of it is{}",
            global_name(module_, callee), callee_pops ? "" : "not ", callee_pops ? " not" : "");
  }

  const Module& module_;
  const bool has_tail_functions_ = std::ranges::any_of(module_.globals, [](const Global& global) {
    return global.convention == CallingConvention::Tail;
  });
  Table<GlobalId, bool> is_exposed_;  // Found when first needed.
};

}  // namespace

void check_conventions(const Module& module) {
  ConventionChecker checker(module);
  for (const Function& function : module.functions) checker.check(function);
}

}  // namespace rootwalk::ir
