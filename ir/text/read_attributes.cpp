// Attributes of functions, calls, parameters and results. Equal lists are stored once.

#include <bit>

#include "ir/limits.h"
#include "ir/text/reader.h"

namespace rootwalk::ir {
namespace {

Access both(Access a, Access b) {
  return static_cast<Access>(static_cast<unsigned>(a) & static_cast<unsigned>(b));
}

Access either(Access a, Access b) {
  return static_cast<Access>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

void restrict_to(MemoryEffects& effects, MemoryEffects most) {
  effects = {both(effects.arguments, most.arguments), both(effects.inaccessible, most.inaccessible),
             both(effects.other, most.other)};
}

using rootwalk::mix;

std::uint64_t mix(std::uint64_t hash, const Attributes& attributes) {
  const MemoryEffects& memory = attributes.memory;
  for (const Access access : {memory.arguments, memory.inaccessible, memory.other}) {
    hash = std::rotl(hash, 2) ^ static_cast<unsigned>(access);
  }
  hash = mix(hash, std::uint64_t{attributes.flags} << 32 | attributes.pointee.index);
  return mix(hash, std::uint64_t{attributes.alignment} << 32 ^ attributes.dereferenceable);
}

}  // namespace

void Reader::begin_attributes() {
  attributes_.function = attributes_.result = {};
  attributes_.parameters.clear();
  attributes_.groups.clear();
  attributes_.statepoint_id.reset();
  attributes_.patch_bytes.reset();
}

std::uint32_t Reader::read_alignment() {
  const Position position = in_.position();
  const std::uint32_t alignment = in_.expect_unsigned("an alignment", limits::frame_bytes);
  if (!std::has_single_bit(alignment)) fail_at(position, "an alignment must be a power of two");
  return alignment;
}

// Reads one attribute, if one comes next.
bool Reader::read_attribute(Attributes& attributes, bool of_function) {
  const Keyword keyword = in_.token().keyword;
  if (in_.accept(WordClass::Attribute)) {
    const auto attribute = static_cast<Attribute>(keyword.value);
    attributes.add(attribute);
    if (attribute != Attribute::ByVal && attribute != Attribute::StructReturn) return true;
    if (in_.at('(') || !pointee_) {
      in_.expect('(');
      attributes.pointee = read_member_type();
      in_.expect(')');
    } else {
      attributes.pointee = pointee_;
    }
  } else if (in_.accept(WordClass::Ignored)) {
    if (in_.at('(') || in_.accept('=')) in_.skip_group();
  } else if (in_.at(WordClass::Property)) {
    read_property(attributes, of_function);
  } else if (in_.at(TokenKind::String)) {
    read_string_attribute(attributes, of_function ? &attributes_ : nullptr);
  } else {
    return false;
  }
  return true;
}

void Reader::read_property(Attributes& attributes, bool of_function) {
  const std::string_view word = in_.token().text;
  in_.advance();
  if (word == "align") {
    const bool in_brackets = !in_.accept('=') && in_.accept('(');
    attributes.alignment = read_alignment();
    if (in_brackets) in_.expect(')');
  } else if (const auto access = find_spelling<Access>(access_attribute_names, word)) {
    const Access elsewhere = of_function ? *access : Access::ReadWrite;
    restrict_to(attributes.memory, {*access, elsewhere, elsewhere});
  } else if (word.ends_with("memonly")) {
    restrict_to(
        attributes.memory,
        {word.ends_with("argmemonly") ? Access::ReadWrite : Access::None,
         word.starts_with("inaccessible") ? Access::ReadWrite : Access::None, Access::None});
  } else {
    in_.expect('(');
    if (word == "memory") {
      restrict_to(attributes.memory, read_memory_effects());
    } else if (word == "dereferenceable") {
      attributes.dereferenceable = in_.expect_unsigned("a number of bytes");
    } else if (word == "elementtype") {
      element_type_ = read_type();
    } else {  // captures
      if (in_.accept("none") && in_.at(')')) attributes.add(Attribute::NoCapture);
      while (!in_.at(')')) in_.skip_group();
    }
    in_.expect(')');
  }
}

MemoryEffects Reader::read_memory_effects() {
  MemoryEffects effects{Access::None, Access::None, Access::None};
  do {
    const std::string_view place =
        in_.at(TokenKind::Label) ? in_.expect(TokenKind::Label, "a kind of memory").text : "";
    const auto access = find_spelling<Access>(access_names, in_.token().text);
    if (!access) in_.fail_expecting("'none', 'read', 'write' or 'readwrite'");
    in_.advance();
    if (place.empty()) {
      effects = {*access, *access, *access};
    } else if (place == "argmem") {
      effects.arguments = *access;
    } else if (place == "inaccessiblemem") {
      effects.inaccessible = *access;
    } else {
      effects.other = either(effects.other, *access);
    }
  } while (in_.accept(','));
  return effects;
}

// Like LLVM, ignores a statepoint's id or size that is not a decimal number.
void Reader::read_string_attribute(Attributes& attributes, AttributeList* list) {
  const Token key = in_.expect(TokenKind::String, "an attribute");
  const std::string_view value =
      in_.accept('=') ? in_.expect(TokenKind::String, "the attribute's value").text : "";
  if (!list) return;
  if (key.text == "gc-leaf-function") {
    attributes.add(Attribute::GcLeaf);
  } else if (key.text == "deopt-lowering") {
    attributes.add(value == "live-in" ? Attribute::DeoptLiveIn : Attribute::DeoptLiveThrough);
  } else if (key.text == "statepoint-id") {
    list->statepoint_id = decimal(value);
  } else if (key.text == "statepoint-num-patch-bytes" && is_numeral(value)) {
    const std::uint64_t bytes = decimal(value).value_or(UINT64_MAX);
    if (bytes > limits::sled_bytes) {
      fail_at(key.position, "a sled of {} patch bytes is over the limit of {}", value,
              limits::sled_bytes);
    }
    list->patch_bytes = bytes;
  }
}

Attributes Reader::read_value_attributes() {
  Attributes attributes;
  while (read_attribute(attributes, false)) continue;
  return attributes;
}

void Reader::read_parameter_attributes(std::size_t index) {
  if (in_.at(TokenKind::Local) || in_.at(TokenKind::Number)) return;
  const Attributes attributes = read_value_attributes();
  if (attributes == Attributes{}) return;
  attributes_.parameters.resize(index);
  attributes_.parameters.push_back(attributes);
}

bool Reader::read_function_attribute() {
  if (!in_.at(TokenKind::Hash)) return read_attribute(attributes_.function, true);
  const std::optional<std::uint64_t> group = decimal(in_.token().text);
  if (!group) return false;  // A debug record.
  attributes_.groups.push_back(*group);
  in_.advance();
  return true;
}

AttributeListId Reader::finish_attributes() {
  const WrittenAttributes& list = attributes_;
  if (list == attribute_lists_[no_attributes]) return no_attributes;
  std::uint64_t hash = mix(list.statepoint_id.value_or(0), list.function);
  hash = mix(mix(hash, list.result), list.patch_bytes.value_or(0));
  for (const Attributes& parameter : list.parameters) hash = mix(hash, parameter);
  for (const std::uint32_t group : list.groups) hash = mix(hash, group);
  AttributeListId& known = lists_by_hash_[hash];
  // Two lists with one hash only cost a duplicate.
  if (!known || attribute_lists_[known] != list) known = attribute_lists_.add(list);
  return known;
}

void Reader::read_attribute_group() {
  const std::optional<std::uint64_t> group = decimal(in_.token().text);
  if (!group || !in_.accept(TokenKind::Hash)) in_.fail_expecting("a group number such as '#0'");
  in_.expect('=');
  in_.expect('{');
  begin_attributes();
  while (read_attribute(attributes_.function, true)) continue;
  if (!in_.accept('}')) in_.fail_expecting("an attribute or '}'");
  attribute_groups_[*group] = static_cast<const AttributeList&>(attributes_);
}

// As in LLVM, a group that is never defined is empty.
void Reader::merge_attribute_groups() {
  module_.attribute_lists.clear();
  for (WrittenAttributes& list : attribute_lists_) {
    for (const std::uint32_t number : list.groups) {
      const AttributeList& group = attribute_groups_[number];
      list.function.flags |= group.function.flags;
      restrict_to(list.function.memory, group.function.memory);
      if (group.statepoint_id) list.statepoint_id = group.statepoint_id;
      if (group.patch_bytes) list.patch_bytes = group.patch_bytes;
    }
    module_.attribute_lists.add(std::move(static_cast<AttributeList&>(list)));
  }
}

}  // namespace rootwalk::ir
