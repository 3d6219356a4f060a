// What the readers of functions and instructions have to work with: the text, the module so far,
// and a reader for each kind of thing that an instruction is made of.
#pragma once

#include <string>
#include <utility>

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "ir/parse/attributes.h"
#include "ir/parse/constants.h"
#include "ir/parse/function_builder.h"
#include "ir/parse/global_scope.h"
#include "ir/parse/lexer.h"
#include "ir/parse/metadata.h"
#include "ir/parse/types.h"

namespace rootwalk::ir {

// `i64 %n`
struct TypedOperand {
  TypeId type;
  ValueId value;
  Position position;
};

struct ParseContext {
  Module& module;
  Diagnostics& warnings;

  // Each of these uses only those above it.
  Lexer in{module.source->text()};
  TypeReader types{in, module};
  AttributeReader attributes{in, types};
  GlobalScope globals{in, module};
  FunctionBuilder builder{in, module};
  ConstantReader constants{in, module, types, globals};
  MetadataReader metadata{in, module, constants};

  // An operand is a name in the function that is being built, or else a constant.
  ValueId read_operand(TypeId type) {
    if (!in.at(TokenKind::Local)) return constants.read(type, &builder);
    const ValueId value = builder.use_value(in.token(), type);
    in.advance();
    return value;
  }
  TypedOperand read_typed_operand() {
    const Position position = in.position();
    const TypeId type = types.read_for_value();
    return {type, read_operand(type), position};
  }
  BlockId read_block_name() {
    return builder.use_block(in.expect(TokenKind::Local, "the name of a block"));
  }
  BlockId read_label() {
    in.expect("label");
    return read_block_name();
  }

  void warn(Position position, std::string text) {
    warnings.push_back({Severity::Warning, position, std::move(text)});
  }
};

}  // namespace rootwalk::ir
