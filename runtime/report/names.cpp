#include "runtime/report/names.h"

#include "runtime/code/modules.h"
#include "runtime/format/statepoint.h"
#include "runtime/process.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

std::string name_location(const Root& root, const CodePoint& call, std::uint32_t index) {
  if (root.kind == RootKind::Global) return name_global(root.base_slot);
  if (root.kind == RootKind::Payload) return "the last exception's payload";

  const stack_map::Location& location = locations_of(*call.table, *call.record)[index];
  std::string where = to_string(*call.table, location);
  if (root.kind == RootKind::Cell) {
    where = formatted("the stack cell at %s", where.c_str());
  } else if (location.size > sizeof(Address)) {
    where = formatted("lane %u of %s", root.lane, where.c_str());
  }
  const std::string value = hooks().describe_location ? hooks().describe_location(call, index) : "";
  return value.empty() ? where : printable(value) + " in " + where;
}

}  // namespace

std::string name_function(const CodePoint& point) {
  if (point.function.empty()) return formatted("unnamed code at %#lx", point.address);
  return formatted("%s%s", point.in_program ? "@" : "", printable(point.function).c_str());
}

std::string name_point(const CodePoint& point) {
  std::string name = name_function(point);
  if (!point.function.empty()) name += formatted("+%#lx", point.address - point.function_address);
  if (point.in_program && hooks().describe_code) {
    const std::string source = printable(hooks().describe_code(point));
    if (!source.empty()) name += formatted(" (%s)", source.c_str());
  }
  return name;
}

std::string name_collected_call(const CodePoint& call) {
  if (call.record) return name_point(call);
  return name_point(call) + ": no stack map record, so it is taken to hold no roots";
}

std::string name_base(const Root& root, const CodePoint& call) {
  return name_location(root, call, root.base_location);
}

std::string name_derived(const Root& root, const CodePoint& call) {
  return name_location(root, call, root.derived_location);
}

}  // namespace rootwalk::runtime
