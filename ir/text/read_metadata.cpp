// Metadata. Most of it is debug information, which can outweigh the code, so a definition is only
// noted and skipped. The nodes that kept attachments lead to are read when the file ends.

#include "ir/text/reader.h"

namespace rootwalk::ir {

void Reader::read_metadata_definition() {
  const Token name = in_.expect(TokenKind::Metadata, "a name");
  in_.expect('=');
  Position& body = metadata_names_[name].body;
  if (body && is_numeral(name.text)) fail_at(name.position, "!{} is defined twice", name.text);
  body = in_.position();
  skip_metadata();
}

// Passes `!5`, `!{...}`, `!"text"` or `!DIThing(...)`.
void Reader::skip_metadata() {
  in_.accept("distinct");
  if (in_.accept('!')) return in_.skip_group();
  const Token name = in_.expect(TokenKind::Metadata, "metadata");
  if (!is_numeral(name.text) && in_.at('(')) in_.skip_group();
}

// Gives the next node an id, and leaves the reading for later.
MetadataId Reader::want_metadata() {
  const Token mention = in_.token();
  skip_metadata();
  MetadataId in_place;
  const bool is_named = mention.kind == TokenKind::Metadata && is_numeral(mention.text);
  MetadataId& id = is_named ? metadata_names_[mention].id : in_place;
  if (!id) {
    id = module_.metadata.add({});
    wanted_metadata_.push_back({id, mention});
  }
  return id;
}

void Reader::read_attachment(Value& value) {
  const std::string_view name = in_.expect(TokenKind::Metadata, "metadata").text;
  for (const AnnotationKind& kind : annotation_kinds) {
    if (kind.name != name) continue;
    if (!value.annotations) value.annotations = module_.annotations.add({});
    module_.annotations[value.annotations].*kind.field = want_metadata();
    return;
  }
  skip_metadata();
}

void Reader::read_wanted_metadata() {
  // Reading a node may want more.
  for (std::size_t next = 0; next < wanted_metadata_.size();) {
    const auto [id, mention] = wanted_metadata_[next++];
    const bool is_named = mention.kind == TokenKind::Metadata && is_numeral(mention.text);
    const Position body = is_named ? metadata_names_[mention].body : mention.position;
    if (!body) fail_at(mention.position, "!{} is not defined", mention.text);
    in_.seek(body);
    MetadataNode node = read_metadata_node();
    module_.metadata[id] = std::move(node);
  }
}

MetadataNode Reader::read_metadata_node() {
  const Nested nested(*this);
  MetadataNode node{.distinct = in_.accept("distinct")};
  if (!in_.accept('!')) return node;
  in_.expect('{');
  in_.list_until('}', [&] {
    MetadataOperand& operand = node.operands.emplace_back();
    const Position start = in_.position();
    if (in_.at(TokenKind::Metadata)) {
      operand.node = want_metadata();
    } else if (!in_.accept('!')) {
      if (!in_.accept("null")) operand.constant = read_typed_constant();
    } else if (in_.at(TokenKind::String)) {
      operand.string = in_.expect(TokenKind::String, "a string").text;
    } else {
      in_.seek(start);
      operand.node = module_.metadata.add(read_metadata_node());
    }
  });
  return node;
}

}  // namespace rootwalk::ir
