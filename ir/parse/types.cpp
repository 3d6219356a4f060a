// Reads types. A typed pointer such as `i64 addrspace(1)*` is read as `ptr` in the same address
// space.
//
// A named type may be used before it is defined, and its layout is needed at once. So the reader
// goes and finds the definition, reads it, and comes back.

#include <utility>
#include <vector>

#include "ir/input.h"
#include "ir/parse/reader.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

TypeId read_signature(Reader& reader, TypeId result) {
  Lexer& in = reader.in;
  const Lexer::Level level = in.descend();
  if (reader.module.types[result].kind == TypeKind::Function) {
    fail_at(in.position(), "a function cannot return a function");
  }
  std::vector<TypeId> parameters;
  bool variadic = false;
  in.expect('(');
  in.list_until(')', [&] {
    if (variadic) fail_at(in.position(), "nothing can follow '...'");
    variadic = in.accept("...");
    if (!variadic) parameters.push_back(read_value_type(reader));
  });
  return reader.module.types.function(result, parameters, variadic);
}

// What makes a pointer or a function of a type: `addrspace(1)`, `*`, `(i32)`.
TypeId read_suffixes(Reader& reader, TypeId type) {
  Lexer& in = reader.in;
  if (type == types::pointer && in.at("addrspace")) {
    type = reader.module.types.pointer(read_address_space(in));
  }
  while (at_suffix(in)) {
    if (in.at('(')) {
      type = read_signature(reader, type);
      continue;
    }
    reader.types.last_pointee = type;
    type = reader.module.types.pointer(read_address_space(in));
    in.expect('*');
  }
  return type;
}

// Through typed pointers a struct can mention itself, so in a definition the pointee is not read.
// Returns nothing, and stays put, if the next type is not a typed pointer.
TypeId skip_typed_pointer(Reader& reader) {
  Lexer& in = reader.in;
  const Position start = in.position();
  TypeId pointer;
  in.skip_group();
  while (at_suffix(in)) {
    pointer = {};
    if (in.at('(')) {
      in.skip_group();
      continue;
    }
    const std::uint32_t space = read_address_space(in);
    if (in.accept('*')) pointer = reader.module.types.pointer(space);
  }
  if (!pointer) in.seek(start);
  return pointer;
}

TypeId read_integer(Reader& reader) {
  const Token word = reader.in.take(TokenKind::Word);
  const std::uint64_t bits = numeral_value(word.text.substr(1)).value_or(0);
  if (bits == 0 || bits > limits::integer_bits) {
    fail_at(word.position, "unsupported type '{}': integers have 1 to {} bits", word.text,
            limits::integer_bits);
  }
  return reader.module.types.integer(bits);
}

TypeId read_array(Reader& reader) {
  Lexer& in = reader.in;
  const std::uint64_t count = in.expect_unsigned("an array's length");
  in.expect("x");
  const TypeId element = read_memory_type(reader);
  in.expect(']');
  return reader.module.types.array(count, element);
}

TypeId read_vector(Reader& reader) {
  Lexer& in = reader.in;
  const Position position = in.position();
  const std::uint64_t count = in.expect_unsigned("a vector's length", limits::vector_lanes);
  in.expect("x");
  const TypeId lane = read_memory_type(reader);
  in.expect('>');
  if (reader.module.types[lane].holds_x87) fail_at(position, "unsupported vector of 'x86_fp80'");
  if (count == 0 || !reader.module.types[lane].is_scalar()) {
    fail_at(position, "a vector holds one or more integers, floating-point numbers or pointers");
  }
  return reader.module.types.vector(count, lane);
}

TypeId read_struct(Reader& reader, bool packed, std::string_view name = {}) {
  Lexer& in = reader.in;
  std::vector<TypeId> fields;
  in.expect('{');
  in.list_until('}', [&] { fields.push_back(read_memory_type(reader)); });
  if (packed) in.expect('>');
  return name.empty() ? reader.module.types.structure(fields, packed)
                      : reader.module.types.named_structure(std::string(name), fields, packed);
}

// Each search goes on from where the last one stopped, so together they read the file once.
void find_definition(Reader& reader, const Token& name) {
  Lexer& in = reader.in;
  if (reader.types.named[name].body) return;
  in.seek(reader.types.searched);
  while (!in.at(TokenKind::End)) {
    const Token first = in.token();
    in.advance();
    if (first.kind != TokenKind::Local || !in.accept('=') || !in.accept("type")) continue;
    reader.types.searched = in.position();
    if (!reader.types.named[first].body) reader.types.named[first].body = in.position();
    if (first.text == name.text) return;
  }
  fail_at(name.position, "expected a type, but no type is named %{}", name.text);
}

TypeId read_type_body(Reader& reader, std::string_view name) {
  Lexer& in = reader.in;
  if (in.accept("opaque")) return reader.module.types.opaque_structure(std::string(name));
  const Position start = in.position();
  const bool packed = in.accept('<');
  if (in.at('{')) return read_struct(reader, packed, name);
  in.seek(start);
  return read_type(reader);  // Another name for a type that is not a struct.
}

TypeId named_type(Reader& reader, const Token& name) {
  Lexer& in = reader.in;
  NameTable<TypeNames::Named>& named = reader.types.named;
  const std::uint32_t index = named.insert(name);
  if (named[index].type) return named[index].type;
  if (named[index].is_being_read) {
    fail_at(name.position, "the type %{} contains itself", name.text);
  }
  const Position resume = in.position();
  find_definition(reader, name);
  named[index].is_being_read = true;
  in.seek(named[index].body);
  const bool was_in_definition = std::exchange(reader.types.in_definition, true);
  const TypeId type = read_type_body(reader, name.text);
  reader.types.in_definition = was_in_definition;
  named[index].type = type;
  named[index].end = in.position();
  in.seek(resume);
  return type;
}

TypeId read_base_type(Reader& reader) {
  Lexer& in = reader.in;
  const Lexer::Level level = in.descend();
  const Token first = in.token();
  TypeId type;
  if (in.accept(TokenKind::Local)) {
    type = named_type(reader, first);
  } else if (in.accept('[')) {
    type = read_array(reader);
  } else if (in.accept('<')) {
    type = in.at('{') ? read_struct(reader, /*packed=*/true) : read_vector(reader);
  } else if (in.at('{')) {
    type = read_struct(reader, /*packed=*/false);
  } else if (in.at(TokenKind::Word) && first.text[0] == 'i' && is_numeral(first.text.substr(1))) {
    type = read_integer(reader);
  } else if (in.accept("x86_fp80")) {
    type = reader.module.types.x87();
  } else {
    in.fail_expecting("a type");
  }
  if (reader.module.types[type].depth > limits::nesting) {
    fail_at(first.position, "nested deeper than the limit of {} levels", limits::nesting);
  }
  if (reader.module.types[type].size >= saturated) {
    fail_at(first.position, "this type is too large");
  }
  return type;
}

}  // namespace

TypeId read_type(Reader& reader) {
  Lexer& in = reader.in;
  if (reader.types.in_definition) {
    if (const TypeId pointer = skip_typed_pointer(reader)) return pointer;
  }
  const Keyword keyword = in.token().keyword;
  const TypeId type = in.accept(WordClass::Type) ? TypeId{keyword.value} : read_base_type(reader);
  reader.types.last_pointee = {};
  return at_suffix(in) ? read_suffixes(reader, type) : type;
}

TypeId read_memory_type(Reader& reader) {
  Module& module = reader.module;
  const Position position = reader.in.position();
  const TypeId type = read_type(reader);
  if (!module.types[type].is_sized && !module.types[type].is_aggregate()) {
    fail_at(position, "memory cannot hold a '{}'", print_type(module, type));
  }
  return type;
}

TypeId finish_value_type(Reader& reader, Position position, TypeId start) {
  const TypeId type = start ? read_suffixes(reader, start) : read_type(reader);
  if (type == types::void_type || reader.module.types[type].kind == TypeKind::Function) {
    fail_at(position, "a value cannot have type '{}'", print_type(reader.module, type));
  }
  return type;
}

void read_type_definition(Reader& reader) {
  Lexer& in = reader.in;
  const Token name = in.expect(TokenKind::Local, "a name");
  if (!in.accept('=') || !in.accept("type")) {
    fail_at(name.position, "expected a type definition; an instruction must be inside a function");
  }
  Position& body = reader.types.named[name].body;
  if (body && body != in.position()) fail_at(name.position, "%{} is defined twice", name.text);
  body = in.position();
  named_type(reader, name);
  in.seek(reader.types.named[name].end);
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

void require_type(Reader& reader, Position position, TypeId found, TypeId expected) {
  if (!expected || found == expected) return;
  fail_at(position, "expected type '{}', found '{}'", print_type(reader.module, expected),
          print_type(reader.module, found));
}

TypeId with_lanes_of(Types& types, TypeId shape, TypeId lane) {
  return types[shape].kind == TypeKind::Vector ? types.vector(types[shape].count, lane) : lane;
}

}  // namespace rootwalk::ir
