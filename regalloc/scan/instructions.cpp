#include "regalloc/scan/instructions.h"

#include <cstdint>
#include <utility>

#include "regalloc/scan/choice.h"

namespace rootwalk::regalloc {
namespace {

using machine::Instruction;
using machine::Opcode;
using machine::Operand;
using machine::Role;

class InstructionAllocator {
 public:
  InstructionAllocator(ScanState& scan, const Instruction& instruction)
      : scan_(scan),
        registers_(scan.registers),
        cursor_(scan.cursor),
        instruction_(instruction),
        count_(instruction.operands.count) {}

  void run() {
    if (count_ == 3 && !instruction_.has_memory() &&
        info(instruction_.opcode).has(machine::OpcodeInfo::commutes)) {
      put_dying_source_first();
    }
    if (count_ > second_source) place_fixed_source();
    place_sources();
    if (count_ > first_source && operand(first_source).role == Role::Tied) place_tied_result();
    scan_.note_stays(cursor_.reading());

    const Register freed = release_dying_sources();
    if (count_ > 0 && operand(result).role == Role::Result &&
        operand(result).reg == Register::None) {
      locked_ = locked_ & registers_.occupied();
      const Register reg = take_register(operand(result).value, freed);
      operand(result).reg = reg;
    }
    scan_.result.code.push(instruction_);
    scan_.define_results(instruction_);
  }

 private:
  // The operands of `result = first op second`.
  static constexpr std::uint32_t result = 0;
  static constexpr std::uint32_t first_source = 1;
  static constexpr std::uint32_t second_source = 2;

  Operand& operand(std::uint32_t index) { return scan_.operand(instruction_, index); }

  // x86 overwrites the first source, so it had better be the one that is not needed again.
  void put_dying_source_first() {
    VirtualId& first = operand(first_source).value;
    VirtualId& second = operand(second_source).value;
    if (cursor_.outlives_instruction(second)) return;
    const bool is_where_result_belongs =
        registers_.has(second) &&
        registers_.where(second) == scan_.hints.wanted(operand(result).value);
    if (is_where_result_belongs || cursor_.outlives_instruction(first)) std::swap(first, second);
  }

  // A shift's count must be in rcx. A wide multiplication or division wants its first source in
  // rax, and destroys both that and rdx.
  void place_fixed_source() {
    const bool is_destructive = info(instruction_.opcode).clobbers.contains(Register::Rdx);
    const auto [value, role, fixed] = operand(is_destructive ? first_source : second_source);
    if (role == Role::Result || fixed == Register::None) return;
    locked_ = is_destructive ? RegisterSet{Register::Rax, Register::Rdx} : RegisterSet{fixed};

    const bool is_there = registers_.where(value) == fixed;
    const bool needs_rescue = is_destructive && (cursor_.outlives_instruction(value) ||
                                                 operand(second_source).value == value);
    RegisterSet in_the_way = locked_ & registers_.occupied();
    if (is_there && !needs_rescue) in_the_way.remove(fixed);
    for (const Register reg : in_the_way) vacate(reg);
    if (!is_there) scan_.copy_to(fixed, value);
  }

  // Brings every other source into a register, without evicting one for another.
  void place_sources() {
    for (const Operand& each : scan_.function.operands(instruction_)) {
      locked_.add(registers_.where(each.value));
    }
    for (std::uint32_t index = 0; index < count_; ++index) {
      const auto [value, role, fixed] = operand(index);
      if (role == Role::Result || fixed != Register::None) continue;
      if (!registers_.has(value)) {
        const Register reg = take_register(value);
        scan_.copy_to(reg, value);
        registers_.hold(value, reg);
        locked_.add(reg);
      }
      operand(index).reg = registers_.where(value);
    }
  }

  // A tied source that must outlive the instruction is copied, and the copy is overwritten.
  void place_tied_result() {
    const VirtualId source = operand(first_source).value;
    Register reg = registers_.where(source);
    if (cursor_.outlives_instruction(source)) {
      reg = take_register(operand(result).value);
      scan_.copy_to(reg, source);
    }
    operand(first_source).reg = reg;
    operand(result).reg = reg;
  }

  // Returns the register of the first such source, if there is one.
  Register release_dying_sources() {
    Register freed = Register::None;
    for (std::uint32_t index = count_; index-- > 0;) {
      const VirtualId value = operand(index).value;
      if (!registers_.has(value) || cursor_.outlives_instruction(value)) continue;
      freed = registers_.where(value);
      registers_.release(freed);
    }
    return freed;
  }

  // Finds a register for the value, by evicting another if none is free.
  Register take_register(VirtualId value, Register suggested = Register::None) {
    const RegisterSet among = registers_.allocatable() - locked_;
    const Register free = choose_free(scan_, value, among, suggested);
    if (free != Register::None) return free;
    const Register victim = choose_victim(scan_, among & scan_.bank_of(value), cursor_.reading());
    evict(victim);
    return victim;
  }

  // Moves a register's value to a free one. If there is none, or the value is a constant that can
  // be made again, evicts it.
  void vacate(Register reg) {
    const VirtualId value = registers_.holder(reg);
    if (scan_.info(value).is_constant()) return evict(reg);
    const Register other = choose_free(scan_, value, registers_.allocatable() - locked_);
    if (other == Register::None) return evict(reg);
    scan_.copy_to(other, value);
    registers_.release(reg);
    registers_.hold(value, other);
  }

  void evict(Register reg) {
    scan_.note_eviction(registers_.holder(reg));
    registers_.release(reg);
  }

  ScanState& scan_;
  RegisterFile& registers_;
  const Cursor& cursor_;
  const Instruction& instruction_;
  std::uint32_t count_;  // Of its operands.
  RegisterSet locked_;   // Those that the instruction needs, which no other value may be given.
};

}  // namespace

void allocate_instruction(ScanState& scan, const Instruction& instruction) {
  InstructionAllocator(scan, instruction).run();
}

}  // namespace rootwalk::regalloc
