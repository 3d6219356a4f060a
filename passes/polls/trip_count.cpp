#include "passes/polls/trip_count.h"

#include <algorithm>
#include <optional>

namespace rootwalk::passes {

using namespace ir;

namespace {

using Wide = __int128;  // Holds any 64-bit value, signed or not, and sums of them.

constexpr int search_depth = 6;  // Through operands, and up the dominators.

struct Interval {
  Wide low = 0;
  Wide high = 0;

  bool contains(Interval other) const { return low <= other.low && other.high <= high; }
  Interval negated() const { return {-high, -low}; }
};

Interval whole_range(std::uint32_t bits, bool is_signed) {
  const Wide count = Wide{1} << bits;
  return is_signed ? Interval{-count / 2, count / 2 - 1} : Interval{0, count - 1};
}

// A comparison, as the set of orders in which it holds.
struct Relation {
  bool less = false;
  bool equal = false;
  bool greater = false;
  bool is_signed = false;

  Relation negated() const { return {!less, !equal, !greater, is_signed}; }
  Relation swapped() const { return {greater, equal, less, is_signed}; }
  bool is_ordering() const { return less != greater; }
};

Relation relation_of(Predicate predicate) {
  using enum Predicate;
  const auto is = [&](auto... candidates) { return ((predicate == candidates) || ...); };
  return {is(Ne, Ult, Ule, Slt, Sle), is(Eq, Ule, Uge, Sle, Sge), is(Ne, Ugt, Uge, Sgt, Sge),
          is(Slt, Sle, Sgt, Sge)};
}

struct Counter {
  ValueId phi;
  LoopId loop;
  Node latch = 0;
  ValueId start;
  ValueId next;
  Wide step = 0;
};

// `first`, `first + step`, ... is compared with `limit`; all three lie in `whole`.
struct Progression {
  Interval first;
  Interval limit;
  Interval whole;
  Wide step = 0;
  bool may_wrap = true;
};

// How many times in a row `relation` can hold between the progression and its limit.
std::optional<Wide> count_trips(Progression p, Relation relation) {
  if (p.step < 0) {
    p = {p.first.negated(), p.limit.negated(), p.whole.negated(), -p.step, p.may_wrap};
    relation = relation.swapped();
  }
  if (!relation.less) return relation.greater ? std::nullopt : std::optional<Wide>(1);
  const Wide distance = p.limit.high - p.first.low;

  if (relation.greater) {  // It runs until it meets the limit exactly.
    const bool is_exact = p.first.low == p.first.high && p.limit.low == p.limit.high;
    const bool meets = p.step == 1 || (is_exact && distance % p.step == 0);
    if (meets && p.first.high <= p.limit.low) return distance / p.step;
    // An odd step visits every value before it repeats one.
    if (p.step % 2 != 0) return p.whole.high - p.whole.low;
    return std::nullopt;
  }
  const Wide last = relation.equal ? p.limit.high : p.limit.high - 1;
  if (p.may_wrap && last + p.step > p.whole.high) return std::nullopt;
  return last < p.first.low ? 0 : (std::min(last, p.whole.high - 1) - p.first.low) / p.step + 1;
}

class TripCounter {
 public:
  TripCounter(const Module& module, const Function& function, const Graph& graph,
              const Dominators& dominators, const Loops& loops)
      : module_(module),
        function_(function),
        graph_(graph),
        dominators_(dominators),
        loops_(loops),
        bounds_(loops.size()) {}

  Table<LoopId, TripBound> run() {
    for (const Node block : loops_.order()) {
      const ValueId branch = function_.terminator(BlockId{block});
      if (!loops_.innermost(block) || function_[branch].opcode != Opcode::Branch) continue;
      for (const bool outcome : {true, false}) {
        examine(function_.operands(branch)[0], outcome, block,
                function_.targets(branch)[outcome ? 1 : 0].index, search_depth);
      }
    }
    return std::move(bounds_);
  }

 private:
  // `block` goes to `otherwise` unless `condition` equals `outcome`.
  void examine(ValueId condition, bool outcome, Node block, Node otherwise, int depth) {
    if (!condition.is_local() || depth == 0) return;
    const Value& value = function_[condition];
    const std::span<const ValueId> operands = function_.operands(condition);
    const auto examine_both = [&](ValueId left, ValueId right) {
      examine(left, outcome, block, otherwise, depth - 1);
      examine(right, outcome, block, otherwise, depth - 1);
    };
    if (value.opcode == (outcome ? Opcode::And : Opcode::Or)) {
      examine_both(operands[0], operands[1]);
    } else if (value.opcode == Opcode::Select) {
      const ValueId shortcut = operands[outcome ? 2 : 1];
      if (is_number(module_, shortcut) && (module_.constants[shortcut].low != 0) != outcome) {
        examine_both(operands[0], operands[outcome ? 1 : 2]);
      }
    } else if (value.opcode == Opcode::ICmp) {
      Relation relation = relation_of(value.predicate);
      if (!outcome) relation = relation.negated();
      bound_by(operands[0], relation, operands[1], block, otherwise);
      bound_by(operands[1], relation.swapped(), operands[0], block, otherwise);
    }
  }

  void bound_by(ValueId tested, Relation relation, ValueId limit, Node block, Node otherwise) {
    const std::optional<Counter> counter = find_counter(tested);
    if (!counter) return;
    const LoopId loop = counter->loop;
    if (!loops_.contains(loop, block) || loops_.contains(loop, otherwise) ||
        !dominators_.dominates(block, counter->latch) || !is_invariant(limit, loop)) {
      return;
    }
    // A test for equality may read the numbers either way.
    for (const bool is_signed : {false, true}) {
      if (relation.is_ordering() && is_signed != relation.is_signed) continue;
      const std::optional<Wide> trips =
          count_trips(progression(*counter, tested, limit, is_signed), relation);
      if (trips && *trips < bounds_[loop].most_trips) {
        bounds_[loop] = {counter->phi, static_cast<std::uint64_t>(*trips)};
      }
    }
  }

  Progression progression(const Counter& counter, ValueId tested, ValueId limit,
                          bool is_signed) const {
    const Node header = loops_[counter.loop].header;
    const Value& next = function_[counter.next];
    const bool counts_up = next.opcode == Opcode::Add;
    const bool never_wraps =
        is_signed ? next.no_signed_wrap : next.no_unsigned_wrap && counts_up == (counter.step > 0);
    Progression p{range(counter.start, is_signed, header), range(limit, is_signed, header),
                  whole_range(bits_of(tested), is_signed), counter.step, !never_wraps};
    if (tested == counter.next) {
      p.first = {p.first.low + p.step, p.first.high + p.step};
      if (p.may_wrap && !p.whole.contains(p.first)) p.first = p.whole;
    }
    return p;
  }

  // The counter that `tested` is, or is the next value of.
  std::optional<Counter> find_counter(ValueId tested) const {
    if (!tested.is_local() || bits_of(tested) == 0) return std::nullopt;
    const ValueId phi = step_of(tested) != 0 ? function_.operands(tested)[0] : tested;
    if (!phi.is_local() || function_[phi].opcode != Opcode::Phi) return std::nullopt;
    const Node header = function_[phi].block.index;
    const LoopId loop = loops_.innermost(header);
    const std::span<const BlockId> sources = function_.targets(phi);
    if (!loop || loops_[loop].header != header || loops_[loop].is_irreducible ||
        sources.size() != 2) {
      return std::nullopt;
    }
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

  // 0 for what is no integer of up to 64 bits.
  std::uint32_t bits_of(ValueId value) const {
    const Type& type = module_.types[module_.type_of(function_, value)];
    return type.kind == TypeKind::Integer && type.bits <= 64 ? type.bits : 0;
  }

  // What `value` can be on entering `block`.
  Interval range(ValueId value, bool is_signed, Node block, int depth = search_depth) const {
    const Interval whole = whole_range(bits_of(value), is_signed);
    if (is_number(module_, value)) {
      const Wide number =
          is_signed ? Wide{signed_value(module_, value)} : Wide{module_.constants[value].low};
      return {number, number};
    }
    if (!value.is_local() || depth == 0) return whole;

    Interval result = whole;
    const Opcode opcode = function_[value].opcode;
    const std::span<const ValueId> operands = function_.operands(value);
    if (opcode == Opcode::ZExt || opcode == Opcode::SExt) {
      result = range(operands[0], true, block, depth - 1);
      if (opcode == Opcode::ZExt && result.low < 0) {
        result = range(operands[0], false, block, depth - 1);
      }
    } else if (opcode == Opcode::And) {
      result = {0, range(operands[1], false, block, depth - 1).high};
    }
    return narrow_by_guards(whole.contains(result) ? result : whole, value, is_signed, block);
  }

  // Applies the comparisons of `value` with constants that must have held to reach `block`.
  Interval narrow_by_guards(Interval result, ValueId value, bool is_signed, Node block) const {
    for (int climbed = 0; climbed < search_depth && block != 0; ++climbed) {
      const Node below = std::exchange(block, dominators_.immediate(block));
      const ValueId branch = function_.terminator(BlockId{block});
      if (function_[branch].opcode != Opcode::Branch || !is_only_entry(block, below)) continue;
      const ValueId test = function_.operands(branch)[0];
      if (!test.is_local() || function_[test].opcode != Opcode::ICmp) continue;
      const std::span<const ValueId> sides = function_.operands(test);
      if (sides[0] != value || !is_number(module_, sides[1])) continue;

      Relation relation = relation_of(function_[test].predicate);
      if (function_.targets(branch)[0].index != below) relation = relation.negated();
      if (relation.is_ordering() && relation.is_signed != is_signed) continue;
      const Wide number = range(sides[1], is_signed, block).low;
      if (!relation.less) result.low = std::max(result.low, number);
      if (!relation.greater) result.high = std::min(result.high, number);
      if (!relation.equal && result.low == number) ++result.low;
      if (!relation.equal && result.high == number) --result.high;
    }
    return result;
  }

  // Whether `to` is entered by just one of the two edges of `from`, or else by its back edge.
  bool is_only_entry(Node from, Node to) const {
    const std::span<const Node> sources = graph_.predecessors(to);
    return graph_.successors(from).size() == 2 && sources.size() <= 2 &&
           std::ranges::all_of(sources, [&](Node source) {
             return source == from || dominators_.dominates(to, source);
           });
  }

  const Module& module_;
  const Function& function_;
  const Graph& graph_;
  const Dominators& dominators_;
  const Loops& loops_;
  Table<LoopId, TripBound> bounds_;
};

}  // namespace

Table<LoopId, TripBound> bound_trip_counts(const Module& module, const Function& function,
                                           const Graph& graph, const Dominators& dominators,
                                           const Loops& loops) {
  return TripCounter(module, function, graph, dominators, loops).run();
}

}  // namespace rootwalk::passes
