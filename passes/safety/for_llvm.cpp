// `check --for=llvm`: right programs that LLVM's rewrite and `llc` get wrong, or abort on.
//
// There is a warning for each such row of docs/differences.md, named after its file. They look at
// the module as it is written, since `opt -passes=rewrite-statepoints-for-gc` promotes no alloca.
// Those about allocas and globals are in for_llvm_memory.cpp.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "ir/bits.h"
#include "ir/pointer_flow.h"
#include "ir/printer.h"
#include "passes/place_safepoints.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// The registers that some values take, by the x86-64 convention.
struct Registers {
  std::uint64_t integers = 0;
  std::uint64_t floats = 0;
  std::uint64_t vectors = 0;

  void add(const Types& types, TypeId id, std::uint64_t times = 1) {
    const Type& type = types[id];
    if (type.kind == TypeKind::Struct) {
      for (const TypeId member : type.members) add(types, member, times);
    } else if (type.kind == TypeKind::Array) {
      if (type.scalar_count != 0) add(types, type.element, times * type.count);
    } else if (type.kind == TypeKind::Vector) {
      vectors += times * ((type.size + 15) / 16);
    } else {
      (type.is_floating() ? floats : integers) += times * ((type.size + 7) / 8);
    }
  }
  bool fit_a_result() const { return integers <= 3 && floats <= 2 && floats + vectors <= 4; }
};

// A `tailcc` function's stack arguments, in the units of 16 bytes in which it takes room for them.
// The return address has 8 bytes of the first.
std::uint64_t stack_argument_room(const Module& module, TypeId signature) {
  Registers all;
  for (const TypeId parameter : module.types[signature].members) all.add(module.types, parameter);
  const auto beyond = [](std::uint64_t count, std::uint64_t most) {
    return count - std::min(count, most);
  };
  return (beyond(all.integers, 6) + beyond(all.floats + all.vectors, 8)) / 2;
}

class LlvmChecker {
 public:
  LlvmChecker(Inspection& inspection, FunctionId id)
      : inspection_(inspection),
        module_(inspection.module()),
        id_(id),
        function_(inspection.function(id)) {}

  void check() {
    for (const CallSite& call : inspection_.call_graph().calls_in(id_)) {
      if (function_.uses_statepoints() && becomes_statepoint(call)) {
        safepoints_.push_back(call.site.value);
        check_safepoint(call.site.value);
      } else {
        check_other_call(call);
      }
      if (function_.uses_statepoints()) check_library_name(call);
    }
    if (!function_.uses_statepoints()) return;
    check_live_values();
    check_deopt_values();
    check_landing_pads();
  }

 private:
  std::string name(ValueId value) const { return inspection_.name({id_, value}); }
  std::string callee(ValueId call) const { return inspection_.callee_name({id_, call}); }
  const Type& type_of(ValueId value) const { return inspection_.type_of({id_, value}); }
  void warn(Warning warning, ValueId at, std::string text) {
    inspection_.warn(warning, function_[at].position, std::move(text));
  }

  // LLVM takes `fprintf` and its like for leaves, and knows nothing of our runtime.
  bool becomes_statepoint(const CallSite& call) const {
    if (call.kind == CallKind::Statepoint || call.kind == CallKind::Deoptimize) return false;
    const GlobalId target = direct_callee(module_, function_, call.site.value);
    if (call.kind == CallKind::Callback)
      return !find_library_function(module_, module_.globals[target]);
    return !is_leaf(call.kind) || call.kind == CallKind::RuntimeLeaf;
  }

  // ---- One call ----

  void check_safepoint(ValueId value) {
    const Call& call = function_.call(value);
    const Type& signature = module_.types[call.signature];
    const auto complain = [&](Warning warning, std::string_view what) {
      warn(warning, value, fmt::format("the call to {} {}", callee(value), what));
    };
    if (call.tail == TailMarker::MustTail) {
      complain(Warning::LlvmMusttail,
               "is `musttail`, and LLVM aborts when it makes that a "
               "statepoint; mark the call \"gc-leaf-function\"");
    }
    if (signature.variadic && signature.element != types::void_type) {
      complain(Warning::LlvmVariadic,
               "is variadic and has a result, and LLVM aborts on such a "
               "statepoint; call it through a wrapper without `gc`");
    }
    const auto is_floating = [&](ValueId argument) { return type_of(argument).is_floating(); };
    if (signature.variadic && signature.element == types::void_type &&
        std::ranges::any_of(function_.call_operands(value).arguments, is_floating)) {
      complain(Warning::LlvmVariadic,
               "is variadic and has a floating-point argument, which llc "
               "doesn't count in al at a statepoint; call it through a wrapper without `gc`");
    }
    Registers result;
    result.add(module_.types, signature.element);
    if (!result.fit_a_result()) {
      complain(Warning::LlvmLargeResult,
               "has a result too large for registers, and llc aborts on "
               "such a statepoint; return it through `sret`");
    }
    const ValueId target = function_.operands(value)[0];
    if (target.is_local() && function_[target].opcode == Opcode::ExtractValue &&
        function_[target].block == function_[value].block &&
        std::ranges::any_of(function_.operands(target).subspan(1),
                            [&](ValueId index) { return module_.constants[index].low != 0; })) {
      complain(Warning::LlvmStructCallee,
               "takes its callee from a struct value, and llc calls "
               "the first member instead; load the callee by itself");
    }
    const AttributeList& declared =
        module_.attribute_lists[declared_attributes(module_, function_, value)];
    for (std::uint32_t i = 0; i < call.argument_count; ++i) {
      for (const Attribute extension : {Attribute::SignExt, Attribute::ZeroExt}) {
        const ValueId argument = function_.operands(value)[1 + i];
        // llc happens to fill a constant with zeros.
        if (!declared.parameter(i).has(extension) || type_of(argument).bits >= 32 ||
            module_.attribute_lists[call.attributes].parameter(i).has(extension) ||
            (is_number(module_, argument) &&
             (extension == Attribute::ZeroExt || signed_value(module_, argument) >= 0))) {
          continue;
        }
        complain(Warning::LlvmSignext,
                 fmt::format("doesn't repeat `{}` on argument {}, and LLVM's statepoint loses it",
                             extension == Attribute::SignExt ? "signext" : "zeroext", i + 1));
      }
    }
  }

  void check_other_call(const CallSite& site) {
    const ValueId value = site.site.value;
    const Call& call = function_.call(value);
    if (call.convention == CallingConvention::Tail && call.is_always_jump() && site.may_collect &&
        stack_argument_room(module_, call.signature) !=
            stack_argument_room(module_, module_.globals[function_.global].type) &&
        std::ranges::any_of(inspection_.callers(id_), [&](Site caller) {
          return inspection_.function(caller.function).uses_statepoints() ||
                 inspection_.function(caller.function).call(caller.value).is_always_jump();
        })) {
      warn(Warning::LlvmTailcc, value,
           fmt::format("the tail call to {} changes the room for stack arguments, and LLVM then "
                       "loses the roots of whoever called {}",
                       callee(value), global_name(module_, function_.global)));
    }
    const auto is_spilled = [](ValueId operand) { return operand.is_local(); };
    if (is_leaf(site.kind) &&
        std::ranges::any_of(function_.call_operands(value).deopt, is_spilled)) {
      leaves_with_deopt_.push_back(value);
    }
  }

  void check_library_name(const CallSite& call) {
    const GlobalId target = direct_callee(module_, function_, call.site.value);
    if (call.kind != CallKind::Defined || !call.may_collect ||
        call_has(module_, function_, call.site.value, Attribute::NoBuiltin)) {
      return;
    }
    Global declared = module_.globals[target];
    declared.body = {};
    if (!find_library_function(module_, declared)) return;
    warn(Warning::LlvmLibraryName, call.site.value,
         fmt::format("{} may collect, but LLVM takes it for the C library's, and makes no "
                     "statepoint; rename it",
                     callee(call.site.value)));
  }

  // ---- What is live across the calls ----

  // For each vector of references, which of its first 64 lanes may be undefined.
  std::uint64_t undefined_lanes(ValueId vector) const {
    if (vector.is_local()) return undefined_lanes_[vector];
    const Constant& constant = module_.constants[vector];
    if (constant.kind != ConstantKind::Aggregate) return constant.is_undefined() ? ~0ULL : 0;
    const std::span<const ValueId> elements = module_.constants.elements(constant);
    std::uint64_t lanes = 0;
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (module_.constants[elements[i]].is_undefined()) lanes |= lane_bit(i);
    }
    return lanes;
  }
  static std::uint64_t lane_bit(std::uint64_t lane) { return lane < 64 ? 1ULL << lane : 0; }

  std::uint64_t undefined_after_shuffle(std::span<const ValueId> operands) const {
    const Constant& mask = module_.constants[operands[2]];
    if (mask.kind == ConstantKind::Zero) return (undefined_lanes(operands[0]) & 1) != 0 ? ~0ULL : 0;
    std::uint64_t lanes = undefined_lanes(operands[2]);
    if (mask.kind != ConstantKind::Aggregate) return lanes;
    const std::uint64_t width = type_of(operands[0]).count;
    const std::span<const ValueId> choices = module_.constants.elements(mask);
    for (std::size_t i = 0; i < choices.size(); ++i) {
      const std::uint64_t choice = module_.constants[choices[i]].low;
      if (undefined_lanes(operands[choice < width ? 0 : 1]) & lane_bit(choice % width)) {
        lanes |= lane_bit(i);
      }
    }
    return lanes;
  }

  void find_undefined_lanes() {
    undefined_lanes_.assign(function_.values.size());
    for (const ValueId value : function_.values.ids()) {
      const Type& type = type_of(value);
      if (!function_[value].block || type.kind != TypeKind::Vector || !type.holds_references)
        continue;
      const std::span<const ValueId> operands = function_.operands(value);
      std::uint64_t lanes = 0;
      if (function_[value].opcode == Opcode::ShuffleVector) {
        lanes = undefined_after_shuffle(operands);
      } else {
        for (const ValueId input : pointer_flow(module_, function_, value).inputs) {
          if (type_of(input).kind == TypeKind::Vector) lanes |= undefined_lanes(input);
        }
      }
      if (function_[value].opcode == Opcode::InsertElement && is_number(module_, operands[2])) {
        lanes &= ~lane_bit(module_.constants[operands[2]].low);
      }
      undefined_lanes_[value] = type.count < 64 ? lanes & low_mask(type.count) : lanes;
    }
  }

  // Each reference that is live across one of the calls, with such a call.
  std::map<ValueId, ValueId> live_across(std::span<const ValueId> calls) const {
    std::map<ValueId, ValueId> live;
    for (const StaleUse& use : find_stale_uses(module_, function_, calls)) {
      live.try_emplace(use.left_behind, use.safepoint);
    }
    return live;
  }

  void check_live_values() {
    find_undefined_lanes();
    std::map<ValueId, ValueId> false_bases;
    for (const auto& [value, call] : live_across(inspection_.collecting_calls(id_))) {
      const ValueId base = locate(module_, function_, value).object.value;
      if (function_.is_statepoint(call)) continue;
      if (type_of(value).is_aggregate()) {
        warn(Warning::LlvmStructValue, value,
             fmt::format("{} holds a reference across the call to {}, and LLVM relocates nothing "
                         "in a struct or array value; extract the reference before the call",
                         name(value), callee(call)));
      } else if (undefined_lanes_[value] != 0) {
        warn(Warning::LlvmPoisonLane, value,
             fmt::format("{} has an undefined lane and is live across the call to {}, so LLVM "
                         "hands the collector any bits at all; fill the lane with null",
                         name(value), callee(call)));
      } else if (base.is_local() &&
                 (function_[base].opcode == Opcode::ExtractValue ||
                  intrinsic_of(module_, function_, base) == Intrinsic::PtrMask)) {
        false_bases.try_emplace(base, call);
      }
    }
    for (const ValueId base : interior_among(false_bases)) {
      const bool is_mask = function_[base].is_call();
      warn(is_mask ? Warning::LlvmPtrmask : Warning::LlvmStructValue, base,
           fmt::format("{} may be an interior pointer and is live across the call to {}, and LLVM "
                       "takes the result of {} for a base; compute it after the call",
                       name(base), callee(false_bases[base]),
                       is_mask ? "llvm.ptrmask" : "extractvalue"));
    }

    std::map<ValueId, ValueId> live = live_across(safepoints_);
    if (!live.empty() && safepoints_.size() > 1) check_slots();
    // To LLVM an argument is live across its call too.
    for (const ValueId call : safepoints_) {
      for (const ValueId operand : function_.operands(call)) {
        if (operand.is_local() && type_of(operand).holds_references)
          live.try_emplace(operand, call);
      }
    }
    for (const auto& [value, call] : live) {
      const ValueId base = locate(module_, function_, value).object.value;
      if (!base.is_local() || function_[base].opcode != Opcode::AddrSpaceCast) continue;
      warn(Warning::LlvmCast, base,
           fmt::format("{} is cast from a plain pointer and is live at the call to {}, and LLVM "
                       "aborts when it looks for its base; cast with ptrtoint and inttoptr",
                       name(base), callee(call)));
    }
  }

  std::set<ValueId> interior_among(const std::map<ValueId, ValueId>& candidates) {
    std::vector<ValueId> values;
    values.reserve(candidates.size());
    for (const auto& [value, call] : candidates) values.push_back(value);
    return find_interior_pointers(inspection_, id_, values);
  }

  void check_slots() {
    const Crossings crossings(module_, function_, safepoints_);
    std::set<Epoch> ended;  // The epochs that a statepoint ends.
    for (const ValueId call : safepoints_) ended.insert(crossings.before(call));
    for (const ValueId leaf : leaves_with_deopt_) {
      const Epoch epoch = crossings.before(leaf);
      if (!epoch || !crossings.opener(epoch) || !ended.contains(epoch)) continue;
      warn(Warning::LlvmDeoptSlot, leaf,
           fmt::format("the leaf call to {} has deopt values between two statepoints, and llc may "
                       "spill one over a root; drop the bundle or the leaf mark",
                       callee(leaf)));
    }
  }

  void check_deopt_values() {
    std::map<ValueId, ValueId> references;
    for (const CallSite& site : inspection_.call_graph().calls_in(id_)) {
      const ValueId call = site.site.value;
      for (const ValueId value : function_.call_operands(call).deopt) {
        if (type_of(value).is_aggregate() && type_of(value).scalar_count > 1) {
          warn(Warning::LlvmDeoptStruct, call,
               fmt::format("{} is a deopt value of the call to {}, and llc records only its first "
                           "member; list the members one by one",
                           name(value), callee(call)));
        } else if (site.may_collect && site.kind != CallKind::Statepoint) {
          references.try_emplace(value, call);
        }
      }
    }
    for (const ValueId value : interior_among(references)) {
      warn(Warning::LlvmDeoptInterior, references[value],
           fmt::format("the interior pointer {} is a deopt value of the call to {}, and LLVM takes "
                       "it for a base; list the object and the offset instead",
                       name(value), callee(references[value])));
    }
  }

  void check_landing_pads() {
    std::vector<ValueId> invokes;
    std::map<ValueId, ValueId> held;  // By invoke, a reference that LLVM relocates there.
    for (const ValueId call : safepoints_) {
      if (function_[call].opcode != Opcode::Invoke) continue;
      const BlockId pad = function_.targets(call)[1];
      const ValueId landing = function_.blocks[pad].instructions[phis_of(function_, pad).size()];
      if (function_[landing].type == types::token) continue;
      invokes.push_back(call);
      for (const ValueId operand : function_.operands(call)) {
        if (operand.is_local() && type_of(operand).is_relocatable()) held[call] = operand;
      }
    }
    for (const auto& [value, call] : live_across(invokes)) held[call] = value;
    for (const auto& [call, value] : held) {
      warn(Warning::LlvmLandingPad, call,
           fmt::format("{} is live at the invoke of {}, and LLVM aborts unless the landing pad has "
                       "the type `token`",
                       name(value), callee(call)));
    }
  }

  Inspection& inspection_;
  const Module& module_;
  const FunctionId id_;
  const Function& function_;
  std::vector<ValueId> safepoints_;  // The calls that LLVM makes statepoints of.
  std::vector<ValueId> leaves_with_deopt_;
  Table<ValueId, std::uint64_t> undefined_lanes_;
};

}  // namespace

bool check_polls_for_llvm(const Module& module, Diagnostics& warnings, bool wants_polls) {
  const GlobalId poll = module.find_global(poll_function_name);
  if (!wants_polls && !poll) return true;
  const auto warn = [&](Warning warning, Position position, std::string text) {
    warnings.push_back({Severity::Warning, position, std::move(text), warning});
  };
  const LeafCalls leaves(module);
  for (const Function& function : module.functions) {
    if (!function.uses_statepoints() || function.global == poll) continue;
    const Position position = module.globals[function.global].position;
    const std::string name = global_name(module, function.global);
    if (!poll || !module.globals[poll].body) {
      warn(Warning::LlvmNoPoll, position,
           fmt::format("{} needs polls, and LLVM aborts unless the module defines `void @{}()`",
                       name, poll_function_name));
      return false;
    }
    if (leaves.classify(function.global) == CallKind::MarkedLeaf) {
      warn(Warning::LlvmLeafPoll, position,
           fmt::format("{} is a \"gc-leaf-function\", and LLVM's place-safepoints gives it a poll "
                       "all the same; take away its `gc`",
                       name));
    }
  }
  Module polled = module;
  PollAccount account;
  place_safepoints(polled, &account);
  for (const PollDecision& decision : account) {
    if (decision.reason != PollReason::IrreducibleLoop) continue;
    const Function& function = module.functions[decision.function];
    warn(Warning::LlvmIrreducible, function[decision.before].position,
         fmt::format("this loop in {} can be entered at more than one block, and LLVM's "
                     "place-safepoints gives it no poll",
                     global_name(module, function.global)));
  }
  return true;
}

void check_for_llvm(const Module& module, Diagnostics& warnings,
                    const runtime::ValueFormat& format) {
  Inspection inspection(module, warnings, format, Locals::AsWritten);
  warn_of_memory_for_llvm(inspection);
  for (const FunctionId id : module.functions.ids()) LlvmChecker(inspection, id).check();
}

}  // namespace rootwalk::passes
