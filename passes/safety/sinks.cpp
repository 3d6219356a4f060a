#include "passes/safety/sinks.h"

#include <fmt/core.h>

namespace rootwalk::passes {

using namespace ir;

std::string describe_sink(const Inspection& inspection, Site sink) {
  if (inspection[sink].opcode == Opcode::Return) return "returned";
  if (inspection[sink].is_call()) {
    return fmt::format("passed to {}, which may collect", inspection.callee_name(sink));
  }
  return fmt::format("stored through {}", inspection.name(inspection.operand(sink, 1)));
}

}  // namespace rootwalk::passes
