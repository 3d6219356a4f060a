#include "isel/select.h"

#include <span>
#include <vector>

#include "isel/calls/lowering.h"
#include "isel/context.h"
#include "isel/control_flow/blocks.h"
#include "isel/control_flow/cold_blocks.h"
#include "isel/control_flow/terminators.h"
#include "isel/dag/builder/builder.h"
#include "isel/dag/builder/calls.h"
#include "isel/dag/builder/instructions.h"
#include "isel/dag/match.h"
#include "isel/dag/picture.h"
#include "isel/dag/schedule.h"
#include "isel/fast/calls.h"
#include "isel/fast/instructions.h"
#include "isel/statepoints/plan.h"
#include "isel/survey.h"

namespace rootwalk::isel {

struct Selector::State {
  State(ir::Module& module, const Options& options, const Steps& steps)
      : context(module, options, steps) {}

  void select_function() {
    // `byval` parameters are addresses in the frame, which the survey must know.
    lowering.begin_function();
    survey(context, recorded);
    plan.make(recorded);
    blocks.begin_function();
    mark_cold_blocks(context);
    builder.begin_function();

    for (const ir::BlockId block : context.order) {
      const std::vector<ValueId>& instructions = context.function().blocks[block].instructions;
      blocks.begin_block(block);
      if (context.options.selector == SelectorKind::Fast) {
        select_fast(block, instructions);
      } else {
        select_by_dag(block, instructions, /*with_parameters=*/block == ir::entry_block);
      }
      end_block(context, blocks);
    }
    lowering.end_function();
  }

  void select_by_dag(ir::BlockId block, std::span<const ValueId> instructions,
                     bool with_parameters) {
    DagAccount* account =
        context.account ? &context.account->dags.emplace_back(DagAccount{block}) : nullptr;
    builder.begin_dag(account);
    if (with_parameters) build_parameters(builder);
    build_instructions(builder, instructions);
    count_uses(dag);
    if (account) account->combined = picture_before_selection(context, dag);

    match_instructions(context, dag);
    std::vector<NodeId> order;
    schedule(context, dag, account ? &order : nullptr);
    if (account) account->selected = picture_after_selection(context, dag, order);
  }

  void select_fast(ir::BlockId block, std::span<const ValueId> instructions) {
    if (block == ir::entry_block && !fast_calls.select_parameters()) {
      select_by_dag(block, {}, /*with_parameters=*/true);
    }
    // A tail call ends the machine block before the IR's.
    for (std::size_t at = 0; at < instructions.size() && !blocks.has_terminator(); ++at) {
      const ValueId next = at + 1 < instructions.size() ? instructions[at + 1] : ValueId{};
      if (fast.select(instructions[at], next)) {
        ++context.statistics.fast_selected;
      } else {
        ++context.statistics.fast_declined;
        select_by_dag(block, instructions.subspan(at, 1), /*with_parameters=*/false);
      }
    }
  }

  // All of these keep their storage from one function to the next.
  Context context;
  RecordedCalls recorded;
  CallLowering lowering{context};
  StatepointPlan plan{context};
  BlockWriter blocks{context};
  Dag dag{context};
  Builder builder{context, lowering, plan, dag};
  FastCalls fast_calls{context, lowering, plan};
  FastSelector fast{context, fast_calls};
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
