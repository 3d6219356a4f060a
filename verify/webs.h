// Which IR values may be the same pointer under different names.
//
// A value's *web* is all the values that relocates, phis and casts connect it to. It is wider than
// the family of the slot plan, and is worked out afresh. A slot that selection stores to and loads
// from has no virtual register to say what it holds, so there the checker goes by webs.
#pragma once

#include "ir/id.h"
#include "ir/module.h"

namespace rootwalk::verify {

class Webs {
 public:
  Webs(const ir::Module& module, const ir::Function& function);

  bool connect(ir::ValueId a, ir::ValueId b) const;

  // Whether two values are scalar references that selection can't have found to be equal.
  bool are_surely_distinct(ir::ValueId a, ir::ValueId b) const;

 private:
  ir::ValueId find(ir::ValueId value);
  void unite(ir::ValueId value, ir::ValueId input);
  bool is_opaque(ir::ValueId value) const;

  const ir::Module& module_;
  const ir::Function& function_;
  Table<ir::ValueId, ir::ValueId> leaders_;  // By union and find: one member stands for each web.
  // By leader: whether some member is computed in a way that selection may see through.
  Table<ir::ValueId, bool> is_transparent_;
};

}  // namespace rootwalk::verify
