// The intrinsics that are read as plain instructions, so that no later stage need know of them.
#pragma once

#include <string_view>

#include "ir/parse/context.h"
#include "ir/parse/written_call.h"

namespace rootwalk::ir {

bool has_expansion(std::string_view intrinsic);

// The statement becomes the last of the instructions, and any others are added before it.
void expand_intrinsic(ParseContext& context, std::string_view intrinsic, const WrittenCall& written,
                      Statement& statement);

}  // namespace rootwalk::ir
