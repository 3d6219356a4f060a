#include "viz/accounts/terms.h"

#include <cstddef>

namespace rootwalk::viz {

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
    case Statepoint: return {"statepoint", "stored before a safepoint, loaded after it"};
    case Home: return {"home", "the home of a value and its relocations"};
    case Spill: return {"spill", "spilled for want of a register"};
  }
  return {};
}

std::string_view name(ir::Access access) {
  constexpr std::string_view names[] = {"none", "read", "write", "read and write"};
  return names[static_cast<std::size_t>(access)];
}

}  // namespace rootwalk::viz
