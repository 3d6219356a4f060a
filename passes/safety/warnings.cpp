// The warnings are always on, and most modules deserve none. So one quick scan of each function
// looks for code that could break an assumption, such as a `ptrtoint` of a reference, and the
// analyses (an `Inspection`) are built only if it finds some.
#include "passes/safety/warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "ir/edit.h"
#include "ir/printer.h"
#include "passes/basics/queries.h"
#include "passes/place_safepoints.h"
#include "passes/prepare/prepare.h"
#include "passes/threads.h"

namespace rootwalk::passes {

using namespace ir;

// ---- The inspection ----

namespace {

std::unique_ptr<Module> copy_with_locals_promoted(const Module& input) {
  const auto has_alloca = [](const Function& function) {
    return has_instruction(function, Opcode::Alloca);
  };
  if (std::ranges::none_of(input.functions, has_alloca)) return nullptr;
  auto copy = std::make_unique<Module>(input);
  for (Function& function : copy->functions) {
    if (!has_alloca(function)) continue;
    remove_unreachable_blocks(function);
    promote_allocas(*copy, function);
  }
  return copy;
}

}  // namespace

Inspection::Inspection(const Module& input, Diagnostics& warnings,
                       const runtime::ValueFormat& format, Locals locals)
    : format(format),
      copy_(locals == Locals::Promoted ? copy_with_locals_promoted(input) : nullptr),
      calls_(copy_ ? *copy_ : input),
      warnings_(warnings),
      starts_threads_(starts_threads(input)),
      facts_(input.functions.size()) {
  for (const GlobalId global : input.globals.ids()) {
    uses_our_heap_ |= calls_.summaries[global].collects && calls_.summaries[global].allocates;
  }
}

bool Inspection::has_numbers() {
  if (has_numbers_) return *has_numbers_;
  bool found = format.number_mask != 0;
  for (std::uint32_t i = 0; i < module().constants.size() && !found; ++i) {
    const Constant& constant = module().constants[ValueId{i | ValueId::constant_bit}];
    found = constant.type == types::reference && constant.kind == ConstantKind::Number &&
            constant.low != 0;
  }
  for (const FunctionId id : module().functions.ids()) found = found || natures(id).shows_numbers();
  return has_numbers_.emplace(found);
}

const Natures& Inspection::natures(FunctionId id) {
  std::optional<Natures>& natures = facts(id).natures;
  if (!natures) natures.emplace(module(), function(id), format);
  return *natures;
}

bool Inspection::is_allocation(Site site) const {
  if (site.value.is_local() && (*this)[site].opcode == Opcode::GcResult) site = operand(site, 0);
  return site.value.is_local() && (*this)[site].is_call() && summary(site).allocates &&
         summary(site).collects;
}

bool Inspection::is_transition(Site site) const {
  if (!(*this)[site].is_call()) return false;
  const Function& body = function(site.function);
  const Call& call = body.call(site.value);
  const GlobalId callee = direct_callee(module(), body, site.value);
  if (callee && module().globals[callee].name.starts_with("rw_")) {
    return module().globals[callee].name == "rw_call_blocking";
  }
  const CallKind kind = leaves().classify(body, site.value);
  if (asks_for_transition(call) && starts_threads_)
    return !is_leaf(kind) && !is_patchable(module(), call);
  return kind == CallKind::Transition;
}

// For a parameter or the result of a call, going by the function on the other side.
bool Inspection::is_given_only_numbers(Site site) {
  constexpr std::size_t most_calls = 32;
  if (function(site.function).is_parameter(site.value)) {
    const std::span<const Site> calls = callers(site.function);
    return !calls.empty() && calls.size() <= most_calls &&
           std::ranges::all_of(calls, [&](Site call) {
             const auto arguments = function(call.function).call_operands(call.value).arguments;
             return site.value.index < arguments.size() &&
                    natures(call.function).of(arguments[site.value.index]) == Nature::Number;
           });
  }
  if (!(*this)[site].is_call()) return false;
  const GlobalId callee = direct_callee(module(), function(site.function), site.value);
  const FunctionId body = callee ? module().globals[callee].body : FunctionId{};
  return body && natures(body).returns_only_numbers();
}

Nature Inspection::nature(Site site) {
  const Natures& local = natures(site.function);
  const Nature seen = local.of(site.value);
  const Site origin{site.function, local.origin(site.value)};
  if (is_allocation(origin)) return Nature::Object;
  if (seen == Nature::Unknown && is_given_only_numbers(origin)) return Nature::Number;
  // The sets don't tell an object's fields apart, so they say little of an integer that is loaded.
  if (!may_move(seen) || type_of(origin).kind != TypeKind::Pointer) return seen;
  const std::span<const ObjectId> targets = points_to().targets(origin);
  if (targets.empty() || std::ranges::count(targets, unknown_object) != 0) return seen;
  const auto in_heap = std::ranges::count_if(
      targets, [&](ObjectId object) { return is_allocation(points_to().objects()[object].site); });
  if (in_heap == 0) return Nature::Static;
  return in_heap == std::ssize(targets) && type_of(origin).is_reference() ? Nature::Object : seen;
}

const CallGraph& Inspection::call_graph() {
  if (!call_graph_) call_graph_ = build_call_graph(calls_, {.trusts_library = true});
  return *call_graph_;
}

std::span<const Site> Inspection::callers(FunctionId function) {
  if (!callers_) {
    const CallGraph& graph = call_graph();
    std::vector<Groups<Site>::Entry> entries;
    for (const CallSite& call : graph.sites) {
      for (const GlobalId target : graph.targets[call.targets]) {
        const FunctionId body = module().globals[target].body;
        if (body) entries.emplace_back(body.index, call.site);
      }
    }
    callers_.emplace(module().functions.size(), entries);
  }
  return (*callers_)[function.index];
}

Inspection::FunctionFacts& Inspection::facts(FunctionId id) {
  std::unique_ptr<FunctionFacts>& facts = facts_[id.index];
  if (facts) return *facts;
  facts = std::make_unique<FunctionFacts>();
  facts->call_sites.assign(function(id).values.size());
  for (const CallSite& call : call_graph().calls_in(id)) {
    facts->call_sites[call.site.value] = &call;
    if (call.may_collect) facts->collecting.push_back(call.site.value);
    if (is_transition(call.site)) facts->transitions.push_back(call.site.value);
  }
  return *facts;
}

const Crossings& Inspection::crossings(FunctionId id) {
  FunctionFacts& known = facts(id);
  if (!known.crossings) known.crossings.emplace(module(), function(id), known.collecting);
  return *known.crossings;
}

const Crossings& Inspection::crossings_of(Site address) {
  constexpr std::size_t most_objects = 64;  // Each costs a walk over the function.
  const FunctionId id = address.function;
  FunctionFacts& known = facts(id);
  if (known.transitions.empty()) return crossings(id);
  if (!known.pins) {
    auto& pins = known.pins.emplace();
    for (const ValueId call : known.transitions) {
      for (const ValueId argument : function(id).call_operands(call).arguments) {
        pins[natures(id).origin(argument)].insert(call);
      }
    }
  }
  const ValueId object = natures(id).origin(address.value);
  const auto found = known.pinned_crossings.find(object);
  if (found != known.pinned_crossings.end()) return found->second;
  const auto pins = known.pins->find(object);
  if (pins == known.pins->end() || known.pinned_crossings.size() == most_objects) {
    return crossings(id);
  }
  std::vector<ValueId> moving = known.collecting;
  std::erase_if(moving, [&](ValueId call) { return pins->second.contains(call); });
  return known.pinned_crossings.try_emplace(object, module(), function(id), moving).first->second;
}

std::span<const Use> Inspection::uses(Site value) {
  std::optional<Groups<Use>>& uses = facts(value.function).uses;
  if (!uses) uses = find_uses(function(value.function), [](ValueId) { return true; });
  return (*uses)[value.value.index];
}

std::string Inspection::name(Site site) const {
  return source_name(module(), function(site.function), site.value);
}

std::string Inspection::name_at(Site site, ValueId instruction) const {
  const Function& body = function(site.function);
  if (body.assignments.empty() || !site.value.is_local()) return name(site);
  const Variables& variables = variables_.try_emplace(site.function, module(), body).first->second;
  return beside(variables.holding(site.value, instruction), input_name(module(), body, site.value));
}

void Inspection::note_collection(Site call) {
  const CallGraph& graph = call_graph();
  std::string path;
  for (const GlobalId target : graph.targets[call_site(call)->targets]) {
    if (graph.verdicts[target].reason == CollectReason::Never) continue;
    path = ": " + describe_path(module(), graph, target);
    break;
  }
  if (is_transition(call)) path = ": it can block, and other threads may collect meanwhile";
  note(call, fmt::format("objects may move during this call{}", path));
}

// ---- The quick scan, and the warnings that it calls for ----

namespace {

// What the quick scan of one function shows.
struct Suspicions {
  FunctionId function;
  bool has_statepoint = false;
  bool has_reference_alloca = false;
  bool has_cast = false;           // It may hide an address.
  bool has_doubtful_leaf = false;  // It is, or calls, a marked leaf that may not be one.
  bool lacks_strategy = false;     // It has references and safepoints, but won't be rewritten.
  bool leaks_interior = false;     // It hands an interior pointer on.
  bool has_second_return = false;  // It will be rewritten, and has a call that returns twice.

  // Statepoints alone need no inspection: the function can be checked just as it is written. But a
  // reference that crosses one in an alloca shows up only when the inspection has promoted that.
  bool needs_inspection() const {
    return (has_statepoint && has_reference_alloca) || has_cast || has_doubtful_leaf ||
           lacks_strategy || leaks_interior || has_second_return;
  }
};

bool holds_references(const Module& module, const Function& function) {
  return std::ranges::any_of(function.values, [&](const Value& value) {
    return module.types[value.type].holds_references;
  });
}

Suspicions scan(const CallFacts& facts, FunctionId id, const runtime::ValueFormat& format) {
  const Module& module = facts.module;
  const Function& function = module.functions[id];
  Suspicions found{id};
  const bool has_references = holds_references(module, function);
  bool has_safepoint = false;
  for (const BlockId block : function.layout) {
    for (const ValueId value : function.blocks[block].instructions) {
      if (function[value].opcode == Opcode::Alloca) {
        found.has_reference_alloca |= module.types[function[value].element_type].holds_references;
      } else if (!function[value].is_call()) {
        found.has_cast |= has_references && hides_reference(module, function, value);
      } else {
        const CallKind kind = facts.leaves.classify(function, value);
        has_safepoint |= !is_leaf(kind);
        found.has_statepoint |= kind == CallKind::Statepoint;
        found.has_second_return |= call_has(module, function, value, Attribute::ReturnsTwice) &&
                                   function.uses_statepoints();
        const GlobalId callee = direct_callee(module, function, value);
        if (!callee) continue;
        found.has_cast |=
            function[value].type == types::pointer && facts.summaries[callee].collects;
        if (kind != CallKind::MarkedLeaf) continue;
        found.has_doubtful_leaf |=
            facts.summaries[callee].collects || facts.leaves.classify(callee) == CallKind::Defined;
      }
    }
  }
  if (has_safepoint && facts.leaves.classify(function.global) == CallKind::MarkedLeaf) {
    found.has_doubtful_leaf = true;
  } else if (has_safepoint && !function.uses_statepoints()) {
    // The poll needs no strategy, since its body runs only as a copy inside other functions.
    found.lacks_strategy =
        has_references && module.globals[function.global].name != poll_function_name;
  }
  found.leaks_interior =
      has_references && may_leak_interior_pointer(module, facts.leaves, function, format);
  return found;
}

void warn_of_statepoints(const Module& module, FunctionId id, const runtime::ValueFormat& format,
                         Diagnostics& warnings) {
  warn_of_unrelocated_uses(module, module.functions[id], format, warnings);
  warn_of_interior_bases(module, module.functions[id], format, warnings);
}

bool has_other_address_space(const Module& module) {
  for (const TypeId type : module.types.ids()) {
    if (module.types[type].address_space > reference_address_space) return true;
  }
  return false;
}

enum class Effort : std::uint8_t { Quick, Thorough };

// Returns the probes that are needed.
Probes find_warnings(const Module& module, const runtime::ValueFormat& format, Effort effort,
                     Diagnostics& warnings) {
  const CallFacts facts(module);
  const bool inspects_all = effort == Effort::Thorough || has_other_address_space(module);
  std::vector<Suspicions> suspects;
  for (const FunctionId id : module.functions.ids()) {
    const Suspicions found = scan(facts, id, format);
    if (inspects_all || found.needs_inspection()) {
      suspects.push_back(found);
    } else if (found.has_statepoint) {
      warn_of_statepoints(module, id, format, warnings);
    }
  }
  if (suspects.empty()) return {};

  Inspection inspection(module, warnings, format);
  std::vector<FunctionId> functions;
  for (const Suspicions& suspect : suspects) {
    const FunctionId id = functions.emplace_back(suspect.function);
    if (suspect.has_statepoint) warn_of_statepoints(inspection.module(), id, format, warnings);
    if (suspect.lacks_strategy) warn_of_missing_strategy(inspection, id);
    if (suspect.leaks_interior || inspects_all) warn_of_leaked_interior_pointers(inspection, id);
    if (suspect.has_cast) warn_of_casts_to_false_bases(inspection, id);
    if (suspect.has_second_return) warn_of_second_returns(inspection, id);
  }
  if (inspects_all || std::ranges::any_of(suspects, &Suspicions::has_doubtful_leaf)) {
    warn_of_false_leaves(inspection);
  }
  warn_of_hidden_references(inspection, functions);
  return std::move(inspection.probes);
}

}  // namespace

void sort_by_position(Diagnostics& messages) {
  std::multimap<Position, Diagnostics> sorted;
  auto last = sorted.end();
  for (Diagnostic& message : std::exchange(messages, {})) {
    if (message.severity != Severity::Note) last = sorted.insert({message.position, {}});
    last->second.push_back(std::move(message));
  }
  for (const auto& [position, group] : sorted) {
    messages.insert(messages.end(), group.begin(), group.end());
  }
}

void warn_about_stale_references(Module& module, Diagnostics& warnings,
                                 const runtime::ValueFormat& format) {
  Diagnostics messages;
  const Probes probes = find_warnings(module, format, Effort::Quick, messages);
  sort_by_position(messages);
  Diagnostics errors;
  bool is_error = false;
  for (Diagnostic& message : messages) {
    if (message.severity != Severity::Note) is_error = message.severity == Severity::Error;
    (is_error ? errors : warnings).push_back(std::move(message));
  }
  if (!errors.empty()) throw Error(std::move(errors));
  insert_probes(module, probes, format);
}

void check_references(const Module& module, Diagnostics& messages,
                      const runtime::ValueFormat& format) {
  find_warnings(module, format, Effort::Thorough, messages);
}

}  // namespace rootwalk::passes
