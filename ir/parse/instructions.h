// Reads one instruction, handing calls on to calls.h.
//
// It checks only what it needs to work out the type of the result; the verifier does the rest.
#pragma once

#include "ir/parse/calls.h"
#include "ir/parse/context.h"

namespace rootwalk::ir {

// Fills in a statement whose name has been read. Returns false for an instruction that is dropped.
bool read_instruction(ParseContext& context, CallReader& calls, Statement& statement);

}  // namespace rootwalk::ir
