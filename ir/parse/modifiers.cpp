#include "ir/parse/modifiers.h"

#include <bit>
#include <string_view>

#include "ir/fail.h"
#include "ir/limits.h"
#include "ir/spelling.h"

namespace rootwalk::ir {

// A flag only ever permits more, so those that nothing here uses can be dropped.
void read_flags(Lexer& in, Value& value) {
  while (in.at(WordClass::Flag)) {
    const std::string_view flag = in.token().text;
    in.advance();
    if (flag == "nsw") value.no_signed_wrap = true;
    if (flag == "nuw") value.no_unsigned_wrap = true;
    if (flag == "exact") value.exact = true;
    if (flag == "inbounds") value.in_bounds = true;
    if (flag == "disjoint") value.disjoint = true;
    if (flag == "volatile") value.is_volatile = true;
    if (flag == "inrange") in.skip_group();
    // The real ordering comes after the operands.
    if (flag == "atomic") value.ordering = Ordering::Unordered;
  }
}

std::uint32_t read_address_space(Lexer& in) {
  if (!in.accept("addrspace")) return 0;
  in.expect('(');
  constexpr std::uint32_t highest_space = (1 << 24) - 1;
  const Position position = in.position();
  const std::uint32_t space = in.expect_unsigned("an address space", highest_space);
  // LLVM keeps those from 256 up for x86 itself. Of these, only 272 is plain 64-bit memory.
  if (space >= 256 && space != 272) {
    fail_at(position, "unsupported address space {}{}", space,
            space <= 258                   ? ": it is relative to a segment register"
            : space == 270 || space == 271 ? ": its pointers have 32 bits"
                                           : "");
  }
  in.expect(')');
  return space;
}

CallingConvention read_convention(Lexer& in) {
  if (!in.at(TokenKind::Word) || !in.at(WordClass::None)) return CallingConvention::C;
  if (in.accept("fastcc")) return CallingConvention::Fast;
  if (in.accept("tailcc")) return CallingConvention::Tail;
  if (in.accept("coldcc")) return CallingConvention::Cold;
  if (in.accept("ccc") || in.accept("x86_64_sysvcc")) return CallingConvention::C;
  const Token word = in.token();
  if (word.text.starts_with("cc") || word.text.ends_with("cc")) {
    in.advance();
    const std::string_view number = in.at(TokenKind::Number) ? in.token().text : "";
    fail_at(word.position, "unsupported calling convention '{}{}'", word.text, number);
  }
  return CallingConvention::C;
}

Predicate read_predicate(Lexer& in, Opcode opcode) {
  const bool is_floating = opcode == Opcode::FCmp;
  const auto predicate = find_spelling(predicate_names, in.token().text,
                                       is_floating ? Predicate::False : Predicate::Eq);
  if (!predicate || is_floating != (*predicate >= Predicate::False) ||
      !in.accept(TokenKind::Word)) {
    in.fail_expecting(is_floating ? "a condition such as 'olt'" : "a condition such as 'slt'");
  }
  return *predicate;
}

Ordering read_ordering(Lexer& in) {
  if (in.accept("syncscope")) in.skip_group();
  const auto ordering = find_spelling<Ordering>(ordering_names, in.token().text);
  if (!ordering || !in.accept(TokenKind::Word)) {
    in.fail_expecting("an ordering such as 'seq_cst'");
  }
  return *ordering;
}

std::uint32_t read_alignment(Lexer& in) {
  const Position position = in.position();
  const std::uint32_t alignment = in.expect_unsigned("an alignment", limits::frame_bytes);
  if (!std::has_single_bit(alignment)) fail_at(position, "an alignment must be a power of two");
  return alignment;
}

}  // namespace rootwalk::ir
