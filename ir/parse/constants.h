// Reads constants.
//
// An expression is folded (see fold.h). One that can't be folded becomes an instruction if it is
// the operand of one, and anywhere else is refused.
#pragma once

#include <vector>

#include "ir/module.h"
#include "ir/parse/function_builder.h"
#include "ir/parse/global_scope.h"
#include "ir/parse/lexer.h"
#include "ir/parse/types.h"

namespace rootwalk::ir {

class ConstantReader {
 public:
  ConstantReader(Lexer& in, Module& module, TypeReader& types, GlobalScope& globals)
      : in_(in), module_(module), types_(types), globals_(globals) {}

  // `home` is the function that an expression may become an instruction of.
  ValueId read(TypeId type, FunctionBuilder* home = nullptr);
  ValueId read_with_type(TypeId expected = {});
  ValueId read_expression(TypeId expected = {}, FunctionBuilder* home = nullptr);

 private:
  ValueId read_word(TypeId type);
  ValueId read_number(TypeId type);
  ValueId read_aggregate(TypeId type);
  ValueId read_address(TypeId type);
  Value read_operator();
  std::vector<ValueId> read_operands(Value& operation, FunctionBuilder* home);
  [[noreturn]] void fail_expecting(TypeId type) const;

  Lexer& in_;
  Module& module_;
  TypeReader& types_;
  GlobalScope& globals_;
  const Function no_function_{};  // What an expression outside every function is checked in.
};

}  // namespace rootwalk::ir
