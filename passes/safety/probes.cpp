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
//     call i64 @write(i32 1, ptr (%old as a pointer), i64 8)      ; the use
//
// On some paths the value may be null or a number. Then the function's own code is read instead.
//
// Two old addresses from the same space still give the right difference. So before a subtraction or
// a comparison, the byte is loaded only if the other operand is in the heap too, and far enough
// away to be in another space.
#include <initializer_list>
#include <vector>

#include "ir/edit.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Our runtime takes the heap's addresses from 0x3000'0000'0000 up to 0x4000'0000'0000, and leaves
// 64 MiB between spaces; see runtime/heap/space.cpp. Another collector is unlikely to use those
// addresses, and then a probe does nothing.
constexpr int bits_within_heap = 44;
constexpr int bits_above_for_heap = 3;
constexpr int gap_between_spaces = 64 << 20;

void create_probe(Module& module, Function& function, Use use, const runtime::ValueFormat& format,
                  std::vector<Insertion>& created) {
  const ValueId old = function.operands(use.user)[use.operand];
  const auto add = [&](Opcode opcode, TypeId type, std::initializer_list<ValueId> operands) {
    Value value = standing_for(function[old], opcode, type, Suffix::Probe);
    value.position = function[use.user].position;
    value.is_volatile = opcode == Opcode::Load;
    created.push_back({function.create(value, {operands.begin(), operands.size()}), use.user});
    return created.back().instruction;
  };
  const auto number = [&](std::int64_t value) { return module.number(types::i64, value); };

  const auto compare = [&](ValueId value, Predicate predicate, std::int64_t constant) {
    const ValueId result = add(Opcode::ICmp, types::i1, {value, number(constant)});
    function[result].predicate = predicate;
    return result;
  };
  const bool is_integer = function[old].type == types::i64;
  const auto bits_of = [&](ValueId address) {
    return is_integer ? address : add(Opcode::PtrToInt, types::i64, {address});
  };
  const auto is_in_heap = [&](ValueId bits) {
    const ValueId area = add(Opcode::LShr, types::i64, {bits, number(bits_within_heap)});
    return compare(area, Predicate::Eq, bits_above_for_heap);
  };

  const ValueId bits = bits_of(old);
  ValueId must_load = is_in_heap(bits);
  if (function[use.user].opcode == Opcode::Sub || function[use.user].opcode == Opcode::ICmp) {
    // A plain pointer is never a number, but an integer may be one, whatever its upper bits say.
    if (is_integer && format.number_mask != 0) {
      const ValueId tag = add(Opcode::And, types::i64, {bits, number(format.number_mask)});
      const ValueId is_address = compare(tag, Predicate::Ne, format.number_pattern);
      must_load = add(Opcode::And, types::i1, {must_load, is_address});
    }
    const ValueId other = bits_of(function.operands(use.user)[1 - use.operand]);
    // One unsigned comparison tells whether the difference is outside -gap to gap.
    const ValueId difference = add(Opcode::Sub, types::i64, {bits, other});
    const ValueId biased = add(Opcode::Add, types::i64, {difference, number(gap_between_spaces)});
    const ValueId is_far = compare(biased, Predicate::Ugt, 2 * gap_between_spaces);
    must_load = add(Opcode::And, types::i1, {must_load, is_far});
    must_load = add(Opcode::And, types::i1, {must_load, is_in_heap(other)});
  }
  const ValueId pointer = is_integer ? add(Opcode::IntToPtr, types::pointer, {old}) : old;
  const ValueId harmless = module.address_of(function.global);
  add(Opcode::Load, types::i8,
      {add(Opcode::Select, types::pointer, {must_load, pointer, harmless})});
}

}  // namespace

bool can_be_probed(TypeId type) { return type == types::i64 || type == types::pointer; }

void insert_probes(Module& module, const Probes& probes, const runtime::ValueFormat& format) {
  for (auto next = probes.begin(); next != probes.end();) {
    const FunctionId id = next->first.function;
    std::vector<Insertion> created;
    for (; next != probes.end() && next->first.function == id; ++next) {
      create_probe(module, module.functions[id], {next->first.value, next->second}, format,
                   created);
    }
    insert_instructions(module.functions[id], created);
  }
}

}  // namespace rootwalk::passes
