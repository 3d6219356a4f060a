// Reads a function's blocks, statement by statement.
#pragma once

#include "ir/parse/calls.h"
#include "ir/parse/context.h"
#include "ir/parse/statepoints.h"

namespace rootwalk::ir {

// One of these serves every function, so that its lists are allocated once.
class BodyReader {
 public:
  explicit BodyReader(ParseContext& context)
      : context_(context), in_(context.in), builder_(context.builder) {}

  // Reads `{ ... }`, and adds the function that the context's builder holds to the module.
  void read();

 private:
  void read_block();
  bool read_statement();

  ParseContext& context_;
  Lexer& in_;
  FunctionBuilder& builder_;
  StatepointDecoder statepoints_{context_};
  CallReader calls_{context_, statepoints_};
  Statement statement_;
};

}  // namespace rootwalk::ir
