// Verdicts for people to read, and for programs.
#pragma once

#include <span>
#include <string>

#include "driver/learn/workspace.h"

namespace rootwalk::driver::learn {

// All that is known of one answer, and what to do next.
std::string explain(const Verdict& verdict, const Workspace& workspace,
                    const Workspace::Evidence& evidence);

std::string table_row(const Verdict& verdict);
std::string table_totals(std::span<const Verdict> verdicts);

std::string as_json(std::span<const Verdict> verdicts);
std::string as_junit(std::span<const Verdict> verdicts);

}  // namespace rootwalk::driver::learn
