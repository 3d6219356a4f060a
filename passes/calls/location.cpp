#include "passes/calls/location.h"

#include <algorithm>

namespace rootwalk::passes {

using namespace ir;

namespace {

constexpr int longest_address_chain = 12;
constexpr std::uint64_t unbounded = std::uint64_t{1} << 62;

void add_marker_or_memory_parts(const Module& module, const Function& function, ValueId call,
                                Footprint& footprint) {
  const std::span<const ValueId> arguments = function.call_operands(call).arguments;
  const auto add = [&](std::size_t pointer, Access access, ValueId length) {
    Location location = locate(module, function, arguments[pointer]);
    location.size =
        is_number(module, length) ? std::min(module.constants[length].low, unbounded) : unbounded;
    footprint.parts.push_back({location, access, false, static_cast<std::uint32_t>(pointer + 1)});
  };
  // A marker ends with its pointer, and its size, if it has one, comes just before.
  const std::size_t last = arguments.size() - 1;
  const ValueId marked_size = last > 0 ? arguments[last - 1] : ValueId{};
  switch (intrinsic_of(module, function, call)) {
    case Intrinsic::Memcpy:
    case Intrinsic::Memmove: add(1, Access::Read, arguments[2]); [[fallthrough]];
    case Intrinsic::Memset: return add(0, Access::Write, arguments[2]);
    case Intrinsic::LifetimeStart:
    case Intrinsic::LifetimeEnd: return add(last, Access::Write, marked_size);
    case Intrinsic::InvariantStart:
    case Intrinsic::InvariantEnd: return add(last, Access::Read, marked_size);
    default: return;
  }
}

// A promise may be written on the call or on its callee.
void add_call_parts(const Module& module, const Signature& signature, const Function& function,
                    ValueId call, Footprint& footprint) {
  const Call& info = function.call(call);
  const AttributeList& own = module.attribute_lists[info.attributes];
  const AttributeList& declared =
      module.attribute_lists[declared_attributes(module, function, call)];

  footprint.elsewhere = own.function.memory.other & declared.function.memory.other;
  if (info.has_deopt) footprint.elsewhere = footprint.elsewhere | Access::Read;
  const std::span<const ValueId> arguments = function.call_operands(call).arguments;
  for (std::uint32_t i = 0; i < arguments.size(); ++i) {
    const TypeId type = module.types.lane_type(module.type_of(function, arguments[i]));
    if (module.types[type].kind != TypeKind::Pointer) continue;
    const Attributes here = own.parameter(i);
    const Attributes there = declared.parameter(i);
    const auto has = [&](Attribute which) { return here.has(which) || there.has(which); };
    const Access access = own.function.memory.arguments & declared.function.memory.arguments &
                          here.memory.arguments & there.memory.arguments;
    const bool is_dropped = has(Attribute::NoCapture) || has(Attribute::ByVal) ||
                            (signature.is_known && !signature.adds_root);
    const bool is_returned = has(Attribute::Returned) || signature.reaches_result(i);
    footprint.parts.push_back({locate(module, function, arguments[i]),
                               has(Attribute::ByVal) ? Access::Read : access,
                               !is_dropped || is_returned, i + 1});
  }
}

}  // namespace

Location locate(const Module& module, const Function& function, ValueId pointer) {
  Location location;
  for (int length = 0; pointer.is_local(); ++length) {
    const Value& value = function[pointer];
    const bool is_arithmetic =
        value.opcode == Opcode::GetElementPtr || value.opcode == Opcode::BitCast;
    if (!is_arithmetic || length == longest_address_chain) {
      if (!location.base) location.base.value = pointer;
      if (!is_arithmetic) location.object.value = pointer;
      return location;
    }
    if (!location.base && value.opcode == Opcode::GetElementPtr) {
      const std::optional<std::int64_t> offset = constant_offset(module, function, pointer);
      location.offset += offset.value_or(0);
      if (!offset) location.base.value = pointer;
    }
    pointer = function.operands(pointer)[0];
  }

  const Constant& constant = module.constants[pointer];
  const bool is_global = constant.kind == ConstantKind::Address && !constant.relative_to;
  location.object = is_global ? Anchor{.global = constant.global} : Anchor{.value = pointer};
  if (!location.base) {
    location.base = location.object;
    if (is_global) location.offset += constant.low;
  }
  return location;
}

Location location_of(const Module& module, const Function& function, ValueId load_or_store) {
  const std::span<const ValueId> operands = function.operands(load_or_store);
  const ValueId moved = operands.size() == 1 ? load_or_store : operands[0];
  Location location = locate(module, function, operands.back());
  location.size = module.types[module.type_of(function, moved)].size;
  location.annotations = function[load_or_store].annotations;
  return location;
}

void find_footprint(const Module& module, const Signatures& signatures, const Function& function,
                    ValueId instruction, Footprint& footprint) {
  const Value& value = function[instruction];
  footprint.parts.clear();
  // An ordered access may make another thread's writes visible.
  footprint.elsewhere = value.ordering > Ordering::Unordered ? Access::ReadWrite : Access::None;
  if (value.opcode == Opcode::Load) {
    footprint.parts.push_back({location_of(module, function, instruction), Access::Read, false, 0});
  } else if (value.opcode == Opcode::Store) {
    footprint.parts.push_back(
        {location_of(module, function, instruction), Access::Write, false, 1});
  } else if (value.is_call()) {
    if (function.call(instruction).argument_count > 0) {
      add_marker_or_memory_parts(module, function, instruction, footprint);
    }
    if (footprint.parts.empty()) {
      add_call_parts(module, signatures.of_call(function, instruction), function, instruction,
                     footprint);
    }
  }
}

}  // namespace rootwalk::passes
