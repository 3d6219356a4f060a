// Finding the references that are live across each safepoint.
//
// The liveness step (steps/liveness.cpp) needs to know only where each reference is defined and
// used, and where the safepoints lie between those points. This file reads that off the function:
//
//     %a = call @make()         safepoint 0, and then reference 0 is defined
//     %b = call @wrap(%a)       use 0, of reference 0; safepoint 1; reference 1 is defined
//     store %a, %b              use 1, of reference 0; use 2, of reference 1
//
// From that the step finds that reference 0 is live across safepoint 1, because of use 1.
#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "ir/prose.h"
#include "passes/rewrite/phases.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

enum class Outcome : std::uint8_t { Returns, Throws };

class FlowReader {
 public:
  FlowReader(const Module& module, const Function& function, ReferenceFlow outline)
      : module_(module), function_(function), flow_(std::move(outline)) {}

  ReferenceFlow read(std::span<const DerivedRoot> derived) && {
    const Groups<UseSite> phi_inputs = group_phi_inputs();
    flow_.call_numbers.assign(function_.values.size(), no_index);
    for (std::uint32_t call = 0; call < flow_.calls.size(); ++call) {
      flow_.call_numbers[flow_.calls[call]] = call;
    }
    group_bases(derived);
    make_room();

    for (const ValueId parameter : function_.parameters()) add_definition(parameter);
    for (std::uint32_t block = 0; block < flow_.block_ids.size(); ++block) {
      add_block(block, phi_inputs[block]);
    }
    group_uses();
    return std::move(flow_);
  }

 private:
  // A phi uses each input at the end of the block that the input comes from, so the inputs are
  // listed under those blocks.
  Groups<UseSite> group_phi_inputs() const {
    std::vector<Groups<UseSite>::Entry> entries;
    for (const BlockId block : function_.layout) {
      for (const ValueId phi : phis_of(function_, block)) {
        if (!module_.types[function_[phi].type].is_relocatable()) continue;
        const std::span<const BlockId> sources = function_.targets(phi);
        for (std::uint32_t i = 0; i < sources.size(); ++i) {
          entries.emplace_back(flow_.block_numbers[sources[i]], UseSite{phi, i});
        }
      }
    }
    return Groups<UseSite>(flow_.block_ids.size(), entries);
  }

  std::uint32_t most_safepoints() const { return 2 * flow_.calls.size(); }

  void group_bases(std::span<const DerivedRoot> derived) {
    std::vector<Groups<ValueId>::Entry> entries;
    entries.reserve(derived.size());
    for (const DerivedRoot& root : derived) entries.emplace_back(root.safepoint, root.base);
    bases_.assign(most_safepoints(), entries);
  }

  // Empties the lists that the reading fills. Growing them bit by bit would cost a small function
  // more than filling them, so each gets room for all that it is likely to need.
  void make_room() {
    const auto start = [](auto& list, std::size_t room) {
      list.clear();
      list.reserve(room);
    };
    const std::uint32_t values = function_.values.size();
    flow_.reference_numbers.assign(values, no_index);
    start(flow_.blocks, flow_.block_ids.size());
    start(flow_.safepoints, most_safepoints());
    start(flow_.call_at, most_safepoints());
    start(flow_.references, values);
    start(flow_.values, values);
    start(flow_.uses, values);
    start(flow_.sites, values);
  }

  void add_block(std::uint32_t number, std::span<const UseSite> phi_inputs) {
    steps::FlowBlock block{flow_.predecessors[number], flow_.successors[number]};
    block.first_safepoint = flow_.safepoints.size();
    block.first_use = flow_.uses.size();

    // An invoke's safepoints are at the top of its two blocks, and nothing else leads to those.
    const BlockId id = flow_.block_ids[number];
    if (block.predecessors.size() == 1) {
      const ValueId invoke = function_.terminator(flow_.block_ids[block.predecessors[0]]);
      if (flow_.call_numbers[invoke] != no_index) {
        const bool is_landing_pad = function_.targets(invoke)[1] == id;
        add_safepoint(invoke, is_landing_pad ? Outcome::Throws : Outcome::Returns);
      }
    }
    for (const ValueId instruction : function_.blocks[id].instructions) {
      const Opcode opcode = function_[instruction].opcode;
      if (opcode != Opcode::Phi) {
        const std::span<const ValueId> operands = function_.operands(instruction);
        for (std::uint32_t i = 0; i < operands.size(); ++i) {
          if (is_numbered(operands[i])) add_use(operands[i], {instruction, i});
        }
      }
      if (flow_.call_numbers[instruction] == no_index) {
        add_definition(instruction);
      } else if (opcode == Opcode::Call) {
        add_safepoint(instruction, Outcome::Returns);
      }
    }
    for (const UseSite& input : phi_inputs) {
      add_use(function_.operands(input.user)[input.operand], input);
    }

    block.end_safepoint = flow_.safepoints.size();
    block.end_use = flow_.uses.size();
    flow_.blocks.push_back(block);
  }

  // A call's arguments are used before its safepoint, and its result is defined after. So being
  // either makes nothing a root: keeping the arguments up to date is the callee's business.
  void add_safepoint(ValueId call, Outcome outcome) {
    for (const ValueId base : bases_[flow_.safepoints.size()]) {
      add_use(base, {call, 0, UseRole::Base});
    }
    flow_.safepoints.push_back({.is_on_unwind_edge = outcome == Outcome::Throws});
    flow_.call_at.push_back(flow_.call_numbers[call]);
    if (outcome == Outcome::Throws) return;
    for (const ValueId value : function_.call_operands(call).deopt) {
      add_use(value, {call, 0, UseRole::Deopt});
    }
    add_definition(call);
  }

  void add_definition(ValueId value) {
    if (!module_.types[function_[value].type].is_relocatable()) return;
    flow_.reference_numbers[value] = flow_.references.size();
    flow_.references.push_back({here()});
    flow_.values.push_back(value);
  }

  // Blocks come in reverse postorder, so a reference has its number before any use is met.
  bool is_numbered(ValueId value) const {
    return value.is_local() && flow_.reference_numbers[value] != no_index;
  }

  void add_use(ValueId value, UseSite site) {
    if (!is_numbered(value)) return;
    flow_.uses.push_back({flow_.reference_numbers[value], here()});
    flow_.sites.push_back(site);
  }

  // The point that the reading has reached.
  steps::FlowPoint here() const {
    return {static_cast<std::uint32_t>(flow_.blocks.size()),
            static_cast<std::uint32_t>(flow_.safepoints.size())};
  }

  void group_uses() {
    std::vector<Groups<std::uint32_t>::Entry> entries;
    entries.reserve(flow_.uses.size());
    for (std::uint32_t use = 0; use < flow_.uses.size(); ++use) {
      entries.emplace_back(flow_.uses[use].reference, use);
    }
    flow_.uses_of.assign(flow_.references.size(), entries);
    for (std::uint32_t reference = 0; reference < flow_.references.size(); ++reference) {
      flow_.references[reference].uses = flow_.uses_of[reference];
    }
  }

  const Module& module_;
  const Function& function_;
  Groups<ValueId> bases_;  // Those that each safepoint uses.
  ReferenceFlow flow_;
};

steps::Liveness ask_liveness_step(const RewriteSteps& steps, const steps::Flow& flow) {
  steps::Liveness answer;
  for (std::vector<steps::LiveFact>* facts : {&answer.live_in, &answer.live_out, &answer.across}) {
    facts->reserve(flow.uses.size());
  }
  steps.find_liveness(flow, answer);

  const auto check = [&](std::span<const steps::LiveFact> facts, std::size_t places) {
    for (const steps::LiveFact& fact : facts) {
      check_answer(fact.place < places && fact.reference < flow.references.size(), "liveness",
                   "named a block, safepoint or reference that doesn't exist");
    }
  };
  check(answer.live_in, flow.blocks.size());
  check(answer.live_out, flow.blocks.size());
  check(answer.across, flow.safepoints.size());
  return answer;
}

// Gives each fact the evidence of the same fact among `proven`, or none if it isn't there.
void borrow_evidence(std::span<steps::LiveFact> facts, std::vector<steps::LiveFact> proven) {
  const auto key = [](const steps::LiveFact& fact) {
    return std::pair{fact.place, fact.reference};
  };
  std::ranges::sort(proven, {}, key);
  for (steps::LiveFact& fact : facts) {
    const auto found = std::ranges::lower_bound(proven, key(fact), {}, key);
    const bool is_proven = found != proven.end() && key(*found) == key(fact);
    fact = is_proven ? *found : steps::LiveFact{fact.place, fact.reference, no_index};
  }
}

// A learner's step may leave its evidence at 0, which looks just like use 0. So its facts are
// explained by the evidence that our own step finds for them.
steps::Liveness with_own_evidence(steps::Liveness facts, const steps::Flow& flow) {
  steps::Liveness own;
  steps::find_liveness(flow, own);
  borrow_evidence(facts.live_in, std::move(own.live_in));
  borrow_evidence(facts.live_out, std::move(own.live_out));
  borrow_evidence(facts.across, std::move(own.across));
  return facts;
}

}  // namespace

ReferenceFlow outline_flow(const Function& function, std::span<const ValueId> calls) {
  ReferenceFlow flow{.calls = calls};
  const std::vector<Node> order = reverse_postorder(control_flow_graph(function));
  flow.block_numbers.assign(function.blocks.size(), 0);
  flow.block_ids.reserve(order.size());
  for (const Node node : order) {
    flow.block_numbers[BlockId{node}] = flow.block_ids.size();
    flow.block_ids.push_back(BlockId{node});
  }

  std::vector<Graph::Edge> edges;
  edges.reserve(2 * order.size());
  for (const BlockId from : flow.block_ids) {
    for (const BlockId to : function.successors(from)) {
      edges.emplace_back(flow.block_numbers[from], flow.block_numbers[to]);
    }
  }
  flow.successors.assign(order.size(), edges);
  flow.predecessors.assign(order.size(), edges, &Graph::Edge::second, &Graph::Edge::first);
  return flow;
}

LiveReferences find_live_references(const Rewrite& rewrite, ReferenceFlow outline,
                                    std::span<const DerivedRoot> derived) {
  LiveReferences live{
      FlowReader(rewrite.module, rewrite.function, std::move(outline)).read(derived)};
  live.facts = ask_liveness_step(rewrite.steps, live.flow.view());
  return live;
}

void explain_liveness(const LiveReferences& live, RewriteAccount& account) {
  const ReferenceFlow& flow = live.flow;
  const steps::Liveness facts =
      account.has_replaced_step ? with_own_evidence(live.facts, flow.view()) : live.facts;
  const auto translate = [&](const steps::LiveFact& fact) {
    const ValueId user = fact.use != no_index ? flow.sites[fact.use].user : ValueId{};
    return LiveReference{flow.values[fact.reference], user, fact.round};
  };
  account.blocks.assign(account.prepared.blocks.size());
  for (const steps::LiveFact& fact : facts.live_in) {
    account.blocks[flow.block_ids[fact.place]].live_in.push_back(translate(fact));
  }
  for (const steps::LiveFact& fact : facts.live_out) {
    account.blocks[flow.block_ids[fact.place]].live_out.push_back(translate(fact));
  }

  for (const ValueId call : flow.calls) account.safepoints.push_back({call});
  for (const steps::LiveFact& fact : facts.across) {
    account.safepoints[flow.call_at[fact.place]].live.push_back(translate(fact));
  }
  // Both edges of an invoke may need a reference, and it is listed once.
  for (SafepointAccount& safepoint : account.safepoints) {
    std::vector<LiveReference>& roots = safepoint.live;
    std::ranges::sort(roots, {}, &LiveReference::reference);
    const auto same = [](const auto& a, const auto& b) { return a.reference == b.reference; };
    roots.erase(std::unique(roots.begin(), roots.end(), same), roots.end());
  }
}

}  // namespace rootwalk::passes
