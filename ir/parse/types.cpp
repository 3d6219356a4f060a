#include "ir/parse/types.h"

#include <utility>
#include <vector>

#include "ir/fail.h"
#include "ir/limits.h"
#include "ir/parse/modifiers.h"
#include "ir/printer.h"
#include "ir/spelling.h"

namespace rootwalk::ir {

std::string TypeReader::name(TypeId type) const { return print_type(module_, type); }

void TypeReader::require(Position position, TypeId found, TypeId expected) const {
  if (!expected || found == expected) return;
  fail_at(position, "expected type '{}', found '{}'", name(expected), name(found));
}

TypeId TypeReader::read() {
  if (in_definition_) {
    if (const TypeId pointer = skip_typed_pointer()) return pointer;
  }
  const Keyword keyword = in_.token().keyword;
  const TypeId type = in_.accept(WordClass::Type) ? TypeId{keyword.value} : read_base_type();
  pointee_ = {};
  return at_suffix() ? read_suffixes(type) : type;
}

TypeId TypeReader::read_suffixes(TypeId type) {
  if (type == types::pointer && in_.at("addrspace")) {
    type = module_.types.pointer(read_address_space(in_));
  }
  while (at_suffix()) {
    if (in_.at('(')) {
      type = read_signature(type);
      continue;
    }
    pointee_ = type;
    type = module_.types.pointer(read_address_space(in_));
    in_.expect('*');
  }
  return type;
}

// Through typed pointers a struct can mention itself, so in a definition the pointee is not read.
// Returns nothing, and stays put, if the next type is not a typed pointer.
TypeId TypeReader::skip_typed_pointer() {
  const Position start = in_.position();
  TypeId pointer;
  in_.skip_group();
  while (at_suffix()) {
    pointer = {};
    if (in_.at('(')) {
      in_.skip_group();
      continue;
    }
    const std::uint32_t space = read_address_space(in_);
    if (in_.accept('*')) pointer = module_.types.pointer(space);
  }
  if (!pointer) in_.seek(start);
  return pointer;
}

TypeId TypeReader::read_base_type() {
  const Lexer::Level level = in_.descend();
  const Token first = in_.token();
  TypeId type;
  if (in_.accept(TokenKind::Local)) {
    type = named_type(first);
  } else if (in_.accept('[')) {
    type = read_array();
  } else if (in_.accept('<')) {
    type = in_.at('{') ? read_struct(/*packed=*/true) : read_vector();
  } else if (in_.at('{')) {
    type = read_struct(/*packed=*/false);
  } else if (in_.at(TokenKind::Word) && first.text[0] == 'i' && is_numeral(first.text.substr(1))) {
    type = read_integer();
  } else {
    in_.fail_expecting("a type");
  }
  if (module_.types[type].depth > limits::nesting) {
    fail_at(first.position, "nested deeper than the limit of {} levels", limits::nesting);
  }
  if (module_.types[type].size >= saturated) fail_at(first.position, "this type is too large");
  return type;
}

TypeId TypeReader::read_integer() {
  const Token word = in_.take(TokenKind::Word);
  const std::uint64_t bits = numeral_value(word.text.substr(1)).value_or(0);
  if (bits == 0 || bits > limits::integer_bits) {
    fail_at(word.position, "unsupported type '{}': integers have 1 to {} bits", word.text,
            limits::integer_bits);
  }
  return module_.types.integer(bits);
}

TypeId TypeReader::read_array() {
  const std::uint64_t count = in_.expect_unsigned("an array's length");
  in_.expect("x");
  const TypeId element = read_for_memory();
  in_.expect(']');
  return module_.types.array(count, element);
}

TypeId TypeReader::read_vector() {
  const Position position = in_.position();
  const std::uint64_t count = in_.expect_unsigned("a vector's length", limits::vector_lanes);
  in_.expect("x");
  const TypeId lane = read_for_memory();
  in_.expect('>');
  if (count == 0 || !module_.types[lane].is_scalar()) {
    fail_at(position, "a vector holds one or more integers, floating-point numbers or pointers");
  }
  return module_.types.vector(count, lane);
}

TypeId TypeReader::read_struct(bool packed, std::string_view name) {
  std::vector<TypeId> fields;
  in_.expect('{');
  in_.list_until('}', [&] { fields.push_back(read_for_memory()); });
  if (packed) in_.expect('>');
  return name.empty() ? module_.types.structure(fields, packed)
                      : module_.types.named_structure(std::string(name), fields, packed);
}

TypeId TypeReader::read_signature(TypeId result) {
  const Lexer::Level level = in_.descend();
  if (module_.types[result].kind == TypeKind::Function) {
    fail_at(in_.position(), "a function cannot return a function");
  }
  std::vector<TypeId> parameters;
  bool variadic = false;
  in_.expect('(');
  in_.list_until(')', [&] {
    if (variadic) fail_at(in_.position(), "nothing can follow '...'");
    variadic = in_.accept("...");
    if (!variadic) parameters.push_back(read_for_value());
  });
  return module_.types.function(result, parameters, variadic);
}

TypeId TypeReader::read_for_memory() {
  const Position position = in_.position();
  const TypeId type = read();
  if (!module_.types[type].is_sized && !module_.types[type].is_aggregate()) {
    fail_at(position, "memory cannot hold a '{}'", name(type));
  }
  return type;
}

TypeId TypeReader::read_for_value() {
  const Position position = in_.position();
  const TypeId type = read();
  if (type == types::void_type || module_.types[type].kind == TypeKind::Function) {
    fail_at(position, "a value cannot have type '{}'", name(type));
  }
  return type;
}

void TypeReader::read_definition() {
  const Token name = in_.expect(TokenKind::Local, "a name");
  if (!in_.accept('=') || !in_.accept("type")) {
    fail_at(name.position, "expected a type definition; an instruction must be inside a function");
  }
  Position& body = named_[name].body;
  if (body && body != in_.position()) fail_at(name.position, "%{} is defined twice", name.text);
  body = in_.position();
  named_type(name);
  in_.seek(named_[name].end);
}

TypeId TypeReader::named_type(const Token& name) {
  const std::uint32_t index = named_.insert(name);
  if (named_[index].type) return named_[index].type;
  if (named_[index].is_being_read) {
    fail_at(name.position, "the type %{} contains itself", name.text);
  }
  const Position resume = in_.position();
  find_definition(name);
  named_[index].is_being_read = true;
  in_.seek(named_[index].body);
  const bool was_in_definition = std::exchange(in_definition_, true);
  const TypeId type = read_body(name.text);
  in_definition_ = was_in_definition;
  named_[index].type = type;
  named_[index].end = in_.position();
  in_.seek(resume);
  return type;
}

// Each search goes on from where the last one stopped, so together they read the file once.
void TypeReader::find_definition(const Token& name) {
  if (named_[name].body) return;
  in_.seek(searched_);
  while (!in_.at(TokenKind::End)) {
    const Token first = in_.token();
    in_.advance();
    if (first.kind != TokenKind::Local || !in_.accept('=') || !in_.accept("type")) continue;
    searched_ = in_.position();
    if (!named_[first].body) named_[first].body = in_.position();
    if (first.text == name.text) return;
  }
  fail_at(name.position, "expected a type, but no type is named %{}", name.text);
}

TypeId TypeReader::read_body(std::string_view name) {
  if (in_.accept("opaque")) return module_.types.opaque_structure(std::string(name));
  const Position start = in_.position();
  const bool packed = in_.accept('<');
  if (in_.at('{')) return read_struct(packed, name);
  in_.seek(start);
  return read();  // Another name for a type that is not a struct.
}

TypeId with_lanes_of(Types& types, TypeId shape, TypeId lane) {
  return types[shape].kind == TypeKind::Vector ? types.vector(types[shape].count, lane) : lane;
}

}  // namespace rootwalk::ir
