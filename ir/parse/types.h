// Reads types. A typed pointer such as `i64 addrspace(1)*` is `ptr` in the same address space.
//
// A named type may be used before it is defined, and its layout is needed at once. So the reader
// goes and finds the definition, reads it, and comes back.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"
#include "ir/parse/lexer.h"
#include "ir/parse/name_table.h"

namespace rootwalk::ir {

class TypeReader {
 public:
  TypeReader(Lexer& in, Module& module) : in_(in), module_(module) {}

  TypeId read();
  TypeId read_for_memory();  // One that memory can hold.
  TypeId read_for_value();   // One that a value can have.
  // If the last type read was a typed pointer, what it points to.
  TypeId last_pointee() const { return pointee_; }

  void read_definition();  // `%name = type ...`

  // For messages.
  std::string name(TypeId type) const;
  // Throws unless `found` is `expected`, or nothing is expected.
  void require(Position position, TypeId found, TypeId expected) const;

 private:
  struct NamedType {
    TypeId type;
    Position body;
    Position end;
    bool is_being_read = false;
  };

  bool at_suffix() const { return in_.at('*') || in_.at('(') || in_.at("addrspace"); }
  TypeId read_suffixes(TypeId type);
  TypeId skip_typed_pointer();
  TypeId read_base_type();
  TypeId read_integer();
  TypeId read_array();
  TypeId read_vector();
  TypeId read_struct(bool packed, std::string_view name = {});
  TypeId read_signature(TypeId result);
  TypeId named_type(const Token& name);
  void find_definition(const Token& name);
  TypeId read_body(std::string_view name);

  Lexer& in_;
  Module& module_;
  NameTable<NamedType> named_;
  Position searched_{0};  // Every type defined before this is in `named_`.
  bool in_definition_ = false;
  TypeId pointee_;
};

// A vector of `lane` as long as `shape`, if that is a vector; otherwise `lane` itself.
TypeId with_lanes_of(Types& types, TypeId shape, TypeId lane);

}  // namespace rootwalk::ir
