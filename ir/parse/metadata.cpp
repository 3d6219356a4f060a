#include "ir/parse/metadata.h"

#include <string>
#include <string_view>
#include <utility>

#include "ir/fail.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

bool names_node(const Token& token) {
  return token.kind == TokenKind::Metadata && is_numeral(token.text);
}

}  // namespace

void MetadataReader::read_definition() {
  const Token name = in_.expect(TokenKind::Metadata, "a name");
  in_.expect('=');
  Position& body = named_[name].body;
  if (body && is_numeral(name.text)) fail_at(name.position, "!{} is defined twice", name.text);
  body = in_.position();
  skip_node();
}

// Passes `!5`, `!{...}`, `!"text"` or `!DIThing(...)`.
void MetadataReader::skip_node() {
  in_.accept("distinct");
  if (in_.accept('!')) return in_.skip_group();
  const Token name = in_.expect(TokenKind::Metadata, "metadata");
  if (!is_numeral(name.text) && in_.at('(')) in_.skip_group();
}

// Gives the next node an id, and leaves the reading for later.
MetadataId MetadataReader::want_node() {
  const Token mention = in_.token();
  skip_node();
  MetadataId in_place;
  MetadataId& id = names_node(mention) ? named_[mention].id : in_place;
  if (!id) {
    id = module_.metadata.add({});
    wanted_.push_back({id, mention});
  }
  return id;
}

void MetadataReader::read_attachment(Value& value) {
  const std::string_view name = in_.expect(TokenKind::Metadata, "metadata").text;
  for (const AnnotationKind& kind : annotation_kinds) {
    if (kind.name != name) continue;
    if (!value.annotations) value.annotations = module_.annotations.add({});
    module_.annotations[value.annotations].*kind.field = want_node();
    return;
  }
  skip_node();
}

bool MetadataReader::skip_attachment() {
  if (!in_.accept(TokenKind::Metadata)) return false;
  skip_node();
  return true;
}

void MetadataReader::read_wanted_nodes() {
  // Reading a node may want more.
  for (std::size_t next = 0; next < wanted_.size();) {
    const auto [id, mention] = wanted_[next++];
    const Position body = names_node(mention) ? named_[mention].body : mention.position;
    if (!body) fail_at(mention.position, "!{} is not defined", mention.text);
    in_.seek(body);
    MetadataNode node = read_node();
    module_.metadata[id] = std::move(node);
  }
}

MetadataNode MetadataReader::read_node() {
  const Lexer::Level level = in_.descend();
  MetadataNode node{.distinct = in_.accept("distinct")};
  if (!in_.accept('!')) return node;
  in_.expect('{');
  in_.list_until('}', [&] { node.operands.push_back(read_operand()); });
  return node;
}

MetadataOperand MetadataReader::read_operand() {
  if (in_.at(TokenKind::Metadata)) return {.node = want_node()};
  if (in_.accept("null")) return {};
  const Position start = in_.position();
  if (!in_.accept('!')) return {.constant = constants_.read_with_type()};
  if (const Token string = in_.take(TokenKind::String)) return {.string = std::string(string.text)};
  in_.seek(start);
  return {.node = module_.metadata.add(read_node())};
}

}  // namespace rootwalk::ir
