// Questions that several passes ask of a function, and that the IR keeps no answer to.
//
// A value has no list of its uses, and a gc.relocate doesn't name what it relocates. Most passes
// never ask, so the IR isn't made to keep such things up to date. A pass that does ask works the
// answer out here, in at most one walk over the function.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "ir/module.h"

namespace rootwalk::passes {

// One value among all the functions of a module. A ValueId means something only within its own
// function, so an analysis that follows calls needs both.
struct Site {
  ir::FunctionId function;
  ir::ValueId value;

  auto operator<=>(const Site&) const = default;
};

// ---- Instructions and their uses ----

// Lets a pass skip the many functions that don't concern it.
inline bool has_instruction(const ir::Function& function, ir::Opcode opcode) {
  return std::ranges::any_of(function.values, [&](const ir::Value& value) {
    return value.opcode == opcode && value.block;
  });
}

// The instructions for which `is_wanted` is true, in layout order.
template <class Predicate>
std::vector<ir::ValueId> find_instructions(const ir::Function& function, Predicate is_wanted) {
  std::vector<ir::ValueId> found;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId instruction : function.blocks[block].instructions) {
      if (is_wanted(instruction)) found.push_back(instruction);
    }
  }
  return found;
}

// By a bundle or, in a statepoint, by its flags.
inline bool asks_for_transition(const ir::Call& call) {
  return call.has_transition || (call.flags & ir::gc_transition_flag) != 0;
}

// An `atomicrmw` or a `cmpxchg` is a load and a store in one.
constexpr bool is_exchange(ir::Opcode opcode) {
  return opcode == ir::Opcode::AtomicRmw || opcode == ir::Opcode::CmpXchg;
}
constexpr bool loads(ir::Opcode opcode) {
  return opcode == ir::Opcode::Load || is_exchange(opcode);
}
constexpr bool stores(ir::Opcode opcode) {
  return opcode == ir::Opcode::Store || is_exchange(opcode);
}

// The address of an instruction that `loads` or `stores`, and the value of one that `stores`.
inline ir::ValueId accessed_address(const ir::Function& function, ir::ValueId access) {
  return function.operands(access)[function[access].opcode == ir::Opcode::Store ? 1 : 0];
}
inline const ir::ValueId& stored_value(const ir::Function& function, ir::ValueId store) {
  const std::span<const ir::ValueId> operands = function.operands(store);
  return function[store].opcode == ir::Opcode::Store ? operands.front() : operands.back();
}

// One operand of an instruction.
struct Use {
  ir::ValueId user;
  std::uint32_t operand = 0;
};

// The uses of each local value for which `is_wanted` is true, by the value's index.
template <class Predicate>
Groups<Use> find_uses(const ir::Function& function, Predicate is_wanted) {
  std::vector<Groups<Use>::Entry> entries;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId user : function.blocks[block].instructions) {
      const std::span<const ir::ValueId> operands = function.operands(user);
      for (std::uint32_t i = 0; i < operands.size(); ++i) {
        if (operands[i].is_local() && is_wanted(operands[i])) {
          entries.emplace_back(operands[i].index, Use{user, i});
        }
      }
    }
  }
  return {function.values.size(), entries};
}

// ---- Relocated pairs ----

// What a gc.relocate relocates. It has only a token and two indices, so here the base is %obj and
// the derived pointer is %field:
//
//     %token = statepoint @f() ["gc-live"(%obj, %field)]
//     %field.relocated = gc.relocate %token, 0, 1
//
// All three members are absent if the token is no statepoint's, as in some code that never runs.
struct RelocatedPair {
  ir::ValueId statepoint;
  ir::ValueId base;
  ir::ValueId derived;
};

// Finds the pair of each gc.relocate in a function. It costs nothing until it is first asked, as
// most functions have no relocates.
class RelocatedPairs {
 public:
  explicit RelocatedPairs(const ir::Function& function) : function_(function) {}

  RelocatedPair of(ir::ValueId relocate) const {
    if (statepoints_.empty()) statepoints_ = statepoints_of_tokens(function_);
    const ir::ValueId token = function_.operands(relocate)[0];
    if (!token.is_local() || !statepoints_[token]) return {};
    const std::span<const ir::ValueId> live = function_.call_operands(statepoints_[token]).live;
    return {statepoints_[token], live[function_[relocate].base_index],
            live[function_[relocate].derived_index]};
  }

 private:
  const ir::Function& function_;
  mutable Table<ir::ValueId, ir::ValueId> statepoints_;
};

// ---- The edges that can be taken ----

// The blocks that can really run after this one: `br i1 false, label %a, label %b` leads only to
// %b. Front ends leave such branches behind, and what lies in %a is no reason for a poll or a
// warning.
std::span<const ir::BlockId> feasible_successors(const ir::Module& module,
                                                 const ir::Function& function, ir::BlockId block);

// The control flow graph with only those edges, each listed once. Node i is BlockId{i}.
ir::Graph feasible_graph(const ir::Module& module, const ir::Function& function);

// ---- Where a pointer points, as far as its function's own address arithmetic shows ----
//
//     %row  = getelementptr [4 x i64], ptr %table, i64 %i
//     %item = getelementptr i64, ptr %row, i64 2
//
// `%item` is 16 bytes past its *anchor*, `%row`, and somewhere in its *object*, `%table`. If two
// locations have the same anchor, their offsets and sizes tell whether they overlap. If not, all
// that can be asked is whether their objects may be the same.

// What an address is counted from: a global or a value.
struct Anchor {
  ir::GlobalId global;
  ir::ValueId value;

  explicit operator bool() const { return global || value; }
  auto operator<=>(const Anchor&) const = default;
};

struct MemoryLocation {
  Anchor anchor;  // The address is `anchor + offset`.
  std::uint64_t offset = 0;
  Anchor object;  // Where the arithmetic starts. Absent if the chain is too long to follow.
  // If absent, the location may be anywhere in the object, even before the address.
  std::optional<std::uint64_t> size;
  ir::AnnotationsId annotations;  // The metadata of the load or store.

  // Whether `offset` is counted from the object itself.
  bool has_constant_offset() const { return anchor == object; }
  bool is_object_itself() const { return has_constant_offset() && offset == 0; }
};

// Whether an instruction gives a pointer into the same object as its first operand.
constexpr bool is_address_arithmetic(ir::Opcode opcode) {
  return opcode == ir::Opcode::GetElementPtr || opcode == ir::Opcode::BitCast;
}

// Where a pointer points. The result has no size.
MemoryLocation locate(const ir::Module& module, const ir::Function& function, ir::ValueId pointer);

// The bytes that a load reads, or a store writes.
MemoryLocation location_of(const ir::Module& module, const ir::Function& function,
                           ir::ValueId load_or_store);

}  // namespace rootwalk::passes
