// Drives instruction selection. For each function it lays out the parameters, surveys the values
// and plans the statepoints. Then it takes the blocks one by one, through the DAG or the fast
// selector.
#include <algorithm>
#include <span>
#include <vector>

#include "isel/dag/builder.h"
#include "target/x64/frame.h"
#include "target/x64/select_parts.h"
#include "target/x64/target.h"

namespace rootwalk::x64 {
namespace {

using namespace isel;
using machine::Register;

constexpr Spelling spelling = {
    .of_register = [](Register reg) { return name(reg); },
    .of_opcode = [](machine::Opcode opcode) { return name(opcode); },
    .of_condition = [](machine::Condition condition) { return name(condition); },
    .stack_pointer = machine::stack_pointer};

constexpr Hooks hooks = {.build_parameters = build_parameters,
                         .build_call = build_call,
                         .build_return = build_return,
                         .call_library = build_library_call,
                         .widest_access = chunk_bytes,
                         .build_packed = build_packed,
                         .pack = pack,
                         .unpack = unpack};

}  // namespace

struct Selector::State {
  State(ir::Module& module, const Options& options, const Steps& steps)
      : context(module, options, steps) {}

  void select_function() {
    // `byval` parameters are addresses in the frame, which the survey must know.
    lowering.begin_function();
    context.packs_vectors = true;
    preserve_for_cold_callers();
    plan = plan_statepoints(context, survey(context));
    blocks.begin_function();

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
    check_frame_pointer();
    // The tail room, which is known only now, lies between the return address and the saved rbp.
    machine::Frame& frame = context.out().frame;
    if (context.frame_address) {
      frame.slots[context.frame_address].offset -= static_cast<std::int32_t>(frame.tail_room);
    }
  }

  void select_by_dag(ir::BlockId block, std::span<const ValueId> instructions,
                     bool with_parameters) {
    DagAccount* account =
        context.account ? &context.account->dags.emplace_back(DagAccount{block}) : nullptr;
    builder.build(instructions, with_parameters, account);
    if (account) account->combined = picture_before_matching(context, dag, spelling);

    match_instructions(context, dag);
    schedule(context, dag);
    if (account) account->selected = picture_after_matching(context, dag, spelling);
  }

  void select_fast(ir::BlockId block, std::span<const ValueId> instructions) {
    if (block == ir::entry_block && !select_parameters_fast(context, lowering.own_layout())) {
      select_by_dag(block, {}, /*with_parameters=*/true);
    }
    // A tail call ends the machine block before the IR's.
    for (std::size_t at = 0; at < instructions.size() && !has_terminator(); ++at) {
      const ValueId next = at + 1 < instructions.size() ? instructions[at + 1] : ValueId{};
      if (select_instruction_fast(context, lowering, plan, instructions[at], next)) {
        ++context.statistics.fast_selected;
      } else {
        ++context.statistics.fast_declined;
        select_by_dag(block, instructions.subspan(at, 1), /*with_parameters=*/false);
      }
    }
  }

  bool has_terminator() const {
    return !blocks.instructions().empty() && is_terminator(blocks.instructions().back());
  }

  // Our own calls take a `coldcc` callee for a C function. But LLVM's expect it to preserve every
  // register except rax and its results, so one that another module can reach must do that.
  void preserve_for_cold_callers() {
    const ir::GlobalId global = context.function().global;
    if (context.module.globals[global].convention != ir::CallingConvention::Cold) return;
    if (is_exposed.empty()) is_exposed = ir::find_exposed(context.module);
    if (!is_exposed[global]) return;
    machine::RegisterSet& preserved = context.out().frame.also_preserved;
    preserved = machine::all_registers - machine::callee_saved -
                machine::RegisterSet{Register::Rax, Register::Rsp};
    for (const Piece& piece : lowering.own_layout().results) preserved.remove(piece.reg);
  }

  // A call that preserves nothing destroys rbp too.
  void check_frame_pointer() const {
    const machine::Function& function = context.out();
    if (has_frame_pointer(function.frame) &&
        std::ranges::any_of(function.calls, &machine::Call::preserves_nothing)) {
      throw Error(context.module.globals[context.function().global].position,
                  "unsupported: a \"no_callee_saved_registers\" call in a function that needs a "
                  "frame pointer");
    }
  }

  Context context;
  CallLowering lowering{context, system_v};
  StatepointPlan plan;
  BlockWriter blocks{context};
  Dag dag{context};
  Builder builder{context, hooks, lowering, plan, dag};
  Table<ir::GlobalId, bool> is_exposed;  // Worked out for the first `coldcc` function.
};

Selector::Selector(ir::Module& module, const Options& options, const Steps& steps)
    : state_(std::make_unique<State>(module, options, steps)) {}

Selector::~Selector() = default;

void Selector::select(ir::FunctionId function, machine::Function& result, Account* account) {
  state_->context.begin(function, result, account);
  state_->select_function();
}

const Statistics& Selector::statistics() const { return state_->context.statistics; }

}  // namespace rootwalk::x64
