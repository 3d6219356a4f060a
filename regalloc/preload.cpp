// What the registers should hold as a loop begins. Like choices.h, this is only for speed.
//
// Whatever a loop reloads or evicts, it does on every trip. So the values that it uses are loaded
// before it, and those that it doesn't are dropped until its own have room. Say that a loop adds
// `v1 * v2` to a sum, and all the registers are full as it begins. If v2 is only in its slot, two
// idle values are dropped: one for v2, and one for the product.
#include <algorithm>
#include <array>
#include <span>

#include "regalloc/choices.h"

namespace rootwalk::regalloc {
namespace {

using machine::Bank;
using machine::Operand;

class Preloader {
 public:
  explicit Preloader(Choices& choices) : choices_(choices) {}

  void run(ir::LoopId id, bool loop_calls) {
    const Temporaries temporaries = count_temporaries(id);
    for_each_instruction(id, [&](const Instruction& instruction, Point) {
      for (const auto& [value, role, fixed] : function_.operands(instruction)) {
        if (role != Role::Result && role != Role::InSlot) preload(value, loop_calls, temporaries);
      }
    });
    // Where an inner loop has ended the count, the rest of the loop is taken to need this many.
    const unsigned guessed = flow_.loops[id].is_innermost ? 0 : 6;
    for (const Bank bank : {Bank::General, Bank::Float}) {
      make_room(registers_of(bank), std::max(temporaries.of(bank), guessed));
    }
  }

 private:
  // Only the blocks before its first inner loop are read, so that a deep nest is read just once.
  template <class Visit>
  void for_each_instruction(ir::LoopId id, Visit visit) const {
    const ir::Loop& loop = flow_.loops[id];
    for (const ir::Node node : flow_.order().subspan(loop.begin, loop.end - loop.begin)) {
      if (flow_.loops.innermost(node) != id) break;
      if (function_.blocks[BlockId{node}].is_cold) continue;
      Point point = intervals_.span_of(BlockId{node}).begin;
      for (const Instruction& instruction : function_.instructions(BlockId{node})) {
        visit(instruction, point);
        point += points_per_instruction;
      }
    }
  }

  // The most values of each bank that the loop's instructions have live at once.
  struct Temporaries {
    unsigned general = 0;
    unsigned floating = 0;

    unsigned& of(Bank bank) { return bank == Bank::General ? general : floating; }
    unsigned of(Bank bank) const { return bank == Bank::General ? general : floating; }
  };

  Temporaries count_temporaries(ir::LoopId id) const {
    Temporaries most;
    std::array<Point, machine::register_count> busy_until{};  // As if each were given a register.
    for_each_instruction(id, [&](const Instruction& instruction, Point point) {
      const std::span<const Operand> operands = function_.operands(instruction);
      if (operands.empty() || operands[0].role != Role::Result) return;
      const Bank bank = function_.virtuals[operands[0].value].bank;
      unsigned count = 0;
      for (const Register reg : registers_of(bank)) {
        ++count;
        if (busy_until[number(reg)] > point + 1) continue;
        busy_until[number(reg)] = intervals_.ranges(operands[0].value).back().end;
        break;
      }
      most.of(bank) = std::max(most.of(bank), count);
    });
    return most;
  }

  void preload(VirtualId value, bool loop_calls, Temporaries temporaries) {
    // Beyond this many, a temporary that is evicted costs no more than a value that is reloaded.
    constexpr unsigned most_reserved = 4;
    if (registers_.has(value)) return;
    const bool is_available = function_.virtuals[value].is_constant()
                                  ? cursor_.is_in_tight_loop()
                                  : intervals_[value].defined < cursor_.reading();
    if (!is_available) return;
    if (!loop_calls) {
      const RegisterSet among =
          choices_.registers_for(value) - intervals_.claimed_in(cursor_.loop());
      const unsigned reserved =
          std::min(temporaries.of(function_.virtuals[value].bank), most_reserved);
      if (make_room(among, 1 + reserved))
        registers_.hold(value, choices_.choose_free(value, among));
    } else if (cursor_.wants_callee_saved(value) && make_room(callee_saved, 1)) {
      registers_.hold(value, choices_.choose_free(value, callee_saved));
    }
  }

  // Drops values that the loop doesn't use until `wanted` of these registers are free, if it can.
  // Those that the loop around it uses are the last to go.
  bool make_room(RegisterSet among, unsigned wanted) {
    const auto has_room = [&] { return (among & registers_.free()).size() >= wanted; };
    if (has_room()) return true;
    RegisterSet idle;
    RegisterSet idle_outside_too;
    for (const Register reg : (among & registers_.occupied())) {
      const VirtualId value = registers_.holder(reg);
      if (intervals_[value].block == cursor_.block() || cursor_.is_used_in_loop(value)) continue;
      (cursor_.is_used_in_outer_loop(value) ? idle : idle_outside_too).add(reg);
    }
    for (RegisterSet choices : {idle_outside_too, idle}) {
      while (!has_room() && !choices.empty()) {
        const Register victim = choose_cheapest(choices);
        registers_.release(victim);
        choices.remove(victim);
      }
    }
    return has_room();
  }

  // A value that the outer loop makes must be stored on each of its trips, and any other only once.
  Register choose_cheapest(RegisterSet among) const {
    RegisterSet made_earlier;
    for (const Register reg : among) {
      if (intervals_[registers_.holder(reg)].defined < cursor_.outer_loop().begin)
        made_earlier.add(reg);
    }
    return choices_.choose_victim(made_earlier.empty() ? among : made_earlier, cursor_.reading());
  }

  Choices& choices_;
  const machine::Function& function_ = choices_.function;
  const Flow& flow_ = choices_.flow;
  const Intervals& intervals_ = choices_.intervals;
  const Cursor& cursor_ = choices_.cursor;
  RegisterFile& registers_ = choices_.registers;
};

}  // namespace

void prepare_loop(Choices& choices, ir::LoopId loop, bool loop_calls) {
  Preloader(choices).run(loop, loop_calls);
}

}  // namespace rootwalk::regalloc
