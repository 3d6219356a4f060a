// What both selectors share while they work on one function: the map from IR values to virtual
// registers, and the machine function that they append to.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "ir/bits.h"
#include "ir/hash_index.h"
#include "ir/machine/function.h"
#include "ir/module.h"
#include "isel/account.h"
#include "isel/options.h"
#include "isel/parts.h"

namespace rootwalk::isel {

using ir::ValueId;
using machine::Recipe;
using machine::SlotId;
using machine::VirtualId;

struct ValueInfo {
  Recipe recipe;            // If it is a constant or an address in the frame in disguise.
  VirtualId first_virtual;  // Its parts have consecutive ones.
  SlotId reload_from;       // For a gc.relocate that is a load.
  // A statepoint's number; or for a gc.result or gc.relocate, the number of its statepoint.
  std::uint32_t statepoint = no_index;
  ir::BlockId defined_in;    // For a gc.result, its statepoint's block.
  std::uint8_t uses = 0;     // Counts no higher than 2.
  bool is_exported = false;  // Must be left in its virtual registers, for another DAG to read.
  bool needs_no_code = false;
  bool is_undefined = false;  // Its recipe is the 0 that stands in for `undef`.
};

class Context {
 public:
  Context(ir::Module& module, const Options& options, const Steps& steps)
      : module(module), options(options), steps(steps), shapes(module.types) {}

  void begin(ir::FunctionId id, machine::Function& result, Account* wanted_account);

  const ir::Function& function() const { return *function_; }
  const ir::Value& operator[](ValueId value) const { return (*function_)[value]; }
  machine::Function& out() const { return *out_; }
  ir::TypeId type_of(ValueId value) const { return module.type_of(*function_, value); }
  const Shape& shape_of(ValueId value) { return shapes[type_of(value)]; }

  // Whether every part of the value has a recipe; and if so, the recipe for one.
  bool is_constant(ValueId value) const {
    return value.is_constant() || values[value].recipe.kind != Recipe::Kind::None;
  }
  bool is_undefined(ValueId value) const {
    return value.is_local() ? values[value].is_undefined : module.constants[value].is_undefined();
  }
  Recipe recipe_of(ValueId value, std::uint32_t part = 0);
  Recipe literal(std::uint64_t bits);

  // The virtual register that holds a part of a value between DAGs. A constant has one too.
  VirtualId virtual_of(ValueId value, std::uint32_t part = 0);
  VirtualId virtual_of(const Recipe& recipe);
  VirtualId add_virtuals_like(ValueId value);
  VirtualId add_virtual(Kind kind, ValueId origin);

  // Notes that code in `block` reads the value.
  void note_use(ValueId value, ir::BlockId block) {
    if (!value.is_local()) return;
    ValueInfo& info = values[value];
    info.uses += info.uses < 2 ? 1 : 0;
    info.is_exported |= info.defined_in != block || options.selector == SelectorKind::Fast;
  }

  machine::SymbolId symbol_of(ir::GlobalId global);
  machine::SymbolId library_symbol(std::string_view name);
  bool is_defined_here(machine::SymbolId symbol) const;
  SlotId add_slot(machine::SlotKind kind, std::uint64_t size, std::uint32_t alignment,
                  ValueId origin);
  SlotId add_incoming_slot(std::uint32_t offset, std::uint32_t size, ValueId origin);

  // Appends an instruction whose operands are those pushed on the pool since `first_operand`.
  void append(machine::Instruction instruction, std::uint32_t first_operand);
  void append(const machine::Instruction& instruction,
              std::initializer_list<machine::Operand> operands);

  ir::Module& module;
  const Options options;
  const Steps steps;
  Shapes shapes;
  Statistics statistics;
  Account* account = nullptr;

  std::vector<ir::BlockId> order;                 // The reachable blocks, in reverse postorder.
  Table<ir::BlockId, machine::BlockId> block_of;  // Absent for the unreachable.
  Table<ValueId, ValueInfo> values;
  // Where the caller wants a result that it receives through memory, and expects back in rax.
  VirtualId result_address;

 private:
  const ir::Function* function_ = nullptr;
  machine::Function* out_ = nullptr;
  std::uint64_t frame_bytes_ = 0;
  HashIndex constant_index_;
  HashIndex literal_index_;
  HashIndex symbol_index_;
};

}  // namespace rootwalk::isel
