#include "verify/demands.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "verify/transfer.h"

namespace rootwalk::verify {
namespace {

using machine::BlockId;
using machine::Opcode;

// Carries demands up through the function until all are met.
class Flow {
 public:
  Flow(const Code& code, const Safepoints& safepoints, const Provenance& provenance)
      : code_(code),
        function_(code.function),
        transfer_(code, safepoints, provenance, demands_),
        blocks_(function_.blocks.size()) {
    for (std::uint32_t rank = 0; rank < code.order().size(); ++rank) {
      const BlockId block = code.order()[rank];
      blocks_[block].rank = rank;
      const std::span<const machine::VirtualId> parameters = function_.parameters(block);
      for (std::uint32_t i = 0; i < parameters.size(); ++i) {
        parameter_places_.emplace(std::pair(block, parameters[i]), i);
      }
    }
  }

  // Proves the demands that all the instructions make.
  void prove_uses() {
    for (BlockState& block : blocks_) block.has_unproved_uses = true;
    for (const BlockId block : code_.order()) worklist_.insert(blocks_[block].rank);
    run();
  }

  // Whether a reference is current on every path to one of its uses. The uses must be proved.
  std::optional<RootError> find_staleness(const machine::Operand& operand, Point use) {
    journal_.clear();
    try {
      demands_.clear();
      demands_.add(transfer_.demand_for(operand, use, /*is_current=*/true));
      walk_up(use, {}, /*adds_uses=*/false);
      run();
      return std::nullopt;
    } catch (const RootError& error) {
      // What was passed on by then is not proved after all.
      for (const auto& entry : journal_) passed_.erase(entry);
      for (const std::uint32_t rank : std::exchange(worklist_, {})) {
        BlockState& block = blocks_[code_.order()[rank]];
        block.at_end.clear(), block.at_call.clear();
      }
      return error;
    }
  }

 private:
  struct BlockState {
    std::uint32_t rank = 0;
    bool has_unproved_uses = false;
    // Demands from its successors that haven't been carried through it yet.
    std::vector<Demand> at_end;
    std::vector<Demand> at_call;
  };
  using Passed = std::set<std::tuple<BlockId, bool, decltype(Demand{}.key())>>;

  // Later blocks first, so that most blocks are walked once.
  void run() {
    while (!worklist_.empty()) {
      const BlockId block = code_.order()[worklist_.extract(std::prev(worklist_.end())).value()];
      BlockState& state = blocks_[block];
      demands_.clear();
      for (const Demand& demand : std::exchange(state.at_end, {})) demands_.add(demand);
      walk_up({block, function_.blocks[block].instructions.count}, std::exchange(state.at_call, {}),
              std::exchange(state.has_unproved_uses, false));
    }
  }

  // From just above `point` to the top of its block, and over the edges into it.
  void walk_up(Point point, const std::vector<Demand>& at_call, bool adds_uses) {
    while (point.place-- > 0) {
      if (demands_.empty() && at_call.empty() && !adds_uses) return;
      const machine::Instruction& instruction = function_.instructions(point.block)[point.place];
      const bool unwinds =
          instruction.opcode == Opcode::Call && function_.calls[instruction.call].landing_pad;
      transfer_.step(point, unwinds ? at_call : std::span<const Demand>{}, adds_uses);
    }
    for (const auto& [place, demand] : demands_) {
      if (point.block == machine::entry_block && !is_incoming_argument(demand)) {
        transfer_.refute(demand, Fault::NeverWritten, {});
      }
      for (const IncomingEdge& incoming : code_.edges_into(point.block)) pass(incoming, demand);
    }
  }

  bool is_incoming_argument(const Demand& demand) const {
    const machine::SlotId slot =
        demand.name.value ? function_.virtuals[demand.name.value].slot : machine::SlotId{};
    return slot && function_.frame.slots[slot].kind == machine::SlotKind::Incoming &&
           in_slot(function_.frame, slot) + function_.virtuals[demand.name.value].slot_offset ==
               demand.place;
  }

  void pass(const IncomingEdge& incoming, Demand demand) {
    const auto parameter = parameter_places_.find({incoming.edge->target, demand.name.value});
    if (parameter != parameter_places_.end()) {
      demand = transfer_.renamed(demand, function_.arguments(*incoming.edge)[parameter->second]);
    }
    const auto [entry, is_new] = passed_.emplace(incoming.from, incoming.is_unwind, demand.key());
    if (!is_new) return;
    journal_.push_back(entry);
    BlockState& state = blocks_[incoming.from];
    (incoming.is_unwind ? state.at_call : state.at_end).push_back(demand);
    worklist_.insert(state.rank);
  }

  const Code& code_;
  const machine::Function& function_;
  DemandSet demands_;
  Transfer transfer_;
  Table<BlockId, BlockState> blocks_;
  // By block too, since allocation may copy a block that returns.
  std::map<std::pair<BlockId, machine::VirtualId>, std::uint32_t> parameter_places_;
  std::set<std::uint32_t> worklist_;  // Of ranks.
  Passed passed_;
  std::vector<Passed::iterator> journal_;
};

}  // namespace

void check_demands(const Code& code, const Safepoints& safepoints, const Provenance& provenance) {
  Flow flow(code, safepoints, provenance);
  flow.prove_uses();

  // Two references may be compared if both are current or both are stale.
  for (const BlockId block : code.order()) {
    Point point{block, 0};
    for (const machine::Instruction& instruction : code.function.instructions(block)) {
      const std::span<const machine::Operand> operands = code.function.operands(instruction);
      if (instruction.opcode == Opcode::Compare && !instruction.has_memory() &&
          operands.size() == 2 && provenance.may_move(operands[0].value) &&
          provenance.may_move(operands[1].value)) {
        const std::optional<RootError> left = flow.find_staleness(operands[0], point);
        const std::optional<RootError> right = flow.find_staleness(operands[1], point);
        if (left.has_value() != right.has_value()) code.fail((left ? left : right)->failure());
      }
      ++point.place;
    }
  }
}

}  // namespace rootwalk::verify
