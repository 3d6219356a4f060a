#include "passes/polls/trip_count.h"

#include <optional>
#include <span>
#include <utility>

#include "passes/polls/progression.h"
#include "passes/polls/value_ranges.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

constexpr int deepest_condition = 6;  // Of `and`s and `or`s within each other.

// `phi` is `start` on the first trip, and `next`, which is `phi + step`, on each later one.
struct Counter {
  ValueId phi;
  LoopId loop;
  Node latch = 0;
  ValueId start;
  ValueId next;
  Wide step = 0;
};

// A branch that goes on with a loop only if a comparison holds.
struct Test {
  Node block = 0;
  Node otherwise = 0;  // Where it goes if not.
};

class TripCounter {
 public:
  TripCounter(const Module& module, const Function& function, const Graph& graph,
              const Dominators& dominators, const Loops& loops)
      : module_(module),
        function_(function),
        dominators_(dominators),
        loops_(loops),
        ranges_(module, function, graph, dominators),
        bounds_(loops.size()) {}

  Table<LoopId, TripBound> run() {
    for (const Node block : loops_.order()) {
      const ValueId branch = function_.terminator(BlockId{block});
      if (!loops_.innermost(block) || function_[branch].opcode != Opcode::Branch) continue;
      // Either edge may be the one that stays in a loop.
      const ValueId condition = function_.operands(branch)[0];
      for (const bool outcome : {true, false}) {
        const BlockId otherwise = function_.targets(branch)[outcome ? 1 : 0];
        examine(condition, outcome, {block, otherwise.index}, deepest_condition);
      }
    }
    return std::move(bounds_);
  }

 private:
  // The test passes only if `condition` equals `outcome`. Looks for the comparisons behind that.
  void examine(ValueId condition, bool outcome, Test test, int depth) {
    if (!condition.is_local() || depth == 0) return;
    const Value& value = function_[condition];
    const std::span<const ValueId> operands = function_.operands(condition);
    const auto examine_both = [&](ValueId left, ValueId right) {
      examine(left, outcome, test, depth - 1);
      examine(right, outcome, test, depth - 1);
    };
    if (value.opcode == (outcome ? Opcode::And : Opcode::Or)) {
      examine_both(operands[0], operands[1]);
    } else if (value.opcode == Opcode::Select) {
      // `select a, b, false` is `a && b`, and `select a, true, b` is `a || b`.
      const ValueId shortcut = operands[outcome ? 2 : 1];
      if (is_number(module_, shortcut) && (module_.constants[shortcut].low != 0) != outcome) {
        examine_both(operands[0], operands[outcome ? 1 : 2]);
      }
    } else if (value.opcode == Opcode::ICmp) {
      Relation relation = relation_of(value.predicate);
      if (!outcome) relation = relation.negated();
      bound_by(operands[0], relation, operands[1], test);
      bound_by(operands[1], relation.swapped(), operands[0], test);
    }
  }

  // The test passes only if `tested` has this relation to `limit`. That bounds a loop if `tested`
  // is its counter, failing leaves it, every trip makes the test, and the limit doesn't change.
  void bound_by(ValueId tested, Relation relation, ValueId limit, Test test) {
    const std::optional<Counter> counter = find_counter(tested);
    if (!counter) return;
    const LoopId loop = counter->loop;
    const bool is_exit =
        loops_.contains(loop, test.block) && !loops_.contains(loop, test.otherwise);
    const bool is_on_every_trip = dominators_.dominates(test.block, counter->latch);
    if (!is_exit || !is_on_every_trip || !is_invariant(limit, loop)) return;

    for (const Signedness signedness : {Signedness::Unsigned, Signedness::Signed}) {
      if (!relation.can_be_read_as(signedness)) continue;
      const std::optional<Wide> trips =
          count_trips(progression(*counter, tested, limit, signedness), relation);
      if (trips && *trips < bounds_[loop].most_trips) {
        bounds_[loop] = {counter->phi, static_cast<std::uint64_t>(*trips)};
      }
    }
  }

  Progression progression(const Counter& counter, ValueId tested, ValueId limit,
                          Signedness signedness) const {
    const Node header = loops_[counter.loop].header;
    Progression result{.first = ranges_.range(counter.start, signedness, header),
                       .limit = ranges_.range(limit, signedness, header),
                       .whole = whole_range(ranges_.bits_of(tested), signedness),
                       .step = counter.step,
                       .may_wrap = may_wrap(counter, signedness)};
    if (tested == counter.next) {
      result.first = {result.first.low + result.step, result.first.high + result.step};
      if (result.may_wrap && !result.whole.contains(result.first)) result.first = result.whole;
    }
    return result;
  }

  bool may_wrap(const Counter& counter, Signedness signedness) const {
    const Value& next = function_[counter.next];
    if (signedness == Signedness::Signed) return !next.no_signed_wrap;
    // To `nuw`, adding -1 is adding a huge number, which says nothing about counting down.
    const bool goes_as_written = (next.opcode == Opcode::Add) == (counter.step > 0);
    return !(next.no_unsigned_wrap && goes_as_written);
  }

  // The counter that `tested` is, or is the next value of.
  std::optional<Counter> find_counter(ValueId tested) const {
    if (!tested.is_local() || ranges_.bits_of(tested) == 0) return std::nullopt;
    const ValueId phi = step_of(tested) != 0 ? function_.operands(tested)[0] : tested;
    if (!phi.is_local() || function_[phi].opcode != Opcode::Phi) return std::nullopt;
    const Node header = function_[phi].block.index;
    const LoopId loop = loops_.innermost(header);
    const std::span<const BlockId> sources = function_.targets(phi);
    if (!loop || loops_[loop].header != header || loops_[loop].is_irreducible) return std::nullopt;
    if (sources.size() != 2) return std::nullopt;  // It must have one way in, and one way round.

    const std::size_t back = loops_.contains(loop, sources[0].index) ? 0 : 1;
    const ValueId next = function_.operands(phi)[back];
    const Wide step = step_of(next);
    if (step == 0 || function_.operands(next)[0] != phi || (tested != phi && tested != next)) {
      return std::nullopt;
    }
    return Counter{phi, loop, sources[back].index, function_.operands(phi)[1 - back], next, step};
  }

  // The constant that an instruction adds to its first operand, or 0.
  Wide step_of(ValueId value) const {
    if (!value.is_local()) return 0;
    const Opcode opcode = function_[value].opcode;
    if (opcode != Opcode::Add && opcode != Opcode::Sub) return 0;
    const ValueId amount = function_.operands(value)[1];
    if (!is_number(module_, amount)) return 0;
    return (opcode == Opcode::Add ? 1 : -1) * Wide{signed_value(module_, amount)};
  }

  bool is_invariant(ValueId value, LoopId loop) const {
    return !value.is_local() || !function_[value].block ||
           !loops_.contains(loop, function_[value].block.index);
  }

  const Module& module_;
  const Function& function_;
  const Dominators& dominators_;
  const Loops& loops_;
  const ValueRanges ranges_;
  Table<LoopId, TripBound> bounds_;
};

}  // namespace

Table<LoopId, TripBound> bound_trip_counts(const Module& module, const Function& function,
                                           const Graph& graph, const Dominators& dominators,
                                           const Loops& loops) {
  return TripCounter(module, function, graph, dominators, loops).run();
}

}  // namespace rootwalk::passes
