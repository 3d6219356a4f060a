// Types. A typed pointer such as `i64 addrspace(1)*` is read as `ptr` in the same address space.

#include <utility>

#include "ir/limits.h"
#include "ir/printer.h"
#include "ir/text/reader.h"

namespace rootwalk::ir {

Reader::Nested::Nested(Reader& reader) : depth_(reader.depth_) {
  if (++depth_ > limits::nesting) {
    fail_at(reader.in_.position(), "nested deeper than the limit of {} levels", limits::nesting);
  }
}

std::string Reader::type_name(TypeId type) const { return print_type(module_, type); }

TypeId Reader::read_type() {
  if (in_type_definition_) {
    if (const TypeId pointer = skip_typed_pointer()) return pointer;
  }
  TypeId type{in_.token().keyword.value};
  if (!in_.accept(WordClass::Type)) type = read_base_type();
  pointee_ = {};
  return in_.at('*') || in_.at('(') || in_.at("addrspace") ? read_type_suffixes(type) : type;
}

TypeId Reader::read_type_suffixes(TypeId type) {
  if (type == types::pointer && in_.at("addrspace")) {
    type = module_.types.pointer(read_address_space());
  }
  while (in_.at('*') || in_.at('(') || in_.at("addrspace")) {
    if (in_.at('(')) {
      type = read_function_type(type);
      continue;
    }
    pointee_ = type;
    type = module_.types.pointer(read_address_space());
    in_.expect('*');
  }
  return type;
}

// Through typed pointers a struct can mention itself, so in a definition the pointee is not read.
// Returns nothing, and stays put, if the next type is not a typed pointer.
TypeId Reader::skip_typed_pointer() {
  const Position start = in_.position();
  TypeId pointer;
  for (in_.skip_group(); in_.at('*') || in_.at('(') || in_.at("addrspace");) {
    pointer = {};
    if (in_.at('(')) {
      in_.skip_group();
      continue;
    }
    const std::uint32_t space = read_address_space();
    if (in_.accept('*')) pointer = module_.types.pointer(space);
  }
  if (!pointer) in_.seek(start);
  return pointer;
}

std::uint32_t Reader::read_address_space() {
  if (!in_.accept("addrspace")) return 0;
  in_.expect('(');
  const std::uint32_t space = in_.expect_unsigned("an address space", (1 << 24) - 1);
  in_.expect(')');
  return space;
}

TypeId Reader::read_base_type() {
  const Nested nested(*this);
  const Token first = in_.token();
  TypeId type;
  if (in_.accept(TokenKind::Local)) {
    type = named_type(first);
  } else if (in_.accept('[')) {
    type = read_sequence_type(false);
  } else if (in_.accept('<')) {
    type = in_.at('{') ? read_struct_type(true) : read_sequence_type(true);
  } else if (in_.at('{')) {
    type = read_struct_type(false);
  } else if (in_.at(TokenKind::Word) && first.text[0] == 'i' && is_numeral(first.text.substr(1))) {
    const std::uint64_t bits = decimal(first.text.substr(1)).value_or(0);
    if (bits == 0 || bits > limits::integer_bits) {
      fail_at(first.position, "unsupported type '{}': integers have 1 to {} bits", first.text,
              limits::integer_bits);
    }
    in_.advance();
    type = module_.types.integer(bits);
  } else {
    in_.fail_expecting("a type");
  }
  if (module_.types[type].depth > limits::nesting) {
    fail_at(first.position, "nested deeper than the limit of {} levels", limits::nesting);
  }
  if (module_.types[type].size >= saturated) fail_at(first.position, "this type is too large");
  return type;
}

TypeId Reader::read_sequence_type(bool is_vector) {
  const Position position = in_.position();
  const std::uint64_t count = is_vector
                                  ? in_.expect_unsigned("a vector's length", limits::vector_lanes)
                                  : in_.expect_unsigned("an array's length");
  in_.expect("x");
  const TypeId element = read_member_type();
  in_.expect(is_vector ? '>' : ']');
  if (!is_vector) return module_.types.array(count, element);
  if (count == 0 || module_.types[element].bits == 0) {
    fail_at(position, "a vector holds one or more integers, floating-point numbers or pointers");
  }
  return module_.types.vector(count, element);
}

TypeId Reader::read_struct_type(bool packed, std::string_view name) {
  std::vector<TypeId> fields;
  in_.expect('{');
  in_.list_until('}', [&] { fields.push_back(read_member_type()); });
  if (packed) in_.expect('>');
  return name.empty() ? module_.types.structure(fields, packed)
                      : module_.types.named_structure(std::string(name), fields, packed);
}

TypeId Reader::read_function_type(TypeId result) {
  const Nested nested(*this);
  if (module_.types[result].kind == TypeKind::Function) {
    fail_at(in_.position(), "a function cannot return a function");
  }
  std::vector<TypeId> parameters;
  bool variadic = false;
  in_.expect('(');
  in_.list_until(')', [&] {
    if (variadic) fail_at(in_.position(), "nothing can follow '...'");
    variadic = in_.accept("...");
    if (!variadic) parameters.push_back(read_value_type());
  });
  return module_.types.function(result, parameters, variadic);
}

// The type of something in memory.
TypeId Reader::read_member_type() {
  const Position position = in_.position();
  const TypeId type = read_type();
  if (!module_.types[type].is_sized && !module_.types[type].is_aggregate()) {
    fail_at(position, "memory cannot hold a '{}'", type_name(type));
  }
  return type;
}

TypeId Reader::read_value_type() {
  const Position position = in_.position();
  const TypeId type = read_type();
  if (type == types::void_type || module_.types[type].kind == TypeKind::Function) {
    fail_at(position, "a value cannot have type '{}'", type_name(type));
  }
  return type;
}

void Reader::read_type_definition() {
  const Token name = in_.expect(TokenKind::Local, "a name");
  if (!in_.accept('=') || !in_.accept("type")) {
    fail_at(name.position, "expected a type definition; an instruction must be inside a function");
  }
  Position& body = type_names_[name].body;
  if (body && body != in_.position()) fail_at(name.position, "%{} is defined twice", name.text);
  body = in_.position();
  named_type(name);
  in_.seek(type_names_[name].end);
}

TypeId Reader::named_type(const Token& name) {
  const std::uint32_t index = type_names_.insert(name);
  if (type_names_[index].type) return type_names_[index].type;
  if (type_names_[index].is_being_read) {
    fail_at(name.position, "the type %{} contains itself", name.text);
  }
  const Position resume = in_.position();
  find_type_definition(name);
  type_names_[index].is_being_read = true;
  in_.seek(type_names_[index].body);
  const bool was_in_definition = std::exchange(in_type_definition_, true);
  const TypeId type = read_type_body(name.text);
  in_type_definition_ = was_in_definition;
  type_names_[index].type = type;
  type_names_[index].end = in_.position();
  in_.seek(resume);
  return type;
}

// Each search goes on from where the last one stopped, so together they read the file once.
void Reader::find_type_definition(const Token& name) {
  if (type_names_[name].body) return;
  for (in_.seek(searched_for_types_); !in_.at(TokenKind::End);) {
    const Token first = in_.token();
    in_.advance();
    if (first.kind != TokenKind::Local || !in_.accept('=') || !in_.accept("type")) continue;
    searched_for_types_ = in_.position();
    if (!type_names_[first].body) type_names_[first].body = in_.position();
    if (first.text == name.text) return;
  }
  fail_at(name.position, "expected a type, but no type is named %{}", name.text);
}

TypeId Reader::read_type_body(std::string_view name) {
  if (in_.accept("opaque")) return module_.types.opaque_structure(std::string(name));
  const Position start = in_.position();
  const bool packed = in_.accept('<');
  if (in_.at('{')) return read_struct_type(packed, name);
  in_.seek(start);
  return read_type();  // Another name for a type that is not a struct.
}

}  // namespace rootwalk::ir
