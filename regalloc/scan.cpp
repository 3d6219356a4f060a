#include "regalloc/scan.h"

#include <utility>

namespace rootwalk::regalloc {

using machine::callee_saved;
using machine::Instruction;
using machine::Opcode;
using machine::Role;

namespace {

// Leaving a loop, or needing no register at all, is farther than any use along the line.
constexpr std::uint32_t far = 1U << 30;

bool is_commutative(Opcode opcode) {
  return opcode == Opcode::Add || opcode == Opcode::And || opcode == Opcode::Or ||
         opcode == Opcode::Xor || opcode == Opcode::Multiply || opcode == Opcode::FloatAdd ||
         opcode == Opcode::FloatMultiply;
}

}  // namespace

void Scan::run(machine::Function& function, const Flow& flow, Account* account) {
  function_ = &function;
  flow_ = &flow;
  account_ = account;
  where_.assign(function.virtuals.size(), Register::None);
  occupied_ = {};
  allocatable_ = RegisterSet(UINT32_MAX) -
                 RegisterSet{Register::Rsp, machine::general_scratch, machine::sse_scratch};
  if (function.frame.has_frame_pointer()) allocatable_.remove(Register::Rbp);
  if (function.frame.has_base_pointer()) allocatable_.remove(Register::Rbx);

  result_.code.clear();
  result_.code.reserve(3 * function.instruction_pool.size());
  result_.held.clear();
  result_.evictions.clear();
  result_.blocks.assign(function.blocks.size());
  result_.definitions.assign(function.virtuals.size());
  result_.used = {};
  for (const ir::Node node : flow.order()) {
    block_ = BlockId{node};
    scan_block();
  }
}

void Scan::scan_block() {
  const ir::LoopId loop = flow_->loops.innermost(block_.index);
  loop_ = loop ? intervals_.span_of(*flow_, loop) : LiveRange{};
  is_tight_ = loop && flow_->loops[loop].is_innermost && !intervals_.has_call(loop_);
  point_ = intervals_.span_of(block_).begin;
  has_met_call_ = intervals_.has_call({0, intervals_.span_of(block_).end});
  const std::uint32_t first = result_.code.size();
  enter_block();
  result_.blocks[block_].at_entry = snapshot();

  for (const Instruction& instruction : function_->instructions(block_)) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Call || opcode == Opcode::TailCall || opcode == Opcode::Return) {
      allocate_call(instruction);
    } else {
      allocate(instruction);
    }
    point_ += 2;
  }
  result_.blocks[block_].code = result_.code.since(first);
  result_.blocks[block_].at_exit = snapshot();
}

void Scan::hold(VirtualId value, Register reg) {
  holders_[number(reg)] = value;
  where_[value] = reg;
  occupied_.add(reg);
  result_.used.add(reg);
}

void Scan::release(Register reg) {
  where_[holder(reg)] = Register::None;
  occupied_.remove(reg);
}

void Scan::note_eviction(VirtualId value) {
  if (info(value).is_constant()) return;
  // One store can't serve for a value that the collector changes in its register.
  if (intervals_[value].is_updated_in_register)
    return mover_.move(result_.code, {value}, locate(value));
  result_.evictions.push_back({value, where_[value], block_, result_.code.size()});
}

void Scan::evict(Register reg) {
  note_eviction(holder(reg));
  release(reg);
}

// A constant has no live range. It is worth a register until its last use in the block, or
// throughout a tight loop that uses it.
bool Scan::is_wanted(VirtualId value, Point point) const {
  if (!info(value).is_constant()) return intervals_.is_live(value, point);
  if (is_tight_) return is_used_in(value, loop_);
  const Use* use = intervals_.next_use(value, point);
  return use != nullptr && use->block == block_.index;
}

std::uint32_t Scan::distance_to_use(VirtualId value, Point point) const {
  const Use* use = intervals_.next_use(value, point);
  std::uint32_t distance = use ? use->point - point : far;
  if (loop_.end > 0 && (!use || use->point >= loop_.end)) {
    // The next use may be on the next trip.
    const Use* again = intervals_.next_use(value, loop_.begin);
    const bool is_carried = again && again->point < loop_.end;
    distance = is_carried ? loop_.end - point + again->point - loop_.begin : distance + far;
    if (is_carried) use = again;
  }
  if (use && !use->wants_register) distance += far;
  // Remaking a constant costs no store.
  return info(value).is_constant() ? std::min(distance, far) * 3 : distance;
}

Register Scan::farthest_used(RegisterSet among, Point point) const {
  Register best = Register::None;
  std::uint32_t farthest = 0;
  for (const Register reg : among) {
    const std::uint32_t distance = distance_to_use(holder(reg), point);
    if (distance < farthest) continue;
    farthest = distance;
    best = reg;
  }
  return best;
}

bool Scan::wants_callee_saved(VirtualId value, Point point) const {
  const machine::Virtual& held = info(value);
  if (held.bank == machine::Bank::Sse || held.is_constant()) return false;
  // Until a path is bound to make a call, it may yet return without building a frame.
  if (!has_met_call_ && loop_.end == 0) return false;
  if (!held.is_reference || !held.slot || intervals_[value].is_updated_in_register) {
    return intervals_[value].crosses_call;
  }
  // No register keeps this one across a statepoint, so only the calls before its next use count.
  const Use* use = intervals_.next_use(value, point + 1);
  return use && use->wants_register && intervals_.has_call({point + 1, use->point}) &&
         intervals_.next_use(value, use->point + 1) != nullptr && loop_.end > use->point;
}

// A callee-saved register costs a push and a pop, so it is for values that outlive a call.
Register Scan::pick_free(VirtualId value, RegisterSet among, Register suggested) const {
  among = among & machine::registers_of(info(value).bank) & free_registers();
  if (among.empty()) return Register::None;
  const RegisterSet welcome = among - intervals_[value].unwelcome;
  if (!(welcome - callee_saved).empty()) among = welcome;
  const Register hint = hints_.wanted(value);
  const RegisterSet paid_for = among & callee_saved & result_.used;
  if (wants_callee_saved(value, point_) && !(among & callee_saved).empty()) {
    among = among & callee_saved;
  } else if (paid_for.contains(hint)) {
    return hint;
  } else if (!paid_for.contains(suggested) && !(among - callee_saved).empty()) {
    among = among - callee_saved;
  }
  if (among.contains(hint)) return hint;
  if (among.contains(suggested)) return suggested;
  return (among & paid_for).empty() || !(among - callee_saved).empty() ? among.first()
                                                                       : paid_for.first();
}

Register Scan::take_register(VirtualId value, RegisterSet locked, Register suggested) {
  Register reg = pick_free(value, allocatable_ - locked, suggested);
  if (reg != Register::None) return reg;
  reg = farthest_used((machine::registers_of(info(value).bank) & occupied_) - locked, point_);
  evict(reg);
  return reg;
}

void Scan::vacate(Register reg, RegisterSet locked) {
  const VirtualId value = holder(reg);
  const Register other =
      info(value).is_constant() ? Register::None : pick_free(value, allocatable_ - locked);
  if (other == Register::None) return evict(reg);
  mover_.move(result_.code, {value, other}, {value, reg});
  release(reg);
  hold(value, other);
}

// A shift's count must be in rcx, and a wide multiplication or division takes rax and rdx. Returns
// the registers that no other operand may have.
RegisterSet Scan::satisfy_fixed(const Instruction& instruction) {
  const bool is_destructive = destroys_rax_and_rdx(instruction.opcode);
  const std::uint32_t index = is_destructive ? 1 : 2;
  if (instruction.operands.count <= 2 || operand(instruction, index).reg == Register::None ||
      operand(instruction, index).role == Role::Result) {
    return {};
  }
  const auto [value, role, fixed] = operand(instruction, index);
  const RegisterSet claimed =
      is_destructive ? RegisterSet{Register::Rax, Register::Rdx} : RegisterSet{fixed};
  const bool is_there = where_[value] == fixed;
  const bool may_stay = is_there && (!is_destructive || (!is_wanted(value, point_ + 1) &&
                                                         operand(instruction, 2).value != value));
  for (const Register reg : claimed& occupied_) {
    if (reg != fixed || !may_stay) vacate(reg, claimed);
  }
  if (!is_there) mover_.move(result_.code, {value, fixed}, locate(value));
  return claimed;
}

// x86 overwrites the first source, so it had better be the one that is not needed again.
void Scan::prefer_dying_operand(const Instruction& instruction) {
  if (instruction.operands.count != 3 || instruction.has_memory() ||
      !is_commutative(instruction.opcode))
    return;
  VirtualId& first = operand(instruction, 1).value;
  VirtualId& second = operand(instruction, 2).value;
  if (is_wanted(second, point_ + 1)) return;
  const bool is_hinted = where_[second] != Register::None &&
                         where_[second] == hints_.wanted(operand(instruction, 0).value);
  if (is_hinted || is_wanted(first, point_ + 1)) std::swap(first, second);
}

void Scan::allocate(const Instruction& instruction) {
  const std::uint32_t count = instruction.operands.count;
  prefer_dying_operand(instruction);
  const RegisterSet claimed = satisfy_fixed(instruction);

  // Bring every source into a register, without evicting one for another.
  RegisterSet locked = claimed;
  for (std::uint32_t index = 0; index < count; ++index)
    locked.add(where_[operand(instruction, index).value]);
  for (std::uint32_t index = 0; index < count; ++index) {
    const auto [value, role, fixed] = operand(instruction, index);
    if (role == Role::Result || fixed != Register::None) continue;
    if (where_[value] == Register::None) {
      const Register reg = take_register(value, locked);
      mover_.move(result_.code, {value, reg}, {value});
      hold(value, reg);
      locked.add(reg);
    }
    operand(instruction, index).reg = where_[value];
  }

  // A tied source that must outlive the instruction is copied, and the copy is overwritten.
  if (count > 1 && operand(instruction, 1).role == Role::Tied) {
    const VirtualId value = operand(instruction, 1).value;
    Register reg = where_[value];
    if (is_wanted(value, point_ + 1)) {
      reg = take_register(operand(instruction, 0).value, locked);
      mover_.move(result_.code, {value, reg}, locate(value));
    }
    operand(instruction, 0).reg = operand(instruction, 1).reg = reg;
  }

  if (account_) record_stays(point_);
  Register freed = Register::None;
  for (std::uint32_t index = count; index-- > 0;) {
    const auto [value, role, reg] = operand(instruction, index);
    if (role == Role::Result || where_[value] == Register::None || is_wanted(value, point_ + 1))
      continue;
    freed = where_[value];
    release(freed);
  }
  if (count > 0 && operand(instruction, 0).role == Role::Result &&
      operand(instruction, 0).reg == Register::None) {
    const Register reg = take_register(operand(instruction, 0).value, locked & occupied_, freed);
    operand(instruction, 0).reg = reg;
  }
  result_.code.push(instruction);
  define(instruction);
}

void Scan::define(const Instruction& instruction) {
  RegisterSet unused;
  for (const auto& [value, role, reg] : function_->operands(instruction)) {
    if (role != Role::Result) break;
    hold(value, reg);
    hints_.note_choice(value, reg);
    result_.definitions[value] = {value, reg, block_, result_.code.size()};
    if (!intervals_.is_used(value)) unused.add(reg);
  }
  if (account_) record_stays(point_ + 1);
  for (const Register reg : unused) release(reg);
}

void Scan::record_stays(Point point) {
  for (const Register reg : occupied_) {
    std::vector<Stay>& stays = account_->intervals[holder(reg).index].stays;
    if (stays.empty() || stays.back().reg != reg || stays.back().range.end != point) {
      stays.push_back({{point, point}, reg});
    }
    stays.back().range.end = point + 1;
  }
}

}  // namespace rootwalk::regalloc
