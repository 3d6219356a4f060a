// The quick allocator, which follows the fast selector. It never works out where values are live.
//
// The blocks are taken in *runs*: a block whose one way in is from the block before it is in that
// one's run, and begins with its registers. A value that another run reads is stored as soon as it
// is made, so its slot is always good and a register is only a copy of that. Any other value is
// stored only if it loses its register before its last use. So there is nothing for an edge to
// settle but its arguments, which go to their slots, and nothing for a call to shelter: it leaves
// every value in its slot.
//
//     bb1:  v1 = load [slot0]          mov rax, [rsp]         v1 is read only here
//           v2 = add v1, 8             add rax, 8
//           jump bb2                   mov [rsp + 8], rax     v2 is read in a loop, so it is stored
//     bb2:  call @f, v2:rdi            mov rdi, [rsp + 8]
//           jump bb2                   call @f
//
// The code is slower than the scan's, and the frame is larger, since no two slots share an offset.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "regalloc/phases.h"

namespace rootwalk::regalloc {
namespace {

class Quick {
 public:
  Quick(machine::Function& function, Mover& mover, StayRecorder* recorder)
      : function_(function),
        mover_(mover),
        recorder_(recorder),
        registers_(function),
        usable_(registers_.allocatable() - callee_saved),
        values_(function.virtuals.size()),
        ways_in_(function.blocks.size()) {}

  RegisterSet run() {
    list_reachable_blocks();
    BlockId head;
    for (std::size_t place = 0; place < order_.size(); ++place) {
      if (begins_run(place)) head = order_[place];
      note_uses(order_[place], head);
    }

    code_.reserve(2 * function_.instruction_pool.size());
    for (std::size_t place = 0; place < order_.size(); ++place) {
      if (begins_run(place)) release_all();
      allocate_block(order_[place]);
    }
    function_.instruction_pool = std::move(code_);
    put_cold_blocks_last(function_);
    return registers_.written();
  }

 private:
  // Instructions are numbered as selection made them, which is in reverse postorder.
  struct Value {
    std::uint32_t last_use = 0;
    BlockId head;            // Of the run that defines it.
    bool is_shared = false;  // Another run reads it.
    bool is_stored = false;
    Register wanted = no_register;  // The register that a use is fixed to.
  };
  struct Ways {
    std::uint32_t count = 0;
    BlockId last;

    bool operator==(const Ways&) const = default;
  };

  bool begins_run(std::size_t place) const {
    return place == 0 || ways_in_[order_[place]] != Ways{1, order_[place - 1]};
  }

  // The others are emptied.
  void list_reachable_blocks() {
    for (const BlockId block : function_.blocks.ids()) order_.push_back(block);
    std::ranges::sort(order_, {},
                      [&](BlockId id) { return function_.blocks[id].instructions.first; });
    std::size_t reachable = 0;
    for (const BlockId block : order_) {
      if (block == machine::entry_block || ways_in_[block].count > 0) {
        for (const machine::Edge& edge : function_.successors(block)) {
          ways_in_[edge.target] = {ways_in_[edge.target].count + 1, block};
        }
        order_[reachable++] = block;
      } else {
        function_.blocks[block] = {.origin = function_.blocks[block].origin};
      }
    }
    order_.resize(reachable);
  }

  void note_uses(BlockId block, BlockId head) {
    const auto note_use = [&](VirtualId value, std::uint32_t number) {
      values_[value].last_use = number;
      values_[value].is_shared |= values_[value].head != head;
    };
    for (const VirtualId parameter : function_.parameters(block))
      values_[parameter].is_stored = true;
    std::uint32_t number = function_.blocks[block].instructions.first;
    for (const Instruction& instruction : function_.instructions(block)) {
      for (const auto& [value, role, fixed] : function_.operands(instruction)) {
        if (role == Role::Result) values_[value].head = head;
        if (fixed != no_register) values_[value].wanted = fixed;
        note_use(value, number);
      }
      ++number;
    }
    for (const machine::Edge& edge : function_.successors(block)) {
      for (const VirtualId argument : function_.arguments(edge)) note_use(argument, number);
    }
  }

  // Registers.

  bool outlives_instruction(VirtualId value) const { return values_[value].last_use > number_; }

  void store(VirtualId value) {
    if (values_[value].is_stored || function_.virtuals[value].is_constant()) return;
    mover_.move(code_, in_slot(value), registers_.locate(value));
    values_[value].is_stored = true;
  }

  void evict(Register reg) {
    store(registers_.holder(reg));
    registers_.release(reg);
  }

  void release_all() {
    for (const Register reg : registers_.occupied()) registers_.release(reg);
  }

  // If none is free, the victim is the value whose last use is farthest away.
  Register take_register(VirtualId value, RegisterSet locked, Register suggested = no_register) {
    const RegisterSet among = (usable_ & registers_of(function_.virtuals[value].bank)) - locked;
    const RegisterSet free = among & registers_.free();
    if (free.contains(values_[value].wanted)) return values_[value].wanted;
    if (!free.empty()) return free.contains(suggested) ? suggested : free.first();
    const auto last_use = [&](Register reg) { return values_[registers_.holder(reg)].last_use; };
    Register victim = among.first();
    for (const Register reg : among) {
      if (last_use(reg) > last_use(victim)) victim = reg;
    }
    evict(victim);
    return victim;
  }

  // Instructions. A move adds operands to the same pool, so no reference is kept across one.

  machine::Operand& operand(const Instruction& instruction, std::uint32_t index) {
    return function_.operand_pool[instruction.operands][index];
  }

  void allocate_block(BlockId block) {
    const Range range = function_.blocks[block].instructions;
    const std::uint32_t first = code_.size();
    if (recorder_) recorder_->begin_block(block);
    for (number_ = range.first; number_ < range.first + range.count; ++number_) {
      const Instruction& instruction = function_.instruction_pool.all()[number_];
      if (info(instruction.opcode).has(OpcodeInfo::uses_convention)) {
        place_arguments(instruction);
      } else {
        place_operands(instruction);
      }
      // A jump makes its moves itself. Those of an edge that leaves a fork go in a block between.
      if (is_jump(instruction)) pass_arguments(function_.successors(block)[0]);
      code_.push(instruction);
      define_results(instruction);
    }
    function_.blocks[block].instructions = code_.since(first);
    function_.layout.push_back(block);
    if (is_jump(code_.all().back())) return;
    const ir::ValueId origin = code_.all().back().origin;
    for (std::uint32_t index = 0; index < function_.blocks[block].successors.count; ++index) {
      const std::uint32_t moves = code_.size();
      pass_arguments(function_.successors(block)[index]);
      if (code_.size() == moves) continue;
      function_.layout.push_back(put_block_on_edge(function_, block, index, code_, moves, origin));
    }
  }

  void pass_arguments(const machine::Edge& edge) {
    if (edge.arguments.count == 0) return;
    const std::span<const VirtualId> arguments = function_.arguments(edge);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      mover_.add_parallel(in_slot(function_.parameters(edge.target)[index]),
                          registers_.locate(arguments[index]));
    }
    mover_.finish_parallel(code_);
  }

  void place_arguments(const Instruction& call) {
    for (const Register reg : registers_.occupied()) {
      if (outlives_instruction(registers_.holder(reg))) store(registers_.holder(reg));
    }
    for (std::uint32_t index = 0; index < call.operands.count; ++index) {
      const auto [value, role, fixed] = operand(call, index);
      if (role == Role::InSlot && registers_.has(value)) store(value);
      if (role == Role::Result || fixed == no_register) continue;
      mover_.add_parallel({value, fixed}, registers_.locate(value));
    }
    mover_.finish_parallel(code_);
    if (recorder_) recorder_->note(registers_);
    release_all();
    if (call.call) registers_.note_written(callee_saved - preserved_by(function_.calls[call.call]));
  }

  void place_operands(const Instruction& instruction) {
    const std::uint32_t count = instruction.operands.count;
    RegisterSet claimed = info(instruction.opcode).clobbers;
    RegisterSet locked;
    for (const auto& [value, role, fixed] : function_.operands(instruction)) {
      claimed.add(fixed);
      locked.add(registers_.where(value));
    }
    for (const Register reg : claimed& registers_.occupied()) evict(reg);
    locked = locked | claimed;

    for (std::uint32_t index = 0; index < count; ++index) {
      auto [value, role, reg] = operand(instruction, index);
      if (role == Role::Result) continue;
      if (reg != no_register) {
        mover_.move(code_, {value, reg}, registers_.locate(value));
        continue;
      }
      if (!registers_.has(value)) {
        reg = take_register(value, locked);
        mover_.move(code_, {value, reg}, in_slot(value));
        registers_.hold(value, reg);
        locked.add(reg);
      }
      operand(instruction, index).reg = registers_.where(value);
    }
    if (count > 1 && operand(instruction, 1).role == Role::Tied) tie_result(instruction, locked);
    if (recorder_) recorder_->note(registers_);

    Register freed = no_register;
    for (std::uint32_t index = count; index-- > 0;) {
      const VirtualId value = operand(instruction, index).value;
      if (!registers_.has(value) || outlives_instruction(value)) continue;
      freed = registers_.where(value);
      registers_.release(freed);
    }
    if (count == 0 || operand(instruction, 0).reg != no_register) return;
    const Register reg =
        take_register(operand(instruction, 0).value, locked & registers_.occupied(), freed);
    operand(instruction, 0).reg = reg;
  }

  // A tied source that must outlive the instruction is copied, and the copy is overwritten.
  void tie_result(const Instruction& instruction, RegisterSet locked) {
    const VirtualId source = operand(instruction, 1).value;
    Register reg = registers_.where(source);
    if (outlives_instruction(source)) {
      reg = take_register(source, locked);
      mover_.move(code_, {source, reg}, registers_.locate(source));
    }
    operand(instruction, 0).reg = operand(instruction, 1).reg = reg;
  }

  void define_results(const Instruction& instruction) {
    RegisterSet unused;
    for (std::uint32_t index = 0; index < instruction.operands.count; ++index) {
      const auto [value, role, reg] = operand(instruction, index);
      if (role != Role::Result) break;
      registers_.hold(value, reg);
      if (values_[value].is_shared) store(value);
      if (!outlives_instruction(value)) unused.add(reg);
    }
    if (recorder_) recorder_->note(registers_);
    for (const Register reg : unused) registers_.release(reg);
  }

  machine::Function& function_;
  Mover& mover_;
  StayRecorder* recorder_;
  RegisterFile registers_;
  RegisterSet usable_;  // No callee-saved register is, so the prologue saves none.
  Table<VirtualId, Value> values_;
  Table<BlockId, Ways> ways_in_;
  std::vector<BlockId> order_;
  Code code_;
  std::uint32_t number_ = 0;  // Of the current instruction.
};

}  // namespace

RegisterSet allocate_quickly(machine::Function& function, Mover& mover, StayRecorder* recorder) {
  return Quick(function, mover, recorder).run();
}

}  // namespace rootwalk::regalloc
