#include "ir/module.h"

#include <vector>

#include "ir/bits.h"

namespace rootwalk::ir {
namespace {

std::uint64_t hash_of(const Constant& constant) {
  const std::uint64_t hash = mix(mix(0, constant.type.index), constant.low);
  return mix(mix(mix(hash, constant.high), constant.global.index), constant.relative_to.index);
}

}  // namespace

ValueId Constants::add(const Constant& constant) {
  constants_.push_back(constant);
  return ValueId{(size() - 1) | ValueId::constant_bit};
}

ValueId Constants::intern(const Constant& constant) {
  const std::uint32_t index = index_.find_or_add(
      hash_of(constant), size(), [&](std::uint32_t at) { return constants_[at] == constant; });
  return index == size() ? add(constant) : ValueId{index | ValueId::constant_bit};
}

ValueId Constants::aggregate(TypeId type, std::span<const ValueId> elements) {
  return add({.kind = ConstantKind::Aggregate, .type = type, .contents = elements_.add(elements)});
}

ValueId Constants::string(TypeId type, std::string_view bytes) {
  const Range range{static_cast<std::uint32_t>(bytes_.size()),
                    static_cast<std::uint32_t>(bytes.size())};
  bytes_ += bytes;
  return add({.kind = ConstantKind::Bytes, .type = type, .contents = range});
}

ValueId Module::number(TypeId type, std::int64_t value) {
  const std::uint32_t bits = types[type].bits;
  Constant constant{.type = type, .low = static_cast<std::uint64_t>(value) & low_mask(bits)};
  if (bits > 64 && value < 0) constant.high = low_mask(bits - 64);
  return constants.intern(constant);
}

ValueId Module::zero(TypeId type) {
  const ConstantKind kind = types[type].is_scalar() ? ConstantKind::Number : ConstantKind::Zero;
  return constants.intern({.kind = kind, .type = type});
}

ValueId Module::poison(TypeId type) {
  return constants.intern({.kind = ConstantKind::Poison, .type = type});
}

ValueId Module::address_of(GlobalId global) {
  const std::uint32_t space = globals[global].address_space;
  const TypeId type = space == 0 ? types::pointer : types.pointer(space);
  return constants.intern({.kind = ConstantKind::Address, .type = type, .global = global});
}

ValueId Module::member_of(ValueId constant, std::uint64_t index) {
  const Constant whole = constants[constant];
  const TypeId type = types.member_type(whole.type, index);
  if (whole.kind == ConstantKind::Aggregate) return constants.elements(whole)[index];
  if (whole.kind == ConstantKind::Bytes) return number(type, constants.bytes(whole)[index]);
  return whole.is_undefined() ? constants.intern({.kind = whole.kind, .type = type}) : zero(type);
}

GlobalId Module::find_global(std::string_view name) const {
  for (const GlobalId id : globals.ids()) {
    if (globals[id].name == name) return id;
  }
  return {};
}

GlobalId Module::declare_function(std::string_view name, TypeId signature) {
  if (const GlobalId found = find_global(name)) return found;
  return globals.add({.name = std::string(name),
                      .kind = GlobalKind::Function,
                      .type = signature,
                      .intrinsic = find_intrinsic(name).value_or(Intrinsic::None)});
}

std::int64_t signed_value(const Module& module, ValueId number) {
  const Constant& constant = module.constants[number];
  return sign_extend(constant.low, module.types[constant.type].bits);
}

bool call_has(const Module& module, const Function& function, ValueId call, Attribute attribute) {
  if (module.attribute_lists[function.call(call).attributes].function.has(attribute)) return true;
  const GlobalId callee = direct_callee(module, function, call);
  return callee &&
         module.attribute_lists[module.globals[callee].attributes].function.has(attribute);
}

AttributeListId declared_attributes(const Module& module, const Function& function, ValueId call) {
  const GlobalId callee = direct_callee(module, function, call);
  const bool agrees = callee && module.globals[callee].type == function.call(call).signature;
  return agrees ? module.globals[callee].attributes : no_attributes;
}

Table<GlobalId, bool> find_exposed(const Module& module) {
  Table<GlobalId, bool> is_exposed(module.globals.size());
  std::vector<ValueId> named;
  for (const GlobalId id : module.globals.ids()) {
    const Global& global = module.globals[id];
    is_exposed[id] = global.linkage != Linkage::Internal && global.linkage != Linkage::Private;
    named.push_back(global.initializer);
  }
  for (const Function& function : module.functions) {
    for (const BlockId block : function.layout) {
      for (const ValueId id : function.blocks[block].instructions) {
        const auto operands = function.operands(id).subspan(function[id].is_call() ? 1 : 0);
        named.insert(named.end(), operands.begin(), operands.end());
      }
    }
  }
  while (!named.empty()) {
    const ValueId value = named.back();
    named.pop_back();
    if (!value.is_constant()) continue;
    const Constant& constant = module.constants[value];
    if (constant.kind == ConstantKind::Address) is_exposed[constant.global] = true;
    if (constant.kind != ConstantKind::Aggregate) continue;
    const std::span<const ValueId> elements = module.constants.elements(constant);
    named.insert(named.end(), elements.begin(), elements.end());
  }
  return is_exposed;
}

std::optional<std::int64_t> constant_offset(const Module& module, TypeId indexed,
                                            std::span<const ValueId> indices) {
  std::uint64_t offset = 0;  // Unsigned, because address arithmetic wraps.
  for (std::size_t at = 0; at < indices.size(); ++at) {
    if (!is_number(module, indices[at])) return std::nullopt;
    const std::uint64_t index = signed_value(module, indices[at]);
    if (at == 0) {
      offset = index * module.types[indexed].size;
    } else {
      offset += module.types.member_offset(indexed, index);
      indexed = module.types.member_type(indexed, index);
    }
  }
  return static_cast<std::int64_t>(offset);
}

std::optional<std::int64_t> constant_offset(const Module& module, const Function& function,
                                            ValueId getelementptr) {
  return constant_offset(module, function[getelementptr].element_type,
                         function.operands(getelementptr).subspan(1));
}

Table<ValueId, ValueId> statepoints_of_tokens(const Function& function) {
  Table<ValueId, ValueId> statepoints(function.values.size());
  Table<BlockId, ValueId> last_invoke(function.blocks.size());
  Table<BlockId, std::uint32_t> invoke_count(function.blocks.size());
  for (const BlockId block : function.layout) {
    for (const ValueId id : function.blocks[block].instructions) {
      if (function.is_statepoint(id)) statepoints[id] = id;
      if (function[id].opcode != Opcode::Invoke) continue;
      const BlockId pad = function.targets(id)[1];
      last_invoke[pad] = id;
      ++invoke_count[pad];
    }
  }
  for (const BlockId block : function.layout) {
    if (invoke_count[block] != 1) continue;
    for (const ValueId id : function.blocks[block].instructions) {
      if (function[id].opcode == Opcode::LandingPad) {
        statepoints[id] = statepoints[last_invoke[block]];
      }
    }
  }
  return statepoints;
}

}  // namespace rootwalk::ir
