// Putting messages into words for the tool's user.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/diagnostic.h"

namespace rootwalk::system {

// A message with a position quotes the source, and one without starts with "rootwalk:". The source
// may be null if no message has a position.
std::string render_messages(const Source* source, const Diagnostics& diagnostics);

// The message for a name that the user gave and that doesn't exist: "there is no function 'mian';
// did you mean 'main'?". If none of the names is close, it lists them instead.
std::string no_such(std::string_view kind, std::string_view wanted,
                    const std::vector<std::string>& names);

// The text as one word of a shell's command: as it is, or in quotes if it needs them.
std::string shell_word(std::string_view text);

std::string replace_all(std::string text, std::string_view before, std::string_view after);

}  // namespace rootwalk::system
