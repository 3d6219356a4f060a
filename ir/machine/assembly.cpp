#include "ir/machine/assembly.h"

#include <algorithm>
#include <span>

#include "ir/limits.h"
#include "ir/machine/assembly_writer.h"
#include "ir/machine/frame_code.h"

namespace rootwalk::machine {
namespace {

using enum Mnemonic;
using Kind = Argument::Kind;

constexpr int high_half_twice = 0b11'10'11'10;  // The lanes that `pshufd` picks, last first.

// The mnemonic itself for 4 bytes, and its twin for 8.
Mnemonic for_size(Mnemonic for_float, unsigned size) {
  return static_cast<Mnemonic>(static_cast<unsigned>(for_float) + (size == 8 ? 1 : 0));
}

class Expander : AssemblyWriter {
 public:
  Expander(const Surroundings& surroundings, const Instruction& instruction,
           std::vector<Assembly>& code)
      : AssemblyWriter(code),
        surroundings_(surroundings),
        function_(surroundings.function),
        frame_(function_.frame),
        instruction_(instruction),
        size_(instruction.size),
        operands_(function_.operands(instruction)) {
    // The registers of an address are last.
    while (!operands_.empty()) {
      const Operand& last = operands_.back();
      if (last.role != Role::Base && last.role != Role::Index) break;
      (last.role == Role::Base ? base_ : index_) = last.reg;
      operands_ = operands_.first(operands_.size() - 1);
    }
  }

  void expand() {
    if (size_ == 16 && instruction_.source_size != 0) return arithmetic(packed_mnemonic());
    switch (instruction_.opcode) {
      case Opcode::Copy:
      case Opcode::Move: return move(real(0), real(1), value_size());
      case Opcode::MoveBits: return move(real(0), real(1), size_);
      case Opcode::Spill: return store(real(0), size_);
      case Opcode::Reload: return load(real(0), memory(value_size()));
      case Opcode::Materialize: return materialize();
      case Opcode::Load: return load(real(0), memory(size_));
      case Opcode::Store:
        if (instruction_.has_immediate) return put(Mov, memory(size_), constant());
        return store(real(0), size_);
      case Opcode::ZeroExtend:
        return put(instruction_.source_size == 4 ? Mov : Movzx, in(real(0), 4), narrow_source());
      case Opcode::SignExtend:
        return put(instruction_.source_size == 4 ? Movsxd : Movsx, result(), narrow_source());
      case Opcode::Lea: return put(Lea, result(), memory(0));

      case Opcode::Add: return add();
      case Opcode::Sub: return arithmetic(Sub);
      case Opcode::And: return arithmetic(And);
      case Opcode::Or: return arithmetic(Or);
      case Opcode::Xor: return arithmetic(Xor);
      case Opcode::Multiply:
        if (!instruction_.has_immediate) return arithmetic(Imul);
        return put(Imul, result(), register_or_memory(size_), constant());
      case Opcode::ShiftLeft: return shift(Shl);
      case Opcode::ShiftRight: return shift(Shr);
      case Opcode::ShiftRightSigned: return shift(Sar);
      case Opcode::RotateLeft: return shift(Rol);
      case Opcode::Negate: return put(Neg, result());
      case Opcode::Not: return put(Not, result());
      case Opcode::ByteSwap: return put(Bswap, result());
      case Opcode::ScanForward: return arithmetic(Bsf);
      case Opcode::ScanReverse: return arithmetic(Bsr);
      case Opcode::MultiplyWide: return put(Mul, register_or_memory(size_));
      case Opcode::MultiplyWideSigned: return put(Imul, register_or_memory(size_));
      case Opcode::Divide:
        put(Xor, in(Register::Rdx, 4), in(Register::Rdx, 4));
        return put(Div, register_or_memory(size_));
      case Opcode::DivideSigned:
        put(size_ == 8 ? Cqo : Cdq);
        return put(Idiv, register_or_memory(size_));

      case Opcode::Compare: return compare();
      case Opcode::Test: return put(Test, first_compared(), last_source());
      case Opcode::SetIf:
        put_if(Set, instruction_.condition, in(real(0), 1));
        return put(Movzx, in(real(0), 4), in(real(0), 1));
      case Opcode::ConditionalMove:
        return put_if(Cmov, instruction_.condition, result(), last_source());

      case Opcode::FloatAdd: return arithmetic(for_size(Addss, size_));
      case Opcode::FloatSub: return arithmetic(for_size(Subss, size_));
      case Opcode::FloatMultiply: return arithmetic(for_size(Mulss, size_));
      case Opcode::FloatDivide: return arithmetic(for_size(Divss, size_));
      case Opcode::FloatAnd: return arithmetic(Andps);
      case Opcode::FloatXor: return arithmetic(Xorps);
      case Opcode::FloatSqrt: return arithmetic(for_size(Sqrtss, size_));
      case Opcode::FloatCompare:
        return put(for_size(Ucomiss, size_), first_compared(), last_source());
      case Opcode::IntegerToFloat: return convert_to_float(Cvtsi2ss);
      case Opcode::FloatToFloat: return convert_to_float(Cvtsd2ss);
      case Opcode::FloatToInteger:
        return put(for_size(Cvttss2si, instruction_.source_size), result(), narrow_source());
      case Opcode::JoinHalves: return arithmetic(Punpcklqdq);
      case Opcode::HighHalf: return put(Pshufd, result(), in(real(1)), immediate(high_half_twice));

      case Opcode::Entry: return;
      case Opcode::LandingPad:
        if (frame_.keeps_rsp) put(Mov, in(Register::Rsp), kept_rsp());
        return;
      case Opcode::Prologue: return write_prologue(*this, frame_);
      case Opcode::Call: return call();
      case Opcode::Transition: return put(Nop, immediate(1));
      case Opcode::Fence: return put(Mfence);
      case Opcode::GrowStack: return write_stack_growth(*this, frame_, real(0), last_source());
      case Opcode::SaveStack: return move(real(0), Register::Rsp, 8);
      case Opcode::RestoreStack: return move(Register::Rsp, real(0), 8);
      case Opcode::Trap:
      case Opcode::Unreachable: return put(Ud2);
      case Opcode::Breakpoint: return put(Int3);

      case Opcode::Jump: return jump(successor(0));
      case Opcode::Branch: return branch();
      case Opcode::JumpTable:
        put(Lea, in(general_scratch), at(Anchor::JumpTable, instruction_.immediate, 0, 0));
        return put(Jmp, indexed(at(general_scratch, 0, 8), real(0), 8));
      case Opcode::Return: return return_to_caller();
      case Opcode::TailCall: return tail_call();
    }
  }

 private:
  // The instruction's operands, as arguments.

  Register real(std::size_t operand) const { return operands_[operand].reg; }
  unsigned value_size() const { return function_.virtuals[operands_[0].value].size; }
  bool has_result() const { return !operands_.empty() && operands_[0].role == Role::Result; }
  Argument result() const { return in(real(0), size_); }

  Argument constant() const {
    const std::int32_t value = instruction_.immediate;
    if (size_ == 1) return immediate(static_cast<std::int8_t>(value));
    return immediate(size_ == 2 ? static_cast<std::int16_t>(value) : value);
  }

  Argument in_slot(SlotId slot, std::int64_t offset, unsigned size) const {
    const FrameAddress address = frame_.address_of(slot);
    return at(address.base, address.offset + offset, size);
  }

  Argument memory(unsigned size) const {
    const Address& address = instruction_.address;
    switch (address.kind) {
      case AddressKind::Slot:
        return indexed(in_slot(SlotId{address.id}, address.offset, size), index_, address.scale);
      case AddressKind::Symbol: return at(Anchor::Symbol, address.id, address.offset, size);
      case AddressKind::Literal: return at(Anchor::Literal, address.id, address.offset, size);
      case AddressKind::Outgoing: return at(Register::Rsp, address.offset, size);
      case AddressKind::None:
      case AddressKind::Registers: break;
    }
    return indexed(at(base_, address.offset, size), index_, address.scale);
  }

  Argument register_or_memory(unsigned size) const {
    return instruction_.has_memory() ? memory(size) : in(operands_.back().reg, size);
  }
  Argument narrow_source() const { return register_or_memory(instruction_.source_size); }
  Argument last_source() const {
    return instruction_.has_immediate ? constant() : register_or_memory(size_);
  }
  Argument first_compared() const { return operands_.empty() ? memory(size_) : in(real(0), size_); }

  // Moves.

  void move(Register to, Register from, unsigned size) {
    if (to == from) return;
    size = std::max(size, 4U);
    const Mnemonic within_bank = bank_of(to) == Bank::Sse ? Movaps : Mov;
    const Mnemonic across_banks = size == 4 ? Movd : Movq;
    put(bank_of(to) == bank_of(from) ? within_bank : across_banks, in(to, size), in(from, size));
  }

  void load(Register to, const Argument& from) {
    const unsigned size = from.size;
    if (bank_of(to) == Bank::General) {
      return put(size < 4 ? Movzx : Mov, in(to, std::max(size, 4U)), from);
    }
    put(size == 16 ? Movups : for_size(Movss, size), in(to), from);
  }

  void store(Register from, unsigned size) {
    if (bank_of(from) == Bank::General) return put(Mov, memory(size), in(from, size));
    put(size == 16 ? Movups : for_size(Movss, size), memory(size), in(from));
  }

  void materialize() {
    const Recipe& recipe = function_.virtuals[operands_[0].value].recipe;
    const Register to = real(0);
    switch (recipe.kind) {
      case Recipe::Kind::None:
      case Recipe::Kind::Number:
        return number(to, value_size() == 8 ? recipe.value : recipe.value & UINT32_MAX);
      case Recipe::Kind::Literal:
        if (function_.literals[recipe.id] == 0) return put(Xorps, in(to), in(to));
        return load(to, at(Anchor::Literal, recipe.id, 0, std::min(value_size(), 8U)));
      case Recipe::Kind::Slot: return put(Lea, in(to), in_slot(SlotId{recipe.id}, recipe.value, 0));
      case Recipe::Kind::Symbol: {
        if (constexpr auto reach = static_cast<std::int64_t>(limits::data_bytes);
            recipe.value <= -reach || recipe.value >= reach) {
          return put(Mov, in(to), at(Anchor::FarAddress, recipe.id, recipe.value, 8));
        }
        // What another module defines may be further away than an instruction can reach.
        const ir::GlobalId global = function_.symbols[SymbolId{recipe.id}].global;
        if (global && surroundings_.module.globals[global].is_defined()) {
          return put(Lea, in(to), at(Anchor::Symbol, recipe.id, recipe.value, 0));
        }
        put(Mov, in(to), at(Anchor::GotEntry, recipe.id, 0, 8));
        if (recipe.value != 0) put(Lea, in(to), at(to, static_cast<std::int32_t>(recipe.value), 0));
        return;
      }
    }
  }

  // Writing the low half of a register clears the rest, and takes fewer bytes.
  void number(Register to, std::int64_t value) {
    if (value == 0 && !flags_may_be_read()) return put(Xor, in(to, 4), in(to, 4));
    put(Mov, in(to, value >> 32 == 0 ? 4 : 8), immediate(value));
  }

  // Looks ahead a bounded way, so that a long run of moves takes linear time.
  bool flags_may_be_read() const {
    constexpr int look_ahead = 16;
    for (const Instruction* next = &instruction_; next < &instruction_ + look_ahead; ++next) {
      if (next->opcode > Opcode::MoveBits && next->opcode != Opcode::Lea) {
        return has_condition(next->opcode);
      }
    }
    return true;
  }

  // Arithmetic.

  void arithmetic(Mnemonic mnemonic) {
    if (has_result()) return put(mnemonic, result(), last_source());
    put(mnemonic, memory(size_), instruction_.has_immediate ? constant() : in(real(0), size_));
  }

  Mnemonic packed_mnemonic() const {
    const unsigned lane_size = instruction_.source_size;
    switch (instruction_.opcode) {
      case Opcode::Add: return for_size(Paddd, lane_size);
      case Opcode::Sub: return for_size(Psubd, lane_size);
      case Opcode::FloatAdd: return for_size(Addps, lane_size);
      case Opcode::FloatSub: return for_size(Subps, lane_size);
      case Opcode::FloatMultiply: return for_size(Mulps, lane_size);
      case Opcode::FloatDivide: return for_size(Divps, lane_size);
      case Opcode::And: return Andps;
      case Opcode::Or: return Orps;
      default: return Xorps;
    }
  }

  void add() {
    if (instruction_.has_memory() || real(0) == real(1)) return arithmetic(Add);
    if (instruction_.has_immediate) {
      return put(Lea, result(), at(real(1), instruction_.immediate, 0));
    }
    if (real(0) == real(2)) return put(Add, result(), in(real(1), size_));
    put(Lea, result(), indexed(at(real(1), 0, 0), real(2), 1));
  }

  void shift(Mnemonic mnemonic) {
    const Argument amount = immediate(instruction_.immediate & 63);
    put(mnemonic, result(), instruction_.has_immediate ? amount : in(Register::Rcx, 1));
  }

  void compare() {
    const Argument first = first_compared();
    const bool is_with_zero = instruction_.has_immediate && instruction_.immediate == 0;
    if (is_with_zero && first.kind == Kind::Register) return put(Test, first, first);
    put(Cmp, first, last_source());
  }

  // A conversion writes only part of its result, so it waits for whatever wrote the register last
  // unless the register is cleared first.
  void convert_to_float(Mnemonic to_float) {
    const Argument source = narrow_source();
    if (source.reg != real(0)) put(Xorps, result(), result());
    put(for_size(to_float, size_), result(), source);
  }

  // Calls and returns.

  void transfer_to_callee(Mnemonic mnemonic) {
    const machine::Call& info = function_.calls[instruction_.call];
    if (info.patch_bytes != 0) return put(Nop, immediate(info.patch_bytes));
    if (info.callee) return put(mnemonic, {.kind = Kind::Symbol, .id = info.callee.index});
    put(mnemonic, in(std::ranges::find(operands_, Role::Callee, &Operand::role)->reg));
  }

  Argument kept_rsp() const { return at(frame_.kept_address(Register::Rsp), 8); }

  // The x87 is reached only through memory. The bytes just below rsp are ours to use.
  static Argument x87_gate(unsigned size) { return at(Register::Rsp, -8, size); }

  void call() {
    const machine::Call& info = function_.calls[instruction_.call];
    const bool pops = info.handover.popped_bytes != 0;
    if (frame_.keeps_rsp && (pops || info.landing_pad)) put(Mov, kept_rsp(), in(Register::Rsp));
    transfer_to_callee(Mnemonic::Call);
    if (pops) put(Mov, in(Register::Rsp), kept_rsp());
    for (const std::size_t index : {0, 1}) {
      const unsigned size = info.handover.x87_sizes[index];
      if (size == 0) break;
      put(Fstp, x87_gate(size));
      load(Handover::x87_carriers[index], x87_gate(size));
    }
  }

  // A block without a frame may build one of its own.
  void epilogue() {
    const BlockId block = surroundings_.block;
    const auto instructions = function_.instructions(block);
    if (function_.blocks[block].has_frame ||
        std::ranges::find(instructions, Opcode::Prologue, &Instruction::opcode) !=
            instructions.end()) {
      write_epilogue(*this, frame_);
    }
  }

  void return_to_caller() {
    for (const std::size_t index : {1, 0}) {
      const unsigned size = function_.handover.x87_sizes[index];
      if (size == 0) continue;
      put(for_size(Movss, size), x87_gate(size), in(Handover::x87_carriers[index]));
      put(Fld, x87_gate(size));
    }
    epilogue();
    write_return(*this, frame_, function_.handover.popped_bytes);
  }

  // The callee's arguments end where this function's did, so that it pops up to the same place.
  void tail_call() {
    epilogue();
    const std::int64_t shift = std::int64_t{function_.handover.popped_bytes} -
                               function_.calls[instruction_.call].handover.popped_bytes;
    move_return_address(*this, frame_.tail_room + shift);
    transfer_to_callee(Jmp);
  }

  // Control.

  BlockId successor(std::size_t place) const {
    return function_.successors(surroundings_.block)[place].target;
  }

  void jump(BlockId target) {
    if (target != surroundings_.next_block) put(Jmp, {.kind = Kind::Block, .id = target.index});
  }

  void branch() {
    // If neither successor is next, the one that takes a single jump should be the loop's.
    const bool is_inverted =
        successor(0) == surroundings_.next_block ||
        (successor(1) != surroundings_.next_block && function_.blocks[successor(1)].is_aligned);
    const Condition condition = instruction_.condition;
    put_if(J, is_inverted ? negated(condition) : condition,
           {.kind = Kind::Block, .id = successor(is_inverted ? 1 : 0).index});
    jump(successor(is_inverted ? 0 : 1));
  }

  const Surroundings& surroundings_;
  const Function& function_;
  const Frame& frame_;
  const Instruction& instruction_;
  unsigned size_;
  std::span<const Operand> operands_;  // Without the registers of the address.
  Register base_ = Register::None;
  Register index_ = Register::None;
};

}  // namespace

void expand(const Surroundings& surroundings, const Instruction& instruction,
            std::vector<Assembly>& code) {
  Expander(surroundings, instruction, code).expand();
}

}  // namespace rootwalk::machine
