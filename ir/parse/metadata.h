// Reads metadata.
//
// Most of it is debug information, which can outweigh the code, so a definition is only noted and
// skipped. The few nodes that instructions turn out to *want* are read when the file ends.
#pragma once

#include <vector>

#include "ir/module.h"
#include "ir/parse/constants.h"
#include "ir/parse/lexer.h"
#include "ir/parse/name_table.h"

namespace rootwalk::ir {

class MetadataReader {
 public:
  MetadataReader(Lexer& in, Module& module, ConstantReader& constants)
      : in_(in), module_(module), constants_(constants) {}

  void read_definition();              // `!5 = ...`
  void read_attachment(Value& value);  // `!tbaa !5`
  bool skip_attachment();              // Likewise, if one comes next, where nothing keeps it.

  // For the end of the file.
  void read_wanted_nodes();

 private:
  struct NamedNode {
    MetadataId id;
    Position body;
  };
  struct WantedNode {
    MetadataId id;
    Token mention;  // `!5`, or the start of a node that is written in place.
  };

  void skip_node();
  MetadataId want_node();
  MetadataNode read_node();
  MetadataOperand read_operand();

  Lexer& in_;
  Module& module_;
  ConstantReader& constants_;
  NameTable<NamedNode> named_;
  std::vector<WantedNode> wanted_;
};

}  // namespace rootwalk::ir
