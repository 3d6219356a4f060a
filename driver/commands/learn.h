// The commands of `rootwalk learn`. Like the others, each throws an Error if it can't do its work.
#pragma once

#include "driver/commands/invocation.h"

namespace rootwalk::driver::learn {

void init_command(ReportingCompiler& compiler, const Invocation& invocation);
void list_command(ReportingCompiler& compiler, const Invocation& invocation);
// Exits with `bad_input` unless all that it grades passes.
void check_command(ReportingCompiler& compiler, const Invocation& invocation);
[[noreturn]] void watch_command(ReportingCompiler& compiler, const Invocation& invocation);
void hint_command(ReportingCompiler& compiler, const Invocation& invocation);
void solution_command(ReportingCompiler& compiler, const Invocation& invocation);
void reset_command(ReportingCompiler& compiler, const Invocation& invocation);

}  // namespace rootwalk::driver::learn
