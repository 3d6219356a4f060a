#include "isel/statepoints/plan.h"

#include "isel/statepoints/registers.h"
#include "isel/statepoints/relocations.h"

namespace rootwalk::isel {
namespace {

// The survey left these uses out, since only the plan knows which of them are real. A value that is
// in its slot already is not read, and if nothing else reads it, it is never loaded.
void note_uses(Context& context, const Statepoint& statepoint) {
  const ir::BlockId block = context[statepoint.call].block;
  for (const RecordedValue& value : statepoint.values) {
    if (value.is_stored || value.tied_copy) {
      context.note_use(value.value, block);
    } else if (value.placement == Placement::Register) {
      context.note_use_of_virtual(value.value);
    }
  }
}

}  // namespace

void StatepointPlan::make(const RecordedCalls& recorded) {
  if (context_.account) context_.account->policy = context_.options.slots;
  context_.statistics.statepoints += recorded.calls.size();
  if (recorded.calls.empty()) return;

  statepoints_ = lister_.list(recorded);
  families_.find(statepoints_);
  choose_registers(context_, statepoints_, families_);
  slots_.plan(statepoints_);
  families_.rename_members();
  for (const Statepoint& statepoint : statepoints_) {
    note_uses(context_, statepoint);
    plan_relocations(context_, statepoint);
  }
}

}  // namespace rootwalk::isel
