// Code, IR or machine, as blocks of lines with the references picked out. Most stages show code in
// some way, and each starts from this.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "viz/drawing.h"
#include "viz/grid.h"
#include "viz/listing.h"
#include "viz/subject.h"

namespace rootwalk::viz {

struct CodeLine {
  Text text;
  Look look = Look::Plain;  // Safepoint, Added or Fault.
  ir::ValueId value;
  std::vector<ir::ValueId> operands;
  std::string remark;                // A few words, for pictures and text.
  std::vector<std::string> reasons;  // Sentences, for text alone.
};

struct CodeBlock {
  struct Exit {
    std::uint32_t target = 0;
    std::string label;
    bool unwinds = false;
  };
  std::uint32_t number = 0;
  Text heading;
  std::vector<CodeLine> parameters;  // What a machine block has in place of phis.
  std::vector<CodeLine> lines;       // One for each instruction.
  std::vector<Exit> exits;
};

// Gives each of the names in a line of code its look.
using LooksByName = std::map<std::string, Look, std::less<>>;
Text highlight(std::string_view text, const LooksByName& looks);

// Prints one snapshot of the subject's IR.
class IrPrinter {
 public:
  IrPrinter(const Subject& subject, const ir::Function& function);

  CodeLine line(ir::ValueId value) const;
  std::vector<CodeBlock> blocks() const;  // Those in focus.
  CodeLine header() const;

 private:
  const Subject& subject_;
  const ir::Function& function_;
  ir::FunctionPrinter printer_;
  Table<ir::ValueId, ir::ValueId> statepoints_;  // Of tokens.
};

CodeLine machine_line(const Subject& subject, const machine::Function& function,
                      machine::BlockId block, const machine::Instruction& instruction);
Text machine_heading(const Subject& subject, const machine::Function& function,
                     machine::BlockId block);
CodeBlock machine_block(const Subject& subject, const machine::Function& function,
                        machine::BlockId block);
std::vector<CodeBlock> machine_blocks(const Subject& subject, const machine::Function& function);

// A line and the block that it is in.
struct Place {
  const CodeBlock* block = nullptr;
  const CodeLine* line = nullptr;

  std::uint32_t index() const { return static_cast<std::uint32_t>(line - block->lines.data()); }
  bool is_last() const { return line == &block->lines.back(); }
};
std::vector<Place> places_of(const std::vector<CodeBlock>& blocks);

// The first cells of a line's row: its source line, its mark and its text.
inline constexpr std::uint32_t code_columns = 3;
Row row_of(const Subject& subject, const CodeLine& line, std::uint32_t length, std::uint32_t count);
Cell heading_of(const Place& first);  // The block's, as wide as those cells.

// A chart has a row for each line of code, and goes on to the right with a cell for each bar.
template <class Bars, class CellOf>
void add_chart_row(Grid& chart, Row row, Bars& bars, const CellOf& cell_of) {
  const Cell between = gap(4).filled(row.front().fill);
  for (auto& bar : bars) row.insert(row.end(), {between, cell_of(bar)});
  chart.rows.push_back(std::move(row));
}

inline constexpr std::string_view no_such_block = "The block does not exist at this stage.";

// The control flow graph. `header` goes above the entry block.
void draw_code(const Subject& subject, const std::vector<CodeBlock>& blocks, Drawing& drawing,
               const CodeLine* header = nullptr);
void list_code(const std::vector<CodeBlock>& blocks, Listing& listing);
std::vector<ir::ValueId> values_of(const CodeLine& line);

}  // namespace rootwalk::viz
