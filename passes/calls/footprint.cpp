#include "passes/calls/footprint.h"

#include <algorithm>
#include <span>

namespace rootwalk::passes {

using namespace ir;

namespace {

// Stands for a length that isn't known. It is small enough to be added to an offset.
constexpr std::uint64_t unbounded = std::uint64_t{1} << 62;

// The memory intrinsics and the markers say in their arguments which bytes they touch.
void add_named_bytes(const Module& module, const Function& function, ValueId call,
                     Footprint& footprint) {
  const std::span<const ValueId> arguments = function.call_operands(call).arguments;
  if (arguments.empty()) return;
  const auto add = [&](std::uint32_t pointer, Access access, ValueId length) {
    MemoryLocation location = locate(module, function, arguments[pointer]);
    location.size =
        is_number(module, length) ? std::min(module.constants[length].low, unbounded) : unbounded;
    footprint.parts.push_back({.operand = pointer + 1, .location = location, .access = access});
  };
  // A marker ends with its pointer, and its size, if it has one, comes just before.
  const std::uint32_t last = arguments.size() - 1;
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

// Any other call may do whatever is not ruled out, by its own attributes or by its callee's.
void add_what_attributes_allow(const Module& module, const Summary& summary,
                               const Function& function, ValueId call, Footprint& footprint) {
  const Call& info = function.call(call);
  const AttributeList& own = module.attribute_lists[info.attributes];
  const AttributeList& declared =
      module.attribute_lists[declared_attributes(module, function, call)];

  footprint.elsewhere = own.function.memory.other & declared.function.memory.other;
  if (info.has_deopt) footprint.elsewhere = footprint.elsewhere | Access::Read;
  const Access through_any = own.function.memory.arguments & declared.function.memory.arguments;

  const std::span<const ValueId> arguments = function.call_operands(call).arguments;
  for (std::uint32_t i = 0; i < arguments.size(); ++i) {
    const TypeId type = module.types.lane_type(module.type_of(function, arguments[i]));
    if (module.types[type].kind != TypeKind::Pointer) continue;
    const Attributes here = own.parameter(i);
    const Attributes there = declared.parameter(i);
    const auto has = [&](Attribute which) { return here.has(which) || there.has(which); };
    const Access through_this = through_any & here.memory.arguments & there.memory.arguments;
    const bool is_forgotten = has(Attribute::NoCapture) || has(Attribute::ByVal) ||
                              (summary.is_known && !summary.adds_root);
    const bool is_returned = has(Attribute::Returned) || summary.reaches_result(i);
    footprint.parts.push_back({.operand = i + 1,
                               .location = locate(module, function, arguments[i]),
                               .access = has(Attribute::ByVal) ? Access::Read : through_this,
                               .keeps_pointer = !is_forgotten || is_returned});
  }
}

}  // namespace

void find_footprint(const Module& module, const Summaries& summaries, const Function& function,
                    ValueId instruction, Footprint& footprint) {
  const Value& value = function[instruction];
  footprint.parts.clear();
  // An ordered access may make another thread's writes visible.
  footprint.elsewhere = value.ordering > Ordering::Unordered ? Access::ReadWrite : Access::None;

  if (value.opcode == Opcode::Load || value.opcode == Opcode::Store) {
    const bool is_load = value.opcode == Opcode::Load;
    footprint.parts.push_back({.operand = is_load ? 0U : 1U,
                               .location = location_of(module, function, instruction),
                               .access = is_load ? Access::Read : Access::Write});
  } else if (value.is_call()) {
    add_named_bytes(module, function, instruction, footprint);
    if (!footprint.parts.empty()) return;
    const Summary summary = summaries.of_call(function, instruction);
    add_what_attributes_allow(module, summary, function, instruction, footprint);
  }
}

}  // namespace rootwalk::passes
