#include "passes/safety/adopted_pointers.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "passes/safety/sinks.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// `crossed` is the safepoint that the cast's result is live across; or absent, if `user` is a sink.
void report_adoption(Inspection& inspection, Site cast, Site user, ValueId crossed) {
  const std::string name = inspection.name(cast);
  const Site call{cast.function, crossed};
  const std::string how = crossed ? "live across the call to " + inspection.callee_name(call)
                                  : describe_sink(inspection, user);
  inspection.warn(inspection[cast].position,
                  fmt::format("{} is a plain pointer cast to a reference, and is {}; the collector "
                              "will take it for an object of its own",
                              name, how));
  if (crossed) inspection.note_collection(call);
  inspection.note(user, fmt::format("{} is used here; keep it a plain pointer, or copy what it "
                                    "points to into an object on the heap",
                                    name));
}

// Follows the cast's result forward, to the first use that shows it to the collector.
void follow_adoption(Inspection& inspection, Site cast, Table<ValueId, bool>& is_visited) {
  const FunctionId id = cast.function;
  const Function& function = inspection.module().functions[id];
  const auto may_collect = [&](ValueId call) { return inspection.may_collect({id, call}); };
  std::vector<ValueId> copies{cast.value};
  for (std::size_t done = 0; done < copies.size(); ++done) {
    for (const Use use : inspection.uses({id, copies[done]})) {
      const ValueId crossed = inspection.crossings(id).crossed(use);
      const std::span<const ValueId> handed = handed_on(function, use.user, may_collect);
      if (crossed || std::ranges::find(handed, copies[done]) != handed.end()) {
        return report_adoption(inspection, cast, {id, use.user}, crossed);
      }
      const Value& user = function[use.user];
      if (user.is_call() || user.opcode == Opcode::Load || is_visited[use.user]) continue;
      is_visited[use.user] = true;
      if (inspection.type_of({id, use.user}).holds_references) copies.push_back(use.user);
    }
  }
}

}  // namespace

bool adopts_plain_pointer(const Module& module, const Function& function, ValueId instruction) {
  const Value& cast = function[instruction];
  if (cast.opcode != Opcode::AddrSpaceCast && cast.opcode != Opcode::IntToPtr) return false;
  ValueId pointer = function.operands(instruction)[0];
  if (cast.opcode == Opcode::IntToPtr) {
    if (!pointer.is_local() || function[pointer].opcode != Opcode::PtrToInt) return false;
    pointer = function.operands(pointer)[0];
  }
  return module.types[cast.type].holds_references && !is_number(module, pointer) &&
         !module.types[module.type_of(function, pointer)].holds_references;
}

void warn_of_adopted_pointers(Inspection& inspection, FunctionId function,
                              std::span<const ValueId> casts) {
  Table<ValueId, bool> is_visited(inspection.module().functions[function].values.size());
  for (const ValueId cast : casts) follow_adoption(inspection, {function, cast}, is_visited);
}

}  // namespace rootwalk::passes
