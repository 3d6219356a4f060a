// The names that start with `@`.
//
// A global may be used before it is defined, so it gets its id at the first mention and its details
// at the definition. An intrinsic needs no definition at all.
#pragma once

#include <cstdint>

#include "ir/module.h"
#include "ir/parse/lexer.h"
#include "ir/parse/name_table.h"

namespace rootwalk::ir {

class GlobalScope {
 public:
  GlobalScope(Lexer& in, Module& module) : in_(in), module_(module) {}

  bool contains(const Token& name) const { return names_.find(name) != no_index; }
  GlobalId mention(const Token& name, std::uint32_t address_space);
  GlobalId define(const Token& name, Global global);
  // The intrinsic that a call with this signature goes to.
  GlobalId called_intrinsic(Token name, TypeId signature);

  // For the end of the file.
  void require_all_defined() const;

 private:
  struct Known {
    GlobalId id;
    bool is_defined = false;
    bool is_called = false;  // Of an intrinsic.
  };

  Lexer& in_;
  Module& module_;
  NameTable<Known> names_;
};

}  // namespace rootwalk::ir
