// A name and a phrase for each verdict that a stage can give, so that pictures, text and JSON all
// use the same ones.
#pragma once

#include <string_view>

#include "pipeline/compilation.h"

namespace rootwalk::viz {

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

}  // namespace rootwalk::viz
