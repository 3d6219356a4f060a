#include "passes/safety/inspection.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/edit.h"
#include "ir/printer.h"
#include "passes/basics/scan.h"
#include "passes/prepare/promote_allocas.h"

namespace rootwalk::passes {

using namespace ir;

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

Inspection::Inspection(const Module& input, Diagnostics& warnings)
    : copy_(copy_with_locals_promoted(input)),
      module_(copy_ ? *copy_ : input),
      summaries_(module_),
      leaves_(module_),
      warnings_(warnings),
      facts_(input.functions.size()) {}

const PointsTo& Inspection::points_to() {
  return points_to_ ? *points_to_ : points_to_.emplace(module_, summaries_);
}

const CallGraph& Inspection::call_graph() {
  if (!call_graph_) {
    call_graph_ =
        build_call_graph(module_, points_to_ ? &*points_to_ : nullptr, {.trusts_streams = true});
  }
  return *call_graph_;
}

Inspection::FunctionFacts& Inspection::facts(FunctionId function) {
  std::unique_ptr<FunctionFacts>& facts = facts_[function.index];
  if (facts) return *facts;
  facts = std::make_unique<FunctionFacts>();
  facts->call_sites.assign(module_.functions[function].values.size());
  for (const CallSite& call : call_graph().calls_in(function)) {
    facts->call_sites[call.site.value] = &call;
    if (call.may_collect) facts->collecting.push_back(call.site.value);
  }
  return *facts;
}

const Crossings& Inspection::crossings(FunctionId function) {
  FunctionFacts& known = facts(function);
  if (!known.crossings)
    known.crossings.emplace(module_, module_.functions[function], known.collecting);
  return *known.crossings;
}

std::span<const Use> Inspection::uses(Site value) {
  std::optional<Groups<Use>>& uses = facts(value.function).uses;
  if (!uses) uses = find_uses(module_.functions[value.function], [](ValueId) { return true; });
  return (*uses)[value.value.index];
}

std::string Inspection::name(Site site) const {
  return source_name(module_, module_.functions[site.function], site.value);
}

void Inspection::note_collection(Site call) {
  const CallGraph& graph = call_graph();
  std::string path;
  for (const GlobalId target : graph.targets[call_site(call)->targets]) {
    if (graph.verdicts[target].reason == CollectReason::Never) continue;
    path = ": " + describe_path(module_, graph, target);
    break;
  }
  note(call, fmt::format("objects may move during this call{}", path));
}

}  // namespace rootwalk::passes
