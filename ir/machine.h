// Machine IR: a function in one machine's instructions, on virtual registers.
//
// This file gives only the shape. Which opcodes, registers and conditions there are is for the
// target to say, in target/x64/instructions.h and target/x64/registers.h.
//
//     bb1(v1, v2):                          a block, and its parameters
//       v3 = add v1, [slot0 + 8]            a result, a source, and a source in memory
//       v4:rax = call @f, v3:rdi            two operands that are fixed to real registers
//       jump bb1(v4, v2)                    an edge, and its arguments
//
// It is in SSA form, with block parameters where the IR has phis. There is one exception to single
// assignment. A statepoint updates the references among its operands in place, so a reference and
// all its relocations can be one virtual register.
//
// Allocation fills in a real register beside each virtual one and adds moves, so the same form
// serves before and after.
//
// An integer narrower than 32 bits is kept zero-extended to 32. The upper half of a register that
// holds a 4-byte value is unspecified.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "ir/containers.h"
#include "ir/function.h"
#include "ir/graph.h"
#include "ir/module.h"

namespace rootwalk::machine {

using VirtualId = Id<struct VirtualTag>;
using SlotId = Id<struct SlotTag>;
using SymbolId = Id<struct SymbolTag>;
using CallId = Id<struct CallTag>;
using BlockId = Id<struct BlockTag>;

// The target lists the members of these three.
enum class Opcode : std::uint8_t;
enum class Register : std::uint8_t;
enum class Condition : std::uint8_t;

// Real registers.

// A target numbers its registers from 0, and has at most 32.
inline constexpr Register no_register{32};
constexpr unsigned number(Register reg) { return static_cast<unsigned>(reg); }

// Integers and pointers go in General registers; floating-point numbers and vectors in Float ones.
enum class Bank : std::uint8_t { General, Float };

class RegisterSet {
 public:
  struct Iterator {
    std::uint32_t bits;
    Register operator*() const { return static_cast<Register>(std::countr_zero(bits)); }
    void operator++() { bits &= bits - 1; }
    bool operator==(const Iterator&) const = default;
  };

  constexpr RegisterSet() = default;
  constexpr explicit RegisterSet(std::uint32_t bits) : bits_(bits) {}
  constexpr RegisterSet(std::initializer_list<Register> registers) {
    for (const Register reg : registers) add(reg);
  }

  // `no_register` is in no set: adding or removing it does nothing.
  constexpr bool contains(Register reg) const { return (bits_ & bit(reg)) != 0; }
  constexpr void add(Register reg) { bits_ |= bit(reg); }
  constexpr void remove(Register reg) { bits_ &= ~bit(reg); }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr unsigned size() const { return std::popcount(bits_); }
  constexpr Register first() const { return static_cast<Register>(std::countr_zero(bits_)); }

  constexpr RegisterSet operator|(RegisterSet other) const {
    return RegisterSet(bits_ | other.bits_);
  }
  constexpr RegisterSet operator&(RegisterSet other) const {
    return RegisterSet(bits_ & other.bits_);
  }
  constexpr RegisterSet operator-(RegisterSet other) const {
    return RegisterSet(bits_ & ~other.bits_);
  }
  Iterator begin() const { return {bits_}; }
  static Iterator end() { return {0}; }

 private:
  static constexpr std::uint32_t bit(Register reg) {
    return static_cast<std::uint32_t>(std::uint64_t{1} << number(reg));
  }

  std::uint32_t bits_ = 0;
};

// Virtual registers.

// How to make a constant. A virtual register with a recipe has no defining instruction and no slot:
// the allocator *materializes* it, by following the recipe, wherever it is needed.
struct Recipe {
  enum class Kind : std::uint8_t {
    None,
    Number,   // `value`, in a General register
    Literal,  // entry `id` of the function's literals, in a Float register
    Vector,   // that entry and the next, as the 16 bytes of a Float register
    Symbol,   // the address of symbol `id`, plus `value`
    Slot,     // the address of slot `id`, plus `value`
  };
  Kind kind = Kind::None;
  std::uint32_t id = 0;
  std::int64_t value = 0;
};

struct Virtual {
  Bank bank = Bank::General;
  std::uint8_t size = 8;  // The bytes that a spill writes: 1, 2, 4, 8 or 16.
  bool is_reference = false;
  ir::ValueId origin;  // The IR value that it holds, or helps to compute.
  // Where it is kept when in no register. Selection gives the values that statepoints record a
  // home; allocation gives any other value a slot if it needs one.
  SlotId slot;
  std::uint32_t slot_offset = 0;
  Recipe recipe;

  bool is_constant() const { return recipe.kind != Recipe::Kind::None; }
};

// Instructions.

enum class Role : std::uint8_t {
  Result,
  Source,
  Tied,    // A source that the result overwrites, so that both get the same register.
  Base,    // Of the instruction's address,
  Index,   // likewise.
  Callee,  // Of a call through a register.
  // What a statepoint records. A reference in one of these is updated in place by the collector.
  InSlot,     // Must be in its home slot.
  Preserved,  // In a callee-saved register or its slot.
  Anywhere,   // In any register or its slot; needed only as the call begins.
};

struct Operand {
  VirtualId value;
  Role role = Role::Source;
  // Before allocation, the register that the instruction demands, if any. Afterwards, the register
  // that holds the value, or `no_register` for a statepoint's operand that is in its slot.
  Register reg = no_register;
};

enum class AddressKind : std::uint8_t {
  None,
  Registers,  // base + index * scale + offset; it has a base, an index or both
  Slot,       // slot `id` + index * scale + offset; the index is optional
  Symbol,     // symbol `id` + offset, which this module defines
  Literal,    // entry `id` of the function's literals
  Outgoing,   // the stack pointer + offset: an argument of the next call
};

struct Address {
  AddressKind kind = AddressKind::None;
  std::uint8_t scale = 1;
  std::int32_t offset = 0;
  std::uint32_t id = 0;
};

// Its operands are its results, then its sources, then the Base and Index of its address. An
// immediate or the address may stand in for the last source.
struct Instruction {
  Opcode opcode{};
  std::uint8_t size = 8;         // In bytes. An integer in a register is 4 or 8.
  std::uint8_t source_size = 0;  // What a conversion or extension reads; a packed operation's lane.
  Condition condition{};         // If the opcode takes one.
  bool has_immediate = false;
  std::int32_t immediate = 0;
  Address address;
  Range operands;
  CallId call;
  ir::ValueId origin;  // The IR instruction that it is part of; for a move, the value moved.

  bool has_memory() const { return address.kind != AddressKind::None; }
};

// Calls.

// A global of the module, or else a library function that only the back end calls.
struct Symbol {
  ir::GlobalId global;
  std::string library_name;
  bool is_weak = false;  // The library need not have it, and then its address is 0.
};

// One location of a statepoint's stack map record, before it is known where things are.
struct Recorded {
  enum class Kind : std::uint8_t {
    Constant,     // `value`
    SlotAddress,  // the address of `slot`, plus `value`
    InSlot,       // stored in `slot`, at offset `value`
    Operand,      // wherever the call's operand number `value` is: a register, or its slot
  };
  Kind kind = Kind::Constant;
  std::uint32_t size = 8;
  SlotId slot;
  std::int64_t value = 0;
  ir::ValueId origin;  // The statepoint's operand in the IR. May be a constant.
};

// What a function does as it returns, besides leaving results in registers. Usually nothing.
struct Handover {
  std::uint32_t popped_bytes = 0;  // Of its stack arguments, if it is `tailcc`.
  // When the registers for floating-point results run out, the target has another way to return
  // two more. This is 4 or 8 for each that goes that way.
  std::array<std::uint8_t, 2> extra_float_sizes{};

  bool operator==(const Handover&) const = default;
};

// What a stack map record is for. Only a statepoint's starts with three constants and has roots,
// and only it is found by a return address: the others give the start of the call's `patch_bytes`.
enum class RecordKind : std::uint8_t {
  Statepoint,  // Or a call with deopt state.
  StackMap,    // `llvm.experimental.stackmap`, which calls nothing and destroys no register.
  PatchPoint,  // `llvm.experimental.patchpoint`, whose bytes may begin with a call of `target`.
};

// How far into a patchpoint the call of its target ends, in LLVM's code and in ours.
inline constexpr std::uint32_t patchpoint_call_bytes = 13;

// What a call or tail call has besides its operands. Those are its results and arguments, each
// fixed to a register; a Callee, unless it has a symbol or `patch_bytes`; and what it records.
struct Call {
  SymbolId callee;
  BlockId landing_pad;  // Entered with the callee-saved registers and the slots as at the call.
  bool preserves_nothing = false;  // It destroys even the callee-saved registers.
  Handover handover;               // The callee's.
  // A GC transition calls this function of the runtime's, which calls the callee, and tells it this
  // about the arguments.
  SymbolId trampoline;
  std::uint32_t for_trampoline = 0;

  bool has_record = false;
  RecordKind record_kind = RecordKind::Statepoint;
  std::uint64_t id = 0;
  std::uint32_t patch_bytes = 0;  // If not 0, this many bytes of nops stand in for the call.
  ir::CallingConvention convention = ir::CallingConvention::C;
  std::uint32_t flags = 0;
  Range deopt;  // These three are in Function::recorded.
  Range pairs;  // Base, derived, base, derived...
  Range cells;
  std::uint64_t target = 0;  // The address that a patchpoint calls, if it has no `callee`.

  bool has_plain_record() const { return record_kind != RecordKind::Statepoint; }
};

// The frame. target/x64/frame.h draws one, and turns its slots into addresses.

enum class SlotKind : std::uint8_t {
  Incoming,    // An argument that the caller put on the stack.
  Local,       // An alloca, or room for a result too large for registers.
  Statepoint,  // Stored before a statepoint and loaded after it.
  Home,        // Where one recorded value lives, with all its relocations.
  Spill,       // Where the allocator keeps a value that it has no register for.
};

// Home and Spill slots that are never in use together may be given the same offset.
struct Slot {
  SlotKind kind = SlotKind::Spill;
  std::uint32_t size = 8;
  std::uint32_t alignment = 8;
  ir::ValueId origin;  // The value that it is for, if there is just one.
  std::int32_t offset = 0;
};

struct Frame {
  Table<SlotId, Slot> slots;
  std::uint32_t outgoing_bytes = 0;  // For the stack arguments of its calls.
  std::uint32_t alignment = 1;       // The most that anything in it needs.
  bool is_dynamic = false;           // It grows at run time.
  // It calls `setjmp`, so no slot is ever known to be finished with.
  bool may_resume_twice = false;
  bool wants_frame_pointer = false;  // The input says "frame-pointer".
  // It calls a `tailcc` function, which takes its own arguments off the stack. So the frame keeps a
  // copy of the stack pointer, to restore after the call.
  bool keeps_stack_pointer = false;
  // Extra room, for a tail call that has more stack arguments than this function has.
  std::uint32_t tail_room = 0;
  // What its callers expect to find unchanged, besides the callee-saved registers.
  RegisterSet also_preserved;

  // Set by allocation.
  std::vector<Register> saved;    // What the prologue pushes, in order.
  std::uint32_t local_bytes = 0;  // What it then takes from the stack, for everything else.
};

// Blocks and functions.

struct Edge {
  BlockId target;
  Range arguments;  // One for each of the target's parameters.
};

struct Block {
  Range parameters;
  Range instructions;  // The last is a terminator.
  Range successors;
  ir::BlockId origin;       // The IR block that it is part of, or that it leads to.
  bool is_cold = false;     // Seldom run, and so kept out of the way.
  bool is_aligned = false;  // The top of a hot loop, which runs faster from an aligned address.
  bool has_frame = true;    // False where no prologue has run when the block is entered.
  BlockId skips_to;         // If it has no code but a jump: where a jump to it goes instead.
};

inline constexpr BlockId entry_block{0};

struct Function {
  ir::FunctionId origin;
  Table<BlockId, Block> blocks;
  std::vector<BlockId> layout;  // The order in which blocks are emitted, entry first.
  Table<VirtualId, Virtual> virtuals;
  Table<CallId, Call> calls;
  Table<SymbolId, Symbol> symbols;
  std::vector<std::uint64_t> literals;  // The bits of floating-point and vector constants.
  std::vector<std::vector<std::uint32_t>> jump_tables;  // Of indices into a block's successors.
  std::vector<ir::ValueId> numbered_types;  // Those of exceptions whose numbers, from 1, it uses.
  Frame frame;
  Handover handover;
  bool is_allocated = false;

  Pool<Instruction> instruction_pool;
  Pool<Operand> operand_pool;
  Pool<VirtualId> value_pool;
  Pool<Edge> edge_pool;
  Pool<Recorded> recorded;

  std::span<const Instruction> instructions(BlockId block) const {
    return instruction_pool[blocks[block].instructions];
  }
  std::span<const Edge> successors(BlockId block) const {
    return edge_pool[blocks[block].successors];
  }
  std::span<const VirtualId> parameters(BlockId block) const {
    return value_pool[blocks[block].parameters];
  }
  std::span<const VirtualId> arguments(const Edge& edge) const {
    return value_pool[edge.arguments];
  }
  std::span<const Operand> operands(const Instruction& instruction) const {
    return operand_pool[instruction.operands];
  }

  // Empties the function and keeps its storage for the next.
  void clear();
};

// Node i is BlockId{i}.
ir::Graph control_flow_graph(const Function& function);

std::string name(VirtualId value);                                 // `v3`
std::string name(SlotId slot);                                     // `slot2`
std::string name(BlockId block);                                   // `bb1`
std::string name(const ir::Module& module, const Symbol& symbol);  // `@memcpy`
// A Vector recipe's 16 bytes, as one number: `literal(0x00000004000000030000000200000001)`.
std::string vector_name(const Function& function, std::uint32_t literal);

}  // namespace rootwalk::machine
