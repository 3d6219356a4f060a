// The rules of calls. The arguments must fit the signature, and an intrinsic's signature its row in
// ir/intrinsic.cpp. A gc.result or gc.relocate must agree with its statepoint. And a caller and its
// callee must pass values in the same way, even if another compiler made one of them.

#include <algorithm>
#include <bit>
#include <vector>

#include "ir/input.h"
#include "ir/printer.h"
#include "ir/prose.h"

namespace rootwalk::ir {
namespace {

// Whether a type fits one letter of a shape. `IntrinsicInfo::shapes` says what the letters mean.
bool fits_letter(const Types& types, char letter, TypeId id, TypeId the_type) {
  const Type& type = types[id];
  const Type& lane = types[types.lane_type(id)];
  const auto has_same_lanes = [&](TypeId other) {
    return types[other].count == types[the_type].count;
  };
  const auto is_mask = [&](TypeId other) {
    return types.lane_type(other) == types::i1 && has_same_lanes(other);
  };
  switch (letter) {
    case 'I': return id == the_type && lane.kind == TypeKind::Integer;
    case 'F': return id == the_type && lane.is_floating();
    case 'P': return id == the_type && lane.kind == TypeKind::Pointer;
    case 'V': return type.kind == TypeKind::Vector;
    case 'e': return id == types[the_type].element && type.kind == TypeKind::Integer;
    case 'f': return id == types[the_type].element && type.is_floating();
    case 'J': return lane.kind == TypeKind::Integer && has_same_lanes(id);
    case 'W': return fits_letter(types, 'J', id, the_type) && (lane.bits == 32 || lane.bits == 64);
    case 'M': return is_mask(id);
    case 'O':
      return type.kind == TypeKind::Struct && type.members.size() == 2 &&
             type.members[0] == the_type && is_mask(type.members[1]);
    case 'X':
      return type.kind == TypeKind::Struct && type.members.size() == 2 &&
             type.members[0] == the_type && fits_letter(types, 'J', type.members[1], the_type);
    case 'v': return id == types::void_type;
    case 'p': return type.kind == TypeKind::Pointer;
    case 'i':
    case 'k': return type.kind == TypeKind::Integer;
    case '1': return id == types::i1;
    case '8': return id == types::i8;
    case '*': return true;
    default: return false;  // A row with an unknown letter fits no call.
  }
}

bool fits_shape(const Types& types, std::string_view shape, const Type& signature) {
  std::string_view letters = shape.substr(1);
  const std::vector<TypeId>& parameters = signature.members;
  const bool is_open = letters.ends_with('*');
  if (is_open) letters.remove_suffix(1);
  if (parameters.size() < letters.size()) return false;
  if (!is_open && (parameters.size() > letters.size() || signature.variadic)) return false;
  const std::size_t overloaded = letters.find_first_of("IFPV");
  const TypeId the_type = overloaded < letters.size() ? parameters[overloaded] : types::void_type;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    if (!fits_letter(types, letters[at], parameters[at], the_type)) return false;
  }
  return fits_letter(types, shape[0], signature.element, the_type);
}

// The shape that the signature fits, or nothing.
std::string_view find_shape(const Module& module, GlobalId intrinsic, TypeId signature) {
  const Global& global = module.globals[intrinsic];
  const std::string_view shapes = intrinsic_shapes(global.intrinsic, global.name);
  for (std::size_t start = 0; start < shapes.size();) {
    const std::string_view shape = shapes.substr(start, shapes.find('|', start) - start);
    if (fits_shape(module.types, shape, module.types[signature])) return shape;
    start += shape.size() + 1;
  }
  return {};
}

bool is_returned_by(const Module& module, const Function& function, ValueId call, ValueId next) {
  if (!next || function[next].opcode != Opcode::Return) return false;
  const std::span<const ValueId> returned = function.operands(next);
  if (returned.empty()) return function[call].type == types::void_type;
  return returned[0] == call ||
         (returned[0].is_constant() && module.constants[returned[0]].is_undefined());
}

// The alloca that a pointer is, perhaps through bitcasts, if it is one.
ValueId alloca_behind(const Function& function, ValueId pointer) {
  // Code that can't run may have a cycle of casts.
  for (std::uint32_t steps = 0; pointer.is_local() && steps < limits::nesting; ++steps) {
    if (function[pointer].opcode == Opcode::Alloca) return pointer;
    if (function[pointer].opcode != Opcode::BitCast) break;
    pointer = function.operands(pointer)[0];
  }
  return {};
}

void check_va_list(const Module& module, const Function& function, ValueId list,
                   Position position) {
  constexpr std::uint64_t va_list_bytes = 24;
  check_va_list_target(module, position);
  const ValueId alloca = alloca_behind(function, list);
  if (!alloca || !is_number(module, function.operands(alloca)[0])) return;
  const std::uint64_t count = module.constants[function.operands(alloca)[0]].low;
  const std::uint64_t size = module.types[function[alloca].element_type].size;
  if (count >= va_list_bytes || count * size >= va_list_bytes) return;
  fail_at(position, "unsupported `va_list`: {} has {} bytes, and x86-64's takes {}",
          source_name(module, function, alloca), count * size, va_list_bytes);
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
  require(value.opcode != Opcode::Invoke || intrinsic == Intrinsic::Marker ||
              intrinsic == Intrinsic::PatchPoint,
          "cannot be invoked");
  if (intrinsic == Intrinsic::Bswap) {
    require(module.types[module.types.lane_type(value.type)].bits % 16 == 0,
            "needs an even number of bytes");
  } else if (intrinsic == Intrinsic::Deoptimize) {
    require(call.has_deopt, "needs a \"deopt\" bundle");
    require(is_returned_by(module, function, id, next),
            "must be followed by a 'ret' of its result");
  } else if (intrinsic == Intrinsic::VaStart || intrinsic == Intrinsic::VaCopy) {
    require(intrinsic == Intrinsic::VaCopy ||
                module.types[module.globals[function.global].type].variadic,
            "needs a function whose parameters end in '...'");
    check_va_list(module, function, arguments[0], value.position);
  } else if (intrinsic == Intrinsic::GcRoot || intrinsic == Intrinsic::GcRead ||
             intrinsic == Intrinsic::GcWrite) {
    require(!function.gc.empty(), "needs a collector: mark its function with gc \"shadow-stack\"");
    if (intrinsic != Intrinsic::GcRoot) return;
    require(static_cast<bool>(alloca_behind(function, arguments[0])),
            "needs an alloca as argument 1");
    require(arguments[1].is_constant(), "needs a constant as argument 2");
  } else if (makes_plain_record(intrinsic)) {
    require(module.types[call.signature].variadic || call.deopt_count == 0,
            "must be called with a type that ends in '...'");
    require(call.convention != CallingConvention::Tail && !call.is_always_jump(),
            "as a `tailcc` or `musttail` call is unsupported");
    require(value.type == types::void_type ||
                (module.types[value.type].is_scalar() && module.types[value.type].bits <= 64),
            "with a result of more than one register is unsupported");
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

// A `tailcc` function takes its arguments off the stack, and any other leaves them there.
void check_who_pops(const Module& module, const Function& function, ValueId call) {
  const GlobalId callee = direct_callee(module, function, call);
  if (!callee) return;
  const bool callee_pops = module.globals[callee].convention == CallingConvention::Tail;
  if (callee_pops == (function.call(call).convention == CallingConvention::Tail)) return;
  fail_at(function[call].position, "{} is {}`tailcc`, but this call of it is{}",
          global_name(module, callee), callee_pops ? "" : "not ", callee_pops ? " not" : "");
}

// Whether it is, or holds, a vector that one SSE register is too small for.
bool has_wide_vector(const Types& types, TypeId id) {
  const Type& type = types[id];
  if (type.kind == TypeKind::Vector) {
    return type.count * std::bit_ceil(std::max(types[type.element].bits, 8U)) > 128;
  }
  const auto is_wide = [&](TypeId member) { return has_wide_vector(types, member); };
  return (type.element && is_wide(type.element)) || std::ranges::any_of(type.members, is_wide);
}

bool passes_wide_vector(const Module& module, const Function& function, ValueId call) {
  return has_wide_vector(module.types, function.call(call).signature) ||
         std::ranges::any_of(function.call_operands(call).arguments, [&](ValueId argument) {
           return has_wide_vector(module.types, module.type_of(function, argument));
         });
}

}  // namespace

void check_va_list_target(const Module& module, Position position) {
  if (is_for_x86_64(module.triple) && !is_for_windows(module.triple)) return;
  fail_at(position, "unsupported `va_list`: the target '{}' lays one out differently",
          module.triple);
}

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
  } else {
    check_who_pops(module, function, id);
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
  const std::string_view name = info(value.opcode).name;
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

// Code that is made for AVX passes a wide vector in one ymm register. Ours uses several SSE
// registers, which is fine as long as we compile both the caller and the callee.
void check_wide_vectors(const Module& module) {
  Table<GlobalId, bool> is_exposed;  // Found when first needed.
  const auto require_hidden = [&](GlobalId callee, Position position) {
    if (is_exposed.empty()) is_exposed = find_exposed(module);
    if (callee && !is_exposed[callee]) return;
    fail_at(position,
            "unsupported: a vector of more than 16 bytes as an argument or result, in a function "
            "that is made for AVX; pass its address, or make the callee internal");
  };
  for (const Function& function : module.functions) {
    const Global& global = module.globals[function.global];
    if (!module.attribute_lists[global.attributes].function.has(Attribute::Avx)) continue;
    if (has_wide_vector(module.types, global.type)) {
      require_hidden(function.global, global.position);
    }
    for (const BlockId block : function.layout) {
      for (const ValueId id : function.blocks[block].instructions) {
        if (function[id].is_call() && intrinsic_of(module, function, id) == Intrinsic::None &&
            passes_wide_vector(module, function, id)) {
          require_hidden(direct_callee(module, function, id), function[id].position);
        }
      }
    }
  }
}

}  // namespace rootwalk::ir
