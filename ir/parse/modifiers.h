// The few words that modify an instruction, a type or a global: `nsw`, `slt`, `addrspace(1)`.
// They refer to nothing else in the file, so reading one takes only the lexer.
#pragma once

#include <cstdint>

#include "ir/function.h"
#include "ir/parse/lexer.h"

namespace rootwalk::ir {

// Each of these may be absent.
void read_flags(Lexer& in, Value& value);
std::uint32_t read_address_space(Lexer& in);
CallingConvention read_convention(Lexer& in);

Predicate read_predicate(Lexer& in, Opcode opcode);
Ordering read_ordering(Lexer& in);
std::uint32_t read_alignment(Lexer& in);  // The number after `align`.

}  // namespace rootwalk::ir
