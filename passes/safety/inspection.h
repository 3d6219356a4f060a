// What the warnings share once a module has come under suspicion.
//
// They look at a copy in which local variables are SSA values, so that unoptimized code is judged
// as exactly as optimized code. Each analysis of the copy is made when it is first asked for.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/module.h"
#include "passes/calls/call_graph.h"
#include "passes/safety/crossings.h"

namespace rootwalk::passes {

class Inspection {
 public:
  Inspection(const ir::Module& input, Diagnostics& warnings);

  const ir::Module& module() const { return module_; }
  const ir::Function& function(ir::FunctionId id) const { return module_.functions[id]; }
  const Summaries& summaries() const { return summaries_; }
  const LeafCalls& leaves() const { return leaves_; }
  const PointsTo& points_to();
  const CallGraph& call_graph();

  // The call graph's entry for an instruction, or null.
  const CallSite* call_site(Site site) { return facts(site.function).call_sites[site.value]; }
  bool may_collect(Site site) { return call_site(site) != nullptr && call_site(site)->may_collect; }
  bool may_collect_in(ir::FunctionId function) { return !facts(function).collecting.empty(); }
  // The safepoints that matter: the calls that may really collect.
  std::span<const ir::ValueId> collecting_calls(ir::FunctionId id) { return facts(id).collecting; }
  const Crossings& crossings(ir::FunctionId function);
  std::span<const Use> uses(Site value);

  // Short ways to look at one value.
  const ir::Value& operator[](Site site) const {
    return module_.functions[site.function][site.value];
  }
  Site operand(Site site, std::size_t index) const {
    return {site.function, module_.functions[site.function].operands(site.value)[index]};
  }
  const ir::Type& type_of(Site site) const {
    return module_.types[module_.type_of(module_.functions[site.function], site.value)];
  }
  std::string name(Site site) const;
  std::string callee_name(Site call) const { return name(operand(call, 0)); }

  // A note belongs to the warning before it.
  void warn(Position position, std::string text, Severity severity = Severity::Warning) {
    warnings_.push_back({severity, position, std::move(text)});
  }
  void note(Site site, std::string text) {
    warnings_.push_back({Severity::Note, (*this)[site].position, std::move(text)});
  }
  // Points at a call, and says by which path it may collect.
  void note_collection(Site call);

 private:
  struct FunctionFacts {
    Table<ir::ValueId, const CallSite*> call_sites;
    std::vector<ir::ValueId> collecting;
    std::optional<Crossings> crossings;
    std::optional<Groups<Use>> uses;
  };

  FunctionFacts& facts(ir::FunctionId function);

  const std::unique_ptr<const ir::Module> copy_;  // Null if there is nothing to promote.
  const ir::Module& module_;
  const Summaries summaries_;
  const LeafCalls leaves_;
  Diagnostics& warnings_;
  std::optional<PointsTo> points_to_;
  std::optional<CallGraph> call_graph_;
  std::vector<std::unique_ptr<FunctionFacts>> facts_;  // By function; null until needed.
};

}  // namespace rootwalk::passes
