// The commands. Each returns if it succeeds, and throws an Error if it doesn't.
#pragma once

#include <string_view>

#include "driver/commands/invocation.h"
#include "driver/commands/reporting_compiler.h"

namespace rootwalk::driver {

[[noreturn]] void run_command(ReportingCompiler& compiler, const Invocation& invocation);
void build_command(ReportingCompiler& compiler, const Invocation& invocation);
void opt_command(ReportingCompiler& compiler, const Invocation& invocation);
void show_command(ReportingCompiler& compiler, const Invocation& invocation);
void viz_command(ReportingCompiler& compiler, const Invocation& invocation);
void explain_command(ReportingCompiler& compiler, const Invocation& invocation);
void stackmap_command(ReportingCompiler& compiler, const Invocation& invocation);

// What `viz` makes of an output's name: `dot`, `svg`, `png`, `pdf`, `html`, `/` for a folder, or ""
// if it is none of these.
std::string_view picture_form(std::string_view output);

}  // namespace rootwalk::driver
