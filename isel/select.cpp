#include "isel/select.h"

#include "isel/calls/lowering.h"
#include "isel/context.h"
#include "isel/control_flow.h"
#include "isel/dag/builder.h"
#include "isel/dag/match.h"
#include "isel/dag/picture.h"
#include "isel/dag/schedule.h"
#include "isel/fast.h"
#include "isel/statepoints/plan.h"
#include "isel/survey.h"

namespace rootwalk::isel {

struct Selector::State {
  State(ir::Module& module, const Options& options, const Steps& steps)
      : context(module, options, steps) {}

  void select_function() {
    // `byval` parameters are addresses in the frame, which the survey must know.
    lowering.begin_function();
    plan.make(survey(context));
    control_flow.begin_function();
    builder.begin_function();
    for (const ir::BlockId block : context.order) {
      const std::vector<ValueId>& instructions = context.function().blocks[block].instructions;
      control_flow.begin_block(block);
      if (context.options.selector == SelectorKind::Fast) {
        select_fast(block, instructions);
      } else {
        select_by_dag(block, instructions, block == ir::entry_block);
      }
      control_flow.end_block();
    }
  }

  void select_by_dag(ir::BlockId block, std::span<const ValueId> instructions,
                     bool with_parameters) {
    DagAccount* account =
        context.account ? &context.account->dags.emplace_back(DagAccount{block}) : nullptr;
    dag.clear(account);
    builder.begin_dag();
    if (with_parameters) builder.build_parameters();
    for (const ValueId instruction : instructions) {
      if (!builder.build(instruction)) break;
    }
    count_uses(dag);
    if (account) account->combined = picture_before_selection(context, dag);

    match_instructions(context, dag);
    std::vector<NodeId> order;
    schedule(context, dag, account ? &order : nullptr);
    if (account) account->selected = picture_after_selection(context, dag, order);
  }

  void select_fast(ir::BlockId block, std::span<const ValueId> instructions) {
    if (block == ir::entry_block && !fast.select_parameters()) select_by_dag(block, {}, true);
    // A tail call ends the machine block before the IR's.
    for (std::size_t at = 0; at < instructions.size() && !control_flow.has_terminator(); ++at) {
      const ValueId next = at + 1 < instructions.size() ? instructions[at + 1] : ValueId{};
      if (fast.select(instructions[at], next)) {
        ++context.statistics.fast_selected;
      } else {
        ++context.statistics.fast_declined;
        select_by_dag(block, instructions.subspan(at, 1), false);
      }
    }
  }

  Context context;
  CallLowering lowering{context};
  StatepointPlan plan{context};
  ControlFlow control_flow{context};
  Dag dag{context};
  DagBuilder builder{context, dag, lowering, plan};
  FastSelector fast{context, lowering, plan};
};

Selector::Selector(ir::Module& module, const Options& options, const Steps& steps)
    : state_(std::make_unique<State>(module, options, steps)) {}

Selector::~Selector() = default;

void Selector::select(ir::FunctionId function, machine::Function& result, Account* account) {
  state_->context.begin(function, result, account);
  state_->select_function();
}

const Statistics& Selector::statistics() const { return state_->context.statistics; }

}  // namespace rootwalk::isel
