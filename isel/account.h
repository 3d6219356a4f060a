// What selection decided and why, as plain data for pictures and explanations.
// Value ids are those of the IR function that selection was given.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/function.h"
#include "ir/machine.h"
#include "isel/options.h"
#include "isel/steps/relocation_record.h"

namespace rootwalk::isel {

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
  FirstVisitHome,  // The one store of the value to its home.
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
  std::vector<DagAccount> dags;
  SlotPolicy policy = SlotPolicy::Home;
  std::array<SlotsAccount, 3> slots;         // What each policy would do, indexed by SlotPolicy.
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
