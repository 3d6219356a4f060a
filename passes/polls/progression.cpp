#include "passes/polls/progression.h"

#include <algorithm>

namespace rootwalk::passes {

namespace {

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

}  // namespace

Interval whole_range(std::uint32_t bits, Signedness signedness) {
  const Wide count = Wide{1} << bits;
  if (signedness == Signedness::Signed) return {-count / 2, count / 2 - 1};
  return {0, count - 1};
}

Relation relation_of(ir::Predicate predicate) {
  using enum ir::Predicate;
  const auto is = [&](auto... candidates) { return ((predicate == candidates) || ...); };
  return {.less = is(Ne, Ult, Ule, Slt, Sle),
          .equal = is(Eq, Ule, Uge, Sle, Sge),
          .greater = is(Ne, Ugt, Uge, Sgt, Sge),
          .signedness = is(Slt, Sle, Sgt, Sge) ? Signedness::Signed : Signedness::Unsigned};
}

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

}  // namespace rootwalk::passes
