// Instruction selection as the rest of the compiler sees it: the options and steps that it is
// given, and the account that it gives of what it decided. context.h tells how it works.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/containers.h"
#include "ir/function.h"
#include "ir/machine.h"
#include "isel/steps/previous_slot.h"
#include "isel/steps/register_roots.h"
#include "isel/steps/relocation_record.h"
#include "isel/steps/slot_assignment.h"

namespace rootwalk::isel {

enum class SelectorKind : std::uint8_t { Dag, Fast };

enum class SlotPolicy : std::uint8_t {
  Fresh,  // A new slot for each value at each statepoint.
  Llvm,   // A pool of slots, and a search for the one that a value is already in.
  Home,   // One slot for a value and all its relocations.
};

// As `--spill-slots` spells it.
constexpr std::optional<std::string_view> slot_policy_row(SlotPolicy policy) {
  switch (policy) {
    case SlotPolicy::Fresh: return "fresh";
    case SlotPolicy::Llvm: return "llvm";
    case SlotPolicy::Home: return "home";
  }
  return std::nullopt;
}

inline constexpr EnumTable<slot_policy_row> slot_policies;

struct Options {
  SelectorKind selector = SelectorKind::Dag;
  SlotPolicy slots = SlotPolicy::Home;
  std::uint32_t gc_registers = 0;      // References per statepoint that may stay in registers.
  bool deopt_registers = false;        // Deopt values may too.
  bool landing_pad_registers = false;  // So may references that a landing pad uses.
};

// The taught algorithms, which an exercise or a sabotage may replace.
struct Steps {
  decltype(&steps::choose_register_roots) choose_register_roots = steps::choose_register_roots;
  decltype(&steps::assign_fresh_slots) assign_fresh_slots = steps::assign_fresh_slots;
  decltype(&steps::assign_pooled_slots) assign_pooled_slots = steps::assign_pooled_slots;
  decltype(&steps::assign_home_slots) assign_home_slots = steps::assign_home_slots;
  decltype(&steps::find_previous_slot) find_previous_slot = steps::find_previous_slot;
  decltype(&steps::choose_relocation_record) choose_relocation_record =
      steps::choose_relocation_record;

  bool operator==(const Steps&) const = default;
};

// The account: plain data for pictures and explanations. Value ids are those of the IR function
// that selection was given.

// A copy of one DAG, without its dead nodes. A node's inputs are indices into the same list.
struct DagPicture {
  enum class EdgeKind : std::uint8_t {
    Value,
    Chain,  // Orders side effects.
    Glue,   // Nothing may come between the two nodes.
  };
  struct Input {
    std::uint32_t node = 0;
    std::uint32_t result = 0;  // Always 0, since each result of a call is a node of its own.
    EdgeKind kind = EdgeKind::Value;
  };
  struct Node {
    std::string operation;  // `add`, `load`, `STATEPOINT`, `CopyFromReg`
    std::string detail;     // `8`, `@f`, `v3`, `[base + 16]`, `ne`
    std::string type;       // Of its result: `i64`, `ref`; empty if it has none.
    bool is_reference = false;
    bool is_statepoint = false;
    ir::ValueId origin;
    bool is_partial = false;  // It is a step towards its origin's value, and not that value.
    std::vector<Input> inputs;
    std::vector<std::string> folded;  // The operations that selection folded into it.
    std::uint32_t place = no_index;   // Among the scheduled instructions, if it is one.
  };
  std::vector<Node> nodes;  // The last is the root.
};

// One use of a rule of the combiner.
struct Combination {
  ir::ValueId origin;
  std::string_view rule;  // `x * 2^n is x << n`
};

// One DAG: a whole block, or under the fast selector, an instruction that it declined.
struct DagAccount {
  ir::BlockId block;
  DagPicture combined;
  DagPicture selected;
  std::vector<Combination> combinations;
  std::uint32_t shared_nodes = 0;  // Nodes that were asked for again, and reused.
};

// Where a statepoint keeps a value that it records.
enum class Placement : std::uint8_t {
  Constant,      // In the record itself.
  FrameAddress,  // An alloca's address, which the record gives as a register and an offset.
  Slot,          // Stored before the statepoint, and loaded after it.
  Home,          // Lives in its slot, which the allocator writes once and reads where it must.
  Register,      // Left to the allocator, which keeps it in a register if it can.
};

// Why a value is stored before a statepoint, or why it need not be.
enum class StoreReason : std::uint8_t {
  NeedsNoSlot,
  NewSlot,         // The policy never reuses one.
  NoPreviousSlot,  // The search found no slot that holds it.
  FirstVisitHome,  // The store to its home is counted here. The allocator decides where it goes.
  FoundPreviousSlot,
  AlreadyHome,
};

constexpr bool is_stored(StoreReason reason) {
  switch (reason) {
    case StoreReason::NewSlot:
    case StoreReason::NoPreviousSlot:
    case StoreReason::FirstVisitHome: return true;
    case StoreReason::NeedsNoSlot:
    case StoreReason::FoundPreviousSlot:
    case StoreReason::AlreadyHome: return false;
  }
  return false;
}

// Where one value is during one statepoint.
struct PlacedValue {
  ir::ValueId value;
  bool is_root = false;  // The collector updates it. Otherwise it is only deopt state.
  Placement placement = Placement::Constant;
  StoreReason reason = StoreReason::NeedsNoSlot;
  std::uint32_t slot = no_index;  // The policy's numbering, from 0.
};

// What one slot policy makes of a function.
struct SlotsAccount {
  struct Statepoint {
    ir::ValueId call;
    std::vector<PlacedValue> values;
  };
  std::vector<Statepoint> statepoints;  // In reverse postorder.
  std::vector<std::uint32_t> slot_sizes;
};

// The relocation record of one gc.relocate.
struct RelocationAccount {
  ir::ValueId relocate;
  ir::ValueId statepoint;  // Also the origin of the machine Call that has the record.
  ir::ValueId base;        // These two are the origins of a pair in that record.
  ir::ValueId derived;
  steps::RecordKind kind = steps::RecordKind::NoRelocation;
  machine::SlotId slot;                 // For a spill slot.
  machine::VirtualId virtual_register;  // For a result or a virtual register.
};

// Why a call marked `tail` or `musttail` did or didn't become a jump.
struct TailCallAccount {
  ir::ValueId call;
  bool is_tail_call = false;
  std::string_view reason;
};

struct Account {
  bool has_replaced_step = false;  // By a sabotage, or by a learner's answer.
  std::vector<DagAccount> dags;
  SlotPolicy policy = SlotPolicy::Home;
  // What each policy would do, indexed by SlotPolicy.
  std::array<SlotsAccount, slot_policies.size()> slots;
  std::vector<machine::SlotId> frame_slots;  // For each slot of the chosen policy.
  std::vector<RelocationAccount> relocations;
  std::vector<TailCallAccount> tail_calls;
};

// Totals over the functions selected so far.
struct Statistics {
  std::uint64_t statepoints = 0;
  std::uint64_t slots = 0;
  std::uint64_t stores_made = 0;  // Of recorded values, as the slot policy counts them.
  std::uint64_t stores_saved = 0;
  std::uint64_t tail_calls = 0;
  std::uint64_t fast_selected = 0;  // IR instructions.
  std::uint64_t fast_declined = 0;
};

}  // namespace rootwalk::isel
