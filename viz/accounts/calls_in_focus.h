// The part of the call analyses' account that concerns one function, which the `calls` stage shows
// in all three forms.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

struct CallsInFocus {
  explicit CallsInFocus(const ShownFunction& shown);

  std::string name(ir::GlobalId global) const;
  std::string name(passes::ObjectId object) const;  // `@table`, `%node in @cons`
  std::span<const passes::ObjectId> targets(ir::ValueId pointer) const;
  std::string path_to_collection(ir::GlobalId global) const;  // Or why it has none, in words.

  const passes::CallsAccount& account;
  const ir::FunctionId id;
  const ir::Function& function;  // As it was analysed.

  std::vector<const passes::CallSite*> sites;
  std::vector<ir::ValueId> pointers;      // Those that point to something.
  std::vector<passes::ObjectId> objects;  // All that they reach, the nearest first.
  std::vector<const passes::LoadDecision*> loads;
  std::vector<const passes::CallPairQuery*> pairs;
};

}  // namespace rootwalk::viz
