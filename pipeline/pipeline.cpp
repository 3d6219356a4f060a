#include "pipeline/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>

#include "ir/parser.h"
#include "ir/verifier.h"
#include "passes/infer_leaves.h"
#include "passes/verify_safepoints.h"
#include "passes/warnings.h"
#include "verify/root_checker.h"

namespace rootwalk::pipeline {
namespace {

bool keeps(const Work& work, Keep level) { return work.goal.keep >= level; }

// Where the back end's results for the function that is passing through it are kept.
CompiledFunction& kept(Work& work) { return work.result.functions[work.current]; }

bool is_chosen(const Work& work, std::string_view pass) {
  return std::ranges::find(work.options.passes, pass) != work.options.passes.end();
}

passes::CallGraphOptions call_graph_options(const Work& work) {
  return {is_chosen(work, "place-safepoints"), work.options.steps.find_collecting};
}

// ---- The stages. One gives its account only if it is handed somewhere to put it. ----

void parse(Work& work) {
  work.result.module = ir::parse(work.source, work.warnings);
  for (ir::Function& function : work.result.module.functions) {
    if (function.gc.empty()) function.gc = work.options.gc;
  }
}

void verify_ir(Work& work) { ir::verify(work.result.module); }

void verify_safepoints(Work& work) { passes::verify_safepoints(work.result.module); }

void verify_rewritten(Work& work) {
  verify_ir(work);
  verify_safepoints(work);
}

void place_safepoints(Work& work) {
  passes::place_safepoints(work.result.module,
                           keeps(work, Keep::Accounts) ? &work.result.polls : nullptr,
                           work.options.steps.place_polls);
}

void forward_loads(Work& work) { work.load_counts = passes::forward_loads(work.result.module); }

void infer_leaves(Work& work) {
  work.inferred_leaves = passes::infer_leaves(work.result.module, call_graph_options(work));
}

void warn(Work& work) { passes::warn_about_stale_references(work.result.module, work.warnings); }

void rewrite_statepoints(Work& work) {
  passes::rewrite_statepoints(work.result.module, work.options.steps.rewriting, work.warnings,
                              keeps(work, Keep::Accounts) ? &work.result.rewrites : nullptr);
}

void select(Work& work) {
  work.selector->select(work.current, work.function,
                        keeps(work, Keep::Accounts) ? &kept(work).selection : nullptr);
}

void allocate(Work& work) {
  regalloc::allocate(work.function, work.allocation_counts,
                     keeps(work, Keep::Accounts) ? &kept(work).allocation : nullptr);
}

void emit(Work& work) {
  work.emitter->add(work.function, keeps(work, Keep::Code) ? &kept(work).emission : nullptr);
}

void finish(Work& work) { work.result.image = work.emitter->finish(); }

void verify_roots(Work& work) { check_roots(work.result); }

// ---- Snapshots of what a later stage will change ----

void keep_parsed(Work& work) {
  if (keeps(work, Keep::Accounts)) work.result.parsed = work.result.module;
}

void keep_calls(Work& work) {
  if (!keeps(work, Keep::Everything)) return;
  work.result.calls = passes::account_for_calls(work.result.module, call_graph_options(work));
}

void keep_selected(Work& work) {
  if (keeps(work, Keep::Accounts)) kept(work).selected = work.function;
}

void keep_allocated(Work& work) {
  if (keeps(work, Keep::Code)) kept(work).allocated = work.function;
}

// ---- The table, and the running of it ----

struct Stage {
  std::string_view name;
  Phase phase;
  void (*run)(Work&);
  void (*check)(Work&);  // For --verify.
  void (*snapshot)(Work&);
};

// clang-format off
constexpr Stage stages[] = {
  // name                 phase            run                  check             snapshot
  {"parse",               Phase::Parse,    parse,               nullptr,          keep_parsed},
  // Every later stage trusts the IR, so this check is not optional.
  {"verify-input",        Phase::Parse,    verify_ir,           nullptr,          nullptr},
  // The user chooses among the passes, and orders them.
  {"place-safepoints",    Phase::Passes,   place_safepoints,    verify_ir,        nullptr},
  {"forward-loads",       Phase::Passes,   forward_loads,       verify_ir,        nullptr},
  {"infer-leaves",        Phase::Passes,   infer_leaves,        verify_ir,        nullptr},
  {"rewrite-statepoints", Phase::Passes,   rewrite_statepoints, verify_rewritten, nullptr},
  {"verify-safepoints",   Phase::Passes,   verify_safepoints,   nullptr,          nullptr},
  // This always runs: when the polls are in, and before the optimizations and the rewrite.
  {"warn",                Phase::Passes,   warn,                nullptr,          keep_calls},
  // A function goes through these three before the next begins, so it stays in the cache.
  {"select",              Phase::Select,   select,              nullptr,          keep_selected},
  {"allocate",            Phase::Allocate, allocate,            nullptr,          keep_allocated},
  {"emit",                Phase::Emit,     emit,                nullptr,          nullptr},
  {"finish",              Phase::Emit,     finish,              verify_roots,     nullptr},
};
// clang-format on

constexpr const Stage* find_stage(std::string_view name, std::span<const Stage> among = stages) {
  for (const Stage& stage : among) {
    if (stage.name == name) return &stage;
  }
  return nullptr;
}

// The stages from `first` up to `end`, which is left out.
constexpr std::span<const Stage> between(std::string_view first, std::string_view end) {
  return {find_stage(first), find_stage(end)};
}

void run_timed(Work& work, std::string_view name, void (*action)(Work&)) {
  const auto start = std::chrono::steady_clock::now();
  action(work);
  auto entry = std::ranges::find(work.times, name, &StageTime::stage);
  if (entry == work.times.end()) entry = work.times.insert(entry, {name});
  entry->time += std::chrono::steady_clock::now() - start;
}

void check_stage(Work& work, const Stage& stage) {
  try {
    run_timed(work, "--verify", stage.check);
  } catch (const Error& error) {
    Diagnostics diagnostics = error.diagnostics();
    diagnostics.push_back({.severity = Severity::Note,
                           .text = fmt::format("--verify found this after '{}'", stage.name)});
    throw Error(std::move(diagnostics));
  }
}

void run_stage(Work& work, const Stage& stage) {
  if (stage.phase > work.goal.last) return;
  run_timed(work, stage.name, stage.run);
  if (stage.check && work.options.verify) check_stage(work, stage);
  if (stage.snapshot) stage.snapshot(work);
}

constexpr std::span<const Stage> selectable_passes = between("place-safepoints", "warn");
constexpr std::span<const Stage> optimizations = between("forward-loads", "rewrite-statepoints");

// The user's passes in the user's order, with those of -O and the warnings put in.
std::vector<const Stage*> order_passes(const Work& work) {
  std::vector<const Stage*> order;
  for (const std::string& name : work.options.passes) {
    const Stage* pass = find_stage(name, selectable_passes);
    if (!pass) throw Error(fmt::format("there is no pass '{}'", name));
    order.push_back(pass);
  }

  // Both go just before the rewrite, or at the end if there is none.
  auto place = std::ranges::find(order, find_stage("rewrite-statepoints"));
  for (const Stage& pass : optimizations) {
    if (!work.options.optimize || is_chosen(work, pass.name)) continue;
    place = std::next(order.insert(place, &pass));
  }
  // The warnings are about the code as it was written, so they precede the optimizations.
  while (place != order.begin() && find_stage((*std::prev(place))->name, optimizations)) --place;
  order.insert(place, find_stage("warn"));
  return order;
}

void run_back_end(Work& work) {
  ir::Module& module = work.result.module;
  const CompileOptions& options = work.options;
  work.selector.emplace(module, options.selection, options.steps.selection);
  work.emitter.emplace(module, /*validate=*/options.verify, options.steps.emission);
  if (keeps(work, Keep::Code)) work.result.functions.resize(module.functions.size());

  for (const ir::FunctionId id : module.functions.ids()) {
    if (!module.globals[module.functions[id].global].is_defined()) continue;
    work.current = id;
    for (const Stage& stage : between("select", "finish")) run_stage(work, stage);
  }
  run_stage(work, *find_stage("finish"));
}

}  // namespace

void compile(Work& work) {
  if (work.options.verify) work.goal.keep = std::max(work.goal.keep, Keep::Code);
  for (const Stage& stage : between("parse", "place-safepoints")) run_stage(work, stage);
  for (const Stage* pass : order_passes(work)) run_stage(work, *pass);
  if (work.goal.last >= Phase::Select) run_back_end(work);
}

void check_roots(const Compilation& compilation) {
  std::vector<const machine::Function*> emitted;
  for (const CompiledFunction& function : compilation.functions) {
    if (function.allocated.is_allocated) emitted.push_back(&function.allocated);
  }
  // A module with no records has no table.
  const std::vector<stack_map::Table> tables = steps::decode_stack_map(
      compilation.image.sections[emit::sections::stack_maps].bytes, nullptr);
  verify::check_roots(compilation.module, emitted, tables.empty() ? stack_map::Table{} : tables[0]);
}

std::vector<std::string> pass_names() {
  std::vector<std::string> names;
  for (const Stage& pass : selectable_passes) names.emplace_back(pass.name);
  return names;
}

}  // namespace rootwalk::pipeline
