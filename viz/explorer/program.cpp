// A function in the terms of the user's own source: the lines that it was compiled from, and its
// variables. All of it comes from the debug information.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "viz/explorer/page.h"

namespace rootwalk::viz {
namespace {

using Line = std::pair<FileId, std::uint32_t>;

// Calls `visit` with the line of the function's header, and of each instruction and variable.
template <class Visit>
void for_each_line(const ShownFunction& shown, Visit visit) {
  const DebugInfo& info = shown.module.source->debug_info();
  const auto offer = [&](SourceLine line) {
    if (line && line.scope) visit(line);
  };
  offer(info.line_at(shown.module.globals[shown.parsed.global].position));
  for (const ir::ValueId value : shown.parsed.values.ids()) {
    offer(ir::source_line(shown.module, shown.parsed, value));
  }
  for (const ir::Assignment& assignment : shown.parsed.assignments) {
    offer(info.variables[assignment.variable.variable].declared);
  }
}

// The first and the last of the lines that a scope has in one file.
struct Extent {
  std::uint32_t first = no_index;
  std::uint32_t last = 0;
};
using Extents = std::map<std::pair<ScopeId, FileId>, Extent>;

Extents extents_of(const ShownFunction& shown) {
  const DebugInfo& info = shown.module.source->debug_info();
  Extents extents;
  for_each_line(shown, [&](SourceLine line) {
    // If a scope has the line already, so have those around it. That also ends a cycle of scopes.
    for (ScopeId scope = line.scope; scope; scope = info.scopes[scope].parent) {
      Extent& extent = extents[{scope, line.file}];
      if (extent.first <= line.line && line.line <= extent.last) break;
      extent = {std::min(extent.first, line.line), std::max(extent.last, line.line)};
    }
  });
  return extents;
}

// The values that each line makes or uses. A click on the line follows the first, so a safepoint or
// a reference goes there.
std::map<Line, std::vector<ir::ValueId>> values_by_line(const ShownFunction& shown) {
  std::map<Line, std::vector<ir::ValueId>> made;
  for (const ir::ValueId value : shown.parsed.values.ids()) {
    const SourceLine line = ir::source_line(shown.module, shown.parsed, value);
    if (line) made[{line.file, line.line}].push_back(value);
  }
  for (auto& [line, values] : made) {
    std::vector<ir::ValueId> used;
    for (const ir::ValueId value : values) {
      for (const ir::ValueId operand : shown.parsed.operands(value)) {
        if (operand.is_local()) used.push_back(operand);
      }
    }
    sort_unique(used);
    std::ranges::sort(values, {}, [&](ir::ValueId value) {
      return std::tuple(shown.safepoint_number(value) == 0, !is_reference(shown.look(value)),
                        !shown.parsed[value].is_call(), value);
    });
    values.insert(values.end(), used.begin(), used.end());
  }
  return made;
}

}  // namespace

std::vector<Excerpt> excerpts(const ShownFunction& shown, std::size_t most_lines) {
  const DebugInfo& info = shown.module.source->debug_info();
  // One stretch of lines for the function, and one for each that was inlined into it.
  std::vector<std::pair<Line, std::uint32_t>> stretches;
  for (const auto& [key, extent] : extents_of(shown)) {
    const auto [scope, file] = key;
    if (!info.scopes[scope].parent) stretches.push_back({{file, extent.first}, extent.last});
  }
  std::ranges::sort(stretches);
  std::vector<Excerpt> all;
  for (const auto& [start, last] : stretches) {
    const auto [file, first] = start;
    const bool joins = !all.empty() && all.back().file == file &&
                       (first <= all.back().last_line + 1 || !info.text_of(file));
    if (!joins) all.push_back({file, first, last});
    all.back().last_line = std::max(all.back().last_line, last);
  }
  const SourceLine header = info.line_at(shown.module.globals[shown.parsed.global].position);
  const auto own = std::ranges::find_if(all, [&](const Excerpt& excerpt) {
    return excerpt.file == header.file && header.line <= excerpt.last_line;
  });
  if (own != all.end()) std::rotate(all.begin(), own, own + 1);

  std::map<Line, std::vector<ir::ValueId>> values = values_by_line(shown);
  for (Excerpt& excerpt : all) {
    const Source* text = info.text_of(excerpt.file);
    const std::string& name = info.files[excerpt.file].name;
    if (text && excerpt.last_line > text->line_count()) {
      excerpt.excuse = printable(fmt::format(
          "The text of {} is not shown. The debug information speaks of line {}, which it lacks.",
          name, excerpt.last_line));
      continue;
    }
    if (!text) {
      excerpt.excuse = printable(fmt::format(
          "The text of {} is not shown. When this page was made, that file could not be read, or "
          "had changed since it was compiled in {}.",
          name, info.files[excerpt.file].directory));
      continue;
    }
    const bool is_closed_next = excerpt.last_line < text->line_count() &&
                                text->line(excerpt.last_line + 1).starts_with('}');
    if (is_closed_next) ++excerpt.last_line;
    for (std::uint32_t line = excerpt.first_line; line <= excerpt.last_line && most_lines > 0;
         ++line, --most_lines) {
      excerpt.lines.push_back({std::string(text->line(line)), values[{excerpt.file, line}]});
    }
  }
  return all;
}

std::vector<ShownVariable> variables_of(const ShownFunction& shown) {
  const DebugInfo& info = shown.module.source->debug_info();
  Extents extents = extents_of(shown);
  // Where a function was inlined twice, the two copies of its variable are one to the reader.
  std::map<std::pair<Line, std::string_view>, ShownVariable> found;
  const auto add = [&](VariablePart part, ir::ValueId value, bool is_own) {
    if (!part) return;
    const DebugInfo::Variable& variable = info.variables[part.variable];
    const SourceLine declared = variable.declared;
    ShownVariable& entry = found[{{declared.file, declared.line}, variable.name}];
    entry.name = variable.name;
    entry.declared = declared;
    entry.last_line = std::max(entry.last_line, extents[{declared.scope, declared.file}].last);
    if (!shown.source(value)) return;
    entry.values.push_back(shown.source(value));
    if (is_own) entry.own_values.push_back(shown.source(value));
    if (is_reference(shown.look(value))) entry.holds_references = true;
  };
  for (const ir::ValueId value : shown.function.variables.ids()) {
    add(shown.function.variables[value], value, true);
  }
  for (const ir::Assignment& assignment : shown.function.assignments) {
    add(assignment.variable, assignment.value, false);
  }
  std::vector<ShownVariable> all;
  for (auto& [key, variable] : found) {
    sort_unique(variable.values);
    sort_unique(variable.own_values);
    all.push_back(std::move(variable));
  }
  return all;
}

}  // namespace rootwalk::viz
