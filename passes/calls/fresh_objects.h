// Objects that nothing else can know of yet.
//
// An object is *fresh* if no other pointer leads to it when it comes into being: an alloca, an
// allocation, a `noalias` parameter. It stays *private* until its address escapes, and so long no
// call and no other pointer can touch it. Unlike the points-to analysis, this looks at one function
// and heeds the order of its instructions, so an object can be private although it escapes later.
#pragma once

#include <cstdint>

#include "ir/loops.h"
#include "ir/module.h"
#include "passes/basics/memory_location.h"
#include "passes/calls/footprint.h"
#include "passes/calls/summaries.h"

namespace rootwalk::passes {

// Only reachable instructions may be asked about.
class FreshObjects {
 public:
  FreshObjects(const ir::Module& module, const Summaries& summaries, const ir::Function& function,
               const ir::Loops& loops);

  bool is_fresh(Anchor object) const;
  // Whether it is still private when an instruction runs.
  bool is_private(Anchor object, ir::ValueId at) const;

  // Whether `a` comes before `b` in the order of Loops::order().
  bool precedes(ir::ValueId a, ir::ValueId b) const { return numbers_[a] < numbers_[b]; }

 private:
  void find_escapes(ir::ValueId user, const ir::Loops& loops, Footprint& footprint);
  void escape(ir::ValueId pointer, ir::ValueId user, const ir::Loops& loops);

  const ir::Module& module_;
  const Summaries& summaries_;
  const ir::Function& function_;
  Table<ir::ValueId, std::uint32_t> numbers_;  // In that order, from 1.
  Table<ir::ValueId, std::uint32_t> escapes_;  // The number from which others may know an object.
};

}  // namespace rootwalk::passes
