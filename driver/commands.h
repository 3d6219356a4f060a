// The commands. Each returns if it succeeds, and throws an Error if it doesn't.
#pragma once

#include <string_view>

#include "driver/invocation.h"
#include "driver/session.h"

namespace rootwalk::driver {

[[noreturn]] void run_command(Session& session, const Invocation& invocation);
void build_command(Session& session, const Invocation& invocation);
void opt_command(Session& session, const Invocation& invocation);
void show_command(Session& session, const Invocation& invocation);
void viz_command(Session& session, const Invocation& invocation);
void explain_command(Session& session, const Invocation& invocation);
void stackmap_command(Session& session, const Invocation& invocation);

// What `viz` makes of an output's name: `dot`, `svg`, `png`, `pdf`, `html`, `/` for a folder, or ""
// if it is none of these.
std::string_view picture_form(std::string_view output);

}  // namespace rootwalk::driver
