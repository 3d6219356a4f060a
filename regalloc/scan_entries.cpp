// What the registers hold when a block begins. Any choice is correct, since moves on the edges can
// bring it about; a good one needs few moves, and keeps them out of loops.

#include "regalloc/scan.h"

namespace rootwalk::regalloc {

using machine::Bank;
using machine::callee_saved;

namespace {

// The registers of each bank that a loop should have free for its temporaries.
constexpr unsigned loop_temporaries = 3;
constexpr unsigned comfortable_temporaries = 6;

}  // namespace

Range Scan::snapshot() {
  const std::uint32_t first = result_.held.size();
  for (const Register reg : occupied_) result_.held.push({holder(reg), reg});
  return result_.held.since(first);
}

bool Scan::is_used_in(VirtualId value, LiveRange span) const {
  const Use* use = intervals_.next_use(value, span.begin);
  return use != nullptr && use->point < span.end;
}

// Of the predecessors already scanned: a warm one, with as much as possible in registers.
BlockId Scan::primary_predecessor() const {
  BlockId best;
  std::uint32_t best_score = 0;
  for (const ir::Node node : flow_->graph.predecessors(block_.index)) {
    if (flow_->loops.place(node) >= flow_->loops.place(block_.index)) continue;
    const BlockId block{node};
    const std::uint32_t score = result_.blocks[block].at_exit.count +
                                (function_->blocks[block].is_cold ? 0 : machine::register_count);
    if (score < best_score) continue;
    best = block;
    best_score = score;
  }
  return best;
}

void Scan::enter_block() {
  for (const Register reg : occupied_) release(reg);
  const BlockId primary = primary_predecessor();
  if (!primary) return;
  const bool is_landing_pad =
      function_->instructions(block_)[0].opcode == machine::Opcode::LandingPad;
  const Range inherited =
      is_landing_pad ? result_.blocks[block_].at_entry : result_.blocks[primary].at_exit;
  for (const Location& held : result_.held[inherited]) {
    if (is_wanted(held.value, point_)) hold(held.value, held.reg);
  }

  const ir::LoopId loop = flow_->loop_headed_by(block_);
  if (loop) {
    thin_out_at_loop(loop);
  } else if (flow_->graph.predecessors(block_.index).size() > 1) {
    thin_out_at_join();
  }
  place_parameters(primary);
  if (loop) preload_loop(loop);
}

// A value that some warm way in has in memory is worth reloading there only if it is used before
// the next call would evict it again.
void Scan::thin_out_at_join() {
  RegisterSet everywhere = occupied_;
  for (const ir::Node node : flow_->graph.predecessors(block_.index)) {
    if (!flow_->is_reachable(node) || function_->blocks[BlockId{node}].is_cold) continue;
    RegisterSet present;
    for (const Location& held : result_.held[result_.blocks[BlockId{node}].at_exit])
      present.add(where_[held.value]);
    everywhere = everywhere & present;
  }
  for (const Register reg : occupied_ - everywhere) {
    const Use* use = intervals_.next_use(holder(reg), point_);
    const bool is_soon = use && use->wants_register && !intervals_.has_call({point_, use->point}) &&
                         (use->block == block_.index || is_tight_);
    if (!is_soon && !(callee_saved.contains(reg) && is_used_in(holder(reg), loop_))) release(reg);
  }
}

// Whatever the loop would evict or move must be put back on every trip, so it had better go now.
void Scan::thin_out_at_loop(ir::LoopId loop) {
  if (intervals_.has_call(loop_)) {
    for (const Register reg : occupied_) {
      const VirtualId value = holder(reg);
      const bool is_idle = flow_->loops[loop].is_innermost && !is_used_in(value, loop_);
      if (is_idle || !callee_saved.contains(reg) || !wants_callee_saved(value, point_))
        release(reg);
    }
    return;
  }
  const RegisterSet claimed = intervals_.claimed_in(loop_);
  for (const Register reg : occupied_& claimed) {
    const VirtualId value = holder(reg);
    release(reg);
    const Register other = pick_free(value, allocatable_ - claimed);
    if (other != Register::None) hold(value, other);
  }
}

void Scan::place_parameters(BlockId primary) {
  const auto parameters = function_->parameters(block_);
  if (parameters.empty()) return;
  std::span<const VirtualId> arguments;
  for (const machine::Edge& edge : function_->successors(primary)) {
    if (edge.target == block_) arguments = function_->arguments(edge);
    if (!arguments.empty()) break;
  }
  const auto arrives_in = [&](std::size_t index) {
    for (const Location& held : result_.held[result_.blocks[primary].at_exit]) {
      if (held.value == arguments[index]) return held.reg;
    }
    return Register::None;
  };

  // First those that can stay where the primary predecessor has their arguments.
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Register reg = arrives_in(index);
    const bool is_suitable = callee_saved.contains(reg) || loop_.begin != point_ ||
                             !wants_callee_saved(parameters[index], point_) ||
                             !intervals_.has_call(loop_);
    const RegisterSet welcome = free_registers() - intervals_[parameters[index]].unwelcome;
    if (welcome.contains(reg) && is_suitable && intervals_.is_used(parameters[index]))
      hold(parameters[index], reg);
  }
  for (const VirtualId parameter : parameters) {
    if (where_[parameter] != Register::None || !intervals_.is_used(parameter)) continue;
    Register reg = pick_free(parameter, allocatable_);
    if (reg == Register::None) {
      reg = farthest_used(occupied_ & machine::registers_of(info(parameter).bank), point_);
      if (distance_to_use(holder(reg), point_) <= distance_to_use(parameter, point_)) continue;
      release(reg);
    }
    hold(parameter, reg);
  }
  for (const VirtualId parameter : parameters) {
    result_.definitions[parameter] = {parameter, where_[parameter], block_, result_.code.size()};
    if (where_[parameter] != Register::None) hints_.note_parameter(parameter, where_[parameter]);
  }
}

// Loads what the loop uses before it begins, and makes room by dropping what it doesn't use. Only
// the blocks before its first inner loop are read, so that a deep nest is still read just once.
void Scan::preload_loop(ir::LoopId loop) {
  const bool has_call = intervals_.has_call(loop_);
  const auto make_room = [&](RegisterSet among, unsigned wanted) {
    for (const Register reg : among& occupied_) {
      if ((among & free_registers()).size() >= wanted) break;
      const Life& life = intervals_[holder(reg)];
      if (life.block != block_ && !is_used_in(holder(reg), loop_)) release(reg);
    }
    return (among & free_registers()).size() >= wanted;
  };
  const auto preload = [&](VirtualId value) {
    if (where_[value] != Register::None) return;
    const bool is_constant = info(value).is_constant();
    if (is_constant ? !is_tight_ : intervals_[value].defined >= point_) return;
    if (has_call && !wants_callee_saved(value, point_)) return;
    const RegisterSet among =
        has_call ? callee_saved
                 : machine::registers_of(info(value).bank) - intervals_.claimed_in(loop_);
    if (make_room(among, 1 + (has_call ? 0 : loop_temporaries)))
      hold(value, pick_free(value, among));
  };

  const ir::Loop& blocks = flow_->loops[loop];
  for (std::uint32_t place = blocks.begin; place < blocks.end; ++place) {
    const BlockId block{flow_->order()[place]};
    if (flow_->loops.innermost(block.index) != loop) break;
    if (function_->blocks[block].is_cold) continue;
    for (const machine::Instruction& instruction : function_->instructions(block)) {
      for (const machine::Operand& source : function_->operands(instruction)) {
        if (source.role != machine::Role::Result && source.role != machine::Role::InSlot)
          preload(source.value);
      }
    }
  }
  for (const Bank bank : {Bank::General, Bank::Sse})
    make_room(machine::registers_of(bank), comfortable_temporaries);
}

}  // namespace rootwalk::regalloc
