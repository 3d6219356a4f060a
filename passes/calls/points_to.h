// Which objects each value of a module may point to.
//
// An object is a global, or everything that one alloca or one allocating call makes. The analysis
// ignores the order of instructions, the caller of a function and the fields of an object. It
// follows values of every type, because a copy may move a pointer as an integer or byte by byte.
#pragma once

#include <span>

#include "ir/module.h"
#include "passes/calls/constraints.h"
#include "passes/calls/signatures.h"

namespace rootwalk::passes {

// A value anywhere in the module.
struct Site {
  ir::FunctionId function;
  ir::ValueId value;

  auto operator<=>(const Site&) const = default;
};

// One of the two is set, or neither for `unknown_object`.
struct ObjectOrigin {
  ir::GlobalId global;
  Site site;
};

// Whether the linker may put another definition in place of this one.
bool is_replaceable(const ir::Global& global);

class PointsTo {
 public:
  PointsTo(const ir::Module& module, const Signatures& signatures);

  std::span<const ObjectId> targets(Site site) const { return solved_.members(variable(site)); }
  std::span<const ObjectId> contents(ObjectId object) const {
    return solved_.members(solved_.contents(object));
  }
  bool has_escaped(ObjectId object) const { return solved_.has_escaped(object); }
  const Table<ObjectId, ObjectOrigin>& objects() const { return origins_; }

 private:
  class Builder;

  Variable variable(Site site) const;

  Constraints solved_;
  Table<ObjectId, ObjectOrigin> origins_;
  Variable first_constant_;
  Table<ir::FunctionId, Variable> first_value_;
};

}  // namespace rootwalk::passes
