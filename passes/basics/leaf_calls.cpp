#include "passes/basics/leaf_calls.h"

#include "passes/basics/library_functions.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

bool is_runtime_leaf(std::string_view name) {
  return name == "rw_add_root" || name == "rw_print_i64" || name == "rw_print_f64" ||
         name == "rw_catch" || name == "rw_patch_call";
}

}  // namespace

CallKind LeafCalls::classify_global(const Global& global) const {
  if (global.kind != GlobalKind::Function) return CallKind::Indirect;
  const Attributes& attributes = module_.attribute_lists[global.attributes].function;
  if (attributes.has(Attribute::GcLeaf)) return CallKind::MarkedLeaf;
  if (global.intrinsic == Intrinsic::Deoptimize) return CallKind::Deoptimize;
  if (global.intrinsic != Intrinsic::None) return CallKind::Intrinsic;
  // A name proves nothing about a function that the program defines, or that returns a reference:
  // a collected language may well call its allocator `malloc`.
  if (global.is_defined()) return CallKind::Defined;
  if (is_runtime_leaf(global.name)) return CallKind::RuntimeLeaf;
  const TypeId result = module_.types[global.type].element;
  const std::optional<LibraryUse> use = find_library_function(module_, global);
  if (!use || module_.types[result].holds_references) return CallKind::External;
  if (attributes.has(Attribute::NoBuiltin)) return CallKind::NoBuiltin;
  // A FILE may come from any module. Hardly any program changes what `printf` does, though.
  const bool may_call_back =
      use == LibraryUse::Stream || (use == LibraryUse::Hookable && registers_callbacks_);
  return may_call_back ? CallKind::Callback : CallKind::Library;
}

std::string_view describe(CallKind kind) {
  switch (kind) {
    case CallKind::MarkedLeaf: return "it is marked \"gc-leaf-function\"";
    case CallKind::Intrinsic: return "it calls an intrinsic that never collects";
    case CallKind::Library: return "it calls a C library function that takes no callback";
    case CallKind::RuntimeLeaf: return "it calls a runtime function that never collects";
    case CallKind::Statepoint: return "it is written as a statepoint";
    case CallKind::Deoptimize: return "it hands the frame to the runtime";
    case CallKind::Indirect: return "its callee is not known, and may collect";
    case CallKind::Defined: return "its callee is not marked \"gc-leaf-function\"";
    case CallKind::External: return "its callee is defined elsewhere, and may collect";
    case CallKind::Callback: return "its callee may run a callback that the C library was given";
    case CallKind::NoBuiltin: return "`nobuiltin` says that its callee is not the C library's";
  }
  return {};
}

LeafCalls::LeafCalls(const Module& module)
    : module_(module), registers_callbacks_(registers_library_callbacks(module)) {
  kinds_.reserve(module.globals.size());
  for (const Global& global : module.globals) kinds_.add(classify_global(global));
}

CallKind LeafCalls::classify(GlobalId callee) const {
  // A pass may declare functions while it holds this table.
  return callee.index < kinds_.size() ? kinds_[callee] : classify_global(module_.globals[callee]);
}

CallKind LeafCalls::classify(const Function& function, ValueId call) const {
  const Call& info = function.call(call);
  if (info.is_statepoint) return CallKind::Statepoint;
  const Attributes& attributes = module_.attribute_lists[info.attributes].function;
  if (attributes.has(Attribute::GcLeaf)) return CallKind::MarkedLeaf;

  const GlobalId callee = direct_callee(module_, function, call);
  if (!callee) return CallKind::Indirect;
  const CallKind kind = classify(callee);
  if (kind != CallKind::Library) return kind;
  if (module_.types[function[call].type].holds_references) return CallKind::External;
  return attributes.has(Attribute::NoBuiltin) ? CallKind::NoBuiltin : kind;
}

}  // namespace rootwalk::passes
