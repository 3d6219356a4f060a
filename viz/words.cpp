#include "viz/words.h"

#include <fmt/core.h>

#include "viz/listing.h"

namespace rootwalk::viz {

Words words(passes::CallKind kind) {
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
    case NoBuiltin: return {"nobuiltin", phrase};
  }
  return {};
}

Words words(passes::BaseReason reason) {
  using enum passes::BaseReason;
  switch (reason) {
    case Source: return {"source", "a base by contract"};
    case MadeOfBases: return {"made of bases", "a base, since only bases reach it"};
    case Derived: return {"derived", "derived from"};
    case Added: return {"added", "a conflict, so its base is the new"};
    case ConflictUnused: return {"conflict unused", "a conflict, but no safepoint needs its base"};
  }
  return {};
}

Words words(passes::RootReason reason) {
  using enum passes::RootReason;
  switch (reason) {
    case Live: return {"live", "it is used later"};
    case BaseOfLive: return {"base of live", "a pointer derived from it is used later"};
    case Deopt: return {"deopt", "it is a deopt value"};
  }
  return {};
}

Words words(steps::BaseLevel level) {
  using enum steps::BaseLevel;
  switch (level) {
    case Unknown: return {"unknown", "nothing has reached it yet"};
    case OneBase: return {"one base", "all that reaches it has the same base"};
    case Conflict: return {"conflict", "no value holds its base"};
  }
  return {};
}

Words words(steps::RecordKind kind) {
  using enum steps::RecordKind;
  switch (kind) {
    case NoRelocation: return {"no relocation", "it can't move, so the old value serves"};
    case SpillSlot: return {"spill slot", "read the slot that the collector updated"};
    case NodeResult: return {"node result", "a result of the statepoint, tied to its register"};
    case VirtualRegister: return {"virtual register", "a result, passed on to another block"};
  }
  return {};
}

Words words(isel::SlotPolicy policy) {
  using enum isel::SlotPolicy;
  switch (policy) {
    case Fresh: return {"fresh", "a new slot each time"};
    case Llvm: return {"llvm", "a pool, and a short search"};
    case Home: return {"home", "one slot for life"};
  }
  return {};
}

Words words(isel::Placement placement) {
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

Words words(isel::StoreReason reason) {
  using enum isel::StoreReason;
  switch (reason) {
    case NeedsNoSlot: return {"needs no slot", ""};
    case NewSlot: return {"new slot", "stored, because the policy never reuses a slot"};
    case NoPreviousSlot:
      return {"no previous slot", "stored, because no slot was found to hold it"};
    case FirstVisitHome: return {"first visit home", "stored, this once for all its relocations"};
    case FoundPreviousSlot:
      return {"found previous slot", "no store, as the search found it there"};
    case AlreadyHome: return {"already home", "no store, as it is there already"};
  }
  return {};
}

Words words(isel::DagPicture::EdgeKind kind) {
  using enum isel::DagPicture::EdgeKind;
  switch (kind) {
    case Value: return {"value", "value"};
    case Chain: return {"chain", "chain: orders side effects"};
    case Glue: return {"glue", "glue: nothing may come between"};
  }
  return {};
}

Words words(machine::SlotKind kind) {
  using enum machine::SlotKind;
  switch (kind) {
    case Incoming: return {"incoming", "an argument from the caller"};
    case Local: return {"local", "a local variable"};
    case Statepoint: return {"statepoint", "stored before a safepoint, loaded after it"};
    case Home: return {"home", "the home of a value and its relocations"};
    case Spill: return {"spill", "spilled for want of a register"};
  }
  return {};
}

std::string name(machine::VirtualId value) { return fmt::format("v{}", value.index); }
std::string name(machine::SlotId slot) { return fmt::format("slot{}", slot.index); }
std::string name(machine::BlockId block) { return fmt::format("bb{}", block.index); }

std::string name(machine::FrameAddress address) {
  return fmt::format("{}{:+}", machine::name(address.base), address.offset);
}

std::string name(const emit::LocationAccount& entry) {
  const bool is_pooled = entry.location.kind == stack_map::LocationKind::ConstantIndex;
  return is_pooled ? std::to_string(entry.constant) : stack_map::to_string({}, entry.location);
}

// The frame may have other slots ahead of these. Every policy's are numbered as if it were in use.
std::string slot_name(const Subject& subject, std::uint32_t slot) {
  const std::vector<machine::SlotId>& in_frame = subject.compiled.selection.frame_slots;
  if (slot < in_frame.size()) return name(in_frame[slot]);
  return name(machine::SlotId{slot + (in_frame.empty() ? 0 : in_frame.front().index)});
}

std::string explain(const Subject& subject, const isel::PlacedValue& value) {
  std::string text(words(value.placement).phrase);
  if (value.slot != no_index) text += " " + slot_name(subject, value.slot);
  append(text, words(value.reason).phrase, ": ");
  return text;
}

std::string explain(const passes::CallAccount& call) {
  if (call.is_must_tail) return "no safepoint, because the frame is gone before a musttail call";
  return fmt::format("{}, because {}", passes::is_leaf(call.kind) ? "a leaf" : "a safepoint",
                     words(call.kind).phrase);
}

std::string explain(const Subject& subject, const passes::BaseAccount& base) {
  const std::string_view phrase = words(base.reason).phrase;
  if (!base.base || base.base == base.reference) return std::string(phrase);
  return fmt::format("{} {}", phrase, subject.name(base.base));
}

std::string explain(const Subject& subject, const passes::LiveReference& live) {
  const std::uint32_t line = subject.line(live.user);
  return line ? fmt::format("line {} uses it", line) : "an added instruction uses it";
}

std::string why_not_rewritten(const Subject& subject) {
  if (subject.was_rewritten()) return "";
  if (subject.function.uses_statepoints()) {
    return "The rewrite-statepoints pass did not run, so no call became a statepoint.";
  }
  return fmt::format(R"({} is not marked gc "statepoint-example", so the rewrite leaves it alone.)",
                     subject.name());
}

std::string why_no_safepoints(const Subject& subject) {
  if (subject.focus.block) return "There is no safepoint in this block.";
  if (!subject.was_rewritten()) return why_not_rewritten(subject);
  return fmt::format("{} has no safepoint: it makes no call that may collect.", subject.name());
}

}  // namespace rootwalk::viz
