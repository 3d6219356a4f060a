// Probes: making a use of a stale address fault, where it would otherwise go unnoticed.
//
// To compare an old address, or to give it to the kernel, touches no memory in the program, so the
// runtime's guard would never see it. Nor can we refuse the program, since the address may be old
// only on a path that is never taken. So a byte is loaded through it just before the use:
//
//     %area = lshr i64 %old, 44
//     %is_heap = icmp eq i64 %area, 3
//     %target = select i1 %is_heap, ptr (%old as a pointer), ptr @this_function
//     load volatile i8, ptr %target           ; faults if %old is stale
//     %same = icmp eq i64 %old, %new          ; the use
//
// On some paths the value may be null or a number. Then the function's own code is read instead.
#include <initializer_list>
#include <vector>

#include "ir/edit.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Our runtime takes the heap's addresses from 0x3000'0000'0000 up to 0x4000'0000'0000; see
// runtime/heap/space.cpp. Another collector is unlikely to, and then a probe does nothing.
constexpr int bits_within_heap = 44;
constexpr int bits_above_for_heap = 3;

void create_probe(Module& module, Function& function, Use use, std::vector<Insertion>& created) {
  const ValueId old = function.operands(use.user)[use.operand];
  const auto add = [&](Opcode opcode, TypeId type, std::initializer_list<ValueId> operands) {
    Value value = standing_for(function[old], opcode, type, Suffix::Probe);
    value.position = function[use.user].position;
    value.is_volatile = opcode == Opcode::Load;
    created.push_back({function.create(value, {operands.begin(), operands.size()}), use.user});
    return created.back().instruction;
  };
  const auto number = [&](int value) { return module.number(types::i64, value); };

  const bool is_integer = function[old].type == types::i64;
  const ValueId bits = is_integer ? old : add(Opcode::PtrToInt, types::i64, {old});
  const ValueId area = add(Opcode::LShr, types::i64, {bits, number(bits_within_heap)});
  const ValueId is_heap = add(Opcode::ICmp, types::i1, {area, number(bits_above_for_heap)});
  function[is_heap].predicate = Predicate::Eq;
  const ValueId pointer = is_integer ? add(Opcode::IntToPtr, types::pointer, {old}) : old;
  const ValueId harmless = module.address_of(function.global);
  add(Opcode::Load, types::i8, {add(Opcode::Select, types::pointer, {is_heap, pointer, harmless})});
}

}  // namespace

bool can_be_probed(TypeId type) { return type == types::i64 || type == types::pointer; }

void insert_probes(Module& module, const Probes& probes) {
  for (auto next = probes.begin(); next != probes.end();) {
    const FunctionId id = next->first.function;
    std::vector<Insertion> created;
    for (; next != probes.end() && next->first.function == id; ++next) {
      create_probe(module, module.functions[id], {next->first.value, next->second}, created);
    }
    insert_instructions(module.functions[id], created);
  }
}

}  // namespace rootwalk::passes
