// A function in machine instructions.
//
// It is in SSA form, with block parameters where the IR has phis: each edge passes arguments to its
// target. There is one exception to single assignment. A statepoint updates the references among
// its operands in place, so a reference and all its relocations can be one virtual register.
//
// An integer narrower than 32 bits is kept zero-extended to 32. The upper half of a register that
// holds a 4-byte value is unspecified.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/function.h"
#include "ir/graph.h"
#include "ir/id.h"
#include "ir/machine/frame.h"
#include "ir/machine/instruction.h"
#include "ir/machine/register.h"
#include "ir/module.h"

namespace rootwalk::machine {

using BlockId = Id<struct BlockTag>;

// How to make a constant. A virtual register with a recipe has no defining instruction and no slot:
// the allocator materializes it wherever it is needed.
struct Recipe {
  enum class Kind : std::uint8_t {
    None,
    Number,   // `value`, in a general register
    Literal,  // entry `id` of the function's literals, in an SSE register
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

// A global of the module, or else a library function that only the back end calls.
struct Symbol {
  ir::GlobalId global;
  std::string library_name;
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
  // When the SSE registers for results run out, LLVM returns two more floating-point numbers on the
  // x87's stack. Everywhere but in the return itself we hold them in these registers.
  static constexpr std::array x87_carriers = {Register::Xmm13, Register::Xmm14};

  std::uint32_t popped_bytes = 0;           // Of its stack arguments, if it is `tailcc`.
  std::array<std::uint8_t, 2> x87_sizes{};  // 4 or 8 for each such number.

  bool operator==(const Handover&) const = default;
};

// What a Call or TailCall has besides its operands. Those are its results and arguments, each fixed
// to a register (the count for a variadic callee is one, in rax); a Callee, unless it has a symbol
// or a sled; and what it records. It destroys every register that is not `preserved`.
struct Call {
  SymbolId callee;
  BlockId landing_pad;  // Entered with the callee-saved registers and the slots as at the call.
  RegisterSet preserved = callee_saved;
  Handover handover;  // The callee's.

  bool has_record = false;
  std::uint64_t id = 0;
  std::uint32_t patch_bytes = 0;  // If not 0, this many bytes of nops stand in for the call.
  ir::CallingConvention convention = ir::CallingConvention::C;
  std::uint32_t flags = 0;
  Range deopt;  // These three are in Function::recorded.
  Range pairs;  // Base, derived, base, derived...
  Range cells;
};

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
  bool is_aligned = false;  // The top of a hot loop: starts at a multiple of 16 bytes.
  bool has_frame = true;    // False where no Prologue has run when the block is entered.
};

inline constexpr BlockId entry_block{0};

struct Function {
  ir::FunctionId origin;
  Table<BlockId, Block> blocks;
  std::vector<BlockId> layout;  // The order in which blocks are emitted, entry first.
  Table<VirtualId, Virtual> virtuals;
  Table<CallId, Call> calls;
  Table<SymbolId, Symbol> symbols;
  std::vector<std::uint64_t> literals;  // Floating-point bits. Zero needs no memory to materialize.
  std::vector<std::vector<std::uint32_t>> jump_tables;  // Of places in the block's successors.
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

}  // namespace rootwalk::machine
