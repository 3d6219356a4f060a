#include "pipeline/check.h"

#include <algorithm>
#include <utility>

#include "passes/safety/unrecordable.h"
#include "passes/safety/untagged_bases.h"
#include "passes/safety/warnings.h"
#include "passes/threads.h"

namespace rootwalk::pipeline {
namespace {

void find_faults(ir::Module& module, const CompileOptions& options, Diagnostics& messages) {
  bool has_polls = std::ranges::count(options.passes, "place-safepoints") != 0;
  if (options.is_for_llvm && !passes::check_polls_for_llvm(module, messages, has_polls)) {
    has_polls = false;
  }
  if (has_polls) passes::place_safepoints(module);
  if (!options.is_for_llvm && is_threaded(module, options)) passes::prepare_for_threads(module);
  passes::check_references(module, messages, options.values);
  if (options.is_for_llvm) {
    passes::check_for_llvm(module, messages, options.values);
    passes::warn_of_untagged_bases(module, messages, options.values);
  }
  if (options.is_generational()) passes::insert_barriers(module);  // For what it refuses.
  // The rewrite has a warning of its own, and some faults show only in its result.
  passes::rewrite_statepoints(module, {}, messages, nullptr, options.values);
  passes::refuse_unrecordable_references(module);
}

}  // namespace

Findings check(std::shared_ptr<const Source> source, const CompileOptions& options) {
  Findings findings;
  Diagnostics& messages = findings.messages;
  try {
    ir::Module module = ir::parse_for_checking(std::move(source), messages, findings.skipped);
    // What the parser warns of is about compiling.
    std::erase_if(messages, [](const Diagnostic& message) {
      return message.warning == Warning::ForeignTarget;
    });
    give_strategy(module, options.gc);
    findings.functions_checked = module.functions.size();
    find_faults(module, options, messages);
  } catch (const Error& error) {
    messages.insert(messages.end(), error.diagnostics().begin(), error.diagnostics().end());
  }
  passes::sort_by_position(messages);
  sift_warnings(messages, options.warnings);
  return findings;
}

}  // namespace rootwalk::pipeline
