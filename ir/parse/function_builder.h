// The function that is being read, and the names of its values and blocks.
//
// A value or block may be used before it is defined, yet ids should follow the order of the text.
// So every use of a name is a *stand-in*, the number of the name, until the function ends.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "ir/parse/lexer.h"
#include "ir/parse/name_table.h"

namespace rootwalk::ir {

// An instruction as it was written.
struct Statement {
  Token name;  // Of its result; may be absent.
  Value value;
  std::vector<ValueId> operands;
  std::vector<BlockId> targets;
};

class FunctionBuilder {
 public:
  FunctionBuilder(Lexer& in, Module& module) : in_(in), module_(module) {}

  // Starts the next function, in the storage of the last.
  void begin();
  Function& function() { return function_; }

  // Whatever is given no name takes the next number.
  std::uint64_t next_number() const { return next_number_; }
  BlockId define_block(const Token& label, Position position);
  // Adds a parameter; or an instruction, to the block that was defined last.
  ValueId define_value(const Statement& statement);
  // Adds an instruction that the text does not have, and that takes no number.
  ValueId add_unnamed(const Value& value, std::span<const ValueId> operands);
  // Makes a constant expression into an instruction at the top of the entry block.
  ValueId hoist(Value operation, std::span<const ValueId> operands);

  // These return stand-ins.
  ValueId use_value(const Token& name, TypeId type) { return {use(name, type) | stand_in_bit}; }
  BlockId use_block(const Token& name) { return {use(name, {})}; }

  // After the last block: puts what each name turned out to mean in place of its stand-ins.
  void complete();
  ValueId resolved(ValueId operand) const;  // For a stand-in that was kept somewhere else.

  void add_to_module();

 private:
  struct Local {
    ValueId value;
    BlockId block;
    TypeId type;         // Absent for a block.
    Position first_use;  // If that came before the definition.

    bool is_defined() const { return value || block; }
  };
  using Entry = NameTable<Local>::Entry;

  static constexpr std::uint32_t stand_in_bit = 1U << 30;  // The rest is an index in `locals_`.

  void append_to_block(ValueId instruction);
  Entry& define(const Token& name, TypeId type);
  std::uint32_t use(const Token& name, TypeId type);
  [[noreturn]] void fail_on_type(const Entry& local, TypeId defined, TypeId used,
                                 Position use) const;

  Lexer& in_;
  Module& module_;
  Function function_;
  NameTable<Local> locals_;
  std::uint64_t next_number_ = 0;
  std::vector<ValueId> instructions_;  // Of the last block, until its terminator.
  std::vector<ValueId> hoisted_;
};

}  // namespace rootwalk::ir
