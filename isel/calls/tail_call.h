// Decides whether a call can be a jump: a *tail call*, made after this frame is taken down.
#pragma once

#include "isel/calls/lowering.h"
#include "isel/context.h"

namespace rootwalk::isel {

// True for a call that is promised to be one, and for a `tail` call after which the function has
// nothing left to do. `description` and `layout` are the call's. The reason goes in the account.
bool decide_tail_call(Context& context, const CallLowering& lowering, ValueId call,
                      const CallDescription& description, const CallLayout& layout);

}  // namespace rootwalk::isel
