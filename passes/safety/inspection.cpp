#include "passes/safety/inspection.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/edit.h"
#include "ir/printer.h"
#include "passes/basics/queries.h"
#include "passes/prepare/prepare.h"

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
      calls_(copy_ ? *copy_ : input),
      warnings_(warnings),
      facts_(input.functions.size()) {}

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
  }
  return *facts;
}

const Crossings& Inspection::crossings(FunctionId id) {
  FunctionFacts& known = facts(id);
  if (!known.crossings) known.crossings.emplace(module(), function(id), known.collecting);
  return *known.crossings;
}

std::span<const Use> Inspection::uses(Site value) {
  std::optional<Groups<Use>>& uses = facts(value.function).uses;
  if (!uses) uses = find_uses(function(value.function), [](ValueId) { return true; });
  return (*uses)[value.value.index];
}

std::string Inspection::name(Site site) const {
  return source_name(module(), function(site.function), site.value);
}

void Inspection::note_collection(Site call) {
  const CallGraph& graph = call_graph();
  std::string path;
  for (const GlobalId target : graph.targets[call_site(call)->targets]) {
    if (graph.verdicts[target].reason == CollectReason::Never) continue;
    path = ": " + describe_path(module(), graph, target);
    break;
  }
  note(call, fmt::format("objects may move during this call{}", path));
}

}  // namespace rootwalk::passes
