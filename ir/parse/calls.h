// Reads calls and invokes, with their operand bundles. Intrinsics need no declaration.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/parse/context.h"
#include "ir/parse/statepoints.h"
#include "ir/parse/written_call.h"

namespace rootwalk::ir {

class CallReader {
 public:
  CallReader(ParseContext& context, StatepointDecoder& statepoints)
      : context_(context), in_(context.in), module_(context.module), statepoints_(statepoints) {}

  // Reads what follows `call` or `invoke`. Returns false for a call that is dropped.
  bool read(Statement& statement, TailMarker tail);

 private:
  Token read_callee(std::uint32_t address_space);
  void read_arguments();
  void read_attributes_and_bundles(std::string_view intrinsic);
  void read_bundle(std::string_view intrinsic);
  void interpret(Statement& statement, const Token& intrinsic, TypeId written_type);
  void finish_call(Statement& statement);

  ParseContext& context_;
  Lexer& in_;
  Module& module_;
  StatepointDecoder& statepoints_;
  WrittenCall written_;
};

}  // namespace rootwalk::ir
