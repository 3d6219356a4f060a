// The plan: where each value that a statepoint records will be during the call. Start here to read
// about statepoint lowering.
//
// A recorded value has one of five placements (see Placement in isel/account.h):
//
//                    before the call              the record says     its gc.relocate
//     Constant       nothing                      the number          is the same constant
//     FrameAddress   nothing                      the address         is the same address
//     Slot           the selector stores it       the slot            is a load
//     Home           the allocator stores it      the slot            is the same virtual register
//     Register       the allocator moves it       where it ends up    is that register
//
// The plan is made for the whole function before any instruction is selected, so that a value can
// keep its slot across branches and around loops. It takes these files, in this order:
//
//     statepoint.h    lists each statepoint's distinct values
//     families.h      finds the values that are one variable under several names
//     registers.h     lets some roots stay in registers
//     slots.h         gives the rest their slots
//     relocations.h   tells each gc.relocate where to look
//
// The selectors then only follow it (isel/dag/builder/statepoints.h, isel/fast/calls.h), and
// locations.h turns it into the contents of the stack map record.
#pragma once

#include <cstdint>
#include <span>

#include "isel/context.h"
#include "isel/statepoints/families.h"
#include "isel/statepoints/slots.h"
#include "isel/statepoints/statepoint.h"
#include "isel/survey.h"

namespace rootwalk::isel {

class StatepointPlan {
 public:
  explicit StatepointPlan(Context& context) : context_(context) {}

  // `recorded` must last for as long as the plan is read.
  void make(const RecordedCalls& recorded);

  // Null for a call that gets no record.
  const Statepoint* find(ValueId call) const {
    return context_.is_recorded(call) ? &statepoints_[context_.values[call].statepoint] : nullptr;
  }

 private:
  Context& context_;
  StatepointLister lister_{context_};
  Families families_{context_};
  SlotPlanner slots_{context_, families_};
  std::span<const Statepoint> statepoints_;
};

}  // namespace rootwalk::isel
