// Decides whether a call can be a jump: a *tail call*, made after this frame is taken down.
//
//     %sum = tail call i64 @f(i64 %n)       The callee can return straight to our caller,
//     ret i64 %sum                          since nothing is left to do here.
//
// `tail` is a hint, and the call stays a call if anything is in the way. `musttail`, and `tail`
// between two `tailcc` functions, are promises, and it is an error if they can't be kept.

#include <fmt/core.h>

#include <string_view>
#include <vector>

#include "isel/calls.h"

namespace rootwalk::isel {
namespace {

using ir::Attribute;
using ir::Opcode;

// A cast that leaves the register as it is.
bool is_no_op_cast(Context& context, ValueId id) {
  const Opcode opcode = context[id].opcode;
  if (opcode != Opcode::BitCast && info(opcode).pointers.how != ir::FlowKind::Converted) {
    return false;
  }
  const std::vector<Part>& from = context.shape_of(context.function().operands(id)[0]).parts;
  const std::vector<Part>& to = context.shape_of(id).parts;
  return from.size() == 1 && to.size() == 1 && from[0].bits == to[0].bits &&
         bank_of(from[0].kind) == bank_of(to[0].kind);
}

bool is_marker(const Context& context, ValueId id) {
  const ir::Intrinsic intrinsic = ir::intrinsic_of(context.module, context.function(), id);
  return intrinsic == ir::Intrinsic::LifetimeEnd || intrinsic == ir::Intrinsic::Assume ||
         intrinsic == ir::Intrinsic::Marker;
}

// What the function still has to do after the call, in words; empty if there is nothing.
std::string_view find_later_work(Context& context, ValueId call,
                                 const CallDescription& description) {
  const ir::Function& function = context.function();
  const std::vector<ValueId>& block = function.blocks[function[call].block].instructions;
  const ValueId last = block.back();
  if (function[last].opcode != Opcode::Return) return "its block does not end by returning";
  for (auto at = block.rbegin() + 1; *at != call; ++at) {
    if (!is_marker(context, *at) && !is_no_op_cast(context, *at)) {
      return "another instruction comes between it and the return";
    }
  }
  if (function.operands(last).empty()) return {};

  ValueId returned = function.operands(last)[0];
  while (returned.is_local() && is_no_op_cast(context, returned)) {
    returned = function.operands(returned)[0];
  }
  if (returned == call) return {};
  if (returned.is_constant() && context.module.constants[returned].is_undefined()) return {};
  // The callee may promise to return one of its arguments, as `memcpy` does.
  const auto arguments = function.call_operands(call).arguments;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Passed& argument = description.arguments[index];
    if (argument.attributes.has(Attribute::Returned) && arguments[index] == returned &&
        argument.type == description.result.type) {
      return {};
    }
  }
  return "the function returns something other than the call's result";
}

// Why the callee can't return to this function's caller in its stead; empty if it can.
std::string_view find_mismatch(Context& context, const CallLowering& lowering, ValueId call,
                               const CallLayout& layout) {
  const std::string_view problem = lowering.convention.find_mismatch(layout, lowering.own_layout());
  if (!problem.empty()) return problem;
  if (!context.out().frame.also_preserved.empty() ||
      ir::call_has(context.module, context.function(), call, Attribute::PreservesNothing)) {
    return "the callee may destroy registers that this function's caller counts on";
  }
  return {};
}

void require_jump(Context& context, const CallLowering& lowering, ValueId call,
                  const CallLayout& layout) {
  const CallLayout& own = lowering.own_layout();
  std::string_view problem = find_mismatch(context, lowering, call, layout);
  if ((layout.stack_bytes > own.stack_bytes && own.handover.popped_bytes == 0) ||
      layout.has_result_in_memory != own.has_result_in_memory || layout.is_callee_register_saved) {
    problem = "its arguments and result must fit where this function's own are";
  }
  if (problem.empty()) return;
  const bool is_must = context.function().call(call).tail == ir::TailMarker::MustTail;
  throw Error(context[call].position, fmt::format("unsupported: this `{}` call can't be a jump: {}",
                                                  is_must ? "musttail" : "tail", problem));
}

// Why the call can't be a jump; empty if it can.
std::string_view find_obstacle(Context& context, const CallLowering& lowering, ValueId call,
                               const CallLayout& layout) {
  if (context.is_recorded(call)) {
    return "a statepoint's record is found by its return address, and describes this frame";
  }
  if (is_transition(context, call)) {
    if (!context.function().call(call).is_always_jump())
      return "a GC transition must come back here";
    throw Error(context[call].position, "unsupported: a GC transition that must be a tail call");
  }
  if (context.function().call(call).is_always_jump()) {
    require_jump(context, lowering, call, layout);
    return {};
  }
  const ir::Global& caller = context.module.globals[context.function().global];
  if (context.module.attribute_lists[caller.attributes].function.has(Attribute::NoTailCalls)) {
    return "the function says \"disable-tail-calls\"";
  }
  if (context[call].opcode == Opcode::Invoke) return "its landing pad needs this frame";
  const std::string_view later_work = find_later_work(context, call, layout.description);
  if (!later_work.empty()) return later_work;

  const ir::Attributes& promised = lowering.own_layout().description.result.attributes;
  for (const Attribute extension : {Attribute::SignExt, Attribute::ZeroExt}) {
    if (promised.has(extension) && !layout.description.result.attributes.has(extension)) {
      return "the function promises to extend its result, and the callee does not";
    }
  }
  if (context.result_address || layout.has_result_in_memory) return "a result goes through memory";
  if (layout.stack_bytes > 0 && layout.handover.popped_bytes == 0) {
    return "it passes arguments on the stack";
  }
  if (ir::call_has(context.module, context.function(), call, Attribute::ReturnsTwice)) {
    return "the callee may return twice";
  }
  return find_mismatch(context, lowering, call, layout);
}

std::string_view why_it_is_a_jump(ir::TailMarker marker) {
  if (marker == ir::TailMarker::MustTail) return "`musttail` guarantees it";
  if (marker == ir::TailMarker::Guaranteed) return "`tailcc` guarantees it";
  return "nothing is left to do after it";
}

}  // namespace

bool decide_tail_call(Context& context, const CallLowering& lowering, ValueId call,
                      const CallLayout& layout) {
  const ir::TailMarker marker = context.function().call(call).tail;
  if (marker == ir::TailMarker::None || marker == ir::TailMarker::NoTail) return false;
  std::string_view reason = find_obstacle(context, lowering, call, layout);
  const bool is_jump = reason.empty();
  if (is_jump) reason = why_it_is_a_jump(marker);
  context.statistics.tail_calls += is_jump ? 1 : 0;
  if (context.account) context.account->tail_calls.push_back({call, is_jump, reason});
  return is_jump;
}

}  // namespace rootwalk::isel
