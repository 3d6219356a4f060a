#include "ir/parse/body.h"

#include "ir/fail.h"
#include "ir/parse/instructions.h"

namespace rootwalk::ir {

void BodyReader::read() {
  in_.expect('{');
  do {
    read_block();
  } while (!in_.accept('}'));
  builder_.complete();
  statepoints_.match_projections();
  builder_.add_to_module();
}

void BodyReader::read_block() {
  const Position position = in_.position();
  const BlockId id = builder_.define_block(in_.take(TokenKind::Label), position);
  bool has_ended = false;
  while (!has_ended) {
    if (in_.at('}') || in_.at(TokenKind::Label)) {
      fail_at(in_.position(), "block %{} does not end in a terminator such as 'br' or 'ret'",
              context_.module.names[builder_.function().blocks[id].name]);
    }
    has_ended = read_statement();
  }
}

// Returns whether the statement ends its block.
bool BodyReader::read_statement() {
  if (in_.at(TokenKind::Hash) && in_.token().text.starts_with("dbg_")) {  // A debug record.
    in_.advance();
    in_.skip_group();
    return false;
  }
  statement_.value = {.position = in_.position()};
  statement_.operands.clear();
  statement_.targets.clear();
  statement_.name = in_.take(TokenKind::Local);
  if (statement_.name) in_.expect('=');
  if (!read_instruction(context_, calls_, statement_)) return false;
  builder_.define_value(statement_);
  return statement_.value.is_terminator();
}

}  // namespace rootwalk::ir
