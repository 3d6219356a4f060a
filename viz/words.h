// The stages' verdicts in words, so that pictures, text and JSON use the same ones.
#pragma once

#include <string>
#include <string_view>

#include "viz/subject.h"

namespace rootwalk::viz {

struct Words {
  std::string_view name;    // Short, and fixed: JSON uses it.
  std::string_view phrase;  // For a sentence.
};

Words words(passes::CallKind kind);
Words words(passes::BaseReason reason);
Words words(passes::RootReason reason);
Words words(steps::BaseLevel level);
Words words(steps::RecordKind kind);
Words words(isel::SlotPolicy policy);
Words words(isel::Placement placement);
Words words(isel::StoreReason reason);
Words words(isel::DagPicture::EdgeKind kind);
Words words(machine::SlotKind kind);

std::string name(machine::VirtualId value);                         // `v3`
std::string name(machine::SlotId slot);                             // `slot2`
std::string name(machine::BlockId block);                           // `bb1`
std::string name(machine::FrameAddress address);                    // `rsp+8`
std::string name(const emit::LocationAccount& entry);               // `[rsp+8]`, `rbx`, `42`
std::string slot_name(const Subject& subject, std::uint32_t slot);  // Takes a policy's number.

std::string explain(const passes::CallAccount& call);  // `a safepoint, because ...`
std::string explain(const Subject& subject, const isel::PlacedValue& value);  // `is in slot2: ...`
std::string explain(const Subject& subject, const passes::BaseAccount& base);
std::string explain(const Subject& subject, const passes::LiveReference& live);

// Why a stage has nothing to show of the function; empty if it has something.
std::string why_not_rewritten(const Subject& subject);
std::string why_no_safepoints(const Subject& subject);

}  // namespace rootwalk::viz
