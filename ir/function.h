// A function's body: blocks of instructions in SSA form.
//
// An instruction *is* the value that it defines, so there is one struct for both, and a parameter
// is one more opcode. `%sum = add i64 %a, 1` is a Value whose operands are the id of `%a` and the
// id of a constant. The lists of operands and of targets are kept by the function, end to end.
//
// A pass edits a function by adding values and changing the blocks' lists. Removed values and
// blocks keep their entries, so that an id from the input means the same thing in every later
// stage.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/attribute.h"
#include "ir/containers.h"
#include "ir/diagnostic.h"
#include "ir/opcode.h"
#include "ir/type.h"

namespace rootwalk::ir {

using BlockId = Id<struct BlockTag>;
using CallId = Id<struct CallTag>;
using NameId = Id<struct NameTag>;
using GlobalId = Id<struct GlobalTag>;
using AnnotationsId = Id<struct AnnotationsTag>;

// A parameter or instruction of the function at hand, or (with the top bit set) a constant of
// the module. Only the first kind may index a Table<ValueId, T>.
struct ValueId {
  static constexpr std::uint32_t constant_bit = 1U << 31;
  std::uint32_t index = no_index;

  constexpr bool is_local() const { return index < constant_bit; }
  constexpr bool is_constant() const { return index >= constant_bit && index != no_index; }
  constexpr explicit operator bool() const { return index != no_index; }
  constexpr auto operator<=>(const ValueId&) const = default;
};

// What a pass appends to the name that it gives a new value or block: `%obj.relocated`.
enum class Suffix : std::uint8_t {
  None,
  Token,
  Base,
  Relocated,
  Merged,  // A phi of a value and its relocations.
  Recomputed,
  Field,  // A part of a split struct or array.
  Cell,   // The address of a reference in the frame.
  Edge,
  Poll,
  Probe,  // Part of a test of whether an address is stale.
};

// Numbered as in the stack map.
enum class CallingConvention : std::uint8_t { C = 0, Fast = 8, Cold = 9, Tail = 18, Kernel = 71 };

// `tail` is usually only a hint. But in a call from one `tailcc` function to another, with a `ret`
// of the result next, it demands a jump as `musttail` does. The parser marks such a call
// Guaranteed.
enum class TailMarker : std::uint8_t { None, Tail, MustTail, NoTail, Guaranteed };

// The ids that LLVM uses if the input gives none: for a statepoint, and for a plain call that has a
// "deopt" bundle.
inline constexpr std::uint64_t default_statepoint_id = 0xABCDEF00;
inline constexpr std::uint64_t default_deopt_bundle_id = 0xABCDEF0F;
// The bits of a statepoint's flags.
inline constexpr std::uint32_t gc_transition_flag = 1;
inline constexpr std::uint32_t deopt_live_in_flag = 2;

// What a call or invoke has besides its operands, which are: the callee, the arguments, the
// "deopt" values, the "gc-transition" values and the "gc-live" values.
//
// A statepoint is a call with `is_statepoint` set and type `token`. Its signature, attributes and
// arguments are those of the wrapped call; only the text format knows of gc.statepoint's own.
//
// The values that `llvm.experimental.stackmap` and `patchpoint` record are written as their last
// arguments. Here they are "deopt" values without a bundle, so `has_deopt` is false.
struct Call {
  TypeId signature;
  AttributeListId attributes = no_attributes;
  CallingConvention convention = CallingConvention::C;
  TailMarker tail = TailMarker::None;
  bool has_deopt = false;  // A bundle may be present and empty.
  bool has_transition = false;
  std::uint32_t argument_count = 0;
  std::uint32_t deopt_count = 0;
  std::uint32_t transition_count = 0;

  bool is_statepoint = false;
  std::uint32_t flags = 0;
  std::uint32_t patch_bytes = 0;
  std::uint64_t id = 0;

  // Then the caller's frame is gone before the callee runs, so the call is no safepoint.
  bool is_always_jump() const {
    return tail == TailMarker::MustTail || tail == TailMarker::Guaranteed;
  }
};

struct Value {
  Opcode opcode = Opcode::Unreachable;
  Predicate predicate = Predicate::Eq;              // ICmp, FCmp.
  Ordering ordering = Ordering::NotAtomic;          // Load, Store, Fence, AtomicRmw, CmpXchg.
  Ordering failure_ordering = Ordering::NotAtomic;  // CmpXchg, for when it stores nothing.
  Update update = Update::Exchange;                 // AtomicRmw.
  std::uint8_t log2_alignment = 0;                  // Always filled in, if its row has `align`.
  bool is_volatile : 1 = false;
  bool no_signed_wrap : 1 = false;
  bool no_unsigned_wrap : 1 = false;
  bool exact : 1 = false;
  bool in_bounds : 1 = false;
  bool disjoint : 1 = false;
  bool is_cleanup : 1 = false;  // LandingPad.
  // It is the base that the rewrite made for `origin`, or is in that base's family.
  bool is_added_base : 1 = false;
  Suffix suffix = Suffix::None;
  NameId name;  // As written, so `%5` has the name "5". May be absent.
  TypeId type = types::void_type;
  BlockId block;  // Absent for a parameter, and for an instruction that was removed.
  Range operands;
  Range targets;
  TypeId element_type;  // What an Alloca holds; what a GetElementPtr indexes.
  CallId call;          // Call, Invoke.
  AnnotationsId annotations;
  std::uint32_t base_index = 0;  // GcRelocate: indices into the statepoint's "gc-live" list.
  std::uint32_t derived_index = 0;
  Position position;
  ValueId origin;  // The value of the input that this one stands for; at first, itself.

  std::uint64_t alignment() const { return std::uint64_t{1} << log2_alignment; }
  Form form() const { return info(opcode).form; }
  bool is_call() const { return opcode == Opcode::Call || opcode == Opcode::Invoke; }
  bool is_terminator() const { return info(opcode).has(OpcodeInfo::terminator); }
};

// A call's operands by their roles.
struct CallOperands {
  ValueId callee;
  std::span<const ValueId> arguments;
  std::span<const ValueId> deopt;
  std::span<const ValueId> transition;
  std::span<const ValueId> live;
};

struct Block {
  NameId name;
  Suffix suffix = Suffix::None;
  Position position;
  std::vector<ValueId> instructions;  // Phis first and a terminator last; empty once removed.
};

inline constexpr BlockId entry_block{0};

// "From here on, this variable of the user's source has this value." See variables.h.
struct Assignment {
  VariablePart variable;
  ValueId value;         // Absent if it is no value of the function.
  Position position;     // Absent for a phi, which is assigned where it stands.
  bool is_read = false;  // Then the variable is only read here, and `value` is absent.
};

struct Function {
  GlobalId global;      // Its name, signature and attributes.
  std::string gc;       // The strategy after `gc`, or empty.
  ValueId personality;  // A constant, if there is one.

  std::uint32_t parameter_count = 0;  // Parameter i is ValueId{i}.
  Table<ValueId, Value> values;
  Table<BlockId, Block> blocks;
  std::vector<BlockId> layout;  // The blocks that exist, in printing order.
  Table<CallId, Call> calls;
  Pool<ValueId> operand_pool;
  Pool<BlockId> target_pool;

  // Both are empty without debug information, and the table may be shorter than `values`.
  Table<ValueId, VariablePart> variables;
  std::vector<Assignment> assignments;

  bool uses_statepoints() const { return gc == "statepoint-example" || gc == "coreclr"; }
  bool uses_shadow_stack() const { return gc == "shadow-stack"; }

  // References and spans are invalidated by `create`.
  Value& operator[](ValueId id) { return values[id]; }
  const Value& operator[](ValueId id) const { return values[id]; }
  std::span<ValueId> operands(ValueId id) { return operand_pool[values[id].operands]; }
  std::span<const ValueId> operands(ValueId id) const { return operand_pool[values[id].operands]; }
  std::span<BlockId> targets(ValueId id) { return target_pool[values[id].targets]; }
  std::span<const BlockId> targets(ValueId id) const { return target_pool[values[id].targets]; }

  IdRange<ValueId> parameters() const { return {parameter_count}; }
  bool is_parameter(ValueId id) const { return id.index < parameter_count; }

  ValueId terminator(BlockId block) const { return blocks[block].instructions.back(); }
  std::span<const BlockId> successors(BlockId block) const { return targets(terminator(block)); }

  const Call& call(ValueId id) const { return calls[values[id].call]; }
  bool is_statepoint(ValueId id) const { return values[id].is_call() && call(id).is_statepoint; }
  CallOperands call_operands(ValueId id) const {
    const Call& info = call(id);
    const std::span<const ValueId> all = operands(id);
    const std::size_t deopt = 1 + info.argument_count;
    const std::size_t transition = deopt + info.deopt_count;
    return {all[0], all.subspan(1, info.argument_count), all.subspan(deopt, info.deopt_count),
            all.subspan(transition, info.transition_count),
            all.subspan(transition + info.transition_count)};
  }

  // Adds a value, which is its own origin unless it names one. The caller puts it in a block.
  ValueId create(const Value& value, std::span<const ValueId> operands = {},
                 std::span<const BlockId> targets = {}) {
    const ValueId id = values.add(value);
    Value& added = values[id];
    added.operands = operand_pool.add(operands);
    added.targets = target_pool.add(targets);
    if (!added.origin) added.origin = id;
    return id;
  }
};

// The phis that a block starts with.
inline std::span<const ValueId> phis_of(const Function& function, BlockId block) {
  const std::span<const ValueId> all = function.blocks[block].instructions;
  std::size_t count = 0;
  while (count < all.size() && function[all[count]].opcode == Opcode::Phi) ++count;
  return all.first(count);
}

}  // namespace rootwalk::ir
