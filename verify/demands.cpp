// Three parts: a demand; what one effect does to a demand that flows up through it (Transfer); and
// the flow through the whole function (DemandFlow). demands.h gives the rules.
#include "verify/demands.h"

#include <algorithm>
#include <cstdint>
#include <functional>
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
  Point safepoint;     // The last one that the demand is known to have come up through.
  Point unwinds_from;  // The last call that it has reached from a landing pad.

  // Two demands with one key ask for the same thing, whoever made them. In a root slot, a pointer
  // and all its relocations are one thing.
  using Key = std::tuple<Storage, machine::VirtualId, ir::ValueId, std::uint8_t, bool>;
  Key key(const Aliases& aliases) const {
    const ir::ValueId identity = name.value ? ir::ValueId{} : aliases.identity(name.origin);
    return {place, name.value, identity, size, is_current};
  }

  bool overlaps(Storage start, std::uint32_t bytes = 1) const {
    return place < start + bytes && start < place + size;
  }
};

class Transfer {
 public:
  // What a demand becomes, and each new demand, is added to `results`.
  Transfer(const Code& code, const Safepoints& safepoints, const Provenance& provenance,
           std::vector<Demand>& results)
      : code_(code),
        function_(code.function),
        safepoints_(safepoints),
        provenance_(provenance),
        results_(results) {}

  // Says which instruction the functions below are about.
  void go_to(Point point) {
    point_ = point;
    instruction_ = &code_.at(point);
    operands_ = function_.operands(*instruction_);
  }

  // Turns a demand just after an effect into those just before it.
  void cross(const Effect& effect, Demand demand) {
    const auto is_hit = [&] { return demand.overlaps(effect.place, effect.size); };
    switch (effect.kind) {
      case Effect::Kind::Enter: break;  // DemandFlow takes it over the edges.
      case Effect::Kind::Carry:
        if (is_hit()) return carry(effect.place, demand);
        break;
      case Effect::Kind::Materialize:
        if (is_hit()) return materialize(demand);
        break;
      case Effect::Kind::Define:
        if (is_hit()) return define(demand);
        break;
      case Effect::Kind::Store:
        if (is_hit()) return store(effect.place, demand);
        break;
      case Effect::Kind::Destroy:
        if (is_hit()) refute(demand, Fault::Destroyed, point_);
        break;
      case Effect::Kind::Call:
        if ((effect.size != 0 && is_hit()) || is_in_register_that_call_destroys(demand)) {
          refute(demand, Fault::Destroyed, point_);
        }
        break;
      case Effect::Kind::Collect: cross_collection(safepoints_[instruction_->call], demand); break;
    }
    results_.push_back(demand);
  }

  // The runtime reads a record while the call is under way, and perhaps after a collection.
  void add_demands_during_call() {
    const Safepoint& safepoint = safepoints_[instruction_->call];
    demand_pairs(safepoint, /*is_current=*/false);
    if (!safepoint.is_live_in) demand_deopt_values(safepoint);
  }

  void add_demands_before() {
    // What allocation added demands nothing of its own. It only passes demands on to its source.
    if (code_.only_carries(*instruction_)) return;
    if (instruction_->opcode == Opcode::Call) {
      // The collector follows each base that it is given, so all must be current as the call
      // begins.
      demand_pairs(safepoints_[instruction_->call], /*is_current=*/true);
      demand_deopt_values(safepoints_[instruction_->call]);
    }
    demand_operands();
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
                .is_on_unwind_edge = demand.safepoint && demand.unwinds_from == demand.safepoint});
  }

  // In place of `cross`, for a collection that is not to be judged.
  void list_if_left_behind(const Demand& demand, std::vector<Failure>& kept) {
    const Safepoint& safepoint = safepoints_[instruction_->call];
    if (!safepoint.updates(demand.place)) kept.push_back(left_behind(safepoint, demand));
    results_.push_back(demand);
  }

 private:
  // Writes.

  // A move, spill or reload: what is demanded of `to` is now demanded of its source.
  void carry(Storage to, Demand demand) {
    const machine::Virtual& moved = function_.virtuals[operands_[0].value];
    const auto [from, size] = [&]() -> std::pair<Storage, std::uint32_t> {
      if (to.is_memory) return {in_register(operands_[0].reg), instruction_->size};
      if (const auto slot = code_.frame_operand(*instruction_)) return {*slot, moved.size};
      return {in_register(operands_[1].reg), std::max<std::uint32_t>(moved.size, least_move_size)};
    }();
    if (demand.place != to || demand.size > size) refute(demand, Fault::Destroyed, point_);
    // A demand with no virtual register is on a root slot, which only selection may write.
    if (!demand.name.value) refute(demand, Fault::WrongValue, point_, moved.origin);
    demand.place = from;
    // A reload extends what it reads, so each byte of a narrow value's slot matters.
    if (from.is_memory && demand.size < least_move_size) {
      demand.size = std::min(size, least_move_size);
    }
    results_.push_back(renamed(demand, demand.name.value));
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

  void materialize(const Demand& demand) const {
    const machine::Virtual& constant = function_.virtuals[operands_[0].value];
    if (!demand.name.value || !is_made_by(demand, constant.recipe)) {
      refute(demand, Fault::WrongValue, point_, constant.origin);
    }
  }

  void store_immediate(Storage to, const Demand& demand) const {
    const Recipe number{Recipe::Kind::Number, 0, instruction_->immediate};
    const bool is_met =
        !demand.name.value ||
        (demand.place == to && demand.size <= instruction_->size && is_made_by(demand, number));
    if (!is_met) refute(demand, Fault::Destroyed, point_);
  }

  void store(Storage to, Demand demand) {
    if (instruction_->has_immediate) return store_immediate(to, demand);
    const Operand& source = operands_[0];
    const machine::Virtual& stored = function_.virtuals[source.value];
    const bool is_covered =
        to <= demand.place && demand.place + demand.size <= to + instruction_->size;
    if (!is_covered || !code_.has_root_slot_operand(*instruction_)) {
      refute(demand, Fault::Destroyed, point_);
    }
    if (!demand.name.value &&
        code_.aliases.are_surely_distinct(demand.name.origin, stored.origin)) {
      refute(demand, Fault::WrongValue, point_, stored.origin);
    }
    demand.place = in_register(source.reg);
    results_.push_back(renamed(demand, demand.name.value ? demand.name.value : source.value));
  }

  // A copy leaves its source's value in the register too, under both names.
  void copy(const Operand& result, const Operand& source, Demand demand) {
    const machine::Virtual& defined = function_.virtuals[result.value];
    const bool is_for_result = demand.name.value == result.value;
    const bool is_cut_short = result.reg != source.reg && demand.size > defined.size;
    if (!is_for_result && is_cut_short) refute(demand, Fault::WrongValue, point_, defined.origin);
    demand.place = in_register(source.reg);
    results_.push_back(is_for_result ? renamed(demand, source.value) : demand);
  }

  void define(Demand demand) {
    const Operand& result = *std::ranges::find(operands_, demand.place.reg, &Operand::reg);
    if (instruction_->opcode == Opcode::Copy) return copy(result, operands_[1], demand);
    const machine::Virtual& defined = function_.virtuals[result.value];
    if (demand.name.value != result.value) {
      refute(demand, Fault::WrongValue, point_, defined.origin);
    }
    if (instruction_->opcode == Opcode::Load && code_.has_root_slot_operand(*instruction_)) {
      // This is how selection gets a relocated value, so the slot must hold it.
      demand.place = code_.frame_operand(*instruction_).value_or(Storage{});
      demand.name = {.origin = defined.origin};
      demand.size = size_in_slot(defined.is_reference);
      results_.push_back(demand);
    } else if (demand.is_current && code_.derives_reference(*instruction_)) {
      for (const Operand& input : operands_.subspan(1)) {
        if (!provenance_.may_move(input.value)) continue;
        demand.place = in_register(input.reg);
        demand.wanted = function_.virtuals[input.value].origin;
        results_.push_back(renamed(demand, input.value));
      }
    }
  }

  // Calls.

  bool is_in_register_that_call_destroys(const Demand& demand) const {
    const machine::RegisterSet destroyed =
        machine::all_registers - preserved_by(function_.calls[instruction_->call]);
    return destroyed.contains(demand.place.reg) && demand.overlaps(in_register(demand.place.reg));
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
            .is_on_unwind_edge = demand.unwinds_from == point_};
  }

  // Reads.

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
    results_.push_back(
        {.place = claim.place,
         .name = claim.name,
         .size = value ? function_.virtuals[value].size : size_in_slot(claim.is_reference),
         .is_current = is_current && may_move,
         .wanted = origin,
         .use = point_,
         .safepoint = point_});
  }

  void demand_operands() {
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
      results_.push_back({.place = code_.frame_operand(*instruction_).value_or(Storage{}),
                          .size = 1,
                          .is_current = true,
                          .use = point_});
    }
    for (const Operand& operand : operands_) {
      if (operand.role == Role::Result || is_recorded(operand)) continue;
      const bool is_dereferenced = is_address(operand) && opcode != Opcode::Lea;
      results_.push_back(demand_for(operand, point_, is_dereferenced || !accepts_stale));
    }
  }

  const Code& code_;
  const machine::Function& function_;
  const Safepoints& safepoints_;
  const Provenance& provenance_;
  std::vector<Demand>& results_;

  // The instruction that is being passed.
  Point point_;
  const machine::Instruction* instruction_ = nullptr;
  std::span<const machine::Operand> operands_;
};

// Carries demands up through the function until all are met.
class DemandFlow {
 public:
  // Given `kept`, it doesn't judge the collections, but lists what each leaves behind.
  DemandFlow(const Code& code, const Safepoints& safepoints, const Timeline& timeline,
             const Provenance& provenance, std::vector<Failure>* kept = nullptr)
      : code_(code),
        function_(code.function),
        timeline_(timeline),
        transfer_(code, safepoints, provenance, results_),
        kept_(kept),
        crossed_(timeline.size()) {}

  // Proves the demands that all the instructions make.
  void prove_uses() {
    for (Rank rank = timeline_.line().size(); rank-- > 0;) {
      const BlockId block = timeline_.line()[rank];
      for (std::uint32_t index = function_.blocks[block].instructions.count; index-- > 0;) {
        const Point point{block, index};
        if (code_.at(point).opcode == Opcode::Call) {
          run_up_to(timeline_.during(point));
          transfer_.go_to(point);
          transfer_.add_demands_during_call();
          send_results(timeline_.during(point));
        }
        run_up_to(timeline_.before(point));
        transfer_.go_to(point);
        transfer_.add_demands_before();
        send_results(timeline_.before(point));
      }
    }
    run_up_to(0);
  }

  // Why a reference may be stale at one of its uses, or nothing if it is current on every path. The
  // uses must be proved first.
  std::optional<RootError> find_staleness(const machine::Operand& operand, Point use) {
    journal_.emplace();
    try {
      send(timeline_.before(use), transfer_.demand_for(operand, use, /*is_current=*/true));
      run_up_to(0);
      return std::nullopt;
    } catch (const RootError& error) {
      // What was crossed by then is not proved after all.
      for (const auto& [effect, key] : *journal_) crossed_[effect].erase(key);
      waiting_.clear();
      results_.clear();
      return error;
    }
  }

 private:
  // Takes a demand past all that doesn't concern it, to wait at the next effect that may.
  void send(Moment from, Demand demand) {
    const Moment effect = timeline_.previous(
        from, {demand.place, demand.size, demand.name.value, demand.is_current || kept_});
    const std::optional<Moment> collection = timeline_.last_collection(from);
    if (collection > effect) demand.safepoint = timeline_[*collection].point;
    // Of two equal demands the newer is kept, as its use is the first to be reached.
    waiting_[effect][demand.key(code_.aliases)] = demand;
  }

  void send_results(Moment from) {
    for (const Demand& demand : results_) send(from, demand);
    results_.clear();
  }

  // Until no demand waits at an effect after `limit`. Later effects go first, so that most are
  // crossed once, by all their demands together.
  void run_up_to(Moment limit) {
    while (!waiting_.empty() && waiting_.begin()->first >= limit) {
      const Moment moment = waiting_.begin()->first;
      const std::vector<Demand> demands = take_new_demands(moment);
      if (demands.empty()) continue;
      const Effect& effect = timeline_[moment];
      if (effect.kind == Effect::Kind::Enter) {
        cross_edges(moment, demands);
        continue;
      }
      transfer_.go_to(effect.point);
      for (const Demand& demand : demands) {
        if (effect.kind == Effect::Kind::Collect && kept_) {
          transfer_.list_if_left_behind(demand, *kept_);
        } else {
          transfer_.cross(effect, demand);
        }
      }
      send_results(moment);
    }
  }

  std::vector<Demand> take_new_demands(Moment effect) {
    std::vector<Demand> demands;
    for (const auto& [key, demand] : waiting_[effect]) {
      if (!crossed_[effect].insert(key).second) continue;
      if (journal_) journal_->emplace_back(effect, key);
      demands.push_back(demand);
    }
    waiting_.erase(effect);
    return demands;
  }

  void cross_edges(Moment enter, std::span<const Demand> demands) {
    const BlockId block = timeline_[enter].point.block;
    for (const Demand& demand : demands) {
      if (block == machine::entry_block && !is_incoming_argument(demand)) {
        transfer_.refute(demand, Fault::NeverWritten, {});
      }
    }
    for (const IncomingEdge& incoming : code_.edges_into(block)) {
      const Moment leaving = timeline_.leaving_by(incoming);
      for (Demand demand : demands) {
        if (const auto parameter = timeline_.parameter_index(enter, demand.name.value)) {
          demand = transfer_.renamed(demand, function_.arguments(*incoming.edge)[*parameter]);
        }
        if (incoming.is_unwind) demand.unwinds_from = timeline_[leaving - 1].point;
        send(leaving, demand);
      }
    }
  }

  bool is_incoming_argument(const Demand& demand) const {
    if (!demand.name.value) return false;
    const machine::Virtual& value = function_.virtuals[demand.name.value];
    return value.slot && function_.frame.slots[value.slot].kind == machine::SlotKind::Incoming &&
           slot_of(function_.frame, value) == demand.place;
  }

  const Code& code_;
  const machine::Function& function_;
  const Timeline& timeline_;
  std::vector<Demand> results_;
  Transfer transfer_;
  std::vector<Failure>* kept_;
  std::map<Moment, std::map<Demand::Key, Demand>, std::greater<>> waiting_;  // By effect.
  std::vector<std::set<Demand::Key>> crossed_;  // The demands that each effect has been given.
  // What find_staleness may have to take back.
  std::optional<std::vector<std::pair<Moment, Demand::Key>>> journal_;
};

bool compares_references(const Code& code, const Provenance& provenance, Point point) {
  const machine::Instruction& instruction = code.at(point);
  const std::span<const machine::Operand> operands = code.function.operands(instruction);
  return instruction.opcode == Opcode::Compare && !instruction.has_memory() &&
         operands.size() == 2 && provenance.may_move(operands[0].value) &&
         provenance.may_move(operands[1].value);
}

}  // namespace

void check_demands(const Code& code, const Safepoints& safepoints, const Timeline& timeline,
                   const Provenance& provenance) {
  DemandFlow flow(code, safepoints, timeline, provenance);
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

void list_demands(const Code& code, const Safepoints& safepoints, const Timeline& timeline,
                  const Provenance& provenance, std::vector<Failure>& kept) {
  DemandFlow(code, safepoints, timeline, provenance, &kept).prove_uses();
}

}  // namespace rootwalk::verify
