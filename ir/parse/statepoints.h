// Turns calls of gc.statepoint, gc.result and gc.relocate into the IR's own instructions.
//
//     gc.statepoint(id, patch bytes, callee, N, flags, N arguments,
//                   T, T transition values, D, D deopt values, live values...)
//
// In LLVM 22, T and D are 0 and the transition, deopt and live values are in operand bundles. The
// indices of a gc.relocate count within "gc-live"; without that bundle they count all the operands.
//
// A gc.result or gc.relocate is a *projection* of its statepoint. That may come later in the text,
// so the two are matched up when the function ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/parse/context.h"
#include "ir/parse/written_call.h"

namespace rootwalk::ir {

class StatepointDecoder {
 public:
  explicit StatepointDecoder(ParseContext& context)
      : context_(context), module_(context.module), function_(context.builder.function()) {}

  // Makes a call of gc.statepoint into the call that it wraps. It must be the function's next call.
  void unwrap(WrittenCall& written);
  // Makes the statement a projection. It must be the function's next value.
  void project(const WrittenCall& written, Opcode opcode, Statement& statement);
  // For the end of the function, once its stand-ins are gone.
  void match_projections();

 private:
  // What a statepoint's projections need to know of how it was written.
  struct Notes {
    bool infers_result = false;  // Only a gc.result says what the callee returns.
    // Without a "gc-live" bundle: the operands that come before the live values, those of them that
    // are relocated and so join the live values, and the place that each of them was given there.
    std::vector<ValueId> leading;
    std::vector<ValueId> joined;
    std::vector<std::uint32_t> places;
  };
  struct Projection {
    ValueId value;
    Attributes result_attributes;
  };

  std::size_t take_counted_values(WrittenCall& written, std::size_t at, Bundle& bundle,
                                  std::string_view role) const;
  TypeId stated_signature(const WrittenArgument& callee) const;
  void match_result(const Projection& result, ValueId statepoint);
  std::uint32_t live_index(ValueId statepoint, std::uint32_t written_index, Position position);
  void add_joined_values(ValueId statepoint);

  ParseContext& context_;
  Module& module_;
  Function& function_;
  Table<CallId, Notes> notes_;
  std::vector<Projection> projections_;
};

}  // namespace rootwalk::ir
