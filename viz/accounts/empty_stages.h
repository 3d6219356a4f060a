// Why a stage has nothing to show of a function. A picture or a listing of nothing would look like
// a bug, so each of these sentences takes its place.
#pragma once

#include <string>
#include <string_view>

#include "viz/accounts/shown_function.h"

namespace rootwalk::viz {

inline constexpr std::string_view no_such_block = "The block does not exist at this stage.";
inline constexpr std::string_view no_references = "There are no references here.";

std::string why_not_rewritten(const ShownFunction& shown);
std::string why_no_safepoints(const ShownFunction& shown);
std::string why_no_relocations(const ShownFunction& shown);
std::string why_no_dags(const ShownFunction& shown);

}  // namespace rootwalk::viz
