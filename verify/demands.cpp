// Three parts: a demand; what one instruction does to the demands that flow up through it
// (Transfer); and the flow through the whole function (DemandFlow). demands.h gives the rules.
#include "verify/demands.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace rootwalk::verify {
namespace {

using machine::BlockId;
using machine::Opcode;
using machine::Operand;
using machine::Recipe;
using machine::Register;
using machine::Role;

// A move copies at least 4 bytes, as a narrower value is kept zero-extended to that size.
constexpr std::uint32_t least_move_size = 4;

// A value in a root slot has no virtual register to give its size. A reference takes a word, and
// anything else at least a byte.
constexpr std::uint8_t size_in_slot(bool is_reference) { return is_reference ? 8 : 1; }

// "This place holds this value."
struct Demand {
  Storage place;
  Name name;
  std::uint8_t size = 8;    // How many bytes matter.
  bool is_current = false;  // And it must not be stale.

  // Only messages read the rest.
  ir::ValueId wanted;  // What the use asked for.
  Point use;
  Point safepoint;  // The last one that the demand has come up through.
  bool is_on_unwind_edge = false;

  // Two demands with one key ask for the same thing, whoever made them.
  using Key = std::tuple<Storage, machine::VirtualId, ir::ValueId, std::uint8_t, bool>;
  Key key() const {
    return {place, name.value, name.value ? ir::ValueId{} : name.origin, size, is_current};
  }
};

class DemandSet {
 public:
  // Of two equal demands the newer is kept, as its use is the first to be reached.
  void add(const Demand& demand) {
    auto [entry, end] = demands_.equal_range(demand.place);
    while (entry != end && entry->second.key() != demand.key()) ++entry;
    if (entry != end) {
      entry->second = demand;
    } else {
      demands_.emplace(demand.place, demand);
    }
  }

  // Removes the demands on a register, or on any of `size` bytes of memory.
  std::vector<Demand> take(Storage place, std::uint32_t size = 1) {
    // A demand that starts below the place may still reach into it.
    constexpr int largest_demand = 16;
    auto entry = demands_.lower_bound(place + (1 - largest_demand));
    std::vector<Demand> taken;
    while (entry != demands_.end() && entry->first < place + size) {
      const Demand& demand = entry->second;
      const bool overlaps = place < demand.place + demand.size;
      if (overlaps) taken.push_back(demand);
      entry = overlaps ? demands_.erase(entry) : std::next(entry);
    }
    return taken;
  }

  auto begin() { return demands_.begin(); }
  auto end() { return demands_.end(); }
  bool empty() const { return demands_.empty(); }
  void clear() { demands_.clear(); }

 private:
  std::multimap<Storage, Demand> demands_;
};

// Whether an instruction adds its own demands. It need do so only the first time that it is passed.
enum class Uses : std::uint8_t { Add, Skip };

// What `list_demands` is to find.
struct Inquiry {
  const std::set<ir::ValueId>& calls;
  std::vector<Failure>& kept;
};

class Transfer {
 public:
  Transfer(const Code& code, const Safepoints& safepoints, const Provenance& provenance,
           DemandSet& demands, const Inquiry* inquiry)
      : code_(code),
        function_(code.function),
        safepoints_(safepoints),
        provenance_(provenance),
        demands_(demands),
        inquiry_(inquiry) {}

  // Turns the demands after an instruction into those before it. `unwinding` are those of a call's
  // landing pad.
  void step(Point point, std::span<const Demand> unwinding, Uses uses) {
    point_ = point;
    instruction_ = &code_.at(point);
    operands_ = function_.operands(*instruction_);

    // What allocation added demands nothing of its own. It only passes demands on to its source.
    const Opcode opcode = instruction_->opcode;
    const std::optional<Storage> memory = code_.frame_operand(*instruction_);
    const auto reg = [&](std::size_t operand) { return in_register(operands_[operand].reg); };
    const auto size = [&] { return std::uint32_t{function_.virtuals[operands_[0].value].size}; };
    if (opcode == Opcode::Move) return carry(reg(0), reg(1), std::max(size(), least_move_size));
    if (opcode == Opcode::Spill && memory) return carry(*memory, reg(0), instruction_->size);
    if (opcode == Opcode::Reload && memory) return carry(reg(0), *memory, size());
    if (opcode == Opcode::Materialize) return materialize();

    // Going backward, an instruction's writes come before its reads.
    cross_writes(memory);
    if (opcode == Opcode::Call) cross_call(unwinding, uses);
    if (uses == Uses::Add) add_uses();
  }

  Demand demand_for(const Operand& operand, Point use, bool is_current) const {
    const machine::Virtual& value = function_.virtuals[operand.value];
    return {.place = in_register(operand.reg),
            .name = {operand.value},
            .size = value.size,
            .is_current = is_current && provenance_.may_move(operand.value),
            .wanted = value.origin,
            .use = use};
  }

  // The same demand, but for a value that the demanded one is made from.
  Demand renamed(Demand demand, machine::VirtualId value) const {
    demand.name = {value};
    demand.is_current = demand.is_current && provenance_.may_move(value);
    // A register's upper bytes are zero or don't matter. In memory, all that will be loaded do.
    if (!demand.place.is_memory) {
      demand.size = std::min(demand.size, function_.virtuals[value].size);
    }
    return demand;
  }

  [[noreturn]] void refute(const Demand& demand, Fault fault, Point culprit,
                           ir::ValueId other = {}) const {
    code_.fail({.fault = fault,
                .value = demand.wanted,
                .other = other,
                .place = demand.place,
                .use = demand.use,
                .culprit = culprit,
                .safepoint = demand.safepoint,
                .is_on_unwind_edge = demand.is_on_unwind_edge});
  }

 private:
  // Writes.

  void cross_writes(std::optional<Storage> memory) {
    const Opcode opcode = instruction_->opcode;
    bool has_result = false;
    for (const Operand& operand : operands_) {
      if (operand.role != Role::Result) break;
      define(operand);
      has_result = true;
    }
    if (memory && opcode == Opcode::Store) {
      store(*memory);
    } else if (memory && !has_result && info(opcode).has(machine::OpcodeInfo::writes_memory)) {
      destroy(*memory, instruction_->size);
    }
    for (const Register reg : info(opcode).clobbers) destroy(in_register(reg));
  }

  // A move, spill or reload: what is demanded of `to` is now demanded of `from`.
  void carry(Storage to, Storage from, std::uint32_t size) {
    for (Demand demand : demands_.take(to, size)) {
      if (demand.place != to || demand.size > size) refute(demand, Fault::Destroyed, point_);
      // A demand with no virtual register is on a root slot, which only selection may write.
      if (!demand.name.value) {
        refute(demand, Fault::WrongValue, point_, function_.virtuals[operands_[0].value].origin);
      }
      demand.place = from;
      // A reload extends what it reads, so each byte of a narrow value's slot matters.
      if (from.is_memory && demand.size < least_move_size) {
        demand.size = std::min(size, least_move_size);
      }
      demands_.add(renamed(demand, demand.name.value));
    }
  }

  // Whether the demand is for a constant that the recipe makes, in the bytes that matter.
  bool is_made_by(const Demand& demand, const Recipe& recipe) const {
    const Recipe& wanted = function_.virtuals[demand.name.value].recipe;
    const auto is_bits = [](const Recipe& constant) {
      return constant.kind == Recipe::Kind::Number || constant.kind == Recipe::Kind::Literal;
    };
    const auto bits = [&](const Recipe& constant) {
      const std::uint64_t all =
          constant.kind == Recipe::Kind::Literal ? function_.literals[constant.id] : constant.value;
      return all << (64 - 8 * std::min<unsigned>(demand.size, 8));
    };
    if (is_bits(wanted) && is_bits(recipe)) return bits(wanted) == bits(recipe);
    return wanted.kind != Recipe::Kind::None && wanted.kind == recipe.kind &&
           wanted.id == recipe.id && wanted.value == recipe.value;
  }

  void materialize() {
    const machine::Virtual& constant = function_.virtuals[operands_[0].value];
    for (const Demand& demand : demands_.take(in_register(operands_[0].reg))) {
      if (!is_made_by(demand, constant.recipe)) {
        refute(demand, Fault::WrongValue, point_, constant.origin);
      }
    }
  }

  void store_immediate(Storage to) {
    const std::uint32_t size = instruction_->size;
    const Recipe number{Recipe::Kind::Number, 0, instruction_->immediate};
    for (const Demand& demand : demands_.take(to, size)) {
      const bool is_met = !demand.name.value ||
                          (demand.place == to && demand.size <= size && is_made_by(demand, number));
      if (!is_met) refute(demand, Fault::Destroyed, point_);
    }
  }

  void store(Storage to) {
    if (instruction_->has_immediate) return store_immediate(to);
    const std::uint32_t size = instruction_->size;
    const Operand& source = operands_[0];
    const machine::Virtual& stored = function_.virtuals[source.value];
    for (Demand demand : demands_.take(to, size)) {
      const bool is_covered = to <= demand.place && demand.place + demand.size <= to + size;
      if (!is_covered || !code_.has_root_slot_operand(*instruction_)) {
        refute(demand, Fault::Destroyed, point_);
      }
      if (!demand.name.value &&
          code_.aliases.are_surely_distinct(demand.name.origin, stored.origin)) {
        refute(demand, Fault::WrongValue, point_, stored.origin);
      }
      demand.place = in_register(source.reg);
      demands_.add(renamed(demand, demand.name.value ? demand.name.value : source.value));
    }
  }

  // A copy leaves its source's value in the register too, under both names.
  void copy(const Operand& result, const Operand& source) {
    const machine::Virtual& defined = function_.virtuals[result.value];
    for (Demand demand : demands_.take(in_register(result.reg))) {
      const bool is_for_result = demand.name.value == result.value;
      const bool is_cut_short = result.reg != source.reg && demand.size > defined.size;
      if (!is_for_result && is_cut_short) refute(demand, Fault::WrongValue, point_, defined.origin);
      demand.place = in_register(source.reg);
      demands_.add(is_for_result ? renamed(demand, source.value) : demand);
    }
  }

  void define(const Operand& result) {
    if (instruction_->opcode == Opcode::Copy) return copy(result, operands_[1]);
    const machine::Virtual& defined = function_.virtuals[result.value];
    for (Demand demand : demands_.take(in_register(result.reg))) {
      if (demand.name.value != result.value) {
        refute(demand, Fault::WrongValue, point_, defined.origin);
      }
      if (instruction_->opcode == Opcode::Load && code_.has_root_slot_operand(*instruction_)) {
        // This is how selection gets a relocated value, so the slot must hold it.
        demand.place = code_.frame_operand(*instruction_).value_or(Storage{});
        demand.name = {.origin = defined.origin};
        demand.size = size_in_slot(defined.is_reference);
        demands_.add(demand);
      } else if (demand.is_current && code_.derives_reference(*instruction_)) {
        for (const Operand& input : operands_.subspan(1)) {
          if (!provenance_.may_move(input.value)) continue;
          demand.place = in_register(input.reg);
          demand.wanted = function_.virtuals[input.value].origin;
          demands_.add(renamed(demand, input.value));
        }
      }
    }
  }

  void destroy(Storage place, std::uint32_t size = 1) {
    for (const Demand& demand : demands_.take(place, size)) {
      refute(demand, Fault::Destroyed, point_);
    }
  }

  // Calls.

  void cross_call(std::span<const Demand> unwinding, Uses uses) {
    const Safepoint& safepoint = safepoints_[instruction_->call];
    // For the message, note by which edge each demand reaches a safepoint.
    if (safepoint.may_collect) {
      for (auto& [place, demand] : demands_) demand.is_on_unwind_edge = false;
    }
    for (Demand demand : unwinding) {
      if (safepoint.may_collect) demand.is_on_unwind_edge = true;
      demands_.add(demand);
    }

    // The runtime reads a record while the call is under way, and perhaps after a collection.
    if (uses == Uses::Add) {
      demand_pairs(safepoint, /*is_current=*/false);
      if (!safepoint.is_live_in) demand_deopt_values(safepoint);
    }

    if (inquiry_ && inquiry_->calls.contains(instruction_->origin)) {
      for (const auto& [place, demand] : demands_) {
        if (!safepoint.updates(place)) inquiry_->kept.push_back(left_behind(safepoint, demand));
      }
    } else if (!inquiry_ && safepoint.may_collect) {
      for (auto& [place, demand] : demands_) cross_collection(safepoint, demand);
    }
    const machine::RegisterSet preserved = preserved_by(function_.calls[instruction_->call]);
    for (const Register reg : machine::all_registers - preserved) destroy(in_register(reg));
    if (function_.frame.outgoing_bytes != 0) {
      destroy(in_memory(Register::Rsp, 0), function_.frame.outgoing_bytes);
    }

    // The collector follows each base that it is given, so all must be current as the call begins.
    if (uses == Uses::Add) {
      demand_pairs(safepoint, /*is_current=*/true);
      demand_deopt_values(safepoint);
    }
  }

  void cross_collection(const Safepoint& safepoint, Demand& demand) const {
    demand.safepoint = point_;
    const machine::VirtualId value = demand.name.value;
    if (safepoint.updates(demand.place)) {
      const bool is_number = value && !function_.virtuals[value].is_reference &&
                             !function_.virtuals[value].is_constant();
      if (is_number) refute(demand, Fault::MovedNumber, point_);
      return;
    }
    if (demand.is_current) code_.fail(left_behind(safepoint, demand));
  }

  // The input's value, before any cast: selection makes no code for one, and forgets which it has.
  ir::ValueId as_written(ir::ValueId value) const {
    const ir::Function& function = code_.ir_function;
    while (function[function[value].origin].opcode == ir::Opcode::BitCast &&
           function.operands(function[value].origin)[0].is_local()) {
      value = function.operands(function[value].origin)[0];
    }
    return function[value].origin;
  }

  // The collector doesn't update the demand's place. Does the record have the value somewhere else?
  Failure left_behind(const Safepoint& safepoint, const Demand& demand) const {
    const machine::VirtualId value = demand.name.value;
    const ir::ValueId origin = value ? function_.virtuals[value].origin : demand.name.origin;
    const auto recorded = std::ranges::find_if(safepoint.pairs, [&](const Pair& pair) {
      const Name name = pair.derived.name;
      return (value && name.value == value) || (code_.aliases.connect(name.origin, origin) &&
                                                as_written(name.origin) == as_written(origin));
    });
    const bool is_elsewhere = recorded != safepoint.pairs.end();
    return {.fault = is_elsewhere ? Fault::StaleCopy : Fault::MissingRoot,
            .function = function_.origin,
            .value = demand.wanted,
            .other = origin,
            .place = demand.place,
            .other_place = is_elsewhere ? recorded->derived.place : Storage{},
            .use = demand.use,
            .culprit = point_,
            .safepoint = point_,
            .is_on_unwind_edge = demand.is_on_unwind_edge};
  }

  void demand_pairs(const Safepoint& safepoint, bool is_current) {
    for (const Pair& pair : safepoint.pairs) {
      demand_claim(pair.base, is_current);
      demand_claim(pair.derived, is_current);
    }
  }

  void demand_deopt_values(const Safepoint& safepoint) {
    // Only a function that uses statepoints promises anything about its references.
    const bool is_current = code_.ir_function.uses_statepoints();
    for (const Claim& claim : safepoint.deopt) demand_claim(claim, is_current);
  }

  void demand_claim(const Claim& claim, bool is_current) {
    if (claim.is_constant) return;
    const auto [value, origin] = claim.name;
    const bool may_move =
        value ? provenance_.may_move(value) : claim.is_reference && origin.is_local();
    demands_.add({.place = claim.place,
                  .name = claim.name,
                  .size = value ? function_.virtuals[value].size : size_in_slot(claim.is_reference),
                  .is_current = is_current && may_move,
                  .wanted = origin,
                  .use = point_,
                  .safepoint = point_});
  }

  // Reads.

  void add_uses() {
    // These don't look at a reference's object. Comparisons in registers are judged in
    // check_demands; what comes from memory is current, so what is compared with it must be too.
    const Opcode opcode = instruction_->opcode;
    const bool uses_root_slot = code_.has_root_slot_operand(*instruction_);
    const bool accepts_stale = (opcode == Opcode::Compare && !instruction_->has_memory()) ||
                               (opcode == Opcode::Store && uses_root_slot) ||
                               opcode == Opcode::Test || code_.derives_reference(*instruction_);
    if (uses_root_slot && opcode != Opcode::Store && opcode != Opcode::Load &&
        opcode != Opcode::Lea) {
      // Selection has folded the load of a relocated value into its user.
      demands_.add({.place = code_.frame_operand(*instruction_).value_or(Storage{}),
                    .size = 1,
                    .is_current = true,
                    .use = point_});
    }
    for (const Operand& operand : operands_) {
      if (operand.role == Role::Result || is_recorded(operand)) continue;
      const bool is_dereferenced = is_address(operand) && opcode != Opcode::Lea;
      demands_.add(demand_for(operand, point_, is_dereferenced || !accepts_stale));
    }
  }

  const Code& code_;
  const machine::Function& function_;
  const Safepoints& safepoints_;
  const Provenance& provenance_;
  DemandSet& demands_;
  const Inquiry* inquiry_;

  // The instruction that is being passed.
  Point point_;
  const machine::Instruction* instruction_ = nullptr;
  std::span<const machine::Operand> operands_;
};

// Carries demands up through the function until all are met.
class DemandFlow {
 public:
  DemandFlow(const Code& code, const Safepoints& safepoints, const Provenance& provenance,
             const Inquiry* inquiry = nullptr)
      : code_(code),
        function_(code.function),
        transfer_(code, safepoints, provenance, demands_, inquiry),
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

void list_demands(const Code& code, const Safepoints& safepoints, const Provenance& provenance,
                  const std::set<ir::ValueId>& calls, std::vector<Failure>& kept) {
  const Inquiry inquiry{calls, kept};
  DemandFlow(code, safepoints, provenance, &inquiry).prove_uses();
}

}  // namespace rootwalk::verify
