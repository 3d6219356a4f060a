#include "driver/run/site_recorder.h"

#include "viz/accounts/machine_names.h"
#include "viz/text/printable.h"

namespace rootwalk::driver {

std::uint32_t SiteRecorder::number_of(const runtime::CodePoint& point, const SourceTerms& terms) {
  const auto [entry, is_new] =
      numbers_.try_emplace({point.address, point.is_return_address}, numbers_.size());
  if (is_new) new_sites_.push_back(describe(point, terms.find(point)));
  return entry->second;
}

viz::Site SiteRecorder::describe(const runtime::CodePoint& point, const SourceTerms::Place& place) {
  viz::Site site{point.address,
                 point.function.empty() ? "foreign code" : viz::printable(point.function)};
  if (!place.function) return site;

  const viz::ShownFunction& shown =
      shown_functions_.try_emplace(place.function, compilation_, viz::Focus{place.function})
          .first->second;
  site.name = viz::printable(shown.name());
  site.function = place.function.index;
  site.instruction = place.instruction.index;
  site.line = shown.line(place.instruction);
  if (!place.record) return site;

  site.mark = shown.safepoint_mark(place.instruction);
  site.record = place.record->index;
  for (const emit::LocationAccount& entry : place.record->locations) {
    site.locations.push_back({viz::name(entry), viz::printable(shown.original_name(entry.origin)),
                              shown.source(entry.origin).index,
                              entry.role == stack_map::Role::Deopt});
  }
  return site;
}

}  // namespace rootwalk::driver
