// First comes `infer-leaves`, which only has to read the call graph. Most of the file is
// `forward-loads`, and the account is last.
#include "passes/calls/calls.h"

#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/pointer_flow.h"

namespace rootwalk::passes {

using namespace ir;

// ---- The pass `infer-leaves` ----

std::uint32_t infer_leaves(Module& module, const CallGraphOptions& options) {
  const CallGraph graph = build_call_graph(CallFacts(module), options);
  // Calls share lists of attributes, so each list is copied once, with the mark added.
  Table<AttributeListId, AttributeListId> with_mark(module.attribute_lists.size());
  std::uint32_t marked = 0;
  for (const CallSite& call : graph.sites) {
    Function& function = module.functions[call.site.function];
    if (is_leaf(call.kind) || call.may_collect || !function.uses_statepoints()) continue;
    AttributeListId& attributes = function.calls[function[call.site.value].call].attributes;
    if (!with_mark[attributes]) {
      AttributeList list = module.attribute_lists[attributes];
      list.function.add(Attribute::GcLeaf);
      with_mark[attributes] = module.attribute_lists.add(std::move(list));
    }
    attributes = with_mark[attributes];
    ++marked;
  }
  return marked;
}

// ---- The pass `forward-loads` ----
//
// It removes a load whose value is known and has not been overwritten.
//
//     store ptr addrspace(1) %child, ptr addrspace(1) %parent
//     call void @rw_collect()
//     %again = load ptr addrspace(1), ptr addrspace(1) %parent      ; becomes %child
//
// A walk down the dominator tree remembers the latest load or store of each location. A later load
// of that location then searches backward, along every path to the earlier access, and asks of each
// instruction on the way whether it may write there (mod_ref.h). Each search is bounded, which
// keeps the pass linear.
//
// The example is right only before the rewrite, which will relocate %child across the call. Once
// the call is a statepoint the load must stay: the collector updates the field, but not a copy that
// the statepoint doesn't list.

namespace {

constexpr int longest_search = 128;  // Each edge and each query counts as one.

bool is_plain_access(const Value& value) {
  return (value.opcode == Opcode::Load || value.opcode == Opcode::Store) && !value.is_volatile &&
         !is_ordered(value.ordering);
}

// Whether an input comes out with its bits unchanged, except perhaps for a tag.
bool keeps_bits(FlowKind how) {
  using enum FlowKind;
  switch (how) {
    case Same:
    case Choice:
    case Lanes:
    case Members:
    case Converted:
    case Masked: return true;
    case None:
    case Source:
    case Offset:
    case Base:
    case Relocation:
    case CallResult:
    case Arithmetic:
    case Scrambled: return false;
  }
  return false;
}

// An optimizer copies a struct of one reference as an integer:
//
//     %raw = load i64, ptr addrspace(1) %from
//     store i64 %raw, ptr addrspace(1) %to
//
// So a value that goes on to be stored, or to be made a pointer, may be a reference in disguise.
// This finds all such values, by going backward from the stores and the casts.
Table<ValueId, bool> find_raw_copies(const Module& module, const Function& function) {
  Table<ValueId, bool> is_copied(function.values.size());
  std::vector<ValueId> pending;
  for (const ValueId value : function.values.ids()) {
    const Opcode opcode = function[value].opcode;
    const bool makes_pointer =
        info(opcode).pointers.how == FlowKind::Converted && info(opcode).gives == Takes::Pointers;
    if (function[value].block && (opcode == Opcode::Store || makes_pointer)) {
      pending.push_back(function.operands(value)[0]);
    }
  }
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    if (!value.is_local() || is_copied[value]) continue;
    is_copied[value] = true;
    const PointerFlow flow = pointer_flow(module, function, value);
    if (keeps_bits(flow.how)) pending.insert(pending.end(), flow.inputs.begin(), flow.inputs.end());
  }
  return is_copied;
}

// Forwards the loads of one function.
class Forwarder {
 public:
  Forwarder(const CallFacts& facts, const AliasMetadata& metadata, Function& function,
            FunctionId id, LoadCounts& counts, LoadAccount* account)
      : facts_(facts),
        metadata_(metadata),
        function_(function),
        id_(id),
        counts_(counts),
        account_(account),
        graph_(control_flow_graph(function)),
        dominators_(graph_),
        replacements_(function.values.size()),
        outer_access_(function.values.size()),
        writer_before_(function.values.size()),
        searched_for_(function.blocks.size()) {}

  void run() {
    link_writers();
    for (const Node block : dominators_.preorder()) {
      for (const ValueId instruction : function_.blocks[BlockId{block}].instructions) {
        // With `%again` replaced by `%child` at once, a later load through `%again` is seen to have
        // the same address as an earlier one through `%child`.
        for (ValueId& operand : function_.operands(instruction)) {
          if (operand.is_local() && replacements_[operand]) operand = replacements_[operand];
        }
        if (is_plain_access(function_[instruction])) visit(instruction);
      }
    }
    if (removed_.empty()) return;
    counts_.forwarded += removed_.size();
    remove_instructions(function_, removed_);
    replace_uses(function_, std::move(replacements_));
  }

 private:
  bool may_write(ValueId instruction) const {
    const Value& value = function_[instruction];
    return info(value.opcode).has(OpcodeInfo::writes) || is_ordered(value.ordering);
  }

  // Chains the instructions of each block that may write, so that a search can skip the others.
  void link_writers() {
    for (const BlockId block : function_.layout) {
      ValueId last;
      for (const ValueId instruction : function_.blocks[block].instructions) {
        writer_before_[instruction] = last;
        if (may_write(instruction)) last = instruction;
      }
    }
  }

  // What a load gives, or a store writes.
  ValueId value_of(ValueId access) const {
    if (function_[access].opcode == Opcode::Store) return function_.operands(access)[0];
    return replacements_[access] ? replacements_[access] : access;
  }

  // Returns the nearest access of the same location that dominates this one, and notes this one as
  // the latest. The accesses of a location form a stack, like the bindings of a name in nested
  // scopes. One in a subtree that the walk has left dominates nothing more, and is popped.
  ValueId exchange_latest(ValueId access, const MemoryLocation& location) {
    const TypeId type = facts_.module.type_of(function_, value_of(access));
    ValueId& latest = latest_[{location.anchor, location.offset, type}];
    const Node here = function_[access].block.index;
    while (latest && !dominators_.dominates(function_[latest].block.index, here)) {
      latest = outer_access_[latest];
    }
    outer_access_[access] = latest;
    latest = access;
    return outer_access_[access];
  }

  void visit(ValueId access) {
    const MemoryLocation location = location_of(facts_.module, function_, access);
    const ValueId earlier = exchange_latest(access, location);
    if (!earlier || function_[access].opcode != Opcode::Load) return;
    // An atomic load must not be given a value that may have been torn.
    if (is_atomic(function_[access].ordering) && !is_atomic(function_[earlier].ordering)) return;

    if (!mod_ref_) {
      mod_ref_.emplace(facts_.module, facts_.summaries, metadata_, function_, Loops(graph_));
      is_copied_ = find_raw_copies(facts_.module, function_);
    }
    LoadDecision decision{id_, access, earlier};
    decision.outcome = search(decision, location);
    if (decision.outcome == LoadOutcome::Forwarded) {
      replacements_[access] = value_of(earlier);
      removed_.push_back(access);
    }
    if (account_ != nullptr) account_->push_back(std::move(decision));
  }

  // Goes backward from the load, along every path, as far as the earlier access.
  LoadOutcome search(LoadDecision& decision, const MemoryLocation& location) {
    const BlockId goal = function_[decision.earlier].block;
    int budget = longest_search;
    // Each entry is a block, and the last writer in it that can come before the load.
    pending_.assign(1, {function_[decision.load].block, writer_before_[decision.load]});
    while (!pending_.empty()) {
      auto [block, writer] = pending_.back();
      pending_.pop_back();
      for (; writer; writer = writer_before_[writer]) {
        if (block == goal && !mod_ref_->precedes(decision.earlier, writer)) break;
        if (--budget < 0) return LoadOutcome::TooFar;
        const LoadOutcome outcome = cross(writer, decision, location);
        if (outcome != LoadOutcome::Forwarded) return outcome;
      }
      if (block == goal) continue;
      for (const Node node : graph_.predecessors(block.index)) {
        if (--budget < 0) return LoadOutcome::TooFar;
        const BlockId source{node};
        if (!dominators_.is_reachable(node) ||
            std::exchange(searched_for_[source], decision.load) == decision.load) {
          continue;
        }
        const ValueId last = function_.terminator(source);
        pending_.emplace_back(source, may_write(last) ? last : writer_before_[last]);
      }
    }
    return LoadOutcome::Forwarded;
  }

  // Asks about one instruction on the way. Forwarded means that the search may go on past it.
  LoadOutcome cross(ValueId writer, LoadDecision& decision, const MemoryLocation& location) {
    if (would_go_stale(decision, writer)) return LoadOutcome::MayMove;
    const Provider provider = mod_ref_->query(writer, location, Access::Write).provider;
    ++counts_.answers[provider];
    if (account_ != nullptr) decision.queries.push_back({writer, provider});
    return provider == Provider::Nobody ? LoadOutcome::Overwritten : LoadOutcome::Forwarded;
  }

  bool would_go_stale(const LoadDecision& decision, ValueId instruction) const {
    if (!value_of(decision.earlier).is_local() ||
        !facts_.leaves.is_safepoint(function_, instruction)) {
      return false;
    }
    const Type& type = facts_.module.types[function_[decision.load].type];
    if (type.holds_references) {
      return function_.is_statepoint(instruction) || !function_.uses_statepoints();
    }
    return type.size >= sizeof(std::uint64_t) && is_copied_[decision.load];
  }

  const CallFacts& facts_;
  const AliasMetadata& metadata_;
  Function& function_;
  const FunctionId id_;
  LoadCounts& counts_;
  LoadAccount* const account_;
  const Graph graph_;
  const Dominators dominators_;
  std::optional<ModRef> mod_ref_;  // Made, like `is_copied_`, when the first search needs it.
  Table<ValueId, bool> is_copied_;

  std::map<std::tuple<Anchor, std::uint64_t, TypeId>, ValueId> latest_;
  Table<ValueId, ValueId> replacements_;
  Table<ValueId, ValueId> outer_access_;  // The nearest one of the same location that dominates it.
  Table<ValueId, ValueId> writer_before_;  // In the same block.
  Table<BlockId, ValueId> searched_for_;   // The last load whose search came to each block.
  std::vector<std::pair<BlockId, ValueId>> pending_;
  std::vector<ValueId> removed_;
};

}  // namespace

std::string_view describe(LoadOutcome outcome) {
  switch (outcome) {
    case LoadOutcome::Forwarded: return "nothing in between can write the location";
    case LoadOutcome::Overwritten: return "something in between may write the location";
    case LoadOutcome::MayMove:
      return "it may read a reference, and nothing would relocate the earlier copy";
    case LoadOutcome::TooFar: return "too much lies in between to check";
  }
  return {};
}

LoadCounts forward_loads(Module& module, LoadAccount* account) {
  const CallFacts facts(module);
  const AliasMetadata metadata(module);
  LoadCounts counts;
  for (const Provider provider : all_providers()) counts.answers[provider] = 0;
  for (const FunctionId id : module.functions.ids()) {
    Forwarder(facts, metadata, module.functions[id], id, counts, account).run();
  }
  return counts;
}

// ---- The account ----

namespace {

std::vector<CallPairQuery> query_call_pairs(const Module& module, const Summaries& summaries) {
  const AliasMetadata metadata(module);
  std::vector<CallPairQuery> queries;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    const Loops loops(control_flow_graph(function));
    const ModRef mod_ref(module, summaries, metadata, function, loops);
    for (const Node block : loops.order()) {
      ValueId previous;
      for (const ValueId call : function.blocks[BlockId{block}].instructions) {
        if (!function[call].is_call()) continue;
        if (previous) queries.push_back({id, previous, call, mod_ref.query(previous, call)});
        previous = call;
      }
    }
  }
  return queries;
}

}  // namespace

CallsAccount account_for_calls(const Module& module, const CallGraphOptions& options) {
  const CallFacts facts(module);
  CallsAccount account{.module = module,
                       .points_to = facts.points_to(),
                       .graph = build_call_graph(facts, options),
                       .call_pairs = query_call_pairs(module, facts.summaries)};
  Module scratch = module;
  forward_loads(scratch, &account.loads);
  return account;
}

}  // namespace rootwalk::passes
