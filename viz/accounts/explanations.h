// The stages' decisions with their reasons, as parts of sentences. A listing, a story and a
// walkthrough all explain a decision in these same words.
#pragma once

#include <string>

#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

bool is_safepoint(const passes::CallAccount& call);

// `a safepoint, because ...`
std::string explain(const passes::CallAccount& call);
// `line 14 uses it`
std::string explain(const ShownFunction& shown, const passes::LiveReference& live);
// `derived from %obj`
std::string explain(const ShownFunction& shown, const passes::BaseAccount& base);
// `is in slot2: stored, because ...`
std::string explain(const ShownFunction& shown, const isel::PlacedValue& value);

}  // namespace rootwalk::viz
