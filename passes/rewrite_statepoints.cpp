// The order of the rewrite's parts. See `Rewriter::rewrite`.
#include "passes/rewrite_statepoints.h"

#include "ir/edit.h"
#include "ir/verifier.h"
#include "passes/basics/check_answer.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/stand_in.h"
#include "passes/prepare/deoptimize.h"
#include "passes/prepare/false_promises.h"
#include "passes/prepare/isolate_invokes.h"
#include "passes/prepare/promote_allocas.h"
#include "passes/prepare/split_aggregates.h"
#include "passes/prepare/stack_cells.h"
#include "passes/prepare/undefined_references.h"
#include "passes/rewrite/base_values.h"
#include "passes/rewrite/recompute.h"
#include "passes/rewrite/reference_flow.h"
#include "passes/rewrite/statepoints.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

class Rewriter {
 public:
  Rewriter(Module& module, const RewriteSteps& steps, Diagnostics& warnings)
      : module_(module),
        steps_(steps),
        warnings_(warnings),
        leaves_(module),
        flow_(module),
        bases_(module, flow_, steps),
        recomputer_(module, flow_, bases_),
        writer_(module, flow_, steps) {}

  void rewrite(Function& function, RewriteAccount* account) {
    prepare(function, account);

    // What is live across each safepoint, and which object does it point into?
    flow_.start(function, calls_);
    flow_.scan({});
    flow_.find_liveness(steps_.find_liveness);
    if (account != nullptr) explain_liveness(*account);
    bases_.search(function, account);
    for (const steps::LiveFact& fact : flow_.liveness().across) bases_.demand(fact.reference);
    for (BaseQuery& query : queries_) query.base = demand_base(function, query.call);
    bases_.finish(account);

    recomputer_.run(function, account);
    answer_queries(function);

    // A base is needed wherever a pointer derived from it is, even if the program is done with it.
    // That makes bases live for longer, so liveness runs again.
    pair_roots(function);
    flow_.scan(base_uses_);
    flow_.find_liveness(steps_.find_liveness);
    writer_.run(function, {calls_, cells_, root_bases_}, account);
  }

 private:
  // A call of gc.get.pointer.base or gc.get.pointer.offset.
  struct BaseQuery {
    ValueId call;
    ValueId base;
  };

  void prepare(Function& function, RewriteAccount* account) {
    remove_unreachable_blocks(function);
    drop_false_annotations(module_, function);
    lower_deoptimize(module_, function);
    isolate_invokes(function);
    std::vector<ValueId> promoted = promote_allocas(module_, function);
    std::vector<ValueId> split = split_aggregates(module_, function);
    define_references(module_, function);
    classify_calls(function, account);
    cells_.clear();
    if (!calls_.empty()) cells_ = make_stack_cells(module_, function, warnings_);

    if (account == nullptr) return;
    std::erase_if(account->calls, [&](CallAccount call) { return !function[call.call].block; });
    account->prepared = function;
    account->promoted = std::move(promoted);
    account->split = std::move(split);
    account->cells = cells_;
  }

  void classify_calls(const Function& function, RewriteAccount* account) {
    calls_.clear();
    queries_.clear();
    for (const BlockId block : function.layout) {
      for (const ValueId call : function.blocks[block].instructions) {
        if (!function[call].is_call()) continue;
        const CallKind kind = leaves_.classify(function, call);
        const bool is_must_tail = function.call(call).tail == TailMarker::MustTail;
        if (!is_leaf(kind) && kind != CallKind::Statepoint && !is_must_tail) calls_.push_back(call);
        if (is_base_query(function, call)) queries_.push_back({call});
        if (account != nullptr) account->calls.push_back({call, kind, is_must_tail});
      }
    }
  }

  bool is_base_query(const Function& function, ValueId call) const {
    const Intrinsic intrinsic = intrinsic_of(module_, function, call);
    return function[call].opcode == Opcode::Call && !function.is_statepoint(call) &&
           (intrinsic == Intrinsic::GetPointerBase || intrinsic == Intrinsic::GetPointerOffset);
  }

  ValueId demand_base(const Function& function, ValueId query) {
    const ValueId pointer = function.operands(query)[1];
    const TypeId type = module_.type_of(function, pointer);
    if (!module_.types[type].is_relocatable()) {
      throw Error(function[query].position, "only a reference has a base and an offset");
    }
    if (pointer.is_constant()) return module_.zero(type);
    const ValueId base = bases_.demand(flow_.number_of(pointer));
    check_answer(base.is_constant() || !is_base_query(function, base), "base",
                 "took a derived pointer for a base");
    return base;
  }

  void answer_queries(Function& function) {
    if (queries_.empty()) return;
    Table<ValueId, ValueId> answers(function.values.size());
    std::vector<Insertion> insertions;
    std::vector<ValueId> calls;
    for (const BaseQuery& query : queries_) {
      const auto emit = [&](Opcode opcode, Suffix suffix, std::initializer_list<ValueId> operands) {
        const Value& call = function[query.call];
        const Value value = standing_for(call, opcode, call.type, suffix);
        insertions.push_back({function.create(value, operands), query.call});
        return insertions.back().instruction;
      };
      calls.push_back(query.call);
      answers[query.call] = query.base;
      if (intrinsic_of(module_, function, query.call) == Intrinsic::GetPointerBase) continue;
      const ValueId address =
          emit(Opcode::PtrToInt, Suffix::Recomputed, {function.operands(query.call)[1]});
      const ValueId start = emit(Opcode::PtrToInt, Suffix::Base, {query.base});
      answers[query.call] = emit(Opcode::Sub, Suffix::None, {address, start});
    }
    insert_instructions(function, insertions);
    remove_instructions(function, calls);
    replace_uses(function, std::move(answers));
  }

  void pair_roots(const Function& function) {
    root_bases_.assign(function.values.size());
    base_uses_.clear();
    for (const steps::LiveFact& fact : flow_.liveness().across) {
      const ValueId root = flow_.reference(fact.reference);
      const ValueId base = bases_.known(fact.reference);
      if (base == root || recomputer_.is_recomputed(fact.reference)) continue;
      check_answer(
          base.is_constant() || function[base].block || base.index < function.parameter_count,
          "base", "took a derived pointer for a base");
      root_bases_[root] = base;
      base_uses_.emplace_back(fact.place, base);
    }
  }

  void explain_liveness(RewriteAccount& account) const {
    const auto explain = [&](const steps::LiveFact& fact) {
      const bool has_evidence = fact.use < flow_.view().uses.size();
      return LiveReference{flow_.reference(fact.reference),
                           has_evidence ? flow_.site(fact.use).user : ValueId{}, fact.round};
    };
    account.blocks.assign(account.prepared.blocks.size());
    for (const steps::LiveFact& fact : flow_.liveness().live_in) {
      account.blocks[flow_.block(fact.place)].live_in.push_back(explain(fact));
    }
    for (const steps::LiveFact& fact : flow_.liveness().live_out) {
      account.blocks[flow_.block(fact.place)].live_out.push_back(explain(fact));
    }

    for (const ValueId call : calls_) account.safepoints.push_back({call});
    for (const steps::LiveFact& fact : flow_.liveness().across) {
      account.safepoints[flow_.call_at(fact.place)].live.push_back(explain(fact));
    }
    // An invoke's two edges may both need a reference.
    for (SafepointAccount& safepoint : account.safepoints) {
      std::ranges::sort(safepoint.live, {}, &LiveReference::reference);
      const auto repeats = std::ranges::unique(safepoint.live, {}, &LiveReference::reference);
      safepoint.live.erase(repeats.begin(), repeats.end());
    }
  }

  Module& module_;
  const RewriteSteps& steps_;
  Diagnostics& warnings_;
  const LeafCalls leaves_;
  ReferenceFlow flow_;
  BaseValues bases_;
  Recomputer recomputer_;
  StatepointWriter writer_;

  std::vector<ValueId> calls_;  // Those to wrap.
  std::vector<BaseQuery> queries_;
  std::vector<StackCell> cells_;
  Table<ValueId, ValueId> root_bases_;
  std::vector<BaseUse> base_uses_;
};

}  // namespace

void rewrite_statepoints(Module& module, const RewriteSteps& steps, Diagnostics& warnings,
                         RewriteAccounts* accounts) {
  if (accounts != nullptr) accounts->assign(module.functions.size());
  if (std::ranges::none_of(module.functions, &Function::uses_statepoints)) return;

  drop_false_attributes(module);
  Rewriter rewriter(module, steps, warnings);
  for (const FunctionId id : module.functions.ids()) {
    if (!module.functions[id].uses_statepoints()) continue;
    rewriter.rewrite(module.functions[id], accounts ? &(*accounts)[id] : nullptr);
  }
  // Later stages rely on valid SSA, and only our own steps are known to give it.
  if (steps != RewriteSteps{}) verify(module);
}

}  // namespace rootwalk::passes
