// A call as the text has it. Only when all of it has been read is it known what instruction it
// becomes, because gc.statepoint and its relatives are written as calls too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "ir/parse/attributes.h"
#include "ir/parse/context.h"

namespace rootwalk::ir {

struct WrittenArgument : TypedOperand {
  TypeId pointee;  // By its `elementtype` or its typed pointer.
};

struct Bundle {
  bool is_present = false;
  std::vector<ValueId> values;
};

struct WrittenCall {
  Position position;
  Call call;
  WrittenAttributes attributes;
  ValueId callee;  // Absent for an intrinsic, until its signature is known.
  std::vector<WrittenArgument> arguments;
  Bundle deopt;
  Bundle transition;
  Bundle live;
  Bundle unknown;  // All the others, end to end.

  // Empties the call and keeps its storage for the next.
  void clear();
  // The signature that the arguments imply.
  TypeId implied_signature(Types& types, TypeId result);
  // An argument that must be an integer from 0 to `most`. `role` names it in messages.
  std::uint64_t constant_argument(const Module& module, std::size_t index, std::string_view role,
                                  std::uint64_t most) const;

 private:
  std::vector<TypeId> argument_types_;
};

}  // namespace rootwalk::ir
