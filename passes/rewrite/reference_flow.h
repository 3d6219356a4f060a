// The bridge between a function and the plain view of it that the steps take (steps/flow.h), and
// the way back from the view's numbers to the function's values.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"
#include "passes/steps/flow.h"
#include "passes/steps/liveness.h"
#include "passes/steps/relocation.h"

namespace rootwalk::passes {

enum class UseRole : std::uint8_t {
  Operand,
  Base,   // Just before a safepoint: the collector needs the base of each derived root.
  Deopt,  // Just after one: the runtime may read a deopt value at any time during the call.
};

struct UseSite {
  ir::ValueId user;
  std::uint32_t operand = 0;
  UseRole role = UseRole::Operand;
};

// Says that a safepoint, by its number, uses a base.
using BaseUse = Groups<ir::ValueId>::Entry;

// One object serves many functions in turn, to reuse its storage.
class ReferenceFlow {
 public:
  explicit ReferenceFlow(const ir::Module& module) : module_(module) {}

  // Takes a prepared function, and the calls in it that are to become statepoints.
  void start(const ir::Function& function, std::span<const ir::ValueId> calls);
  // Reads the instructions as they are now. Only blocks and safepoints keep their numbers.
  void scan(std::span<const BaseUse> base_uses);
  void find_liveness(decltype(&steps::find_liveness) step);

  steps::Flow view() const { return {blocks_, safepoints_, references_, uses_}; }
  const steps::Liveness& liveness() const { return liveness_; }
  steps::LiveSets live_sets();

  ir::BlockId block(std::uint32_t number) const { return ir::BlockId{order_[number]}; }
  ir::ValueId reference(std::uint32_t number) const { return reference_values_[number]; }
  std::uint32_t number_of(ir::ValueId local) const { return reference_numbers_[local]; }
  const UseSite& site(std::uint32_t use) const { return sites_[use]; }

  // Which of the calls given to `start` a safepoint belongs to, or an instruction is.
  std::uint32_t call_at(std::uint32_t safepoint) const { return safepoint_calls_[safepoint]; }
  std::uint32_t call_number(ir::ValueId value) const {
    return value.index < call_numbers_.size() ? call_numbers_[value] : no_index;
  }
  // The invoke, among those calls, that a block is an outcome of.
  ir::ValueId invoke_before(ir::BlockId block) const { return invoke_before_[block]; }

 private:
  using Numbers = Groups<std::uint32_t>;

  void group_phi_inputs();
  void scan_block(std::uint32_t number);
  void add_safepoint(ir::ValueId call, bool is_on_unwind_edge);
  void add_definition(ir::ValueId value);
  void add_use(ir::ValueId value, UseSite site);
  steps::FlowPoint here() const { return {block_, static_cast<std::uint32_t>(safepoints_.size())}; }
  void group_facts(std::span<const steps::LiveFact> facts, std::uint32_t places, Numbers& groups,
                   std::vector<std::span<const std::uint32_t>>& sets);

  const ir::Module& module_;
  const ir::Function* function_ = nullptr;
  std::uint32_t block_ = 0;  // The one being scanned.

  std::vector<steps::FlowBlock> blocks_;
  std::vector<steps::FlowSafepoint> safepoints_;
  std::vector<steps::FlowReference> references_;
  std::vector<steps::FlowUse> uses_;
  Numbers predecessors_, successors_, uses_of_;

  std::vector<std::uint32_t> order_;
  Table<ir::BlockId, std::uint32_t> block_numbers_;
  Table<ir::BlockId, ir::ValueId> invoke_before_;
  Table<ir::ValueId, std::uint32_t> call_numbers_;
  std::uint32_t safepoint_count_ = 0;
  std::vector<std::uint32_t> safepoint_calls_;
  std::vector<ir::ValueId> reference_values_;
  Table<ir::ValueId, std::uint32_t> reference_numbers_;
  std::vector<UseSite> sites_;
  Groups<UseSite> phi_inputs_;  // By the block that they come from.
  Groups<ir::ValueId> bases_;   // By safepoint.

  steps::Liveness liveness_;
  Numbers live_in_, across_;
  std::vector<std::span<const std::uint32_t>> live_in_sets_, across_sets_;

  std::vector<Numbers::Entry> pairs_;  // Scratch.
  std::vector<Groups<UseSite>::Entry> phi_pairs_;
};

}  // namespace rootwalk::passes
