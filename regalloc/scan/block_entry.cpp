#include "regalloc/scan/block_entry.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "regalloc/scan/choice.h"

namespace rootwalk::regalloc {
namespace {

using machine::Bank;
using machine::callee_saved;

// The registers of each bank that a loop should have free for its temporaries: at least, and if it
// costs only values that the loop doesn't use.
constexpr unsigned fewest_temporaries = 3;
constexpr unsigned comfortable_temporaries = 6;

class BlockEntry {
 public:
  explicit BlockEntry(ScanState& scan)
      : scan_(scan),
        registers_(scan.registers),
        cursor_(scan.cursor),
        intervals_(scan.intervals),
        block_(scan.cursor.block()),
        start_(scan.cursor.reading()),
        headed_loop_(scan.flow.loop_headed_by(block_)),
        heads_loop_with_call_(headed_loop_ && intervals_.has_call(cursor_.loop())) {}

  void run() {
    for (const Register reg : registers_.occupied()) registers_.release(reg);
    const BlockId primary = choose_primary_predecessor();
    if (!primary) return;
    inherit_from(primary);
    if (heads_loop_with_call_) {
      keep_only_what_survives_calls();
    } else if (headed_loop_) {
      clear_claimed_registers();
    } else if (scan_.flow.predecessors(block_).size() > 1) {
      thin_out_at_join();
    }
    place_parameters(primary);
    if (headed_loop_) prepare_loop();
  }

 private:
  bool is_cold(BlockId block) const { return scan_.function.blocks[block].is_cold; }

  // Of the predecessors already scanned: a warm one, with as much as possible in registers.
  BlockId choose_primary_predecessor() const {
    BlockId best;
    std::size_t best_score = 0;
    for (const ir::Node node : scan_.flow.predecessors(block_)) {
      const BlockId block{node};
      if (scan_.flow.place_of(block) >= scan_.flow.place_of(block_)) continue;
      const std::size_t score =
          scan_.result.at_exit(block).size() + (is_cold(block) ? 0 : machine::register_count);
      if (score < best_score) continue;
      best = block;
      best_score = score;
    }
    return best;
  }

  // A landing pad's registers were noted at its invoke's call.
  void inherit_from(BlockId primary) {
    const bool is_landing_pad =
        scan_.function.instructions(block_)[0].opcode == machine::Opcode::LandingPad;
    const std::span<const Location> inherited =
        is_landing_pad ? scan_.result.at_entry(block_) : scan_.result.at_exit(primary);
    for (const Location& held : inherited) {
      if (cursor_.is_wanted(held.value, start_)) registers_.hold(held.value, held.reg);
    }
  }

  // A value that some warm way in has in memory is worth reloading there only if it is used before
  // the next call would evict it again.
  void thin_out_at_join() {
    RegisterSet everywhere = registers_.occupied();
    for (const ir::Node node : scan_.flow.predecessors(block_)) {
      if (!scan_.flow.is_reachable(node) || is_cold(BlockId{node})) continue;
      RegisterSet present;
      for (const Location& held : scan_.result.at_exit(BlockId{node})) {
        present.add(registers_.where(held.value));
      }
      everywhere = everywhere & present;
    }
    for (const Register reg : registers_.occupied() - everywhere) {
      const VirtualId value = registers_.holder(reg);
      const bool survives_until_used = callee_saved.contains(reg) && cursor_.is_used_in_loop(value);
      if (!survives_until_used && !is_used_soon(value)) registers_.release(reg);
    }
  }

  bool is_used_soon(VirtualId value) const {
    const Use* use = intervals_.next_use(value, start_);
    if (!use || !use->wants_register || intervals_.has_call({start_, use->point})) return false;
    return use->block == block_.index || cursor_.is_in_tight_loop();
  }

  // Whatever a loop would evict or move must be put back on every trip, so it had better go now.
  // These two see to that, for a loop with calls and for one without.
  void keep_only_what_survives_calls() {
    const bool is_innermost = scan_.flow.loops[headed_loop_].is_innermost;
    for (const Register reg : registers_.occupied()) {
      const VirtualId value = registers_.holder(reg);
      const bool is_idle = is_innermost && !cursor_.is_used_in_loop(value);
      if (is_idle || !callee_saved.contains(reg) || !cursor_.wants_callee_saved(value)) {
        registers_.release(reg);
      }
    }
  }

  void clear_claimed_registers() {
    const RegisterSet claimed = intervals_.claimed_in(cursor_.loop());
    for (const Register reg : (registers_.occupied() & claimed)) {
      const VirtualId value = registers_.holder(reg);
      registers_.release(reg);
      const Register other = choose_free(scan_, value, registers_.allocatable() - claimed);
      if (other != Register::None) registers_.hold(value, other);
    }
  }

  void place_parameters(BlockId primary) {
    const std::span<const VirtualId> parameters = scan_.function.parameters(block_);
    if (parameters.empty()) return;
    const std::span<const machine::Edge> edges = scan_.function.successors(primary);
    const std::span<const VirtualId> arguments =
        scan_.function.arguments(*std::ranges::find(edges, block_, &machine::Edge::target));

    // First those that can stay where the primary predecessor has their arguments.
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const Register reg = register_of(scan_.result.at_exit(primary), arguments[index]);
      if (suits(parameters[index], reg)) registers_.hold(parameters[index], reg);
    }
    for (const VirtualId parameter : parameters) {
      if (!registers_.has(parameter) && intervals_.is_used(parameter)) find_register_for(parameter);
    }
    for (const VirtualId parameter : parameters) {
      scan_.note_definition(parameter);
      if (!registers_.has(parameter)) continue;
      scan_.hints.note_parameter(parameter, registers_.where(parameter));
    }
  }

  bool suits(VirtualId parameter, Register reg) const {
    const RegisterSet welcome = registers_.free() - intervals_[parameter].unwelcome;
    if (!welcome.contains(reg) || !intervals_.is_used(parameter)) return false;
    return callee_saved.contains(reg) || !heads_loop_with_call_ ||
           !cursor_.wants_callee_saved(parameter);
  }

  // It arrives in its slot, if every register holds something that is wanted sooner.
  void find_register_for(VirtualId parameter) {
    Register reg = choose_free(scan_, parameter, registers_.allocatable());
    if (reg == Register::None) {
      reg = choose_victim(scan_, registers_.occupied() & scan_.bank_of(parameter), start_);
      if (cursor_.distance_to_use(registers_.holder(reg), start_) <=
          cursor_.distance_to_use(parameter, start_)) {
        return;
      }
      registers_.release(reg);
    }
    registers_.hold(parameter, reg);
  }

  // Loads what the loop uses before it begins, and makes room by dropping what it doesn't use. Only
  // the blocks before its first inner loop are read, so that a deep nest is still read just once.
  void prepare_loop() {
    const ir::Loop& loop = scan_.flow.loops[headed_loop_];
    for (const ir::Node node : scan_.flow.order().subspan(loop.begin, loop.end - loop.begin)) {
      if (scan_.flow.loops.innermost(node) != headed_loop_) break;
      if (is_cold(BlockId{node})) continue;
      for (const machine::Instruction& instruction : scan_.function.instructions(BlockId{node})) {
        for (const auto& [value, role, reg] : scan_.function.operands(instruction)) {
          if (role != machine::Role::Result && role != machine::Role::InSlot) preload(value);
        }
      }
    }
    for (const Bank bank : {Bank::General, Bank::Sse}) {
      make_room(machine::registers_of(bank), comfortable_temporaries);
    }
  }

  void preload(VirtualId value) {
    if (registers_.has(value)) return;
    const bool is_available = scan_.info(value).is_constant() ? cursor_.is_in_tight_loop()
                                                              : intervals_[value].defined < start_;
    if (!is_available) return;
    if (!heads_loop_with_call_) {
      const RegisterSet among = scan_.bank_of(value) - intervals_.claimed_in(cursor_.loop());
      if (make_room(among, 1 + fewest_temporaries)) {
        registers_.hold(value, choose_free(scan_, value, among));
      }
    } else if (cursor_.wants_callee_saved(value) && make_room(callee_saved, 1)) {
      registers_.hold(value, choose_free(scan_, value, callee_saved));
    }
  }

  // Drops values that the loop doesn't use until `wanted` of these registers are free, if it can.
  bool make_room(RegisterSet among, unsigned wanted) {
    const auto has_room = [&] { return (among & registers_.free()).size() >= wanted; };
    for (const Register reg : (among & registers_.occupied())) {
      if (has_room()) break;
      const VirtualId value = registers_.holder(reg);
      const bool is_parameter = intervals_[value].block == block_;
      if (!is_parameter && !cursor_.is_used_in_loop(value)) registers_.release(reg);
    }
    return has_room();
  }

  ScanState& scan_;
  RegisterFile& registers_;
  const Cursor& cursor_;
  const Intervals& intervals_;
  BlockId block_;
  Point start_;
  ir::LoopId headed_loop_;  // If the block is a loop's header.
  bool heads_loop_with_call_;
};

}  // namespace

void enter_block(ScanState& scan) { BlockEntry(scan).run(); }

}  // namespace rootwalk::regalloc
