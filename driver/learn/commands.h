// The commands of `rootwalk learn`. Like the others, each throws an Error if it can't do its work.
#pragma once

#include "driver/invocation.h"

namespace rootwalk::driver::learn {

void init_command(Session& session, const Invocation& invocation);
void list_command(Session& session, const Invocation& invocation);
// Exits with `bad_input` unless all that it grades passes.
void check_command(Session& session, const Invocation& invocation);
[[noreturn]] void watch_command(Session& session, const Invocation& invocation);
void hint_command(Session& session, const Invocation& invocation);
void solution_command(Session& session, const Invocation& invocation);
void reset_command(Session& session, const Invocation& invocation);

}  // namespace rootwalk::driver::learn
