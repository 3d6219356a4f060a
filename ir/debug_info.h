// What the IR's debug information says of the program that it was compiled from: the line of each
// instruction, and the variable that each value belongs to.
//
//     %p = alloca ptr addrspace(1)
//       #dbg_declare(ptr %p, !5, !DIExpression(), !6)    %p is where the variable !5 is kept
//     call void @rw_collect(), !dbg !7                   this call was written at !7
//     !5 = !DILocalVariable(name: "cursor", ...)
//     !7 = !DILocation(line: 22, column: 5, scope: !8)
//
// Every value and every message has a position in the IR's text already. So this is a map from
// those positions, and no stage has to carry anything more. It is read from the text by a pass of
// its own, which knows little of the syntax. That way even an instruction that the parser refuses
// has its source line, though the nodes that give it come at the end of the file.
//
// Debug information never changes what a program means. What is malformed is taken to be missing.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/containers.h"
#include "ir/diagnostic.h"

namespace rootwalk {

using FileId = Id<struct FileTag>;
using ScopeId = Id<struct ScopeTag>;
using VariableId = Id<struct VariableTag>;
using SourceTypeId = Id<struct SourceTypeTag>;

struct SourceLine {
  FileId file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;  // 0 if it isn't given.
  ScopeId scope;

  explicit operator bool() const { return file && line != 0; }
};

class DebugInfo {
 public:
  struct File {
    std::string name;       // As the front end was given it: `src/tree.c`.
    std::string directory;  // What a relative name starts from.
    std::string md5;        // In hexadecimal. May be empty.
    std::optional<std::string> embedded_text;
  };

  // A function, or a block in one. A function that was inlined twice has two sets of scopes.
  struct Scope {
    ScopeId parent;    // Absent for a function.
    ScopeId caller;    // For an inlined function, the scope that had the call.
    std::string name;  // A function's.
  };

  // As much of a type as it takes to name a member.
  struct Type {
    struct Member {
      std::string name;
      std::uint64_t offset = 0;  // In bytes.
      SourceTypeId type;
    };
    std::vector<Member> members;         // A struct's.
    std::vector<std::uint64_t> strides;  // An array's, one for each dimension.
    SourceTypeId inner;                  // An array's element, or what a typedef stands for.
  };

  struct Variable {
    std::string name;
    SourceLine declared;
    SourceTypeId type;
  };

  // A debug record, or the call of `llvm.dbg.*` that older versions of LLVM write for one.
  struct Record {
    Position position;
    bool is_address = false;  // The operand is where the variable is kept, and not its value.
    std::string operand;      // Without its `%`. Empty for a constant or an expression.
    VariablePart variable;
  };

  explicit DebugInfo(const Source& ir);

  bool empty() const { return statements_.empty(); }

  // Of the instruction, or the `define`, that has this position. May be absent.
  SourceLine line_at(Position position) const;
  std::string brief(SourceLine line) const;  // `tree.c:20`
  std::string full(SourceLine line) const;   // `src/tree.c:20:5`

  // The file as it was compiled. Null if it can't be read, or has changed since.
  const Source* text_of(FileId file) const;

  std::string name_of(VariablePart part) const;  // `cursor`, `pair.left`, `items[2]`

  Table<FileId, File> files;
  Table<ScopeId, Scope> scopes;
  Table<SourceTypeId, Type> types;
  Table<VariableId, Variable> variables;
  std::vector<Record> records;  // In the order of their positions.

 private:
  friend class DebugInfoReader;

  // Each lasts until the next begins.
  struct Statement {
    Position position;
    SourceLine line;
  };

  const Source& ir_;
  std::vector<Statement> statements_;
  mutable std::map<FileId, std::unique_ptr<Source>> texts_;
};

}  // namespace rootwalk
