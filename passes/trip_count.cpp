// Upper bounds on how often loops go round, so that `place-safepoints` can spare the short ones a
// poll.
//
// A *counter* is a phi in a loop's header that changes by a constant step on each trip. If every
// trip compares a counter with a limit that the loop doesn't change, and leaves when the test
// fails, then the ranges of the start and the limit bound the trips. In
//
//     for (long i = 0; i < (n & 255); i += 2)
//
// the counter starts at 0 and the limit is at most 255, so the loop goes round at most 128 times.
//
// There are three parts, each built on the one before: the arithmetic of counting, with no IR in
// it; the range that an integer in the IR can have; and the search for counters and their tests.
//
// Numbers are taken as plain integers, wide enough never to overflow. A counter that would leave
// the range of its type *wraps*.
#include "passes/place_safepoints.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

namespace rootwalk::passes {

using namespace ir;

namespace {

// ---- The arithmetic of counting ----

using Wide = __int128;  // Holds any 64-bit value, signed or not, and sums of them.

// How the bits of an integer are read.
enum class Signedness : std::uint8_t { Unsigned, Signed };

// The numbers from `low` to `high`, both included.
struct Interval {
  Wide low = 0;
  Wide high = 0;

  bool contains(Interval other) const { return low <= other.low && other.high <= high; }
  bool is_single() const { return low == high; }
  Interval negated() const { return {-high, -low}; }
};

// All that an integer of this many bits can be.
Interval whole_range(std::uint32_t bits, Signedness signedness) {
  const Wide count = Wide{1} << bits;
  if (signedness == Signedness::Signed) return {-count / 2, count / 2 - 1};
  return {0, count - 1};
}

// A comparison, as the set of outcomes in which it holds: `sle` is less or equal, and signed.
struct Relation {
  bool less = false;
  bool equal = false;
  bool greater = false;
  Signedness signedness = Signedness::Unsigned;

  Relation negated() const { return {!less, !equal, !greater, signedness}; }
  Relation swapped() const { return {greater, equal, less, signedness}; }
  // A test for equality means the same however the numbers are read.
  bool can_be_read_as(Signedness reading) const { return less == greater || reading == signedness; }
};

Relation relation_of(Predicate predicate) {
  using enum Predicate;
  const Predicate order = info(predicate).as_unsigned;
  return {.less = order == Ne || order == Ult || order == Ule,
          .equal = order == Eq || order == Ule || order == Uge,
          .greater = order == Ne || order == Ugt || order == Uge,
          .signedness = info(predicate).is_signed() ? Signedness::Signed : Signedness::Unsigned};
}

// `first`, `first + step`, ... is compared with `limit`. All of those lie in `whole`.
struct Progression {
  Interval first;
  Interval limit;
  Interval whole;
  Wide step = 0;
  bool may_wrap = true;  // False if the program has promised that it doesn't.
};

// The loop goes on while the counter differs from the limit, so it must hit that exactly.
std::optional<Wide> trips_until_equal(const Progression& counter) {
  const Wide distance = counter.limit.high - counter.first.low;
  const bool is_exact = counter.first.is_single() && counter.limit.is_single();
  const bool lands_on_it = counter.step == 1 || (is_exact && distance % counter.step == 0);
  if (lands_on_it && counter.first.high <= counter.limit.low) return distance / counter.step;
  // It may have to wrap first. An odd step then visits every value before it repeats one.
  if (counter.step % 2 != 0) return counter.whole.high - counter.whole.low;
  return std::nullopt;
}

// The loop goes on while the counter is at most `last`.
std::optional<Wide> trips_until_past(const Progression& counter, Wide last) {
  if (counter.may_wrap && last + counter.step > counter.whole.high) return std::nullopt;
  if (last < counter.first.low) return 0;
  // A counter that doesn't wrap can't go round again from the largest number.
  last = std::min(last, counter.whole.high - 1);
  return (last - counter.first.low) / counter.step + 1;
}

// At most how many times in a row `relation` holds between the counter and its limit. Nothing if
// it may hold for ever.
std::optional<Wide> count_trips(Progression counter, Relation relation) {
  // Counting down is the mirror image of counting up.
  if (counter.step < 0) {
    counter = {counter.first.negated(), counter.limit.negated(), counter.whole.negated(),
               -counter.step, counter.may_wrap};
    relation = relation.swapped();
  }
  if (relation.less && relation.greater) return trips_until_equal(counter);
  if (relation.less) {
    return trips_until_past(counter, relation.equal ? counter.limit.high : counter.limit.high - 1);
  }
  if (relation.greater) return std::nullopt;  // It moves away from the limit.
  return 1;                                   // It can equal the limit only once in a row.
}

// ---- The range of an integer ----

// How far a search goes: through operands, up the dominators, or into `and`s and `or`s.
constexpr int search_depth = 6;

// The function at hand.
struct Code {
  const Module& module;
  const Function& function;
  const Graph& graph;
  const Dominators& dominators;
  const Loops& loops;
};

Wide value_of(const Module& module, ValueId number, Signedness signedness) {
  return signedness == Signedness::Signed ? Wide{signed_value(module, number)}
                                          : Wide{module.constants[number].low};
}

// Whether the way into `to` is by one of the two edges of `from`. A back edge may lead there too.
bool is_only_entry(const Code& code, Node from, Node to) {
  const std::span<const Node> sources = code.graph.predecessors(to);
  return code.graph.successors(from).size() == 2 && sources.size() <= 2 &&
         std::ranges::all_of(sources, [&](Node source) {
           return source == from || code.dominators.dominates(to, source);
         });
}

// Narrows a range by the tests that must have passed on the way to `block`. Inside `if (n < 100)`,
// n is at most 99.
Interval narrow_by_guards(const Code& code, Interval result, ValueId value, Signedness signedness,
                          Node block) {
  for (int climbed = 0; climbed < search_depth && block != 0; ++climbed) {
    const Node below = std::exchange(block, code.dominators.immediate(block));
    const ValueId branch = code.function.terminator(BlockId{block});
    if (code.function[branch].opcode != Opcode::Branch || !is_only_entry(code, block, below)) {
      continue;
    }
    const ValueId test = code.function.operands(branch)[0];
    if (!test.is_local() || code.function[test].opcode != Opcode::ICmp) continue;
    const std::span<const ValueId> sides = code.function.operands(test);
    if (sides[0] != value || !is_number(code.module, sides[1])) continue;

    Relation relation = relation_of(code.function[test].predicate);
    if (code.function.targets(branch)[0].index != below) relation = relation.negated();
    if (!relation.can_be_read_as(signedness)) continue;
    const Wide number = value_of(code.module, sides[1], signedness);
    if (!relation.less) result.low = std::max(result.low, number);
    if (!relation.greater) result.high = std::min(result.high, number);
    if (!relation.equal && result.low == number) ++result.low;
    if (!relation.equal && result.high == number) --result.high;
  }
  return result;
}

// The width of an integer of up to 64 bits, and 0 for any other value, which has no range.
std::uint32_t bits_of(const Code& code, ValueId value) {
  const Type& type = code.module.types[code.module.type_of(code.function, value)];
  return type.kind == TypeKind::Integer && type.bits <= 64 ? type.bits : 0;
}

// The least and the most that a value can be on entering `block`. A loop's limit is often a
// narrower number that was extended, or one that was masked, or tested just before the loop.
// Nothing else is looked for.
Interval range_of(const Code& code, ValueId value, Signedness signedness, Node block,
                  int depth = search_depth) {
  const Interval whole = whole_range(bits_of(code, value), signedness);
  if (is_number(code.module, value)) {
    const Wide number = value_of(code.module, value, signedness);
    return {number, number};
  }
  if (!value.is_local() || depth == 0) return whole;

  Interval result = whole;
  const Opcode opcode = code.function[value].opcode;
  const std::span<const ValueId> operands = code.function.operands(value);
  if (opcode == Opcode::ZExt || opcode == Opcode::SExt) {
    result = range_of(code, operands[0], Signedness::Signed, block, depth - 1);
    if (opcode == Opcode::ZExt && result.low < 0) {
      result = range_of(code, operands[0], Signedness::Unsigned, block, depth - 1);
    }
  } else if (opcode == Opcode::And) {
    result = {0, range_of(code, operands[1], Signedness::Unsigned, block, depth - 1).high};
  }
  // A sign-extended negative number is no small one when it is read as unsigned.
  if (!whole.contains(result)) result = whole;
  return narrow_by_guards(code, result, value, signedness, block);
}

// ---- Counters and their tests ----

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

using Bounds = Table<LoopId, TripBound>;

// The constant that an instruction adds to its first operand, or 0.
Wide step_of(const Code& code, ValueId value) {
  if (!value.is_local()) return 0;
  const Opcode opcode = code.function[value].opcode;
  if (opcode != Opcode::Add && opcode != Opcode::Sub) return 0;
  const ValueId amount = code.function.operands(value)[1];
  if (!is_number(code.module, amount)) return 0;
  return (opcode == Opcode::Add ? 1 : -1) * Wide{signed_value(code.module, amount)};
}

// The counter whose `phi` or `next` is `tested`.
std::optional<Counter> find_counter(const Code& code, ValueId tested) {
  if (!tested.is_local() || bits_of(code, tested) == 0) return std::nullopt;
  const ValueId phi = step_of(code, tested) != 0 ? code.function.operands(tested)[0] : tested;
  if (!phi.is_local() || code.function[phi].opcode != Opcode::Phi) return std::nullopt;
  const Node header = code.function[phi].block.index;
  const LoopId loop = code.loops.innermost(header);
  const std::span<const BlockId> sources = code.function.targets(phi);
  if (!loop || code.loops[loop].header != header || code.loops[loop].is_irreducible) {
    return std::nullopt;
  }
  if (sources.size() != 2) return std::nullopt;  // It must have one way in, and one way round.

  const std::size_t back = code.loops.contains(loop, sources[0].index) ? 0 : 1;
  const ValueId next = code.function.operands(phi)[back];
  const Wide step = step_of(code, next);
  if (step == 0 || code.function.operands(next)[0] != phi || (tested != phi && tested != next)) {
    return std::nullopt;
  }
  return Counter{phi, loop, sources[back].index, code.function.operands(phi)[1 - back], next, step};
}

bool may_wrap(const Code& code, const Counter& counter, Signedness signedness) {
  const Value& next = code.function[counter.next];
  if (signedness == Signedness::Signed) return !next.no_signed_wrap;
  // To `nuw`, adding -1 is adding a huge number, which says nothing about counting down.
  const bool goes_as_written = (next.opcode == Opcode::Add) == (counter.step > 0);
  return !(next.no_unsigned_wrap && goes_as_written);
}

Progression progression(const Code& code, const Counter& counter, ValueId tested, ValueId limit,
                        Signedness signedness) {
  const Node header = code.loops[counter.loop].header;
  Progression result{.first = range_of(code, counter.start, signedness, header),
                     .limit = range_of(code, limit, signedness, header),
                     .whole = whole_range(bits_of(code, tested), signedness),
                     .step = counter.step,
                     .may_wrap = may_wrap(code, counter, signedness)};
  if (tested == counter.next) {
    result.first = {result.first.low + result.step, result.first.high + result.step};
    if (result.may_wrap && !result.whole.contains(result.first)) result.first = result.whole;
  }
  return result;
}

bool is_invariant(const Code& code, ValueId value, LoopId loop) {
  return !value.is_local() || !code.function[value].block ||
         !code.loops.contains(loop, code.function[value].block.index);
}

// The test passes only if `tested` has this relation to `limit`. That bounds a loop if `tested`
// is its counter, failing leaves it, every trip makes the test, and the limit doesn't change.
void bound_by(const Code& code, ValueId tested, Relation relation, ValueId limit, Test test,
              Bounds& bounds) {
  const std::optional<Counter> counter = find_counter(code, tested);
  if (!counter) return;
  const LoopId loop = counter->loop;
  const bool is_exit =
      code.loops.contains(loop, test.block) && !code.loops.contains(loop, test.otherwise);
  const bool is_on_every_trip = code.dominators.dominates(test.block, counter->latch);
  if (!is_exit || !is_on_every_trip || !is_invariant(code, limit, loop)) return;

  for (const Signedness signedness : {Signedness::Unsigned, Signedness::Signed}) {
    if (!relation.can_be_read_as(signedness)) continue;
    const std::optional<Wide> trips =
        count_trips(progression(code, *counter, tested, limit, signedness), relation);
    if (trips && *trips < bounds[loop].most_trips) {
      bounds[loop] = {counter->phi, static_cast<std::uint64_t>(*trips)};
    }
  }
}

// The test passes only if `condition` equals `outcome`. Looks for the comparisons behind that.
void examine(const Code& code, ValueId condition, bool outcome, Test test, int depth,
             Bounds& bounds) {
  if (!condition.is_local() || depth == 0) return;
  const Value& value = code.function[condition];
  const std::span<const ValueId> operands = code.function.operands(condition);
  const auto examine_both = [&](ValueId left, ValueId right) {
    examine(code, left, outcome, test, depth - 1, bounds);
    examine(code, right, outcome, test, depth - 1, bounds);
  };
  if (value.opcode == (outcome ? Opcode::And : Opcode::Or)) {
    examine_both(operands[0], operands[1]);
  } else if (value.opcode == Opcode::Select) {
    // `select a, b, false` is `a && b`, and `select a, true, b` is `a || b`.
    const ValueId shortcut = operands[outcome ? 2 : 1];
    if (is_number(code.module, shortcut) && (code.module.constants[shortcut].low != 0) != outcome) {
      examine_both(operands[0], operands[outcome ? 1 : 2]);
    }
  } else if (value.opcode == Opcode::ICmp) {
    Relation relation = relation_of(value.predicate);
    if (!outcome) relation = relation.negated();
    bound_by(code, operands[0], relation, operands[1], test, bounds);
    bound_by(code, operands[1], relation.swapped(), operands[0], test, bounds);
  }
}

}  // namespace

Table<LoopId, TripBound> bound_trip_counts(const Module& module, const Function& function,
                                           const Graph& graph, const Dominators& dominators,
                                           const Loops& loops) {
  const Code code{module, function, graph, dominators, loops};
  Bounds bounds(loops.size());
  for (const Node block : loops.order()) {
    const ValueId branch = function.terminator(BlockId{block});
    if (!loops.innermost(block) || function[branch].opcode != Opcode::Branch) continue;
    // Either edge may be the one that stays in a loop.
    const ValueId condition = function.operands(branch)[0];
    for (const bool outcome : {true, false}) {
      const BlockId otherwise = function.targets(branch)[outcome ? 1 : 0];
      examine(code, condition, outcome, {block, otherwise.index}, search_depth, bounds);
    }
  }
  return bounds;
}

}  // namespace rootwalk::passes
