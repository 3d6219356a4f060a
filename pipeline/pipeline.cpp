#include "pipeline/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>

#include "ir/input.h"
#include "passes/atomic_copies.h"
#include "passes/basics/leaf_calls.h"
#include "passes/calls/calls.h"
#include "passes/prepare/prepare.h"
#include "passes/safety/unrecordable.h"
#include "passes/safety/warnings.h"
#include "passes/threads.h"
#include "regalloc/allocate.h"
#include "target/x64/target.h"
#include "verify/barriers.h"
#include "verify/root_checker.h"

namespace rootwalk::pipeline {

struct StageTime {
  std::string_view stage;
  std::chrono::nanoseconds time{};
};

struct Workings {
  // The back end, and the function that is passing through it.
  std::optional<x64::Selector> selector;
  std::optional<x64::Emitter> emitter;
  ir::FunctionId current;
  machine::Function function;

  bool has_atomic_copies = false;

  // For --stats. A pass's counts are absent if it didn't run.
  std::vector<StageTime> times;
  std::optional<passes::LoadCounts> load_counts;
  std::optional<std::uint32_t> inferred_leaves;
  regalloc::Statistics allocation_counts;
};

namespace {

bool keeps(const Work& work, Keep level) { return work.goal.keep >= level; }

// Where the back end's results for the function that is passing through it are kept.
CompiledFunction& kept(Work& work) { return work.result.functions[work.workings->current]; }

bool is_chosen(const Work& work, std::string_view pass) {
  return std::ranges::find(work.options.passes, pass) != work.options.passes.end();
}

passes::CallGraphOptions call_graph_options(const Work& work) {
  return {is_chosen(work, "place-safepoints"), work.options.steps.find_collecting};
}

// ---- The stages. Each records an account only if it is handed somewhere to put it. ----

void parse(Work& work) {
  work.result.module = ir::parse(work.source, work.warnings, work.options.target);
  give_strategy(work.result.module, work.options.gc);
}

void verify_ir(Work& work) { ir::verify(work.result.module); }

// The routines that it adds are in the snapshot of the input, so that they can be shown.
void accept_input(Work& work) {
  verify_ir(work);
  work.workings->has_atomic_copies =
      is_chosen(work, "rewrite-statepoints") && passes::define_copy_routines(work.result.module);
}

void call_copies(Work& work) { passes::call_copy_routines(work.result.module); }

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

void prepare_threads(Work& work) {
  passes::prepare_for_threads(work.result.module,
                              keeps(work, Keep::Accounts) ? &work.result.polls : nullptr,
                              work.options.steps.place_polls);
}

void forward_loads(Work& work) {
  // There a reference is a plain pointer, so any load may be of a word that a collection changes.
  if (std::ranges::any_of(work.result.module.functions, &ir::Function::uses_shadow_stack)) return;
  work.workings->load_counts = passes::forward_loads(work.result.module);
}

void infer_leaves(Work& work) {
  work.workings->inferred_leaves =
      passes::infer_leaves(work.result.module, call_graph_options(work));
}

void warn(Work& work) {
  passes::warn_about_stale_references(work.result.module, work.warnings, work.options.values);
}

void insert_barriers(Work& work) {
  work.result.barriers = passes::insert_barriers(work.result.module, /*audits=*/work.options.verify,
                                                 work.options.steps.place_barriers);
}

void verify_barriers(Work& work) {
  verify_ir(work);
  ir::Module& module = work.result.module;
  const passes::LeafCalls leaves(module);
  for (const ir::Function& function : module.functions) {
    const ir::Function promoted = passes::with_locals_promoted(module, function);
    verify::check_barriers(module, promoted,
                           [&](ir::ValueId id) { return leaves.is_safepoint(promoted, id); });
  }
}

void rewrite(Work& work) {
  passes::rewrite_statepoints(work.result.module, work.options.steps.rewriting, work.warnings,
                              keeps(work, Keep::Accounts) ? &work.result.rewrites : nullptr,
                              work.options.values);
}

void lower_shadow_stack(Work& work) {
  work.result.shadow_roots = passes::lower_shadow_stack(work.result.module);
}

void select(Work& work) {
  work.workings->selector->select(work.workings->current, work.workings->function,
                                  keeps(work, Keep::Accounts) ? &kept(work).selection : nullptr);
}

void allocate(Work& work) {
  const bool is_fast = work.options.selection.selector == isel::SelectorKind::Fast;
  regalloc::allocate(work.workings->function,
                     is_fast ? regalloc::Effort::Quick : regalloc::Effort::Thorough,
                     work.workings->allocation_counts,
                     keeps(work, Keep::Accounts) ? &kept(work).allocation : nullptr);
}

void emit(Work& work) {
  work.workings->emitter->add(work.workings->function,
                              keeps(work, Keep::Code) ? &kept(work).emission : nullptr);
}

void finish(Work& work) {
  emit::Image& image = work.result.image = work.workings->emitter->finish();
  // Code that has no stack map to give it away must say that it has no barriers.
  const bool is_unmapped = image.sections[emit::sections::stack_maps].size() == 0 &&
                           image.sections[emit::sections::code].size() != 0;
  const bool is_generational = work.options.is_generational();
  if (is_generational || is_unmapped) emit::add_barrier_note(image, is_generational);
}

void verify_roots(Work& work) { check_roots(work.result); }

void write_ptx(Work& work) {
  ir::Module& module = work.result.module;
  ptx::Writer writer(module);
  for (const ir::FunctionId id : module.functions.ids()) {
    CompiledFunction function;
    if (module.globals[module.functions[id].global].is_defined()) {
      function.ptx = writer.add(id, keeps(work, Keep::Accounts) ? &function.selection : nullptr);
    }
    if (keeps(work, Keep::Accounts)) work.result.functions.add(std::move(function));
  }
  work.result.ptx = writer.finish();
}

// ---- Snapshots of what a later stage will change ----
//
// Each makes a copy and moves it in. Copy assignment would do the same, but it takes the C++
// compiler seconds to write that for every vector in a module.

void keep_parsed(Work& work) {
  if (keeps(work, Keep::Accounts)) work.result.parsed = ir::Module(work.result.module);
}

void keep_calls(Work& work) {
  if (!keeps(work, Keep::Everything)) return;
  work.result.calls = passes::account_for_calls(work.result.module, call_graph_options(work));
}

void keep_selected(Work& work) {
  if (keeps(work, Keep::Accounts)) kept(work).selected = machine::Function(work.workings->function);
}

void keep_allocated(Work& work) {
  if (keeps(work, Keep::Code)) kept(work).allocated = machine::Function(work.workings->function);
}

// ---- The table, and the running of it ----

enum class Runs : std::uint8_t {
  First,
  IfChosen,      // If --passes names it.
  IfOptimizing,  // If --passes names it, or with -O.
  AmongPasses,   // Always, at the place that `order_passes` finds for it.
  PerFunction,
  Last,
  ForNvptx,  // In place of all that follows the First.
};

struct Stage {
  std::string_view name;
  Runs runs;
  Phase phase;
  void (*run)(Work&);
  void (*check)(Work&);  // For --verify.
  void (*snapshot)(Work&);

  bool can_be_chosen() const { return runs == Runs::IfChosen || runs == Runs::IfOptimizing; }
};

using enum Runs;
using enum Phase;

// clang-format off
constexpr Stage stages[] = {
  // name                 runs          phase     run                check         snapshot
  {"parse",               First,        Parse,    parse,             {},           {}},
  // Every later stage trusts the IR, so this check is not optional.
  {"verify-input",        First,        Parse,    accept_input,      {},           keep_parsed},
  {"place-safepoints",    IfChosen,     Passes,   place_safepoints,  verify_ir,    {}},
  {"prepare-threads",     AmongPasses,  Passes,   prepare_threads,   verify_ir,    {}},
  // Once the polls are in, it is known which calls may collect.
  {"warn",                AmongPasses,  Passes,   warn,              {},           keep_calls},
  // Before the optimizations, to which a copy that may collect must not look like a leaf.
  {"call-atomic-copies",  AmongPasses,  Passes,   call_copies,       verify_ir,    {}},
  {"forward-loads",       IfOptimizing, Passes,   forward_loads,     verify_ir,    {}},
  {"infer-leaves",        IfOptimizing, Passes,   infer_leaves,      verify_ir,    {}},
  // After all that adds a safepoint, and after the warnings, which would suspect its `ptrtoint`.
  {"insert-barriers",     IfChosen,     Passes,   insert_barriers,   verify_barriers, {}},
  {"rewrite-statepoints", IfChosen,     Passes,   rewrite,           verify_rewritten, {}},
  {"verify-safepoints",   IfChosen,     Passes,   verify_safepoints, {},           {}},
  {"lower-shadow-stack",  AmongPasses,  Passes,   lower_shadow_stack, verify_ir,   {}},
  // A function goes through these three before the next begins, so it stays in the cache.
  {"select",              PerFunction,  Select,   select,            {},           keep_selected},
  {"allocate",            PerFunction,  Allocate, allocate,          {},           keep_allocated},
  {"emit",                PerFunction,  Emit,     emit,              {},           {}},
  {"finish",              Last,         Emit,     finish,            verify_roots, {}},
  // A GPU's code has no roots to find, and NVIDIA's assembler allocates its registers.
  {"write-ptx",           ForNvptx,     Select,   write_ptx,         {},           {}},
};
// clang-format on

const Stage* find_stage(std::string_view name) {
  const Stage* found = std::ranges::find(stages, name, &Stage::name);
  return found == std::end(stages) ? nullptr : found;
}

void run_timed(Work& work, std::string_view name, void (*action)(Work&)) {
  const auto start = std::chrono::steady_clock::now();
  action(work);
  auto entry = std::ranges::find(work.workings->times, name, &StageTime::stage);
  if (entry == work.workings->times.end()) entry = work.workings->times.insert(entry, {name});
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

void run_stages(Work& work, Runs which) {
  for (const Stage& stage : stages) {
    if (stage.runs == which) run_stage(work, stage);
  }
}

// The barriers must follow every pass that comes before them in the table.
void order_barriers(const Work& work, std::vector<const Stage*>& order) {
  const Stage* barriers = find_stage("insert-barriers");
  const auto last_earlier = std::find_if(order.rbegin(), order.rend(),
                                         [&](const Stage* pass) { return pass < barriers; });
  const auto place = last_earlier.base();
  if (std::find(order.begin(), place, barriers) != place) {
    throw Error(fmt::format("'insert-barriers' must come after '{}'", (*last_earlier)->name));
  }
  if (work.options.is_generational() && !is_chosen(work, barriers->name)) {
    order.insert(place, barriers);
  }
}

// The user's passes in the user's order, with those of -O, the warnings and the barriers put in.
std::vector<const Stage*> order_passes(const Work& work) {
  std::vector<const Stage*> order;
  for (const std::string& name : work.options.passes) {
    const Stage* pass = find_stage(name);
    if (!pass || !pass->can_be_chosen()) throw Error(fmt::format("there is no pass '{}'", name));
    order.push_back(pass);
  }

  // All that is put in goes just before the barriers and the rewrite, or else at the end.
  auto place = std::ranges::find_if(order, [](const Stage* pass) {
    return pass->name == "insert-barriers" || pass->name == "rewrite-statepoints";
  });
  for (const Stage& pass : stages) {
    if (pass.runs != Runs::IfOptimizing || !work.options.optimize || is_chosen(work, pass.name)) {
      continue;
    }
    place = std::next(order.insert(place, &pass));
  }
  // The warnings are about the code as it was written, so they precede the optimizations.
  while (place != order.begin() && (*std::prev(place))->runs == Runs::IfOptimizing) --place;
  if (work.workings->has_atomic_copies)
    place = order.insert(place, find_stage("call-atomic-copies"));
  place = order.insert(place, find_stage("warn"));
  if (is_threaded(work.result.module, work.options)) {
    order.insert(place, find_stage("prepare-threads"));
  }
  order_barriers(work, order);
  if (std::ranges::any_of(work.result.module.functions, &ir::Function::uses_shadow_stack)) {
    order.push_back(find_stage("lower-shadow-stack"));
  }
  return order;
}

void run_back_end(Work& work) {
  ir::Module& module = work.result.module;
  const CompileOptions& options = work.options;
  passes::refuse_unrecordable_references(module);
  work.workings->selector.emplace(module, options.selection, options.steps.selection);
  work.workings->emitter.emplace(module, /*validate=*/options.verify, options.steps.emission);
  if (keeps(work, Keep::Code)) {
    // Not `resize`, which would have the C++ compiler write the copying of every account.
    work.result.functions.reserve(module.functions.size());
    while (work.result.functions.size() < module.functions.size()) work.result.functions.add({});
  }

  for (const ir::FunctionId id : module.functions.ids()) {
    if (!module.globals[module.functions[id].global].is_defined()) continue;
    work.workings->current = id;
    run_stages(work, Runs::PerFunction);
  }
  run_stages(work, Runs::Last);
}

// ---- What --stats prints ----

template <class Predicate>
std::uint64_t count_instructions(const ir::Module& module, Predicate counts) {
  std::uint64_t total = 0;
  for (const ir::Function& function : module.functions) {
    for (const ir::BlockId block : function.layout) {
      for (const ir::ValueId id : function.blocks[block].instructions) {
        if (counts(function, id)) ++total;
      }
    }
  }
  return total;
}

std::string describe_counts(const Work& work) {
  std::string text;
  const auto row = [&](std::uint64_t count, std::string_view what) {
    text += fmt::format("{:>10}  {}\n", count, what);
  };
  const ir::Module& module = work.result.module;
  const auto is_relocate = [](const ir::Function& function, ir::ValueId id) {
    return function[id].opcode == ir::Opcode::GcRelocate;
  };
  row(module.functions.size(), "functions");
  if (module.target == ir::Target::Nvptx64) return text;
  row(count_instructions(module, std::mem_fn(&ir::Function::is_statepoint)), "statepoints");
  row(count_instructions(module, is_relocate), "relocations");
  if (work.result.barriers) {
    std::uint64_t placed = 0, all = 0;
    for (const std::vector<passes::BarrierDecision>& decisions : work.result.barriers->decisions) {
      placed += std::ranges::count_if(decisions, &passes::BarrierDecision::is_placed);
      all += decisions.size();
    }
    row(placed, "write barriers placed");
    row(all - placed, "write barriers left out");
  }
  if (work.workings->inferred_leaves) {
    row(*work.workings->inferred_leaves, "calls found to be leaves");
  }
  if (work.workings->load_counts) {
    row(work.workings->load_counts->forwarded, "loads forwarded");
    for (const auto& [provider, count] : work.workings->load_counts->answers) {
      row(count, fmt::format("mod/ref queries settled by: {}", name_of(provider)));
    }
  }
  if (work.goal.last < Phase::Select) return text;

  const isel::Statistics& selection = work.workings->selector->statistics();
  row(selection.slots, "statepoint slots");
  row(selection.stores_made, "statepoint stores made");
  row(selection.stores_saved, "statepoint stores saved");
  row(selection.tail_calls, "tail calls");
  if (work.options.selection.selector == isel::SelectorKind::Fast) {
    row(selection.fast_selected, "instructions that the fast selector took");
    row(selection.fast_declined, "instructions that it left to the DAG");
  }
  if (work.goal.last < Phase::Allocate) return text;

  const regalloc::Statistics& allocation = work.workings->allocation_counts;
  row(allocation.stores, "stores to the frame");
  row(allocation.reloads, "reloads");
  row(allocation.moves, "moves");
  if (work.goal.last < Phase::Emit) return text;

  row(work.result.image.sections[emit::sections::code].size(), "bytes of code");
  row(work.result.image.sections[emit::sections::stack_maps].size(), "bytes of stack maps");
  return text;
}

std::string describe_times(const Work& work) {
  std::string text;
  const auto row = [&](std::chrono::nanoseconds time, std::string_view what) {
    text += fmt::format("{:>10.3f}  ms {}\n",
                        std::chrono::duration<double, std::milli>(time).count(), what);
  };
  std::chrono::nanoseconds total{};
  for (const auto& [stage, time] : work.workings->times) {
    row(time, stage);
    total += time;
  }
  row(total, "in all");
  return text;
}

}  // namespace

// If a function's address is taken before the types in its signature are complete, clang declares
// it as `void()`, and in WebAssembly the later calls of it then trap. So these complete them.
static_assert(std::is_destructible_v<std::vector<steps::BarrierVerdict>>);
static_assert(std::is_destructible_v<std::span<const steps::BarrierBlock>>);
static_assert(std::is_destructible_v<std::span<const steps::BarrierStore>>);

bool CompileOptions::is_generational() const {
  if (collector) return collector == Collector::Generational;
  return std::ranges::count(passes, "insert-barriers") != 0 ||
         steps.place_barriers != steps::place_barriers;
}

void give_strategy(ir::Module& module, const std::string& strategy) {
  for (ir::Function& function : module.functions) {
    if (function.gc.empty()) function.gc = strategy;
  }
}

bool is_threaded(const ir::Module& module, const CompileOptions& options) {
  if (!options.threads && !passes::starts_threads(module)) return false;
  // Without the rewrite, a poll would be a call that no stack map describes.
  return std::ranges::count(options.passes, "rewrite-statepoints") != 0 ||
         std::ranges::any_of(module.functions, &ir::Function::uses_shadow_stack);
}

bool starts_threads(const std::shared_ptr<const Source>& source) {
  // Most modules need not be parsed twice.
  const std::string_view text = source->text();
  if (text.find("thread") == text.npos && text.find("thrd_") == text.npos) return false;
  try {
    Diagnostics unheard;
    return passes::starts_threads(ir::parse(source, unheard));
  } catch (const Error&) {
    return false;
  }
}

void compile(Work& work) {
  if (work.options.verify) work.goal.keep = std::max(work.goal.keep, Keep::Code);
  work.workings = std::make_shared<Workings>();
  const bool is_for_nvptx = work.options.target == ir::Target::Nvptx64;
  try {
    run_stages(work, Runs::First);
    if (!is_for_nvptx) {
      for (const Stage* pass : order_passes(work)) run_stage(work, *pass);
    }
  } catch (const Error&) {
    sift_warnings(work.warnings, work.options.warnings);
    throw;
  }
  sift_warnings(work.warnings, work.options.warnings);
  if (work.options.warnings.are_errors && !work.warnings.empty()) {
    throw Error(std::exchange(work.warnings, {}));
  }
  if (is_for_nvptx) return run_stages(work, Runs::ForNvptx);
  if (work.goal.last >= Phase::Select) run_back_end(work);
}

verify::Program program_to_check(const Compilation& compilation) {
  std::vector<const machine::Function*> emitted;
  for (const CompiledFunction& function : compilation.functions) {
    if (function.allocated.is_allocated) emitted.push_back(&function.allocated);
  }
  // A module with no records has no table.
  const std::vector<stack_map::Table> tables = steps::decode_stack_map(
      compilation.image.sections[emit::sections::stack_maps].bytes, nullptr);
  return {compilation.module, emitted, tables.empty() ? stack_map::Table{} : tables[0]};
}

void check_roots(const Compilation& compilation) {
  verify::check_roots(program_to_check(compilation));
}

std::vector<std::string> pass_names() {
  std::vector<std::string> names;
  for (const Stage& stage : stages) {
    if (stage.can_be_chosen()) names.emplace_back(stage.name);
  }
  return names;
}

std::string describe_statistics(const Work& work) {
  return fmt::format("statistics for {}\n{}{}", work.source->path(), describe_counts(work),
                     describe_times(work));
}

}  // namespace rootwalk::pipeline
