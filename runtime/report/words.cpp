#include "runtime/report/words.h"

#include <cstdarg>
#include <cstdio>

#include "runtime/format/statepoint.h"
#include "runtime/process.h"

namespace rootwalk::runtime {
namespace {

std::string root_at(const Root& root, const CodePoint& frame, std::uint32_t index) {
  if (root.kind == RootKind::Global) return formatted("the global at %#lx", root.base_slot);
  if (root.kind == RootKind::Payload) return "the last exception's payload";

  const stack_map::Location& location = locations_of(*frame.table, *frame.record)[index];
  std::string where = to_string(*frame.table, location);
  if (root.kind == RootKind::Cell) {
    where = formatted("the stack cell at %s", where.c_str());
  } else if (location.size > sizeof(Address)) {
    where = formatted("lane %u of %s", root.lane, where.c_str());
  }
  const std::string value =
      hooks().describe_location ? hooks().describe_location(frame, index) : "";
  return value.empty() ? where : printable(value) + " in " + where;
}

}  // namespace

std::string counted(std::size_t count, const char* noun) {
  return formatted("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

std::string name_of(const CodePoint& point) {
  if (point.function.empty()) return formatted("unnamed code at %#lx", point.address);
  return formatted("%s%s", point.in_program ? "@" : "", printable(point.function).c_str());
}

std::string place_of(const CodePoint& point) {
  std::string place = name_of(point);
  if (!point.function.empty()) place += formatted("+%#lx", point.address - point.function_address);
  if (point.in_program && hooks().describe_code) {
    const std::string source = printable(hooks().describe_code(point));
    if (!source.empty()) place += formatted(" (%s)", source.c_str());
  }
  return place;
}

std::string base_of(const Root& root, const CodePoint& frame) {
  return root_at(root, frame, root.base_location);
}

std::string derived_of(const Root& root, const CodePoint& frame) {
  return root_at(root, frame, root.derived_location);
}

}  // namespace rootwalk::runtime
