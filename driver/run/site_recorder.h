// Numbers the places in the code that a recording mentions, and describes each one once.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "driver/run/source_terms.h"
#include "pipeline/compilation.h"
#include "runtime/events.h"
#include "viz/accounts/shown_function.h"
#include "viz/run/recording.h"

namespace rootwalk::driver {

class SiteRecorder {
 public:
  explicit SiteRecorder(const pipeline::Compilation& compilation) : compilation_(compilation) {}

  std::uint32_t number_of(const runtime::CodePoint& point, const SourceTerms& terms);

  // Those that have been numbered since the last call, in order.
  std::vector<viz::Site> take_new_sites() { return std::exchange(new_sites_, {}); }

 private:
  // A call returns to the very address at which the next instruction may fault, so a place is an
  // address and whether it is a return address.
  using Key = std::pair<runtime::Address, bool>;

  viz::Site describe(const runtime::CodePoint& point, const SourceTerms::Place& place);

  const pipeline::Compilation& compilation_;
  std::map<Key, std::uint32_t> numbers_;
  std::vector<viz::Site> new_sites_;
  std::map<ir::FunctionId, viz::ShownFunction> shown_functions_;
};

}  // namespace rootwalk::driver
