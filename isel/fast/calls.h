// The fast selector's calls, statepoints, parameters and returns. They follow the same call layout
// and the same statepoint plan as the DAG's, so there is nothing left to decide.
#pragma once

#include "isel/calls/lowering.h"
#include "isel/context.h"
#include "isel/statepoints/plan.h"

namespace rootwalk::isel {

class FastCalls {
 public:
  FastCalls(Context& context, CallLowering& lowering, const StatepointPlan& plan)
      : context_(context), lowering_(lowering), plan_(plan) {}

  // Each of these returns false if it declines, and has then appended nothing.
  bool select_parameters();
  bool select_return(ValueId instruction);
  bool select_call(ValueId call);

  // For a gc.relocate that the plan has made a load.
  void select_reload(ValueId relocate);

 private:
  void add_arguments(ValueId call, const CallLayout& layout, const machine::Call& machine_call);
  void place_recorded_values(const Statepoint& statepoint);
  void add_recorded_operands(const Statepoint& statepoint);
  void access_slot(machine::Opcode opcode, ValueId value, SlotId slot, ValueId origin);

  Context& context_;
  CallLowering& lowering_;
  const StatepointPlan& plan_;
};

}  // namespace rootwalk::isel
