#include "viz/words.h"

#include <fmt/core.h>

#include <algorithm>

#include "ir/prose.h"

namespace rootwalk::viz {
namespace {

// Whether polls were placed after the rewrite, which `--passes` allows. Their calls then have ids
// beyond any that the rewrite saw.
bool has_late_polls(const ShownFunction& shown) {
  if (std::ranges::none_of(shown.polls(), &passes::PollDecision::is_placed)) return false;
  const ir::Function& function = shown.function;
  for (const ir::ValueId value : function.values.ids()) {
    const bool is_late = value.index >= shown.rewrite.with_bases.values.size();
    if (is_late && function[value].block && function[value].is_call()) return true;
  }
  return false;
}

// A call that would be a safepoint, were it not a guaranteed tail call.
bool collects_in_tail(const passes::CallAccount& call) {
  return call.is_must_tail && !passes::is_leaf(call.kind);
}

std::string name_in_frame(stack_map::LocationKind kind, machine::FrameAddress address) {
  return stack_map::to_string(
      {}, {.kind = kind, .dwarf_register = dwarf_number(address.base), .offset = address.offset});
}

}  // namespace

Term term(passes::CallKind kind) {
  using enum passes::CallKind;
  const std::string_view phrase = passes::describe(kind);
  switch (kind) {
    case MarkedLeaf: return {"marked leaf", phrase};
    case Intrinsic: return {"intrinsic", phrase};
    case Library: return {"library", phrase};
    case RuntimeLeaf: return {"runtime leaf", phrase};
    case Statepoint: return {"statepoint", phrase};
    case Deoptimize: return {"deoptimize", phrase};
    case Indirect: return {"indirect", phrase};
    case Defined: return {"defined", phrase};
    case External: return {"external", phrase};
    case Callback: return {"callback", phrase};
    case NoBuiltin: return {"nobuiltin", phrase};
    case Transition: return {"transition", phrase};
  }
  return {};
}

Term term(passes::BaseReason reason) {
  using enum passes::BaseReason;
  switch (reason) {
    case Source: return {"source", "a base by contract"};
    case MadeOfBases: return {"made of bases", "a base, since only bases reach it"};
    case Derived: return {"derived", "derived from"};
    case Added: return {"added", "a conflict, so its base is the new"};
    case ConflictUnused: return {"conflict unused", "a conflict, but no safepoint needs its base"};
    case TakenForBase:
      return {"taken for base", "taken for a base, though it may point inside an object"};
  }
  return {};
}

Term term(passes::RootReason reason) {
  using enum passes::RootReason;
  switch (reason) {
    case Live: return {"live", "it is used later"};
    case BaseOfLive: return {"base of live", "a pointer derived from it is used later"};
    case Deopt: return {"deopt", "it is a deopt value"};
  }
  return {};
}

Term term(steps::BaseLevel level) {
  using enum steps::BaseLevel;
  switch (level) {
    case Unknown: return {"unknown", "nothing has reached it yet"};
    case OneBase: return {"one base", "all that reaches it has the same base"};
    case Conflict: return {"conflict", "no value holds its base"};
  }
  return {};
}

Term term(steps::RecordKind kind) {
  using enum steps::RecordKind;
  switch (kind) {
    case NoRelocation: return {"no relocation", "it can't move, so the old value serves"};
    case SpillSlot: return {"spill slot", "read the slot that the collector updated"};
    case NodeResult: return {"node result", "a result of the statepoint, tied to its register"};
    case VirtualRegister: return {"virtual register", "a result, passed on to another block"};
  }
  return {};
}

Term term(isel::SlotPolicy policy) {
  using enum isel::SlotPolicy;
  switch (policy) {
    case Fresh: return {"fresh", "a new slot each time"};
    case Llvm: return {"llvm", "a pool, and a short search"};
    case Home: return {"home", "one slot for life"};
  }
  return {};
}

Term term(isel::Placement placement) {
  using enum isel::Placement;
  switch (placement) {
    case Constant: return {"constant", "is a constant, written in the record"};
    case FrameAddress: return {"frame address", "is an address in the frame"};
    case Slot: return {"slot", "is in"};
    case Home: return {"home", "is at home in"};
    case Register: return {"register", "may stay in a register"};
  }
  return {};
}

Term term(isel::StoreReason reason) {
  using enum isel::StoreReason;
  switch (reason) {
    case NeedsNoSlot: return {"needs no slot", ""};
    case NewSlot: return {"new slot", "stored, because it gets a new slot at each safepoint"};
    case NoPreviousSlot:
      return {"no previous slot", "stored, because no slot was found to hold it"};
    case FirstVisitHome:
      return {"first visit home", "its store, placed by the allocator, is counted here"};
    case FoundPreviousSlot:
      return {"found previous slot", "no store, as the search found it there"};
    case AlreadyHome: return {"already home", "no further store is counted"};
  }
  return {};
}

Term term(isel::DagPicture::EdgeKind kind) {
  using enum isel::DagPicture::EdgeKind;
  switch (kind) {
    case Value: return {"value", "value"};
    case Chain: return {"chain", "chain: orders side effects"};
    case Glue: return {"glue", "glue: nothing may come between"};
  }
  return {};
}

Term term(machine::SlotKind kind) {
  using enum machine::SlotKind;
  switch (kind) {
    case Incoming: return {"incoming", "an argument from the caller"};
    case Local: return {"local", "a local variable"};
    case Statepoint: return {"statepoint", "stored before a safepoint that records it"};
    case Home: return {"home", "the home of a value and its relocations"};
    case Spill: return {"spill", "spilled, for while it has no register"};
  }
  return {};
}

std::string_view name(ir::Access access) {
  using enum ir::Access;
  switch (access) {
    case None: return "none";
    case Read: return "read";
    case Write: return "write";
    case ReadWrite: return "read and write";
  }
  return {};
}

bool is_safepoint(const passes::CallAccount& call) {
  return !passes::is_leaf(call.kind) && !call.is_must_tail;
}

std::string explain(const passes::CallAccount& call) {
  if (call.is_must_tail) {
    return "no safepoint, because the frame is gone before a guaranteed tail call";
  }
  return fmt::format("{}, because {}", is_safepoint(call) ? "a safepoint" : "a leaf",
                     term(call.kind).phrase);
}

std::string explain(const ShownFunction& shown, const passes::LiveReference& live) {
  if (!live.user) return "the replaced step says so, though no use of it lies ahead";
  if (live.user.index < shown.parsed.values.size() && shown.line(live.user) != 0) {
    return shown.where(live.user) + " uses it";
  }
  // An added instruction has the line of what it stands for: for a phi, that of an alloca.
  const std::string user = shown.name(live.user);
  return user.empty() ? "an added instruction uses it" : "the added " + user + " uses it";
}

std::string explain(const ShownFunction& shown, const passes::BaseAccount& base) {
  const std::string_view phrase = term(base.reason).phrase;
  if (!base.base || base.base == base.reference) return std::string(phrase);
  const bool is_new = base.reason == passes::BaseReason::Added;
  return fmt::format("{} {}", phrase,
                     is_new ? shown.name(base.base) : shown.label(base.base, base.reference));
}

std::string explain(const ShownFunction& shown, const isel::PlacedValue& value) {
  std::string text(term(value.placement).phrase);
  if (value.slot != no_index) text += " " + slot_name(shown, value.slot);
  append(text, term(value.reason).phrase, ": ");
  return text;
}

std::string explain(const ShownFunction& shown, const passes::LaneContent& content,
                    ir::ValueId base_of_from) {
  const auto lane_of = [&](ir::ValueId value) {
    if (content.from_lane == no_index) return shown.label(value);
    return fmt::format("lane {} of {}", content.from_lane, shown.label(value));
  };
  std::string text;
  if (content.from != content.vector) {
    text = content.from.is_constant() ? "a constant" : lane_of(content.from);
  }
  if (content.has_offset) text += " plus an offset";
  if (content.from.is_constant()) {
    append(text, "base null");
  } else if (!base_of_from) {
    append(text, "no base is needed");
  } else if (base_of_from == content.from && !content.has_offset) {
    append(text, "its own base");
  } else {
    append(text, "base " + (base_of_from.is_constant() ? "null" : lane_of(base_of_from)));
  }
  return text;
}

std::string_view caveat(const ShownFunction& shown) {
  if (!shown.rewrite.has_replaced_step && !shown.compiled.selection.has_replaced_step) return "";
  return "A step of the compiler was replaced. This is what it then decided, which may be wrong.";
}

std::string why_not_rewritten(const ShownFunction& shown) {
  if (shown.module.target == ir::Target::Nvptx64) return "There is no collector on nvptx64.";
  if (shown.function.uses_statepoints()) {
    return "The rewrite-statepoints pass did not run, so no call became a statepoint.";
  }
  if (shown.function.uses_shadow_stack()) {
    return fmt::format("{} keeps its roots on the shadow stack, so the rewrite leaves it alone.",
                       shown.name());
  }
  return fmt::format(R"({} is not marked gc "statepoint-example", so the rewrite leaves it alone.)",
                     shown.name());
}

std::string why_no_safepoints(const ShownFunction& shown) {
  if (shown.focus.block) return "There is no safepoint in this block.";
  if (!shown.was_rewritten()) return why_not_rewritten(shown);
  std::string_view reason = "it makes no call that may collect";
  if (has_late_polls(shown)) {
    reason = "its polls were placed after the rewrite, so their calls are no statepoints";
  } else if (std::ranges::any_of(shown.rewrite.calls, collects_in_tail)) {
    reason = "it may collect only in a guaranteed tail call, and its frame is gone by then";
  }
  return fmt::format("{} has no safepoint: {}.", shown.name(), reason);
}

std::string name(const emit::LocationAccount& account) {
  const bool is_pooled = account.location.kind == stack_map::LocationKind::ConstantIndex;
  return is_pooled ? std::to_string(account.constant) : stack_map::to_string({}, account.location);
}

std::string name(machine::FrameAddress address) {
  return name_in_frame(stack_map::LocationKind::Direct, address);
}

std::string slot_place(const machine::Frame& frame, machine::SlotId slot, std::int64_t offset) {
  machine::FrameAddress address = address_of(frame, slot);
  address.offset += static_cast<std::int32_t>(offset);
  return name_in_frame(stack_map::LocationKind::Indirect, address);
}

std::string slot_place(const machine::Frame& frame, const machine::Virtual& value) {
  return slot_place(frame, value.slot, value.slot_offset);
}

// A policy numbers its slots from 0, but the frame may have others ahead of them, such as allocas.
// The slots of a policy that is not in use are numbered as they would be if it were.
std::string slot_name(const ShownFunction& shown, std::uint32_t slot) {
  const std::vector<machine::SlotId>& in_frame = shown.compiled.selection.frame_slots;
  if (slot < in_frame.size()) return name(in_frame[slot]);
  return name(machine::SlotId{slot + (in_frame.empty() ? 0 : in_frame.front().index)});
}

}  // namespace rootwalk::viz
