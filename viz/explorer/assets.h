// The page's own source files, which the build embeds; see cmake/EmbedExplorer.cmake.
#pragma once

#include <string_view>

namespace rootwalk::viz::assets {

extern const std::string_view styles;
extern const std::string_view script;

}  // namespace rootwalk::viz::assets
