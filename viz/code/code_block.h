// Code, IR or machine, as blocks of lines with the references picked out. Most stages show code in
// some way, and each starts from this.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/function.h"
#include "viz/text/styled_text.h"

namespace rootwalk::viz {

struct CodeLine {
  Text text;
  Look look = Look::Plain;  // Or else Safepoint, Added or Fault.
  ir::ValueId value;        // The instruction, or the one that it was made from.
  std::vector<ir::ValueId> operands;
  std::string remark;                // A few words, for pictures and text.
  std::vector<std::string> reasons;  // Sentences, for text alone.
};

struct CodeBlock {
  struct Exit {
    std::uint32_t target = 0;  // A block's number.
    std::string label;
    bool unwinds = false;
  };
  std::uint32_t number = 0;
  Text heading;
  std::vector<CodeLine> parameters;  // What a machine block has in place of phis.
  std::vector<CodeLine> lines;       // One for each instruction.
  std::vector<Exit> exits;
};

struct LineInBlock {
  const CodeBlock* block = nullptr;
  const CodeLine* code = nullptr;

  std::uint32_t index() const { return static_cast<std::uint32_t>(code - block->lines.data()); }
  bool is_last() const { return code == &block->lines.back(); }
};

// All the blocks' lines in one list, which a picture can cut into pages anywhere.
std::vector<LineInBlock> lines_of(const std::vector<CodeBlock>& blocks);

// The line's value, and then its operands.
std::vector<ir::ValueId> values_of(const CodeLine& line);

}  // namespace rootwalk::viz
