// The scan's two choices: which free register a value gets, and which value gives one up.
//
// Any answer would be correct, so a reader who wants only to see why allocation works can skip this
// file. These answers aim at few moves and few reloads. Take
//
//     v1 = load [slot0]
//     v2 = load [slot1]
//     call @f, v1:rdi
//     ret v2:rax
//
// v1 is best loaded straight into rdi, which is its *hint*. v2 has the hint rax, but it must
// outlive the call, so a callee-saved register suits it better. And when no register is free, the
// value to evict is the one whose next use is farthest away.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "ir/machine.h"
#include "regalloc/intervals.h"
#include "regalloc/phases.h"

namespace rootwalk::regalloc {

// Which register would save a move. A value that will be an argument or a result would like to be
// made in that register. A value that is passed to a block parameter, or overwritten by a result,
// would like to be wherever that other value will be: that is its *leader*.
class Hints {
 public:
  // Backward, so that a value's first use has the last word, and a leader is known before its
  // followers.
  Hints(const machine::Function& function, const Flow& flow, const Intervals& intervals)
      : hints_(function.virtuals.size()) {
    for (std::size_t place = flow.order().size(); place-- > 0;) {
      const BlockId block{flow.order()[place]};
      if (function.blocks[block].is_cold) continue;
      for (const machine::Edge& edge : function.successors(block)) {
        const auto arguments = function.arguments(edge);
        for (std::size_t index = 0; index < arguments.size(); ++index) {
          hints_[arguments[index]].leader = function.parameters(edge.target)[index];
        }
      }
      Point point = intervals.span_of(block).end;
      const std::span<const Instruction> code = function.instructions(block);
      for (std::size_t index = code.size(); index-- > 0;) {
        point -= points_per_instruction;
        add_hints(code[index].opcode, function.operands(code[index]), intervals, point + 1);
      }
    }
  }

  Register wanted(VirtualId value) const {
    const Register followed = hints_[leader(value)].wanted;
    return followed != no_register ? followed : hints_[value].wanted;
  }
  // The first follower to get a register decides for the rest, until the leader gets its own.
  void note_choice(VirtualId value, Register reg) {
    Register& choice = hints_[leader(value)].wanted;
    if (choice == no_register || leader(value) == value) choice = reg;
  }
  // The arguments that are not made yet, on a loop's back edge, will want to be there too.
  void note_parameter(VirtualId parameter, Register reg) { hints_[parameter].wanted = reg; }

 private:
  struct Hint {
    VirtualId leader;
    Register wanted = no_register;
  };

  VirtualId leader(VirtualId value) const {
    return hints_[value].leader ? hints_[value].leader : value;
  }

  void add_hints(Opcode opcode, std::span<const machine::Operand> operands,
                 const Intervals& intervals, Point after) {
    for (const auto& [value, role, fixed] : operands) {
      if (role != Role::Result && fixed != no_register) hints_[value].wanted = fixed;
    }
    if (operands.size() < 2 || operands[0].role != Role::Result) return;
    const bool likes_overwriting =
        operands[1].role == Role::Tied || info(opcode).has(OpcodeInfo::prefers_tie);
    if (likes_overwriting && !intervals.is_live(operands[1].value, after)) {
      hints_[operands[1].value].leader = leader(operands[0].value);
    }
  }

  Table<VirtualId, Hint> hints_;
};

// The scan's place in the function, and what lies ahead of each value from there.
class Cursor {
 public:
  Cursor(const machine::Function& function, const Flow& flow, const Intervals& intervals)
      : function_(function), flow_(flow), intervals_(intervals) {}

  void begin_block(BlockId block) {
    const ir::LoopId loop = flow_.loops.innermost(block.index);
    block_ = block;
    point_ = intervals_.span_of(block).begin;
    loop_ = loop ? intervals_.span_of(flow_, loop) : LiveRange{};
    const ir::LoopId outer = loop ? flow_.loops[loop].parent : ir::LoopId{};
    outer_loop_ = outer ? intervals_.span_of(flow_, outer) : LiveRange{};
    is_in_tight_loop_ = loop && flow_.loops[loop].is_innermost && !intervals_.has_call(loop_);
    has_met_call_ = intervals_.has_call({0, intervals_.span_of(block).end});
  }
  void advance() { point_ += points_per_instruction; }

  BlockId block() const { return block_; }
  // Where the current instruction reads its sources, and where it writes its results.
  Point reading() const { return point_; }
  Point writing() const { return point_ + 1; }
  // The innermost loop around the block; empty if there is none.
  LiveRange loop() const { return loop_; }
  LiveRange outer_loop() const { return outer_loop_; }  // The next one out.
  // A loop is *tight* if it has no calls and no inner loops.
  bool is_in_tight_loop() const { return is_in_tight_loop_; }

  bool is_used_in_loop(VirtualId value) const { return is_used_in(loop_, value); }
  bool is_used_in_outer_loop(VirtualId value) const { return is_used_in(outer_loop_, value); }

  // Whether it is next used in this block or tight loop, before any call, and in a register.
  bool is_used_soon(VirtualId value) const {
    const Use* use = intervals_.next_use(value, point_);
    if (!use || !use->wants_register || intervals_.has_call({point_, use->point})) return false;
    return use->block == block_.index || is_in_tight_loop_;
  }

  // Whether there is any reason to keep the value at `point`. A constant has no live range. It is
  // worth a register until its last use in the block, or throughout a tight loop that uses it.
  bool is_wanted(VirtualId value, Point point) const {
    if (!function_.virtuals[value].is_constant()) return intervals_.is_live(value, point);
    if (is_in_tight_loop_) return is_used_in_loop(value);
    const Use* use = intervals_.next_use(value, point);
    return use != nullptr && use->block == block_.index;
  }
  bool outlives_instruction(VirtualId value) const { return is_wanted(value, writing()); }

  // How long it is from `point` until the value is worth a register again. Only for comparing.
  std::uint32_t distance_to_use(VirtualId value, Point point) const {
    // A use after the loop, or one that needs no register, is farther than any other.
    constexpr std::uint32_t far = 1U << 30;
    // Evicting a constant costs no store, so its next use counts as this many times farther away.
    constexpr std::uint32_t constant_weight = 3;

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

  // Whether the value is likely to gain from a register that survives calls.
  bool wants_callee_saved(VirtualId value) const {
    const machine::Virtual& facts = function_.virtuals[value];
    if ((registers_of(facts.bank) & callee_saved).empty() || facts.is_constant()) return false;
    // Before the first call, the function may yet return without building a frame (layout.cpp).
    if (!has_met_call_ && !is_in_loop()) return false;
    const bool is_evicted_by_statepoints =
        facts.is_reference && facts.slot && !intervals_[value].is_updated_in_register;
    if (!is_evicted_by_statepoints) return intervals_[value].crosses_call;

    // No register keeps this one across a statepoint, so only the calls before its next use count.
    // Even those are worth a saved register only if that use is in this loop, and is not the last.
    const Use* use = intervals_.next_use(value, writing());
    if (!use || !use->wants_register || use->point >= loop_.end) return false;
    return intervals_.has_call({writing(), use->point}) &&
           intervals_.next_use(value, use->point + 1) != nullptr;
  }

 private:
  bool is_in_loop() const { return loop_.end > 0; }
  bool is_used_in(LiveRange range, VirtualId value) const {
    const Use* use = intervals_.next_use(value, range.begin);
    return use != nullptr && use->point < range.end;
  }

  const machine::Function& function_;
  const Flow& flow_;
  const Intervals& intervals_;
  BlockId block_;
  Point point_ = 0;
  LiveRange loop_;
  LiveRange outer_loop_;
  bool is_in_tight_loop_ = false;
  bool has_met_call_ = false;  // There is a call in this block or one before it.
};

// All that the choices depend on. The scan keeps the last three up to date.
struct Choices {
  const machine::Function& function;
  const Flow& flow;
  const Intervals& intervals;
  RegisterFile registers{function};
  Hints hints{function, flow, intervals};
  Cursor cursor{function, flow, intervals};

  RegisterSet registers_for(VirtualId value) const {
    return registers_of(function.virtuals[value].bank);
  }

  // A free register for the value, or `no_register` if there is none `among` these. `suggested` is
  // second best to the value's hint.
  Register choose_free(VirtualId value, RegisterSet among, Register suggested = no_register) const {
    among = among & registers_for(value) & registers.free();
    if (among.empty()) return no_register;
    // Keep out of claimed registers, unless that would take a callee-saved one.
    const RegisterSet welcome = among - intervals[value].unwelcome;
    if (!(welcome - callee_saved).empty()) among = welcome;

    // A callee-saved register costs a push and a pop, so it is for values that outlive a call. But
    // one that the function writes already is paid for, and any value may have it to save a move.
    const RegisterSet saved = among & callee_saved;
    const RegisterSet unsaved = among - callee_saved;
    const RegisterSet paid_for = saved & registers.written();
    const Register hint = hints.wanted(value);
    if (!saved.empty() && cursor.wants_callee_saved(value)) {
      among = saved;
    } else if (!unsaved.empty() && !paid_for.contains(hint) && !paid_for.contains(suggested)) {
      among = unsaved;
    }

    if (among.contains(hint)) return hint;
    if (among.contains(suggested)) return suggested;
    return (among & paid_for).empty() ? among.first() : paid_for.first();
  }

  // Of some occupied registers, the one whose value is next used farthest from `point`.
  Register choose_victim(RegisterSet among, Point point) const {
    Register victim = no_register;
    std::uint32_t farthest = 0;
    for (const Register reg : among) {
      const std::uint32_t distance = cursor.distance_to_use(registers.holder(reg), point);
      if (distance < farthest) continue;
      farthest = distance;
      victim = reg;
    }
    return victim;
  }
};

// In preload.cpp. The cursor is at the top of the loop.
void prepare_loop(Choices& choices, ir::LoopId loop, bool loop_calls);

}  // namespace rootwalk::regalloc
