#include "ir/rules/calls.h"

#include <algorithm>

#include "ir/fail.h"
#include "ir/limits.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/rules/shapes.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

bool is_returned_by(const Module& module, const Function& function, ValueId call, ValueId next) {
  if (!next || function[next].opcode != Opcode::Return) return false;
  const std::span<const ValueId> returned = function.operands(next);
  if (returned.empty()) return function[call].type == types::void_type;
  return returned[0] == call ||
         (returned[0].is_constant() && module.constants[returned[0]].is_undefined());
}

void check_intrinsic_call(const Module& module, const Function& function, ValueId id,
                          ValueId next) {
  const Value& value = function[id];
  const Call& call = function.call(id);
  const GlobalId callee = direct_callee(module, function, id);
  const Intrinsic intrinsic = module.globals[callee].intrinsic;
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) fail_at(value.position, "{} {}", global_name(module, callee), rule);
  };
  const std::string_view shape = find_shape(module, callee, call.signature);
  if (shape.empty()) {
    require(false, fmt::format("cannot have the type '{}'", print_type(module, call.signature)));
  }
  const std::span<const ValueId> arguments = function.call_operands(id).arguments;
  for (std::size_t at = 1; at < shape.size(); ++at) {
    if (shape[at] != 'k' || is_number(module, arguments[at - 1])) continue;
    require(false, fmt::format("needs a constant as argument {}", at));
  }
  require(!call.is_statepoint, "cannot be the callee of a statepoint");
  require(value.opcode != Opcode::Invoke || intrinsic == Intrinsic::Marker, "cannot be invoked");
  if (intrinsic == Intrinsic::Bswap) {
    require(module.types[module.types.lane_type(value.type)].bits % 16 == 0,
            "needs an even number of bytes");
  } else if (intrinsic == Intrinsic::Deoptimize) {
    require(call.has_deopt, "needs a \"deopt\" bundle");
    require(is_returned_by(module, function, id, next),
            "must be followed by a 'ret' of its result");
  }
}

void check_arguments(const Module& module, const Function& function, ValueId id) {
  const Position position = function[id].position;
  const Call& call = function.call(id);
  const Type& signature = module.types[call.signature];
  const std::span<const ValueId> arguments = function.call_operands(id).arguments;
  const std::size_t wanted = signature.members.size();
  if (arguments.size() < wanted || (arguments.size() > wanted && !signature.variadic)) {
    fail_at(position, "'{}' takes {}, but the call passes {}", print_type(module, call.signature),
            counted(wanted, "argument"), arguments.size());
  }
  for (std::size_t at = 0; at < wanted; ++at) {
    const TypeId type = module.type_of(function, arguments[at]);
    if (type == signature.members[at]) continue;
    fail_at(position, "argument {} has type '{}', but the callee takes '{}'", at + 1,
            print_type(module, type), print_type(module, signature.members[at]));
  }
  const std::vector<Attributes>& attributes = module.attribute_lists[call.attributes].parameters;
  for (std::size_t at = 0; at < std::min(attributes.size(), arguments.size()); ++at) {
    check_passing(module, attributes[at], module.type_of(function, arguments[at]), position);
  }
}

void require_collector(const Module& module, const Function& function, Position position,
                       std::string_view what) {
  if (!function.gc.empty()) return;
  fail_at(position, "{} needs a collector: mark {} with gc \"statepoint-example\"", what,
          global_name(module, function.global));
}

void check_relocate(const Module& module, const Function& function, const Value& relocate,
                    ValueId statepoint) {
  const std::span<const ValueId> live = function.call_operands(statepoint).live;
  for (const std::uint32_t index : {relocate.base_index, relocate.derived_index}) {
    if (index >= live.size()) {
      fail_at(relocate.position, "gc.relocate's index {} is past the end of \"gc-live\"", index);
    }
    const TypeId type = module.type_of(function, live[index]);
    if (module.types[module.types.lane_type(type)].kind != TypeKind::Pointer) {
      fail_at(relocate.position, "gc.relocate needs a pointer, but {} has type '{}'",
              source_name(module, function, live[index]), print_type(module, type));
    }
  }
  const ValueId derived = live[relocate.derived_index];
  if (module.type_of(function, derived) != relocate.type) {
    fail_at(relocate.position, "gc.relocate gives '{}', but {} has type '{}'",
            print_type(module, relocate.type), source_name(module, function, derived),
            print_type(module, module.type_of(function, derived)));
  }
}

}  // namespace

void check_passing(const Module& module, const Attributes& attributes, TypeId type,
                   Position position) {
  if (!attributes.pointee) return;
  const Type& pointee = module.types[attributes.pointee];
  if (module.types[type].kind != TypeKind::Pointer || !pointee.is_sized) {
    fail_at(position, "'byval' and 'sret' need a pointer to a type with a size");
  }
  if (attributes.has(Attribute::ByVal) && pointee.size > limits::frame_bytes) {
    fail_at(position, "a 'byval' copy of {} bytes is over the frame limit of {}", pointee.size,
            limits::frame_bytes);
  }
}

void check_call(const Module& module, const Function& function, ValueId id, ValueId next) {
  const Value& value = function[id];
  const Call& call = function.call(id);
  const std::span<const ValueId> operands = function.operands(id);
  const std::size_t described = 1 + call.argument_count + call.deopt_count + call.transition_count;
  const Type& signature = module.types[call.signature];
  if (operands.size() < described || signature.kind != TypeKind::Function ||
      value.type != (call.is_statepoint ? types::token : signature.element)) {
    fail_at(value.position, "this call does not agree with its own description");
  }
  if (module.types[module.type_of(function, operands[0])].kind != TypeKind::Pointer) {
    fail_at(value.position, "the callee must be a pointer");
  }
  check_arguments(module, function, id);
  if (call.is_statepoint) require_collector(module, function, value.position, "a statepoint");
  if (intrinsic_of(module, function, id) != Intrinsic::None) {
    check_intrinsic_call(module, function, id, next);
  }
  if (call.tail != TailMarker::MustTail) return;
  if (!is_returned_by(module, function, id, next)) {
    fail_at(value.position, "a 'musttail' call must be followed by a 'ret' of its result");
  }
  const CallingConvention own = module.globals[function.global].convention;
  if ((call.convention == CallingConvention::Tail) != (own == CallingConvention::Tail)) {
    fail_at(value.position, "a 'musttail' call can't go between `tailcc` and another convention");
  }
}

void check_projection(const Module& module, const Function& function, ValueId id,
                      const Table<ValueId, ValueId>& statepoints) {
  const Value& value = function[id];
  const std::string_view name = spell(opcode_names, value.opcode);
  const bool is_relocate = value.opcode == Opcode::GcRelocate;
  require_collector(module, function, value.position, name);
  if (is_relocate && module.types[module.types.lane_type(value.type)].kind != TypeKind::Pointer) {
    fail_at(value.position, "gc.relocate must give a pointer or a vector of pointers");
  }
  const ValueId token = function.operands(id)[0];
  // What an optimizer leaves when it deletes the statepoint of unreachable code.
  if (token.is_constant() && module.constants[token].is_undefined() &&
      module.constants[token].type == types::token) {
    return;
  }
  const ValueId statepoint = token.is_local() ? statepoints[token] : ValueId{};
  if (!statepoint || (!is_relocate && statepoint != token)) {
    fail_at(value.position, "{} needs the token of a statepoint{}, but {} is not that", name,
            is_relocate ? ", or a landing pad that only one statepoint unwinds to" : "",
            source_name(module, function, token));
  }
  if (is_relocate) return check_relocate(module, function, value, statepoint);
  const TypeId result = module.types[function.call(statepoint).signature].element;
  if (value.type != result) {
    fail_at(value.position, "gc.result gives '{}', but the statepoint's callee returns '{}'",
            print_type(module, value.type), print_type(module, result));
  }
}

}  // namespace rootwalk::ir
