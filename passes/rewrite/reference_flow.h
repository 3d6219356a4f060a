// The bridge between a function and the plain view of it that the steps take (steps/flow.h).
//
// The view has only numbers. This makes it, and keeps the way back from each number to the block,
// value or operand that it stands for. *Calls* have numbers too: their places in the list of those
// that are to become statepoints. A call is one safepoint, and an invoke is two.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"
#include "passes/steps/flow.h"

namespace rootwalk::passes {

enum class UseRole : std::uint8_t {
  Operand,
  Base,   // Just before a safepoint: the collector needs the base of each derived root.
  Deopt,  // Just after one: the runtime may read a deopt value at any time during the call.
};

// What one of the view's uses stands for.
struct UseSite {
  ir::ValueId user;
  std::uint32_t operand = 0;  // Only for the role Operand.
  UseRole role = UseRole::Operand;
};

// A safepoint's number, and a base that it uses.
using BaseUse = Groups<ir::ValueId>::Entry;

// Like the rewrite's other parts, one of these serves all functions in turn, to reuse its storage.
class ReferenceFlow {
 public:
  explicit ReferenceFlow(const ir::Module& module) : module_(module) {}

  // Numbers the blocks of a prepared function, and the calls that are to become statepoints.
  void start(const ir::Function& function, std::span<const ir::ValueId> calls);
  // Reads the instructions as they are now. References and uses are numbered afresh each time.
  void scan(std::span<const BaseUse> base_uses);

  steps::Flow view() const { return {blocks_, safepoints_, references_, uses_}; }

  // From numbers to the function.
  ir::BlockId block(std::uint32_t number) const { return ir::BlockId{order_[number]}; }
  ir::ValueId reference(std::uint32_t number) const { return reference_values_[number]; }
  const UseSite& site(std::uint32_t use) const { return sites_[use]; }
  std::span<const ir::ValueId> calls() const { return calls_; }
  std::uint32_t call_at(std::uint32_t safepoint) const { return safepoint_calls_[safepoint]; }

  // From the function to numbers. Any other local value gives no_index.
  std::uint32_t reference_number(ir::ValueId value) const { return reference_numbers_[value]; }
  std::uint32_t call_number(ir::ValueId value) const {
    return value.index < call_numbers_.size() ? call_numbers_[value] : no_index;
  }

  // The invoke among the calls that has this block for its normal block or landing pad, if any.
  ir::ValueId invoke_before(ir::BlockId block) const { return invoke_before_[block]; }

 private:
  enum class Outcome : std::uint8_t { Returns, Throws };

  void number_blocks();
  void number_calls();
  void group_phi_inputs();
  void scan_block();
  void group_uses();
  void add_safepoint(ir::ValueId call, Outcome outcome);
  void add_definition(ir::ValueId value);
  void add_use(ir::ValueId value, UseSite site);
  steps::FlowPoint here() const { return {block_, static_cast<std::uint32_t>(safepoints_.size())}; }

  const ir::Module& module_;
  const ir::Function* function_ = nullptr;

  // Set by `start`.
  std::vector<std::uint32_t> order_;
  Table<ir::BlockId, std::uint32_t> block_numbers_;
  Groups<std::uint32_t> predecessors_;
  Groups<std::uint32_t> successors_;
  std::span<const ir::ValueId> calls_;
  Table<ir::ValueId, std::uint32_t> call_numbers_;
  Table<ir::BlockId, ir::ValueId> invoke_before_;
  std::uint32_t safepoint_count_ = 0;

  // Set by `scan`: the view, and the way back from it.
  std::vector<steps::FlowBlock> blocks_;
  std::vector<steps::FlowSafepoint> safepoints_;
  std::vector<steps::FlowReference> references_;
  std::vector<steps::FlowUse> uses_;
  Groups<std::uint32_t> uses_of_;  // By reference.
  std::vector<std::uint32_t> safepoint_calls_;
  std::vector<ir::ValueId> reference_values_;
  Table<ir::ValueId, std::uint32_t> reference_numbers_;
  std::vector<UseSite> sites_;

  // Needed only on the way.
  std::uint32_t block_ = 0;     // The one being scanned.
  Groups<UseSite> phi_inputs_;  // By the block that they come from.
  Groups<ir::ValueId> bases_;   // By safepoint.
  std::vector<Groups<std::uint32_t>::Entry> entries_;
  std::vector<Groups<UseSite>::Entry> phi_entries_;
};

}  // namespace rootwalk::passes
