// What the log and the reports call a point in the code, and a root. The names use the host's
// knowledge of the source where there is a host, and addresses where there isn't.
#pragma once

#include <string>

#include "runtime/events.h"

namespace rootwalk::runtime {

std::string name_function(const CodePoint& point);  // "@main", "qsort"
std::string name_point(const CodePoint& point);     // "@main+0x2c (list.ll:14:3)"

// The same for a call that a collection found on the stack, with a remark if it has no record.
std::string name_collected_call(const CodePoint& call);

// "%list in [rsp+8]", "the global @table". `call` matters only for a pair or a cell.
std::string name_base(const Root& root, const CodePoint& call);
std::string name_derived(const Root& root, const CodePoint& call);

}  // namespace rootwalk::runtime
