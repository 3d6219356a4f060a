#include "verify/demands.h"

#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "verify/transfer.h"

namespace rootwalk::verify {
namespace {

using machine::BlockId;
using machine::Opcode;

// Carries demands up through the function until all are met.
class DemandFlow {
 public:
  DemandFlow(const Code& code, const Safepoints& safepoints, const Provenance& provenance)
      : code_(code),
        function_(code.function),
        transfer_(code, safepoints, provenance, demands_),
        blocks_(function_.blocks.size()) {
    for (std::uint32_t rank = 0; rank < code.order().size(); ++rank) {
      const BlockId block = code.order()[rank];
      blocks_[block].rank = rank;
      const std::span<const machine::VirtualId> parameters = function_.parameters(block);
      for (std::uint32_t i = 0; i < parameters.size(); ++i) {
        parameter_indices_.emplace(std::pair(block, parameters[i]), i);
      }
    }
  }

  // Proves the demands that all the instructions make.
  void prove_uses() {
    for (const BlockId block : code_.order()) worklist_.insert(blocks_[block].rank);
    run();
  }

  // Why a reference may be stale at one of its uses, or nothing if it is current on every path. The
  // uses must be proved first.
  std::optional<RootError> find_staleness(const machine::Operand& operand, Point use) {
    journal_.clear();
    try {
      demands_.clear();
      demands_.add(transfer_.demand_for(operand, use, /*is_current=*/true));
      walk_up(use, {}, Uses::Skip);
      run();
      return std::nullopt;
    } catch (const RootError& error) {
      // What was passed on by then is not proved after all.
      for (const auto& entry : journal_) passed_.erase(entry);
      for (const std::uint32_t rank : std::exchange(worklist_, {})) {
        BlockState& block = blocks_[code_.order()[rank]];
        block.at_end.clear();
        block.at_call.clear();
      }
      return error;
    }
  }

 private:
  struct BlockState {
    std::uint32_t rank = 0;  // In reverse postorder.
    Uses uses = Uses::Add;   // Until it has been walked once.
    // Demands from its successors that haven't been carried through it yet.
    std::vector<Demand> at_end;
    std::vector<Demand> at_call;
  };
  // The demands that each block has been given: at its end (false), or at its call (true).
  using Passed = std::set<std::tuple<BlockId, bool, Demand::Key>>;

  // Later blocks first, so that most blocks are walked once.
  void run() {
    while (!worklist_.empty()) {
      const auto last = std::prev(worklist_.end());
      const BlockId block = code_.order()[*last];
      worklist_.erase(last);
      BlockState& state = blocks_[block];
      demands_.clear();
      for (const Demand& demand : std::exchange(state.at_end, {})) demands_.add(demand);
      const Point end{block, function_.blocks[block].instructions.count};
      walk_up(end, std::exchange(state.at_call, {}), std::exchange(state.uses, Uses::Skip));
    }
  }

  // From just above `point` to the top of its block, and over the edges into it.
  void walk_up(Point point, const std::vector<Demand>& at_call, Uses uses) {
    while (point.index > 0) {
      --point.index;
      if (demands_.empty() && at_call.empty() && uses == Uses::Skip) return;
      const machine::Instruction& instruction = code_.at(point);
      const bool unwinds =
          instruction.opcode == Opcode::Call && function_.calls[instruction.call].landing_pad;
      transfer_.step(point, unwinds ? at_call : std::span<const Demand>{}, uses);
    }
    for (const auto& [place, demand] : demands_) {
      if (point.block == machine::entry_block && !is_incoming_argument(demand)) {
        transfer_.refute(demand, Fault::NeverWritten, {});
      }
      for (const IncomingEdge& incoming : code_.edges_into(point.block)) pass(incoming, demand);
    }
  }

  bool is_incoming_argument(const Demand& demand) const {
    if (!demand.name.value) return false;
    const machine::Virtual& value = function_.virtuals[demand.name.value];
    return value.slot && function_.frame.slots[value.slot].kind == machine::SlotKind::Incoming &&
           slot_of(function_.frame, value) == demand.place;
  }

  // Hands a demand to a predecessor, unless that has had it before.
  void pass(const IncomingEdge& incoming, Demand demand) {
    const auto parameter = parameter_indices_.find({incoming.edge->target, demand.name.value});
    if (parameter != parameter_indices_.end()) {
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
  std::map<std::pair<BlockId, machine::VirtualId>, std::uint32_t> parameter_indices_;
  std::set<std::uint32_t> worklist_;  // Of ranks.
  Passed passed_;
  std::vector<Passed::iterator> journal_;  // What find_staleness may have to take back.
};

bool compares_references(const Code& code, const Provenance& provenance, Point point) {
  const machine::Instruction& instruction = code.at(point);
  const std::span<const machine::Operand> operands = code.function.operands(instruction);
  return instruction.opcode == Opcode::Compare && !instruction.has_memory() &&
         operands.size() == 2 && provenance.may_move(operands[0].value) &&
         provenance.may_move(operands[1].value);
}

}  // namespace

void check_demands(const Code& code, const Safepoints& safepoints, const Provenance& provenance) {
  DemandFlow flow(code, safepoints, provenance);
  flow.prove_uses();

  // Two references may be compared if both are current or both are stale.
  for (const BlockId block : code.order()) {
    for (const Point point : code.points_of(block)) {
      if (!compares_references(code, provenance, point)) continue;
      const std::span<const machine::Operand> operands = code.function.operands(code.at(point));
      const std::optional<RootError> left = flow.find_staleness(operands[0], point);
      const std::optional<RootError> right = flow.find_staleness(operands[1], point);
      if (left && !right) code.fail(left->failure());
      if (right && !left) code.fail(right->failure());
    }
  }
}

}  // namespace rootwalk::verify
