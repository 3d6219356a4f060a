#include "regalloc/scan/cursor.h"

#include <algorithm>

namespace rootwalk::regalloc {
namespace {

// Leaving a loop, or needing no register at all, is farther than any use along the line.
constexpr std::uint32_t far = 1U << 30;
// Evicting a constant costs no store, so its next use counts as this many times farther away.
constexpr std::uint32_t constant_weight = 3;

}  // namespace

void Cursor::begin_block(BlockId block) {
  const ir::LoopId loop = flow_.loops.innermost(block.index);
  block_ = block;
  point_ = intervals_.span_of(block).begin;
  loop_ = loop ? intervals_.span_of(flow_, loop) : LiveRange{};
  is_in_tight_loop_ = loop && flow_.loops[loop].is_innermost && !intervals_.has_call(loop_);
  has_met_call_ = intervals_.has_call({0, intervals_.span_of(block).end});
}

// A constant has no live range. It is worth a register until its last use in the block, or
// throughout a tight loop that uses it.
bool Cursor::is_constant_wanted(VirtualId value, Point point) const {
  if (is_in_tight_loop_) return is_used_in_loop(value);
  const Use* use = intervals_.next_use(value, point);
  return use != nullptr && use->block == block_.index;
}

std::uint32_t Cursor::distance_to_use(VirtualId value, Point point) const {
  const Use* use = intervals_.next_use(value, point);
  std::uint32_t distance = use ? use->point - point : far;
  if (is_in_loop() && (!use || use->point >= loop_.end)) {
    const Use* next_trip = intervals_.next_use(value, loop_.begin);
    if (next_trip && next_trip->point < loop_.end) {
      use = next_trip;
      distance = (loop_.end - point) + (use->point - loop_.begin);
    } else {
      distance += far;
    }
  }
  if (use && !use->wants_register) distance += far;
  if (function_.virtuals[value].is_constant()) return std::min(distance, far) * constant_weight;
  return distance;
}

bool Cursor::wants_callee_saved(VirtualId value) const {
  const machine::Virtual& info = function_.virtuals[value];
  if (info.bank == machine::Bank::Sse || info.is_constant()) return false;
  // Until a path is bound to make a call, it may yet return without building a frame.
  if (!has_met_call_ && !is_in_loop()) return false;
  const bool is_evicted_by_statepoints =
      info.is_reference && info.slot && !intervals_[value].is_updated_in_register;
  if (!is_evicted_by_statepoints) return intervals_[value].crosses_call;

  // No register keeps this one across a statepoint, so only the calls before its next use count.
  // Even those are worth a saved register only if that use is in this loop, and is not the last.
  const Use* use = intervals_.next_use(value, writing());
  if (!use || !use->wants_register || use->point >= loop_.end) return false;
  return intervals_.has_call({writing(), use->point}) &&
         intervals_.next_use(value, use->point + 1) != nullptr;
}

}  // namespace rootwalk::regalloc
