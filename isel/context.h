// What all of selection shares while it works on one function: the map from IR values to virtual
// registers, and the machine function that is being written.
//
// This folder knows no machine. A target, as in target/x64/select.cpp, puts its pieces to work in
// this order:
//
//     context.h       this state; parts.h cuts each value to fit registers
//     calls.h         where arguments and results go
//     survey.cpp      which values need code, and which calls get a stack map record
//     statepoints/    where each recorded value is during its call, planned for the whole function
//     dag/            each block as a graph of operations, for the target to match
//     blocks.cpp      machine blocks and their edges
//
// Not every value needs a register. A number, a global's address and an address in the frame each
// have a *recipe*, from which the allocator makes them wherever they are wanted. Here *constant*
// means any value with a recipe, so an alloca is one too. And a value that is very cheap, such as
// `%p + 8`, is *repeated*: each block that uses it computes it again, and so can fold it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ir/containers.h"
#include "ir/machine.h"
#include "ir/module.h"
#include "isel/parts.h"
#include "isel/selection.h"

namespace rootwalk::isel {

using ir::ValueId;
using machine::Recipe;
using machine::SlotId;
using machine::VirtualId;

// What the survey and the statepoint plan have found out about a parameter or an instruction.
struct ValueInfo {
  Recipe recipe;            // If it is a constant.
  VirtualId first_virtual;  // Its parts have consecutive ones.
  SlotId reload_from;       // For a gc.relocate that is a load.
  // A statepoint's number; or for a gc.result or gc.relocate, the number of its statepoint.
  std::uint32_t statepoint = no_index;
  ir::BlockId defined_in;    // For a gc.result, its statepoint's block.
  std::uint8_t uses = 0;     // 0, 1, or 2 for any more.
  bool is_exported = false;  // Must be left in its virtual registers, for another DAG to read.
  bool needs_no_code = false;
  bool is_undefined = false;  // Its recipe is the 0 that stands in for `undef`.
  bool is_deopt_state = false;
  // If it is repeated, how many instructions that takes: 1, or more if its operand is repeated too.
  std::uint8_t repeated = 0;
  std::int32_t offset = 0;  // What a repeated address adds to its operand.
};

class Context {
 public:
  Context(ir::Module& module, const Options& options, const Steps& steps)
      : module(module), options(options), steps(steps), shapes(module.types) {}

  void begin(ir::FunctionId id, machine::Function& result, Account* wanted_account);

  // The IR function.

  const ir::Function& function() const { return *function_; }
  const ir::Value& operator[](ValueId value) const { return (*function_)[value]; }
  ir::TypeId type_id_of(ValueId value) const { return module.type_of(*function_, value); }
  const ir::Type& type_of(ValueId value) const { return module.types[type_id_of(value)]; }
  const Shape& shape_of(ValueId value) { return shapes[type_id_of(value)]; }
  bool is_reachable(ir::BlockId block) const { return static_cast<bool>(block_of[block]); }
  bool is_repeated(ValueId value) const { return value.is_local() && values[value].repeated != 0; }
  bool is_recorded(ValueId call) const { return values[call].statepoint != no_index; }

  // Constants.

  bool is_constant(ValueId value) const {
    return value.is_constant() || values[value].recipe.kind != Recipe::Kind::None;
  }
  bool is_frame_address(ValueId value) const {
    return value.is_local() && values[value].recipe.kind == Recipe::Kind::Slot;
  }
  bool is_undefined(ValueId value) const {
    return value.is_local() ? values[value].is_undefined : module.constants[value].is_undefined();
  }
  Recipe recipe_of(ValueId constant, std::uint32_t part = 0);
  // The recipe for a floating-point number with these bits.
  Recipe literal(std::uint64_t bits);
  // For the 16 bytes of a chunk.
  Recipe literal(std::uint64_t low, std::uint64_t high);
  // For a chunk of a constant that can be packed. There is none if a lane is a global's address.
  std::optional<Recipe> recipe_of_chunk(ValueId constant, std::uint32_t chunk);

  // Virtual registers. Between DAGs a value has one for each chunk if it is packed, and otherwise
  // one for each part. A constant has them too.

  bool is_packed(ValueId value) { return packs_vectors && shape_of(value).lane_size != 0; }
  std::uint32_t virtual_count(ValueId value) {
    return is_packed(value) ? shape_of(value).chunk_count() : shape_of(value).parts.size();
  }
  VirtualId virtual_of(ValueId value, std::uint32_t part = 0);
  VirtualId virtual_of(const Recipe& recipe);
  VirtualId virtual_of_number(std::int64_t number) {
    return virtual_of(Recipe{Recipe::Kind::Number, 0, number});
  }
  VirtualId add_virtual(Kind kind, ValueId origin);

  // Notes that an instruction in `block` reads the value.
  void note_use(ValueId value, ir::BlockId block) {
    if (!value.is_local()) return;
    ValueInfo& info = values[value];
    if (info.uses < 2) ++info.uses;
    if (options.selector == SelectorKind::Fast) {
      info.is_exported = true;
    } else if (info.repeated) {
      note_use(function().operands(value)[0], block);
    } else {
      info.is_exported |= info.defined_in != block;
    }
  }
  // Notes that something outside any DAG reads the value, from its virtual registers.
  void note_use_of_virtual(ValueId value) {
    if (!value.is_local()) return;
    ValueInfo& info = values[value];
    if (info.uses < 2) ++info.uses;
    info.is_exported = true;
  }

  // The machine function.

  machine::Function& out() const { return *out_; }
  machine::SymbolId symbol_of(ir::GlobalId global);
  machine::SymbolId library_symbol(std::string_view name);
  // If the slot makes the frame too large, the error points at `culprit`.
  SlotId add_slot(const machine::Slot& slot, ValueId culprit);
  SlotId add_local(std::uint64_t size, std::uint32_t alignment, ValueId origin);
  SlotId add_incoming_slot(std::int64_t offset, std::uint32_t size, ValueId origin);
  // Makes room at the bottom of the frame for a call's stack arguments.
  void reserve_outgoing(std::uint32_t bytes, ValueId call);

  // An instruction is written by adding its operands, and then appending it.
  void add_operand(VirtualId value, machine::Role role = machine::Role::Source,
                   machine::Register reg = machine::no_register) {
    out_->operand_pool.push({value, role, reg});
  }
  std::uint32_t added_operand_count() const { return out_->operand_pool.size() - first_operand_; }
  void append(machine::Instruction instruction);

  ir::Module& module;
  const Options options;
  const Steps steps;
  Shapes shapes;
  Statistics statistics;
  Account* account = nullptr;
  bool packs_vectors = false;  // The target sets this, and the survey may clear it.

  std::vector<ir::BlockId> order;                 // The reachable blocks, in reverse postorder.
  Table<ir::BlockId, machine::BlockId> block_of;  // Absent for the unreachable.
  Table<ValueId, ValueInfo> values;
  // If the result goes through memory: the address that the caller gave, which is also returned.
  VirtualId result_address;
  SlotId register_save_area;  // If the function uses `va_start`.
  SlotId frame_address;       // Where the frame pointer points, if the function asks.

 private:
  Recipe address_recipe(ValueId address);
  void check_frame_size(ValueId culprit) const;

  const ir::Function* function_ = nullptr;
  machine::Function* out_ = nullptr;
  std::uint32_t first_operand_ = 0;  // Of the instruction that is being written.
  std::uint64_t slot_bytes_ = 0;
  HashIndex constant_index_;
  HashIndex literal_index_;
  HashIndex symbol_index_;
};

// survey.cpp

// Gives allocas their slots, finds the instructions that are really constants and those that are
// repeated, and notes every use but those that a record makes, which depend on the statepoint plan.
// Returns the calls that get a record, in reverse postorder; a statepoint's number is its index.
std::vector<ValueId> survey(Context& context);

// The flags in a recorded call's record.
std::uint32_t statepoint_flags(const Context& context, ValueId call);

// The `landingpad` instruction that an invoke unwinds to.
ValueId landing_pad_of(const ir::Function& function, ValueId invoke);

// blocks.cpp

// Gathers the instructions that are appended into machine blocks, and makes the edges between them.
// One IR block may become several machine blocks, as a switch does, so blocks are opened and closed
// one after another while the same IR block is current.
class BlockWriter {
 public:
  explicit BlockWriter(Context& context) : context_(context) {}

  // Gives each block its parameters, and guesses which are cold.
  void begin_function();
  // Makes an IR block current, and opens its first machine block.
  void begin_block(ir::BlockId block);
  ValueId terminator() const { return context_.function().terminator(block_); }

  // Once the current block's values have their virtual registers, works out what its edges pass.
  void collect_arguments();
  machine::Edge edge_to(ir::BlockId successor) const {
    return {context_.block_of[successor], arguments_to_[successor]};
  }

  // Adds one more machine block for an IR block: by default, for the current one.
  machine::BlockId add_block() { return add_block(block_); }
  machine::BlockId add_block(ir::BlockId origin);

  // The instructions that are appended from now on go in `block`.
  void open(machine::BlockId block);
  // Those that the open block has so far.
  std::span<const machine::Instruction> instructions() const {
    const Pool<machine::Instruction>& pool = context_.out().instruction_pool;
    return pool[pool.since(first_instruction_)];
  }

  // Ends the open block, whose terminator must be there already.
  void close(std::span<const machine::Edge> successors);
  void close(std::initializer_list<machine::Edge> successors) { close(std::span(successors)); }
  // Ends it after its first `count` instructions, the last of which is a branch. The rest go in a
  // new block, which is left open.
  void close_early(std::uint32_t count, machine::Edge taken);

 private:
  struct PhiInput {
    ValueId phi;
    ValueId value;
  };

  Context& context_;
  Groups<PhiInput> inputs_from_;  // For each IR block, what it gives the phis that follow.
  Table<ir::BlockId, Range> arguments_to_;  // From the current block.
  ir::BlockId block_;
  machine::BlockId open_block_;
  std::uint32_t first_instruction_ = 0;  // Of the open block.
};

}  // namespace rootwalk::isel
