// The words for what the stages decided, and for the things that they made.
//
// One fact is shown in many places. That a value needs no store at a safepoint appears in the
// `slots` listing, in its JSON, in the value's story and in the explorer's walkthrough. All of them
// take their words from here, so a reader meets the same ones each time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "target/x64/frame.h"
#include "target/x64/instructions.h"
#include "viz/shown_function.h"

namespace rootwalk::viz {

// What one verdict of a stage is called.
struct Term {
  std::string_view name;    // Short. It is part of the JSON, so it must not change.
  std::string_view phrase;  // For a sentence.
};

Term term(passes::CallKind kind);
Term term(passes::BaseReason reason);
Term term(passes::RootReason reason);
Term term(steps::BaseLevel level);
Term term(steps::RecordKind kind);
Term term(isel::SlotPolicy policy);
Term term(isel::Placement placement);
Term term(isel::StoreReason reason);
Term term(isel::DagPicture::EdgeKind kind);
Term term(machine::SlotKind kind);

std::string_view name(ir::Access access);  // `read`, `read and write`

// ---- Decisions with their reasons, as parts of sentences ----

bool is_safepoint(const passes::CallAccount& call);

// `a safepoint, because ...`
std::string explain(const passes::CallAccount& call);
// `line 14 uses it`
std::string explain(const ShownFunction& shown, const passes::LiveReference& live);
// `derived from %obj`
std::string explain(const ShownFunction& shown, const passes::BaseAccount& base);
// `is in slot2: stored, because ...`
std::string explain(const ShownFunction& shown, const isel::PlacedValue& value);
// `%inside, base %b`
std::string explain(const ShownFunction& shown, const passes::LaneContent& content,
                    ir::ValueId base_of_from);

// What to say first if a sabotage or a learner's answer had a part in the function; or else "".
std::string_view caveat(const ShownFunction& shown);

// ---- Why a stage has nothing to show, since an empty picture would look like a bug ----

inline constexpr std::string_view no_such_block = "The block does not exist at this stage.";
inline constexpr std::string_view no_references = "There are no references here.";

std::string why_not_rewritten(const ShownFunction& shown);
std::string why_no_safepoints(const ShownFunction& shown);

// ---- Registers, slots, blocks and locations ----
//
// A place in the frame is spelled as a stack map location, so `[rsp+8]` reads the same in the
// assembly, in a record and in the runtime's reports.

using machine::name;
std::string name(const emit::LocationAccount& account);  // `[rsp+8]`, `rbx`, `42`
std::string name(machine::FrameAddress address);         // `rsp+8`

// The memory at an offset in a slot, or where a virtual register is kept in its slot: `[rsp+8]`.
// The frame must have been laid out.
std::string slot_place(const machine::Frame& frame, machine::SlotId slot, std::int64_t offset);
std::string slot_place(const machine::Frame& frame, const machine::Virtual& value);

// Takes the number that a slot policy gives the slot.
std::string slot_name(const ShownFunction& shown, std::uint32_t slot);

// Selection plans with every slot policy, not only the one in use, so that they can be compared.
inline const isel::SlotsAccount& plan_of(const ShownFunction& shown, isel::SlotPolicy policy) {
  return shown.compiled.selection.slots[static_cast<std::size_t>(policy)];
}

inline constexpr std::string_view store_made_mark = "▼";
inline constexpr std::string_view store_saved_mark = "=";

inline std::string_view store_mark(const isel::PlacedValue& value) {
  return isel::is_stored(value.reason) ? store_made_mark : store_saved_mark;
}

}  // namespace rootwalk::viz
