// The expansion has a case for each Form of instructions.h. It writes assembly in a shorthand, in
// which `mov rax, [rsp + 16]` is `put("mov", in(Rax), at(Rsp, 16, 8))`.
#include "target/x64/assembly.h"

#include <algorithm>
#include <span>

#include "ir/input.h"
#include "target/x64/frame.h"
#include "target/x64/instructions.h"

namespace rootwalk::machine {
namespace {

using enum Register;

Argument in(Register reg, unsigned size = 8) {
  return {.kind = Argument::Kind::Register, .size = static_cast<std::uint8_t>(size), .reg = reg};
}

Argument immediate(std::int64_t value) {
  return {.kind = Argument::Kind::Immediate, .value = value};
}

Argument at(Register base, std::int64_t offset, unsigned size) {
  return {.kind = Argument::Kind::Memory,
          .size = static_cast<std::uint8_t>(size),
          .reg = base,
          .value = offset};
}

Argument at(FrameAddress address, unsigned size) { return at(address.base, address.offset, size); }

Argument at(Anchor anchor, std::uint32_t id, std::int64_t offset, unsigned size) {
  Argument memory = at(no_register, offset, size);
  memory.anchor = anchor;
  memory.id = id;
  return memory;
}

Argument indexed(Argument memory, Register index, std::uint8_t scale) {
  memory.index = index;
  memory.scale = scale;
  return memory;
}

// Between an SSE register and memory.
std::string_view float_move(unsigned size) {
  if (size == 16) return "movups";
  return size == 8 ? "movsd" : "movss";
}

class Expander {
 public:
  Expander(const Surroundings& surroundings, const Instruction& instruction,
           std::vector<Assembly>& code)
      : surroundings_(surroundings),
        function_(surroundings.function),
        frame_(function_.frame),
        instruction_(instruction),
        row_(info(instruction.opcode)),
        size_(instruction.size),
        operands_(function_.operands(instruction)),
        code_(code) {
    // The registers of an address are last.
    while (!operands_.empty()) {
      const Operand& last = operands_.back();
      if (last.role != Role::Base && last.role != Role::Index) break;
      (last.role == Role::Base ? base_ : index_) = last.reg;
      operands_ = operands_.first(operands_.size() - 1);
    }
  }

  void expand() {
    switch (row_.form) {
      case Form::Bare: return put(op());
      case Form::InPlace: return put(op(), result());
      case Form::Unary: return put(op(), result(), last_source());
      case Form::Binary: return binary();
      case Form::Packed: return packed();
      case Form::Shift: return shift();
      case Form::Wide: return put(op(), last_source());
      case Form::Convert: return put(op_for_source(), result(), converted_source());
      case Form::Test: return put(op(), first_compared(), last_source());
      case Form::Atomic: return put_locked(op(), in(operands_.back().reg, size_));

      case Form::Add: return add();
      case Form::Multiply:
        if (!instruction_.has_immediate) return binary();
        return put(op(), result(), register_or_memory(size_), constant());
      case Form::Divide: put("xor", in(Rdx, 4), in(Rdx, 4)); return put(op(), last_source());
      case Form::DivideSigned: put(size_ == 8 ? "cqo" : "cdq"); return put(op(), last_source());
      case Form::ZeroExtend: return put(op_for_source(), in(real(0), 4), converted_source());
      case Form::ConvertToFloat: return convert_to_float();
      case Form::Compare: return compare();

      case Form::Move: return move(real(0), real(1), value_size());
      case Form::Load: return load(real(0), memory(size_));
      case Form::Store: return store();
      case Form::Materialize: return materialize();
      case Form::Lea: return put("lea", result(), memory(0));
      case Form::SetIf:
        put_if("set", instruction_.condition, in(real(0), 1));
        return put("movzx", in(real(0), 4), in(real(0), 1));
      case Form::ConditionalMove:
        return put_if("cmov", instruction_.condition, result(), last_source());
      case Form::AtomicUpdate: return atomic_update();

      case Form::Entry: return;
      case Form::Prologue: return prologue();
      case Form::LandingPad:
        if (frame_.keeps_stack_pointer) put("mov", in(Rsp), kept_rsp());
        return;
      case Form::Call: return call();
      case Form::Transition: return put_nops(1);
      case Form::GrowStack: return grow_stack();
      case Form::SaveStack: return move(real(0), Rsp, 8);
      case Form::RestoreStack: return move(Rsp, real(0), 8);

      case Form::Jump: return jump(successor(0));
      case Form::Branch: return branch();
      case Form::JumpTable:
        put("lea", in(general_scratch), at(Anchor::JumpTable, instruction_.immediate, 0, 0));
        return put("jmp", indexed(at(general_scratch, 0, 8), real(0), 8));
      case Form::Return: return return_to_caller();
      case Form::TailCall: return tail_call();
    }
  }

 private:
  using Kind = Assembly::Kind;

  void put(std::string_view mnemonic, const Argument& first = {}, const Argument& second = {},
           const Argument& third = {}) {
    code_.push_back({Kind::Plain, {}, mnemonic, {first, second, third}});
  }
  void put_if(std::string_view mnemonic, Condition condition, const Argument& first,
              const Argument& second = {}) {
    code_.push_back({Kind::Conditional, condition, mnemonic, {first, second}});
  }
  void put_locked(std::string_view mnemonic, const Argument& source) {
    code_.push_back({Kind::Locked, {}, mnemonic, {memory(size_), source}});
  }
  void put_nops(std::uint32_t bytes) {
    code_.push_back({Kind::Nops, {}, "nop", {immediate(bytes)}});
  }
  void begin_loop() { code_.push_back({Kind::LoopTop}); }
  void repeat_if(Condition condition) { code_.push_back({Kind::LoopBack, condition}); }

  // The instruction's mnemonic, and its operands as arguments.

  std::string_view op() const { return row_.mnemonics.for_size(size_); }
  std::string_view op_for_source() const {
    return row_.mnemonics.for_size(instruction_.source_size);
  }

  Register real(std::size_t operand) const { return operands_[operand].reg; }
  unsigned value_size() const { return function_.virtuals[operands_[0].value].size; }
  Argument result() const { return in(real(0), size_); }

  Argument constant() const {
    const std::int32_t value = instruction_.immediate;
    if (size_ == 1) return immediate(static_cast<std::int8_t>(value));
    return immediate(size_ == 2 ? static_cast<std::int16_t>(value) : value);
  }

  Argument in_slot(SlotId slot, std::int64_t offset, unsigned size) const {
    const FrameAddress address = address_of(frame_, slot);
    return at(address.base, address.offset + offset, size);
  }

  Argument memory(unsigned size) const {
    const Address& address = instruction_.address;
    switch (address.kind) {
      case AddressKind::Slot:
        return indexed(in_slot(SlotId{address.id}, address.offset, size), index_, address.scale);
      case AddressKind::Symbol: return at(Anchor::Symbol, address.id, address.offset, size);
      case AddressKind::Literal: return at(Anchor::Literal, address.id, address.offset, size);
      case AddressKind::Outgoing: return at(Rsp, address.offset, size);
      case AddressKind::None:
      case AddressKind::Registers: break;
    }
    return indexed(at(base_, address.offset, size), index_, address.scale);
  }

  Argument register_or_memory(unsigned size) const {
    return instruction_.has_memory() ? memory(size) : in(operands_.back().reg, size);
  }
  Argument converted_source() const { return register_or_memory(instruction_.source_size); }
  Argument last_source() const {
    return instruction_.has_immediate ? constant() : register_or_memory(size_);
  }
  Argument first_compared() const { return operands_.empty() ? memory(size_) : in(real(0), size_); }

  // Arithmetic.

  void binary() {
    const bool has_result = !operands_.empty() && operands_[0].role == Role::Result;
    if (has_result) return put(op(), result(), last_source());
    put(op(), memory(size_), instruction_.has_immediate ? constant() : in(real(0), size_));
  }

  void add() {
    if (instruction_.has_memory() || real(0) == real(1)) return binary();
    if (instruction_.has_immediate) {
      return put("lea", result(), at(real(1), instruction_.immediate, 0));
    }
    if (real(0) == real(2)) return put(op(), result(), in(real(1), size_));
    put("lea", result(), indexed(at(real(1), 0, 0), real(2), 1));
  }

  void packed() {
    const Argument number = instruction_.has_immediate ? constant() : Argument{};
    if (operands_.back().role == Role::Tied) return put(op_for_source(), result(), number);
    put(op_for_source(), result(), in(operands_.back().reg), number);
  }

  void shift() {
    const Argument amount = immediate(instruction_.immediate & 63);
    put(op(), result(), instruction_.has_immediate ? amount : in(Rcx, 1));
  }

  void compare() {
    const Argument first = first_compared();
    const bool is_with_zero = instruction_.has_immediate && instruction_.immediate == 0;
    if (is_with_zero && first.kind == Argument::Kind::Register) return put("test", first, first);
    put(op(), first, last_source());
  }

  // A conversion writes only part of its result, so it waits for whatever wrote the register last
  // unless the register is cleared first.
  void convert_to_float() {
    const Argument source = converted_source();
    if (source.reg != real(0)) put("xorps", result(), result());
    put(op(), result(), source);
  }

  // The processor has no one instruction for this. So we work out the new value, and store it only
  // if the old one is still there. If it is not, `cmpxchg` loads what is, and we try again.
  void atomic_update() {
    load(Rax, memory(size_));
    begin_loop();
    put("mov", in(general_scratch), in(Rax));
    update_scratch(static_cast<ir::Update>(instruction_.immediate));
    put_locked("cmpxchg", in(general_scratch, size_));
    repeat_if(Condition::NotEqual);
  }

  // The old value is both in rax and in the scratch register.
  void update_scratch(ir::Update update) {
    using enum ir::Update;
    const Argument value = in(general_scratch, size_);
    const Argument operand = in(real(1), size_);
    const auto take_if = [&](Condition condition, Register from) {
      put_if("cmov", condition, in(general_scratch), in(from));
    };
    const auto take_operand_if = [&](Condition condition) {
      put("cmp", value, operand);
      take_if(condition, real(1));
    };
    const auto with_floats = [&](Mnemonics mnemonics) {
      move(float_scratch, Rax, size_);
      put(mnemonics.for_size(size_), in(float_scratch), operand);
      move(general_scratch, float_scratch, size_);
    };
    switch (update) {
      case Exchange: return put("mov", value, operand);
      case Add: return put("add", value, operand);
      case Sub: return put("sub", value, operand);
      case And: return put("and", value, operand);
      case Nand: put("and", value, operand); return put("not", value);
      case Or: return put("or", value, operand);
      case Xor: return put("xor", value, operand);
      case Max: return take_operand_if(Condition::Less);
      case Min: return take_operand_if(Condition::Greater);
      case UMax: return take_operand_if(Condition::Below);
      case UMin: return take_operand_if(Condition::Above);
      case IncrementWrapping:
        put("cmp", value, operand);
        put("mov", value, immediate(0));
        take_if(Condition::Below, Rax);
        return put("adc", value, immediate(0));  // Adds 1 if it was below.
      case DecrementWrapping: put("dec", value); return take_operand_if(Condition::AboveOrEqual);
      case SubIfEnough: put("sub", value, operand); return take_if(Condition::Below, Rax);
      case SubSaturating: take_operand_if(Condition::Below); return put("sub", value, operand);
      case FAdd: return with_floats({"addss", "addsd"});
      case FSub: return with_floats({"subss", "subsd"});
      case FMax: with_floats({"maxss", "maxsd"}); break;
      case FMin: with_floats({"minss", "minsd"}); break;
    }
    // Those two give the operand even if it is a NaN.
    put(size_ == 4 ? "ucomiss" : "ucomisd", operand, operand);
    take_if(Condition::Parity, Rax);
  }

  // Moves.

  void move(Register to, Register from, unsigned size) {
    if (to == from) return;
    size = std::max(size, 4U);
    if (bank_of(to) != bank_of(from)) {
      return put(size == 4 ? "movd" : "movq", in(to, size), in(from, size));
    }
    if (bank_of(to) == Bank::Float) return put("movaps", in(to, size), in(from, size));
    put("mov", in(to, size), in(from, size));
  }

  void load(Register to, const Argument& from) {
    if (bank_of(to) == Bank::Float) return put(float_move(from.size), in(to), from);
    if (from.size < 4) return put("movzx", in(to, 4), from);
    put("mov", in(to, from.size), from);
  }

  void store() {
    if (instruction_.has_immediate) return put("mov", memory(size_), constant());
    if (bank_of(real(0)) == Bank::Float) return put(float_move(size_), memory(size_), in(real(0)));
    put("mov", memory(size_), in(real(0), size_));
  }

  void materialize() {
    const Recipe& recipe = function_.virtuals[operands_[0].value].recipe;
    const Register to = real(0);
    switch (recipe.kind) {
      case Recipe::Kind::None:
      case Recipe::Kind::Number:
        return make_number(to, value_size() == 8 ? recipe.value : recipe.value & UINT32_MAX);
      case Recipe::Kind::Literal:
        if (function_.literals[recipe.id] == 0) return put("xorps", in(to), in(to));
        return load(to, at(Anchor::Literal, recipe.id, 0, std::min(value_size(), 8U)));
      case Recipe::Kind::Vector:
        if (function_.literals[recipe.id] == 0 && function_.literals[recipe.id + 1] == 0) {
          return put("xorps", in(to), in(to));
        }
        return load(to, at(Anchor::Literal, recipe.id, 0, 16));
      case Recipe::Kind::Slot:
        return put("lea", in(to), in_slot(SlotId{recipe.id}, recipe.value, 0));
      case Recipe::Kind::Symbol: return make_address(to, SymbolId{recipe.id}, recipe.value);
    }
  }

  // Writing the low half of a register clears the rest, and takes fewer bytes.
  void make_number(Register to, std::int64_t value) {
    if (value == 0 && !flags_may_be_read()) return put("xor", in(to, 4), in(to, 4));
    put("mov", in(to, value >> 32 == 0 ? 4 : 8), immediate(value));
  }

  // Looks ahead a bounded way, so that a long run of moves takes linear time.
  bool flags_may_be_read() const {
    constexpr int look_ahead = 16;
    const Instruction* next = &instruction_;
    for (int step = 0; step < look_ahead; ++step, ++next) {
      const OpcodeInfo& row = info(next->opcode);
      if (!row.has(OpcodeInfo::keeps_flags)) return row.has(OpcodeInfo::reads_flags);
    }
    return true;
  }

  // An instruction reaches 2 GiB to either side. What may be further away has its address loaded.
  void make_address(Register to, SymbolId symbol, std::int64_t offset) {
    const ir::GlobalId global = function_.symbols[symbol].global;
    if (global && surroundings_.module.globals[global].is_thread_local) {
      return make_thread_local_address(to, symbol, offset);
    }
    constexpr auto reach = static_cast<std::int64_t>(limits::data_bytes);
    if (offset <= -reach || offset >= reach) {
      return put("mov", in(to), at(Anchor::FarAddress, symbol.index, offset, 8));
    }
    if (global && surroundings_.module.globals[global].is_defined()) {
      return put("lea", in(to), at(Anchor::Symbol, symbol.index, offset, 0));
    }
    put("mov", in(to), at(Anchor::GotEntry, symbol.index, 0, 8));
    if (offset != 0) put("lea", in(to), at(to, offset, 0));
  }

  // This is ELF's *initial-exec* model. An `add` would destroy the flags, and a `lea` needs a
  // second register, which is borrowed, since even the scratch register may be in use here.
  void make_thread_local_address(Register to, SymbolId symbol, std::int64_t offset) {
    const Argument thread_pointer = at(Anchor::ThreadPointer, 0, 0, 8);
    put("mov", in(to), at(Anchor::ThreadOffset, symbol.index, 0, 8));
    if (flags_may_be_read()) {
      const Register borrowed = to == Rax ? Rcx : Rax;
      put("mov", at(Rsp, -8, 8), in(borrowed));
      put("mov", in(borrowed), thread_pointer);
      put("lea", in(to), indexed(at(to, 0, 0), borrowed, 1));
      put("mov", in(borrowed), at(Rsp, -8, 8));
    } else {
      put("add", in(to), thread_pointer);
    }
    if (offset != 0) put("lea", in(to), at(to, offset, 0));
  }

  // Building the frame (frame.h), growing it and taking it down.
  //
  // The stack ends in a guard page, which catches an overflow only if something touches it. So when
  // rsp may go down by more than a page, each page on the way is touched: it is *probed*.

  static constexpr std::int32_t page_bytes = 4096;

  void probe(std::int64_t reach) {
    if (reach <= page_bytes) return;
    const Argument depth = in(general_scratch);
    put("mov", depth, immediate(-page_bytes));
    begin_loop();
    put("test", indexed(at(Rsp, 0, 8), general_scratch, 1), depth);
    put("sub", depth, immediate(page_bytes));
    put("cmp", depth, immediate(-reach));
    repeat_if(Condition::GreaterOrEqual);
  }

  // Moves rsp up by `distance`, or down if that is negative, and the word that it points at with
  // it. A signal handler may overwrite what is far below rsp, so the word is never put there.
  void move_return_address(std::int64_t distance) {
    if (distance == 0) return;
    put("mov", in(general_scratch), at(Rsp, 0, 8));
    if (distance < 0) put("sub", in(Rsp), immediate(-distance));
    put("mov", at(Rsp, std::max<std::int64_t>(distance, 0), 8), in(general_scratch));
    if (distance > 0) put("add", in(Rsp), immediate(distance));
  }

  void prologue() {
    probe(frame_.tail_room);
    move_return_address(-std::int64_t{frame_.tail_room});
    for (const Register reg : frame_.saved) {
      put("push", in(reg));
      if (reg == frame_pointer && has_frame_pointer(frame_)) put("mov", in(reg), in(Rsp));
    }
    probe(std::int64_t{frame_.local_bytes} + (is_realigned(frame_) ? frame_.alignment : 0));
    if (frame_.local_bytes != 0) put("sub", in(Rsp), immediate(frame_.local_bytes));
    if (is_realigned(frame_)) put("and", in(Rsp), immediate(-std::int64_t{frame_.alignment}));
    if (has_base_pointer(frame_)) put("mov", in(base_pointer), in(Rsp));
    for (const Register reg : saved_floats(frame_)) {
      put("movups", at(kept_address(frame_, reg), 16), in(reg));
    }
  }

  // Goes down a page at a time. The count ends below zero, by as much as the last step went too
  // far.
  void grow_stack() {
    const Argument remaining = in(general_scratch);
    put("mov", remaining, last_source());
    begin_loop();
    put("test", at(Rsp, 0, 8), remaining);
    put("sub", in(Rsp), immediate(page_bytes));
    put("sub", remaining, immediate(page_bytes));
    repeat_if(Condition::AboveOrEqual);
    put("sub", in(Rsp), remaining);
    put("lea", in(real(0)), at(Rsp, frame_.outgoing_bytes, 0));
  }

  // A block that is entered without a frame may build one of its own.
  bool block_ends_with_frame() const {
    const auto code = function_.instructions(surroundings_.block);
    return function_.blocks[surroundings_.block].has_frame ||
           std::ranges::find(code, Opcode::Prologue, &Instruction::opcode) != code.end();
  }

  // Leaves rsp at the return address, or at the copy of it in the tail room.
  void epilogue() {
    if (!block_ends_with_frame()) return;
    for (const Register reg : saved_floats(frame_)) {
      put("movups", in(reg), at(kept_address(frame_, reg), 16));
    }
    if (has_frame_pointer(frame_)) {
      const std::int64_t pushed_after_rbp = pushed_bytes(frame_) - word_bytes;
      put("lea", in(Rsp), at(frame_pointer, -pushed_after_rbp, 0));
    } else if (frame_.local_bytes != 0) {
      put("add", in(Rsp), immediate(frame_.local_bytes));
    }
    for (std::size_t i = frame_.saved.size(); i-- > 0;) put("pop", in(frame_.saved[i]));
  }

  // Calls and returns.

  // See runtime/format/transition.h. If there is no symbol to call, the address is in r10.
  void call_through_trampoline(const Call& call) {
    put("mov", in(R11), call.callee ? at(Anchor::GotEntry, call.callee.index, 0, 8) : in(R10));
    put("mov", in(R10), at(Anchor::GotEntry, call.trampoline.index, 0, 8));
    put("test", in(R10), in(R10));
    put_if("cmov", Condition::Equal, in(R10), in(R11));
    put("call", in(R10));
    code_.push_back({Kind::LongNop, {}, "nop", {at(Rax, call.for_trampoline, 4)}});
  }

  void transfer_to_callee(std::string_view mnemonic) {
    const Call& call = function_.calls[instruction_.call];
    if (call.patch_bytes != 0) return put_nops(call.patch_bytes);
    if (call.trampoline) return call_through_trampoline(call);
    if (call.callee)
      return put(mnemonic, {.kind = Argument::Kind::Symbol, .id = call.callee.index});
    put(mnemonic, in(std::ranges::find(operands_, Role::Callee, &Operand::role)->reg));
  }

  // Just `patch_bytes` bytes: perhaps a call, and then nops.
  void fill_patch_bytes(const Call& call) {
    constexpr std::uint32_t direct_call_bytes = 5;
    std::uint32_t left = call.patch_bytes;
    if (call.callee) {
      put_nops(patchpoint_call_bytes - direct_call_bytes);
      put("call", {.kind = Argument::Kind::Symbol, .id = call.callee.index});
    } else if (call.target != 0) {
      put("movabs", in(general_scratch), immediate(static_cast<std::int64_t>(call.target)));
      put("call", in(general_scratch));
    }
    if (call.callee || call.target != 0) left -= patchpoint_call_bytes;
    if (left != 0) put_nops(left);
  }

  Argument kept_rsp() const { return at(kept_address(frame_, Rsp), 8); }

  // The x87, the old floating-point unit, is reached only through memory. The bytes just below rsp
  // are ours to use.
  static Argument x87_gate(unsigned size) { return at(Rsp, -8, size); }

  void call() {
    const Call& call = function_.calls[instruction_.call];
    const bool pops = call.handover.popped_bytes != 0;
    if (frame_.keeps_stack_pointer && (pops || call.landing_pad)) put("mov", kept_rsp(), in(Rsp));
    if (call.has_plain_record()) return fill_patch_bytes(call);
    transfer_to_callee("call");
    if (pops) put("mov", in(Rsp), kept_rsp());
    for (const std::size_t index : {0, 1}) {
      const unsigned size = call.handover.extra_float_sizes[index];
      if (size == 0) break;
      put("fstp", x87_gate(size));
      load(x87_carriers[index], x87_gate(size));
    }
  }

  void return_to_caller() {
    for (const std::size_t index : {1, 0}) {
      const unsigned size = function_.handover.extra_float_sizes[index];
      if (size == 0) continue;
      put(float_move(size), x87_gate(size), in(x87_carriers[index]));
      put("fld", x87_gate(size));
    }
    epilogue();
    if (frame_.tail_room != 0) put("add", in(Rsp), immediate(frame_.tail_room));
    const std::uint32_t popped = function_.handover.popped_bytes;
    if (popped != 0 && popped <= UINT16_MAX) return put("ret", immediate(popped));
    move_return_address(popped);  // `ret` has only 16 bits for the count.
    put("ret");
  }

  // The callee's arguments end where this function's did, so that it pops up to the same place.
  void tail_call() {
    epilogue();
    const std::int64_t shift = std::int64_t{function_.handover.popped_bytes} -
                               function_.calls[instruction_.call].handover.popped_bytes;
    move_return_address(frame_.tail_room + shift);
    transfer_to_callee("jmp");
  }

  // Jumps.

  BlockId past_empty(BlockId block) const {
    return block && function_.blocks[block].skips_to ? function_.blocks[block].skips_to : block;
  }
  BlockId successor(std::size_t index) const {
    return past_empty(function_.successors(surroundings_.block)[index].target);
  }
  bool is_next(BlockId block) const { return block == past_empty(surroundings_.next_block); }
  static Argument label(BlockId block) {
    return {.kind = Argument::Kind::Block, .id = block.index};
  }

  void jump(BlockId target) {
    if (!is_next(target)) put("jmp", label(target));
  }

  void branch() {
    // If neither successor is next, the one that takes a single jump should be the loop's.
    const bool is_inverted = is_next(successor(0)) ||
                             (!is_next(successor(1)) && function_.blocks[successor(1)].is_aligned);
    const Condition condition = instruction_.condition;
    put_if("j", is_inverted ? negated(condition) : condition,
           label(successor(is_inverted ? 1 : 0)));
    jump(successor(is_inverted ? 0 : 1));
  }

  const Surroundings& surroundings_;
  const Function& function_;
  const Frame& frame_;
  const Instruction& instruction_;
  const OpcodeInfo& row_;
  unsigned size_;
  std::span<const Operand> operands_;  // Without the registers of the address.
  Register base_ = no_register;
  Register index_ = no_register;
  std::vector<Assembly>& code_;
};

}  // namespace

std::string mnemonic_of(const Assembly& assembly) {
  std::string text(assembly.mnemonic);
  if (assembly.kind == Assembly::Kind::Conditional) text += name(assembly.condition);
  return text;
}

void expand(const Surroundings& surroundings, const Instruction& instruction,
            std::vector<Assembly>& code) {
  Expander(surroundings, instruction, code).expand();
}

}  // namespace rootwalk::machine
