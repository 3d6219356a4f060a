#include "passes/atomic_copies.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/edit.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

bool is_atomic_copy(const Global& global) {
  return (global.intrinsic == Intrinsic::Memcpy || global.intrinsic == Intrinsic::Memmove) &&
         global.name.find(".element.unordered.atomic") != std::string::npos;
}

// The name of the routine that is to do this instruction's work, or "".
std::string routine_for(const Module& module, const Function& function, ValueId id) {
  const bool is_call = function[id].is_call() && function[id].block && !function.is_statepoint(id);
  const GlobalId callee = is_call ? direct_callee(module, function, id) : GlobalId{};
  if (!callee || !is_atomic_copy(module.globals[callee]) || !function.uses_statepoints() ||
      call_has(module, function, id, Attribute::GcLeaf)) {
    return "";
  }
  const std::span<const ValueId> given = function.call_operands(id).arguments;
  const auto is_reference = [&](ValueId value) {
    return module.type_of(function, value) == types::reference;
  };
  if (!std::ranges::all_of(given.first(2), is_reference)) return "";
  return fmt::format("__llvm_{}_element_unordered_atomic_safepoint_{}",
                     module.globals[callee].intrinsic == Intrinsic::Memcpy ? "memcpy" : "memmove",
                     signed_value(module, given[3]));
}

constexpr std::array routine_parameters = {types::reference, types::i64, types::reference,
                                           types::i64, types::i64};

ValueId create_intrinsic_call(Module& module, Function& function, Value call,
                              const std::string& name, std::vector<ValueId> operands) {
  std::vector<TypeId> parameters;
  parameters.reserve(operands.size());
  for (const ValueId operand : operands) parameters.push_back(module.type_of(function, operand));
  const TypeId signature = module.types.function(call.type, parameters);
  call.opcode = Opcode::Call;
  call.call = function.calls.add(
      {.signature = signature, .argument_count = static_cast<std::uint32_t>(operands.size())});
  operands.insert(operands.begin(), module.address_of(module.declare_function(name, signature)));
  return function.create(call, operands);
}

void define_routine(Module& module, const std::string& name, Position position) {
  Function body{.global = module.declare_function(
                    name, module.types.function(types::void_type, routine_parameters)),
                .parameter_count = routine_parameters.size()};
  for (const TypeId type : routine_parameters)
    body.create({.opcode = Opcode::Parameter, .type = type, .position = position});
  body.layout.push_back(body.blocks.add({.position = position}));
  const auto add = [&](ValueId id) {
    append(body, entry_block, id);
    return id;
  };
  const auto pointer = [&](std::uint32_t base) {
    return add(body.create({.opcode = Opcode::GetElementPtr,
                            .type = types::reference,
                            .element_type = types::i8,
                            .position = position},
                           std::array{ValueId{base}, ValueId{base + 1}}));
  };
  add(create_intrinsic_call(module, body, {.position = position}, "llvm.memmove.p1.p1.i64",
                            {pointer(0), pointer(2), ValueId{4}, module.zero(types::i1)}));
  add(body.create({.opcode = Opcode::Return, .position = position}));

  Global& global = module.globals[body.global];
  global.linkage = Linkage::Weak;
  global.position = position;
  global.body = module.functions.add(std::move(body));
}

}  // namespace

bool define_copy_routines(Module& module) {
  if (std::ranges::none_of(module.globals, is_atomic_copy)) return false;
  std::map<std::string, Position> routines;
  for (const Function& function : module.functions) {
    for (const ValueId id : function.values.ids()) {
      const std::string name = routine_for(module, function, id);
      if (!name.empty())
        routines.emplace(name, module.globals[direct_callee(module, function, id)].position);
    }
  }
  for (const auto& [name, position] : routines) {
    if (!module.find_global(name)) define_routine(module, name, position);
  }
  return !routines.empty();
}

void call_copy_routines(Module& module) {
  const TypeId signature = module.types.function(types::void_type, routine_parameters);
  for (Function& function : module.functions) {
    std::vector<Insertion> added;
    for (const ValueId copy : function.values.ids()) {
      const std::string name = routine_for(module, function, copy);
      if (name.empty()) continue;
      const std::vector<ValueId> old(function.operands(copy).begin(),
                                     function.operands(copy).end());
      const auto add = [&](ValueId id) {
        return added.emplace_back(Insertion{id, copy}).instruction;
      };
      const auto result = [&](TypeId type, Opcode opcode = Opcode::Call) {
        return Value{.opcode = opcode, .type = type, .position = function[copy].position};
      };

      std::vector<ValueId> operands = {module.address_of(module.declare_function(name, signature))};
      for (const ValueId pointer : {old[1], old[2]}) {
        operands.push_back(
            add(create_intrinsic_call(module, function, result(types::reference),
                                      "llvm.experimental.gc.get.pointer.base.p1.p1", {pointer})));
        operands.push_back(
            add(create_intrinsic_call(module, function, result(types::i64),
                                      "llvm.experimental.gc.get.pointer.offset.p1", {pointer})));
      }
      const bool is_narrow = module.types[module.type_of(function, old[3])].bits < 64;
      operands.push_back(
          is_narrow ? add(function.create(result(types::i64, Opcode::ZExt), std::array{old[3]}))
                    : old[3]);
      operands.insert(operands.end(), old.begin() + 5, old.end());  // Its bundles.

      function[copy].operands = function.operand_pool.add(operands);
      Call& call = function.calls[function[copy].call];
      call.signature = signature;
      call.attributes = no_attributes;
      call.argument_count = routine_parameters.size();
    }
    insert_instructions(function, added);
  }
}

}  // namespace rootwalk::passes
