// `rootwalk check`: prints what pipeline/check.h finds in each input, as text or as JSON.
// docs/check.md describes both.
#include "pipeline/check.h"

#include <fmt/core.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "driver/commands.h"
#include "ir/debug_info.h"
#include "system/files.h"

namespace rootwalk::driver {
namespace {

using CheckJson = nlohmann::ordered_json;

// It goes up only when a member is removed or changes its meaning.
constexpr int check_json_version = 1;

// The source is null if the input could not be read, and then there is no position.
CheckJson place_as_json(const Source* source, Position position) {
  CheckJson place = {{"line", nullptr}, {"column", nullptr}, {"source", nullptr}};
  if (!position) return place;
  place["line"] = source->locate(position).line;
  place["column"] = source->locate(position).column;
  const DebugInfo& info = source->debug_info();
  if (const SourceLine line = info.line_at(position)) place["source"] = info.full(line);
  return place;
}

CheckJson findings_as_json(const std::string& path, const Source* source,
                           const pipeline::Findings& findings) {
  const auto told = [&](const Diagnostic& diagnostic) {
    CheckJson entry = place_as_json(source, diagnostic.position);
    entry["text"] = diagnostic.text;
    return entry;
  };
  CheckJson messages = CheckJson::array();
  for (const Diagnostic& diagnostic : findings.messages) {
    CheckJson message = told(diagnostic);
    if (diagnostic.severity == Severity::Note) {
      messages.back()["notes"].push_back(message);
      continue;
    }
    message["severity"] = name_of(diagnostic.severity);
    message["name"] = nullptr;
    if (diagnostic.warning != Warning::None) message["name"] = name_of(diagnostic.warning);
    message["notes"] = message["repeats"] = CheckJson::array();
    for (const Position repeat : diagnostic.repeats) {
      message["repeats"].push_back(place_as_json(source, repeat));
    }
    messages.push_back(message);
  }
  CheckJson skipped = CheckJson::array();
  for (const auto& [name, reason] : findings.skipped) {
    skipped.push_back(told(reason));
    skipped.back()["name"] = name;
  }
  return {{"file", path},
          {"functions", findings.functions_checked},
          {"messages", messages},
          {"skipped", skipped}};
}

// These have no position, which is kept for faults.
void note_skipped(const ReportingCompiler& compiler, const pipeline::Findings& findings) {
  for (const auto& [name, reason] : findings.skipped) {
    compiler.note(fmt::format("{} is not checked: {} ({}, line {})", name, reason.text,
                              compiler.source()->path(),
                              compiler.source()->locate(reason.position).line));
  }
}

}  // namespace

void check_command(ReportingCompiler& compiler, const Invocation& invocation) {
  CheckJson files = CheckJson::array();
  bool has_found = false;
  for (const std::string& path : invocation.inputs) {
    pipeline::Findings findings;
    try {
      compiler.read(invocation, path, system::read_file(path));
      findings = pipeline::check(compiler.source(), compiler.options());
    } catch (const Error& error) {
      findings.messages = error.diagnostics();
    }
    has_found |= !findings.messages.empty();
    if (invocation.json) {
      files.push_back(findings_as_json(path, compiler.source().get(), findings));
    } else {
      compiler.report(findings.messages);
      note_skipped(compiler, findings);
    }
  }
  if (invocation.json) {
    const CheckJson document = {{"version", check_json_version}, {"files", files}};
    // A name may hold bytes that are not UTF-8, which JSON can't carry.
    system::write_file(invocation.output,
                       document.dump(2, ' ', false, CheckJson::error_handler_t::replace) + '\n');
  }
  if (has_found) std::exit(bad_input);
}

}  // namespace rootwalk::driver
