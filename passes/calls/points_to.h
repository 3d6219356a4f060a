// Which objects each value of a module may point to.
//
// An object is a global, or everything that one alloca or one allocating call makes. The analysis
// ignores the order of instructions, the caller of a function and the fields of an object. It
// follows values of every type, because a copy may move a pointer as an integer or byte by byte.
#pragma once

#include <span>

#include "ir/module.h"
#include "passes/basics/site.h"
#include "passes/calls/constraints.h"
#include "passes/calls/summaries.h"

namespace rootwalk::passes {

// What an object is: a global, or else an alloca or call. `unknown_object` is neither.
struct ObjectOrigin {
  ir::GlobalId global;
  Site site;
};

// Whether the linker may put another definition in place of this one.
bool is_replaceable(const ir::Global& global);

// Turns the whole module into constraints, and solves them.
class PointsTo {
 public:
  PointsTo(const ir::Module& module, const Summaries& summaries);

  // What a value may point to, and what the pointers inside an object may.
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
  // Each constant has a variable, in order, and so has each value of each function.
  Variable first_constant_;
  Table<ir::FunctionId, Variable> first_value_;
};

}  // namespace rootwalk::passes
