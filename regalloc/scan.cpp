// The allocator proper: one walk along the line of blocks, keeping track of what each register
// holds.
//
// A live value is in one register, or else in its slot. When registers run short, the value whose
// next use is farthest away is *evicted*, and it is reloaded, into whatever is free then, when it
// is next needed. So a live range is split wherever that helps, with no plan made beforehand. A
// block starts from the registers of a block before it; where two ways in disagree, moves on the
// edge settle it afterwards (resolve.cpp).
//
// An eviction emits no store. It is only noted, and once all are known, each value is stored just
// once (resolve.cpp again). A reference with a home needs nothing more than this:
//
//     v1:rax = call @rw_alloc
//     call @f, with v1 InSlot       evicts v1; the collector may update its slot
//     v2 = load [v1 + 8]            finds v1 in no register, and so reloads it
//
// Below come ordinary instructions, then calls, and last the registers that a block begins with.
// Which register is best for a value is in choices.h, and what a loop begins with is in
// preload.cpp.
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "regalloc/choices.h"
#include "regalloc/phases.h"

namespace rootwalk::regalloc {
namespace {

using machine::Operand;

class Scan : Choices {
 public:
  Scan(machine::Function& function, const Flow& flow, const Intervals& intervals, Mover& mover,
       StayRecorder* recorder)
      : Choices{function, flow, intervals},
        operands_(function.operand_pool),
        mover_(mover),
        recorder_(recorder) {}

  Scanned run() {
    // Room that is never touched costs nothing, and growing by steps would copy.
    out_.code.reserve(3 * function.instruction_pool.size());
    out_.held.reserve(8 * function.blocks.size());
    out_.blocks.assign(function.blocks.size());
    out_.definitions.assign(function.virtuals.size());

    for (const ir::Node node : flow.order()) {
      const BlockId block{node};
      cursor.begin_block(block);
      if (recorder_) recorder_->begin_block(block);
      enter_block(block);
      out_.blocks[block].at_entry = snapshot();
      const std::uint32_t first = out_.code.size();
      for (const Instruction& instruction : function.instructions(block)) {
        if (info(instruction.opcode).has(OpcodeInfo::uses_convention)) {
          scan_call(instruction);
        } else {
          scan_instruction(instruction);
        }
        cursor.advance();
      }
      out_.blocks[block].code = out_.code.since(first);
      out_.blocks[block].at_exit = snapshot();
    }
    out_.written = registers.written();
    return std::move(out_);
  }

 private:
  // What every part shares.

  bool is_constant(VirtualId value) const { return function.virtuals[value].is_constant(); }
  bool is_cold(BlockId block) const { return function.blocks[block].is_cold; }
  // A move adds operands to the same pool, so the reference must not be kept across one.
  Operand& operand(const Instruction& instruction, std::uint32_t index) {
    return operands_[instruction.operands][index];
  }
  Sighting sight(VirtualId value) const {
    return {value, registers.where(value), cursor.block(), out_.code.size()};
  }

  // Appends what copies a value from wherever it is to a register.
  void copy_to(Register reg, VirtualId value) {
    mover_.move(out_.code, {value, reg}, registers.locate(value));
  }

  // Says that the value must be in its slot from here on. It also keeps its register.
  void note_eviction(VirtualId value) {
    if (is_constant(value)) return;
    if (intervals[value].is_updated_in_register) {
      // One store can't serve for a value that the collector changes in its register.
      mover_.move(out_.code, in_slot(value), registers.locate(value));
    } else {
      out_.evictions.push_back(sight(value));
    }
  }

  void evict(Register reg) {
    note_eviction(registers.holder(reg));
    registers.release(reg);
  }

  // Gives an instruction that has been appended the registers that it names for its results.
  void define_results(const Instruction& instruction) {
    RegisterSet unused;
    for (const auto& [value, role, reg] : function.operands(instruction)) {
      if (role != Role::Result) break;
      registers.hold(value, reg);
      hints.note_choice(value, reg);
      out_.definitions[value] = sight(value);
      if (!intervals.is_used(value)) unused.add(reg);
    }
    if (recorder_) recorder_->note(registers);
    for (const Register reg : unused) registers.release(reg);
  }

  // Saves what the registers hold.
  Range snapshot() {
    const std::uint32_t first = out_.held.size();
    for (const Register reg : registers.occupied()) out_.held.push({registers.holder(reg), reg});
    return out_.held.since(first);
  }

  // An ordinary instruction, `result = first op second`. Its sources are brought into registers,
  // those that it reads for the last time are let go, and its result may then have theirs. The
  // registers that it needs are *locked*: no other value may be given one of them meanwhile.

  void scan_instruction(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    const std::uint32_t count = instruction.operands.count;
    if (count == 3 && !instruction.has_memory() && row.has(OpcodeInfo::commutes)) {
      put_dying_source_first(operands_[instruction.operands]);
    }
    RegisterSet locked = place_fixed_sources(instruction, row.clobbers);
    locked = place_other_sources(instruction, locked);
    if (count > 1 && operand(instruction, 1).role == Role::Tied) tie_result(instruction, locked);
    if (recorder_) recorder_->note(registers);

    const Register freed = release_dying_sources(instruction);
    if (count > 0) {
      const Operand result = operand(instruction, 0);
      if (result.role == Role::Result && result.reg == no_register) {
        const Register reg = take_register(result.value, locked & registers.occupied(), freed);
        operand(instruction, 0).reg = reg;
      }
    }
    out_.code.push(instruction);
    define_results(instruction);
  }

  // The first source is overwritten, so it had better be the one that is not needed again.
  void put_dying_source_first(std::span<Operand> operands) {
    VirtualId& first = operands[1].value;
    VirtualId& second = operands[2].value;
    if (cursor.outlives_instruction(second)) return;
    const bool is_where_result_belongs =
        registers.has(second) && registers.where(second) == hints.wanted(operands[0].value);
    if (is_where_result_belongs || cursor.outlives_instruction(first)) std::swap(first, second);
  }

  // Clears the registers that the instruction clobbers or has an operand fixed to, copies each
  // fixed source to its own, and returns them all. A division, say, clobbers rax and rdx, and wants
  // its first source in rax.
  RegisterSet place_fixed_sources(const Instruction& instruction, RegisterSet clobbers) {
    const std::span<const Operand> operands = function.operands(instruction);
    RegisterSet claimed = clobbers;
    RegisterSet staying;  // These hold their source already, and it may stay there,
    RegisterSet to_fill;  // and these don't hold it.
    for (const auto& [value, role, fixed] : operands) {
      if (fixed == no_register) continue;
      claimed.add(fixed);
      if (role == Role::Result) {
        clobbers.add(fixed);
      } else if (registers.where(value) != fixed) {
        to_fill.add(fixed);
      } else if (!clobbers.contains(fixed) ||
                 (!cursor.outlives_instruction(value) &&
                  std::ranges::count(operands, value, &Operand::value) == 1)) {
        staying.add(fixed);
      }
    }
    if (claimed.empty()) return {};

    registers.note_written(claimed);
    for (const Register reg : (claimed & registers.occupied()) - staying) vacate(reg, claimed);
    for (std::uint32_t index = 0; index < instruction.operands.count; ++index) {
      const auto [value, role, fixed] = operand(instruction, index);
      if (role != Role::Result && to_fill.contains(fixed)) copy_to(fixed, value);
    }
    return claimed;
  }

  // Moves a register's value to a free one. If there is none, or the value is a constant that can
  // be made again, evicts it.
  void vacate(Register reg, RegisterSet locked) {
    const VirtualId value = registers.holder(reg);
    if (is_constant(value)) return evict(reg);
    const Register other = choose_free(value, registers.allocatable() - locked);
    if (other == no_register) return evict(reg);
    copy_to(other, value);
    registers.release(reg);
    registers.hold(value, other);
  }

  // Brings every other source into a register. Returns `locked` with those added.
  RegisterSet place_other_sources(const Instruction& instruction, RegisterSet locked) {
    for (const Operand& each : function.operands(instruction)) {
      locked.add(registers.where(each.value));
    }
    for (std::uint32_t index = 0; index < instruction.operands.count; ++index) {
      const auto [value, role, fixed] = operand(instruction, index);
      if (role == Role::Result || fixed != no_register) continue;
      if (!registers.has(value)) {
        const Register reg = take_register(value, locked);
        copy_to(reg, value);
        registers.hold(value, reg);
        locked.add(reg);
      }
      operand(instruction, index).reg = registers.where(value);
    }
    return locked;
  }

  // A tied source that must outlive the instruction is copied, and the copy is overwritten.
  void tie_result(const Instruction& instruction, RegisterSet locked) {
    const VirtualId source = operand(instruction, 1).value;
    Register reg = registers.where(source);
    if (cursor.outlives_instruction(source)) {
      reg = take_register(operand(instruction, 0).value, locked);
      copy_to(reg, source);
    }
    operand(instruction, 0).reg = reg;
    operand(instruction, 1).reg = reg;
  }

  // Frees the registers of the sources that are read for the last time. Returns the first, if any.
  Register release_dying_sources(const Instruction& instruction) {
    Register freed = no_register;
    for (std::uint32_t index = instruction.operands.count; index-- > 0;) {
      const VirtualId value = operand(instruction, index).value;
      if (!registers.has(value) || cursor.outlives_instruction(value)) continue;
      freed = registers.where(value);
      registers.release(freed);
    }
    return freed;
  }

  // Finds a register for the value, by evicting another if none is free.
  Register take_register(VirtualId value, RegisterSet locked, Register suggested = no_register) {
    const RegisterSet among = registers.allocatable() - locked;
    const Register free = choose_free(value, among, suggested);
    if (free != no_register) return free;
    const Register victim = choose_victim(among & registers_for(value), cursor.reading());
    evict(victim);
    return victim;
  }

  // A call. Its arguments go to fixed registers, and only the callee-saved registers survive it. A
  // return is a call with nothing to survive it.
  //
  // This is all that the allocator knows of statepoints. What one records is an operand whose role
  // says where it must be: InSlot, Preserved (in a callee-saved register or its slot), or Anywhere.

  void scan_call(const Instruction& call) {
    const machine::Call* facts = call.call ? &function.calls[call.call] : nullptr;
    const RegisterSet preserved = facts ? preserved_by(*facts) : callee_saved;
    const RegisterSet stale = send_home(call);
    RegisterSet arguments = move_arguments(call);
    if (facts && facts->trampoline) arguments.add(machine::trampoline_register);
    const RegisterSet live_in = leave_live_in_values(call, arguments);
    if (recorder_) recorder_->note(registers);
    registers.note_written(arguments | (callee_saved - preserved));
    shelter((find_survivors(call) - stale) | live_in, preserved - arguments);
    mover_.finish_parallel(out_.code);

    // The record gives the register that each value has ended up in, or else its slot.
    for (Operand& recorded : operands_[call.operands]) {
      const bool may_have_register =
          recorded.role == Role::Preserved || recorded.role == Role::Anywhere;
      if (may_have_register && recorded.reg == no_register) {
        recorded.reg = registers.where(recorded.value);
      }
    }
    out_.code.push(call);

    for (const Register reg : registers.occupied()) {
      if (!intervals.is_live(registers.holder(reg), cursor.writing())) registers.release(reg);
    }
    // The unwinder restores the callee-saved registers, and nothing that follows the call is run.
    if (facts && facts->landing_pad) out_.blocks[facts->landing_pad].at_entry = snapshot();
    define_results(call);
  }

  // Sees that each value that is recorded in its home is there. The collector will update the home
  // and not the register, so this returns the registers that the call makes stale.
  RegisterSet send_home(const Instruction& call) {
    RegisterSet stale;
    for (std::uint32_t index = 0; index < call.operands.count; ++index) {
      const auto [value, role, fixed] = operand(call, index);
      if (role != Role::InSlot || !registers.has(value)) continue;
      note_eviction(value);
      if (function.virtuals[value].is_reference) stale.add(registers.where(value));
    }
    return stale;
  }

  // Begins the parallel move, and returns the registers that carry arguments.
  RegisterSet move_arguments(const Instruction& call) {
    RegisterSet arguments;
    for (const auto& [value, role, fixed] : function.operands(call)) {
      if (role == Role::Result || fixed == no_register) continue;
      mover_.add_parallel({value, fixed}, registers.locate(value));
      arguments.add(fixed);
    }
    return arguments;
  }

  // An Anywhere value is read as the call begins, so it can stay in any register that the parallel
  // move won't write. Returns the registers of the rest, which must be sheltered like survivors.
  RegisterSet leave_live_in_values(const Instruction& call, RegisterSet arguments) {
    RegisterSet endangered;
    for (Operand& recorded : operands_[call.operands]) {
      if (recorded.role != Role::Anywhere) continue;
      const Register reg = registers.where(recorded.value);
      if ((arguments | callee_saved).contains(reg)) {
        endangered.add(reg);
      } else {
        recorded.reg = reg;
      }
    }
    return endangered;
  }

  // The registers whose values must still be somewhere when the call returns, or while it runs.
  RegisterSet find_survivors(const Instruction& call) const {
    RegisterSet survivors;
    for (const Register reg : registers.occupied()) {
      if (intervals.is_live(registers.holder(reg), cursor.writing())) survivors.add(reg);
    }
    for (const Operand& each : function.operands(call)) {
      if (each.role == Role::Preserved) survivors.add(registers.where(each.value));
    }
    return survivors;
  }

  // Moves as many survivors as will fit to `safe` registers, those used soonest first, and evicts
  // the rest. The moves join the arguments' parallel move.
  void shelter(RegisterSet survivors, RegisterSet safe) {
    static_assert((callee_saved & registers_of(machine::Bank::Float)).empty());
    RegisterSet shelters = safe & registers.allocatable();
    // A path that is seldom taken shouldn't make every other path save a register.
    if (is_cold(cursor.block())) shelters = shelters & registers.written();

    RegisterSet kept = survivors & registers_of(machine::Bank::General);
    while (kept.size() > shelters.size()) kept.remove(choose_victim(kept, cursor.writing()));
    for (const Register reg : survivors - kept) note_eviction(registers.holder(reg));
    for (const Register reg : registers.occupied() - kept) registers.release(reg);

    std::array<Location, callee_saved.size()> moving;
    std::size_t count = 0;
    for (const Register reg : kept - shelters) {
      moving[count++] = {registers.holder(reg), reg};
      registers.release(reg);
    }
    for (const Location& from : std::span(moving).first(count)) {
      const Register reg = choose_free(from.value, shelters);
      mover_.add_parallel({from.value, reg}, from);
      registers.hold(from.value, reg);
    }
  }

  // What the registers hold when a block begins. No code is added here: whatever we choose,
  // resolve.cpp puts moves on the edges to bring it about. A good choice needs few moves, and keeps
  // them out of loops.

  void enter_block(BlockId block) {
    for (const Register reg : registers.occupied()) registers.release(reg);
    const BlockId primary = choose_primary_predecessor(block);
    if (!primary) return;
    // A landing pad's registers were noted at its invoke's call.
    const bool is_landing_pad = function.instructions(block)[0].opcode == Opcode::LandingPad;
    for (const Location& held : is_landing_pad ? out_.at_entry(block) : out_.at_exit(primary)) {
      if (cursor.is_wanted(held.value, cursor.reading())) registers.hold(held.value, held.reg);
    }

    // Whatever a loop would evict or move must be put back on every trip, so it had better go now.
    const ir::LoopId loop = flow.loop_headed_by(block);
    const bool loop_calls = loop && intervals.has_call(cursor.loop());
    if (loop_calls) {
      keep_only_what_survives_calls(flow.loops[loop]);
    } else if (loop) {
      clear_claimed_registers();
    } else if (flow.predecessors(block).size() > 1) {
      thin_out_at_join(block);
    }
    place_parameters(block, primary, loop_calls);
    if (loop) prepare_loop(*this, loop, loop_calls);
  }

  // Of the predecessors already scanned: one that is not cold, with the most in registers.
  BlockId choose_primary_predecessor(BlockId block) const {
    BlockId best;
    std::size_t best_score = 0;
    for (const ir::Node node : flow.predecessors(block)) {
      const BlockId before{node};
      if (flow.place_of(before) >= flow.place_of(block)) continue;
      const std::size_t score =
          out_.at_exit(before).size() + (is_cold(before) ? 0 : machine::register_count);
      if (score < best_score) continue;
      best = before;
      best_score = score;
    }
    return best;
  }

  void keep_only_what_survives_calls(const ir::Loop& loop) {
    for (const Register reg : registers.occupied()) {
      const VirtualId value = registers.holder(reg);
      const bool is_idle = loop.is_innermost && !cursor.is_used_in_loop(value);
      if (is_idle || !callee_saved.contains(reg) || !cursor.wants_callee_saved(value)) {
        registers.release(reg);
      }
    }
  }

  void clear_claimed_registers() {
    const RegisterSet claimed = intervals.claimed_in(cursor.loop());
    for (const Register reg : (registers.occupied() & claimed)) {
      const VirtualId value = registers.holder(reg);
      registers.release(reg);
      const Register other = choose_free(value, registers.allocatable() - claimed);
      if (other != no_register) registers.hold(value, other);
    }
  }

  // Keeping a value in a register costs a reload on each way in that has it only in its slot. That
  // is worth it only if the value is used before the next call would evict it again.
  void thin_out_at_join(BlockId block) {
    RegisterSet everywhere = registers.occupied();
    for (const ir::Node node : flow.predecessors(block)) {
      if (!flow.is_reachable(node) || is_cold(BlockId{node})) continue;
      RegisterSet present;
      for (const Location& held : out_.at_exit(BlockId{node})) {
        present.add(registers.where(held.value));
      }
      everywhere = everywhere & present;
    }
    for (const Register reg : registers.occupied() - everywhere) {
      const VirtualId value = registers.holder(reg);
      const bool survives_until_used = callee_saved.contains(reg) && cursor.is_used_in_loop(value);
      if (!survives_until_used && !cursor.is_used_soon(value)) registers.release(reg);
    }
  }

  void place_parameters(BlockId block, BlockId primary, bool loop_calls) {
    const std::span<const VirtualId> parameters = function.parameters(block);
    if (parameters.empty()) return;
    const std::span<const machine::Edge> edges = function.successors(primary);
    const std::span<const VirtualId> arguments =
        function.arguments(*std::ranges::find(edges, block, &machine::Edge::target));

    const bool only_returns = function.instructions(block)[0].opcode == Opcode::Return;

    // First those that can stay where the primary predecessor has their arguments.
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const VirtualId parameter = parameters[index];
      Register reg = register_of(out_.at_exit(primary), arguments[index]);
      // One that is only returned would be moved again at once.
      if (only_returns && hints.wanted(parameter) != no_register) reg = hints.wanted(parameter);
      const RegisterSet welcome = registers.free() - intervals[parameter].unwelcome;
      if (!welcome.contains(reg) || !intervals.is_used(parameter)) continue;
      if (callee_saved.contains(reg) || !loop_calls || !cursor.wants_callee_saved(parameter)) {
        registers.hold(parameter, reg);
      }
    }
    for (const VirtualId parameter : parameters) {
      if (!registers.has(parameter) && intervals.is_used(parameter)) find_register_for(parameter);
    }
    for (const VirtualId parameter : parameters) {
      out_.definitions[parameter] = sight(parameter);
      if (registers.has(parameter)) hints.note_parameter(parameter, registers.where(parameter));
    }
  }

  // It arrives in its slot, if every register holds something that is wanted sooner.
  void find_register_for(VirtualId parameter) {
    const Point start = cursor.reading();
    Register reg = choose_free(parameter, registers.allocatable());
    if (reg == no_register) {
      reg = choose_victim(registers.occupied() & registers_for(parameter), start);
      const std::uint32_t rival = cursor.distance_to_use(registers.holder(reg), start);
      if (rival <= cursor.distance_to_use(parameter, start)) return;
      registers.release(reg);
    }
    registers.hold(parameter, reg);
  }

  Pool<Operand>& operands_;  // The function's.
  Mover& mover_;
  StayRecorder* recorder_;
  Scanned out_;
};

}  // namespace

Scanned scan(machine::Function& function, const Flow& flow, const Intervals& intervals,
             Mover& mover, StayRecorder* recorder) {
  return Scan(function, flow, intervals, mover, recorder).run();
}

}  // namespace rootwalk::regalloc
