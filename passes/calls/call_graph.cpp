#include "passes/calls/call_graph.h"

#include <optional>
#include <string_view>
#include <utility>

#include "ir/printer.h"
#include "passes/basics/check_answer.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

bool is_pinned(const Module& module, const Call& call) {
  const AttributeList& attributes = module.attribute_lists[call.attributes];
  return call.is_statepoint || call.has_deopt || call.has_transition || attributes.statepoint_id ||
         attributes.patch_bytes;
}

class CallGraphBuilder {
 public:
  CallGraphBuilder(const Module& module, const PointsTo* points_to, const CallGraphOptions& options)
      : module_(module),
        leaves_(module),
        summaries_(module),
        points_to_(points_to),
        options_(options) {}

  CallGraph run() {
    for (const FunctionId function : module_.functions.ids()) add_sites(function);
    for (const GlobalId global : module_.globals.ids()) graph_.verdicts.add(own_verdict(global));

    // The step numbers the functions by their globals.
    const Groups<std::uint32_t> callees = find_callees();
    std::vector<steps::Caller> callers;
    callers.reserve(module_.globals.size());
    for (const GlobalId global : module_.globals.ids()) {
      const bool collects_itself = graph_.verdicts[global].reason != CollectReason::Never;
      callers.push_back({callees[global.index], collects_itself});
    }
    record(options_.find_collecting(callers));
    return std::move(graph_);
  }

 private:
  void add_sites(FunctionId id) {
    const Function& function = module_.functions[id];
    const auto first = static_cast<std::uint32_t>(graph_.sites.size());
    for (const BlockId block : function.layout) {
      for (const ValueId value : function.blocks[block].instructions) {
        if (!function[value].is_call()) continue;
        CallSite call{.site = {id, value},
                      .kind = leaves_.classify(function, value),
                      .is_pinned = is_pinned(module_, function.call(value))};
        if (call.kind == CallKind::Intrinsic) continue;
        add_targets(function, call);
        graph_.sites.push_back(call);
      }
    }
    graph_.sites_of.add({first, static_cast<std::uint32_t>(graph_.sites.size()) - first});
  }

  void add_targets(const Function& function, CallSite& call) {
    const std::uint32_t first = graph_.targets.size();
    if (const GlobalId callee = direct_callee(module_, function, call.site.value)) {
      graph_.targets.push(callee);
    } else {
      if (points_to_ == nullptr) points_to_ = &own_points_to_.emplace(module_, summaries_);
      const Site pointer{call.site.function, function.operands(call.site.value)[0]};
      for (const ObjectId object : points_to_->targets(pointer)) {
        const GlobalId global = points_to_->objects()[object].global;
        if (global && module_.globals[global].kind == GlobalKind::Function) {
          graph_.targets.push(global);
        } else {
          call.has_unknown_target = true;
        }
      }
    }
    call.targets = graph_.targets.since(first);
    if (call.targets.count == 0) call.has_unknown_target = true;
  }

  Groups<std::uint32_t> find_callees() const {
    std::vector<Groups<std::uint32_t>::Entry> edges;
    for (const CallSite& call : graph_.sites) {
      const GlobalId caller = module_.functions[call.site.function].global;
      for (const GlobalId target : graph_.targets[call.targets]) {
        if (is_followed(call, target)) edges.emplace_back(caller.index, target.index);
      }
    }
    return {module_.globals.size(), edges};
  }

  // Whether a collection in `target` would be one during `call`.
  bool is_followed(const CallSite& call, GlobalId target) const {
    return !is_leaf(call.kind) && !is_leaf(leaves_.classify(target));
  }

  // Whether the call is a safepoint, whatever its known targets do.
  bool collects_anyway(const CallSite& call) const {
    if (is_leaf(call.kind)) return false;
    // A call's own type or `nobuiltin` can overrule what its callee's name says.
    const bool is_overruled = call.kind == CallKind::NoBuiltin || call.kind == CallKind::External;
    return call.has_unknown_target || call.is_pinned ||
           (is_overruled && is_leaf(leaves_.classify(graph_.targets[call.targets][0])));
  }

  // Whether a function may collect even if none of its callees does.
  CollectVerdict own_verdict(GlobalId id) const {
    const Global& global = module_.globals[id];
    const bool is_marked = is_leaf(leaves_.classify(id));
    if (global.kind != GlobalKind::Function) return {};
    if (summaries_[id].collects) return {CollectReason::Collector};
    if (options_.trusts_streams && leaves_.classify(id) == CallKind::Callback &&
        !leaves_.registers_callbacks()) {
      return {};
    }
    if (!global.is_defined()) return {is_marked ? CollectReason::Never : CollectReason::Declared};
    if (!is_marked && is_replaceable(global)) return {CollectReason::Replaceable};
    if (!is_marked && options_.has_polls && module_.functions[global.body].uses_statepoints()) {
      return {CollectReason::Polls};
    }
    for (const CallSite& call : graph_.calls_in(global.body)) {
      if (!collects_anyway(call)) continue;
      return {call.is_pinned ? CollectReason::PinnedCall : CollectReason::UnknownTarget,
              call.site.value};
    }
    return {};
  }

  // Carries the step's answer over to the calls, and to the verdicts that were still Never.
  void record(const steps::CollectionPaths& next) {
    check_answer(next.size() == module_.globals.size(), "may-collect",
                 "must give one answer for each function");
    for (CallSite& call : graph_.sites) {
      const GlobalId caller = module_.functions[call.site.function].global;
      call.may_collect = collects_anyway(call);
      for (const GlobalId target : graph_.targets[call.targets]) {
        if (!is_followed(call, target) || !next[target.index]) continue;
        call.may_collect = true;
        if (next[caller.index] == target.index &&
            graph_.verdicts[caller].reason == CollectReason::Never) {
          graph_.verdicts[caller] = {CollectReason::Calls, call.site.value, target};
        }
      }
    }
  }

  const Module& module_;
  const LeafCalls leaves_;
  const Summaries summaries_;
  const PointsTo* points_to_;
  std::optional<PointsTo> own_points_to_;
  const CallGraphOptions& options_;
  CallGraph graph_;
};

std::string_view describe(CollectReason reason) {
  switch (reason) {
    case CollectReason::Never: return "never collects";
    case CollectReason::Calls: return "calls more functions, one of which may collect";
    case CollectReason::Collector: return "runs the collector";
    case CollectReason::Declared: return "is defined elsewhere and may collect";
    case CollectReason::Replaceable:
      return "may be replaced at link time by a function that collects";
    case CollectReason::Polls: return "polls";
    case CollectReason::UnknownTarget: return "makes a call whose target is not known";
    case CollectReason::PinnedCall: return "makes a call that must stay a statepoint";
  }
  return {};
}

}  // namespace

CallGraph build_call_graph(const Module& module, const PointsTo* points_to,
                           const CallGraphOptions& options) {
  return CallGraphBuilder(module, points_to, options).run();
}

std::string describe_path(const Module& module, const CallGraph& graph, GlobalId function) {
  constexpr int longest_path = 8;
  std::string text = global_name(module, function);
  for (int length = 0; length < longest_path && graph.verdicts[function].next; ++length) {
    function = graph.verdicts[function].next;
    text += " calls " + global_name(module, function) + ", which";
  }
  return text.append(" ").append(describe(graph.verdicts[function].reason));
}

}  // namespace rootwalk::passes
