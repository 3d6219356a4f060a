#include "passes/memory_writes.h"

#include <algorithm>
#include <string_view>

#include "ir/pointer_flow.h"
#include "passes/basics/queries.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// The library has no barriers, so its caller needs one. The last rows are libatomic's, which clang
// calls for an object that is too large or too loosely aligned for an instruction.
// clang-format off
constexpr std::pair<std::string_view, WrittenRange> library_movers[] = {
    {"memcpy", {1, {3}}},        {"memmove", {1, {3}}},       {"mempcpy", {1, {3}}},
    {"__memcpy_chk", {1, {3}}},  {"__memmove_chk", {1, {3}}}, {"__mempcpy_chk", {1, {3}}},
    {"wmemcpy", {1, {3}, 4}},    {"wmemmove", {1, {3}, 4}},   {"wmempcpy", {1, {3}, 4}},
    {"__mempcpy", {1, {3}}},     {"memccpy", {1, {4}}},       {"bcopy", {2, {3}}},
    {"qsort", {1, {2, 3}}},      {"qsort_r", {1, {2, 3}}},
    {"pthread_join", {2, {}, 8}},
    {"__atomic_load", {3, {1}}},             {"__atomic_store", {2, {1}}},
    {"__atomic_exchange", {2, {1}}},         {"__atomic_exchange", {4, {1}}},
    {"__atomic_compare_exchange", {2, {1}}}, {"__atomic_compare_exchange", {3, {1}}},
    {"__atomic_store_8", {1, {}, 8}},        {"__atomic_exchange_8", {1, {}, 8}},
    {"__atomic_compare_exchange_8", {1, {}, 8}}, {"__atomic_compare_exchange_8", {2, {}, 8}},
};
// clang-format on

// A language's own `qsort` may take anything.
bool fits_range(const Module& module, const Function& function, ValueId call, WrittenRange range) {
  const auto is = [&](std::uint32_t operand, TypeKind kind) {
    return operand <= function.call(call).argument_count &&
           module.types[module.type_of(function, function.operands(call)[operand])].kind == kind;
  };
  return is(range.address, TypeKind::Pointer) &&
         std::ranges::all_of(range.factors, [&](std::uint32_t factor) {
           return factor == 0 || is(factor, TypeKind::Integer);
         });
}

// The values that may hold some bits of an object's address: pointers, whatever comes from memory
// or from another function, and all that is computed from those by more than comparing them.
Table<ValueId, bool> find_address_bits(const Module& module, const Function& function) {
  Table<ValueId, bool> may_hold(function.values.size());
  std::vector<ValueId> pending;
  const auto mark = [&](ValueId value) {
    if (!may_hold[value]) pending.push_back(value);
    may_hold[value] = true;
  };
  for (const ValueId value : function.values.ids()) {
    if (!function[value].block && !function.is_parameter(value)) continue;
    const Type& type = module.types[module.types.lane_type(function[value].type)];
    const FlowKind how = pointer_flow(module, function, value).how;
    if (type.kind == TypeKind::Pointer || type.holds_references || how == FlowKind::Source ||
        how == FlowKind::CallResult) {
      mark(value);
    }
  }
  const Groups<Use> uses = find_uses(function, [](ValueId) { return true; });
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    for (const Use use : uses[value.index]) {
      if (pointer_flow(module, function, use.user).how != FlowKind::None) mark(use.user);
    }
  }
  return may_hold;
}

bool is_floating_arithmetic(const Module& module, const Function& function, ValueId value) {
  return module.types[module.types.lane_type(function[value].type)].is_floating() &&
         pointer_flow(module, function, value).how == FlowKind::Scrambled;
}

}  // namespace

MemoryWrites::MemoryWrites(const Module& module) : module_(module) {
  for (const auto& [name, range] : library_movers) {
    const GlobalId global = module.find_global(name);
    if (global && !module.globals[global].is_defined()) movers_.emplace_back(global, range);
  }
}

std::vector<MemoryWrite> MemoryWrites::in(const Function& function) const {
  const Table<ValueId, bool> may_hold_address = find_address_bits(module_, function);
  std::vector<MemoryWrite> writes;
  const auto add = [&](ValueId id, std::uint32_t address, ValueId value) {
    steps::Stored stored = steps::Stored::Anything;
    if (value.is_constant()) {
      stored = steps::Stored::Constant;
    } else if (!may_hold_address[value] || is_floating_arithmetic(module_, function, value)) {
      stored = steps::Stored::Number;
    }
    const std::uint64_t bytes = module_.types[module_.type_of(function, value)].size;
    writes.push_back({id, {.address = address, .bytes = bytes}, stored});
  };
  for (const BlockId block : function.layout) {
    for (const ValueId id : function.blocks[block].instructions) {
      const std::span<const ValueId> operands = function.operands(id);
      const Opcode opcode = function[id].opcode;
      if (opcode == Opcode::Store) {
        add(id, 1, operands[0]);
      } else if (opcode == Opcode::CmpXchg || opcode == Opcode::AtomicRmw) {
        // An update such as `add` stores something made of what was there, which is its result.
        const bool replaces = opcode == Opcode::CmpXchg || function[id].update == Update::Exchange;
        add(id, 0, replaces ? operands.back() : id);
      } else if (intrinsic_of(module_, function, id) == Intrinsic::GcWrite) {
        add(id, 3, operands[1]);
      } else if (function[id].is_call()) {
        add_call(function, id, writes);
      }
    }
  }
  return writes;
}

void MemoryWrites::add_call(const Function& function, ValueId call,
                            std::vector<MemoryWrite>& writes) const {
  const auto add = [&](WrittenRange range) {
    if (fits_range(module_, function, call, range)) writes.push_back({call, range});
  };
  if (info(intrinsic_of(module_, function, call)).memory == IntrinsicMemory::Copies) add({1, {3}});

  // What we compile has its own barriers. But a call through a pointer may reach the library, and a
  // function that is only declared may be plain C, which fills in a struct that it returns.
  const Call& details = function.call(call);
  const GlobalId callee = direct_callee(module_, function, call);
  const bool can_guess = !details.is_always_jump();
  for (const auto& [mover, range] : movers_) {
    const bool has_its_type = details.signature == module_.globals[mover].type;
    if (callee ? callee == mover : can_guess && has_its_type) add(range);
  }
  if (!can_guess || (callee && module_.globals[callee].is_defined())) return;
  for (const AttributeListId list :
       {details.attributes, declared_attributes(module_, function, call)}) {
    const Attributes first = module_.attribute_lists[list].parameter(0);
    if (!first.has(Attribute::StructReturn) || !first.pointee) continue;
    return add({.address = 1, .bytes = module_.types[first.pointee].size});
  }
}

}  // namespace rootwalk::passes
