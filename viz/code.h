// Code, IR or machine, as blocks of lines with the references picked out.
//
// Most stages show code in some way. Each first gets it as CodeBlocks, perhaps writes remarks on
// the lines, and then shows the blocks in one of three forms: as a listing; as a control flow
// graph, with a box for each block; or as a *chart*, which has a row for each line and *bars* that
// run down beside the code:
//
//                                 ● %obj
//     %obj = call @rw_alloc()     defined
//     call @rw_collect()          root
//     %x = load i64, %obj         used
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/printer.h"
#include "passes/basics/queries.h"
#include "viz/render.h"

namespace rootwalk::viz {

struct CodeLine {
  Text text;
  Look look = Look::Plain;  // Or else Safepoint, Added or Fault, for the whole line.
  ir::ValueId value;        // The instruction, or the one that it was made from.
  std::vector<ir::ValueId> operands;
  std::string remark;                // A few words, for pictures and text.
  std::vector<std::string> reasons;  // Sentences, for text alone.
};

struct CodeBlock {
  struct Exit {
    std::uint32_t target = 0;  // A block's number.
    std::string_view label;    // `true`, `unwinds`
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

// The lines of one snapshot of the shown function's IR.
class IrCode {
 public:
  IrCode(const ShownFunction& shown, const ir::Function& function);

  CodeLine line(ir::ValueId value) const;
  std::vector<CodeBlock> blocks() const;  // Those in focus.
  CodeLine header() const;                // `define ...`

 private:
  const ShownFunction& shown_;
  const ir::Function& function_;
  ir::FunctionPrinter printer_;
  passes::RelocatedPairs pairs_;
};

// ---- The lines of machine code, before allocation or after it ----

// `bb1(v3) from %loop`
Text machine_heading(const ShownFunction& shown, const machine::Function& function,
                     machine::BlockId block);

// In a block, a call's line also says what its record will hold.
CodeBlock machine_block(const ShownFunction& shown, const machine::Function& function,
                        machine::BlockId block);
std::vector<CodeBlock> machine_blocks(const ShownFunction& shown,  // Those in focus.
                                      const machine::Function& function);

// The instruction that was encoded there, as assembly.
CodeLine assembly_line(const ShownFunction& shown, const emit::EncodedInstruction& encoded);

// ---- Listings and flow graphs ----

// `header` goes above the entry block.
void draw_flow_graph(const ShownFunction& shown, const std::vector<CodeBlock>& blocks,
                     Drawing& drawing, const CodeLine* header = nullptr);

void list_code(const ShownFunction& shown, const std::vector<CodeBlock>& blocks, Listing& listing);

// The text, with a comment of the remark and of the value's line in the user's own source.
std::string with_source_line(const ShownFunction& shown, std::string_view text, ir::ValueId value,
                             std::string remark = "");

// ---- Charts ----

// The cells of a line of code: its line numbers, its mark, and its text, in at most `line_count`
// lines of `line_length` characters.
inline constexpr std::uint32_t code_columns = 3;
Row row_of(const ShownFunction& shown, const CodeLine& line, std::uint32_t line_length,
           std::uint32_t line_count);

void add_line_key(const ShownFunction& shown, Drawing& drawing);  // Explains the first of those.

// The block's heading, as wide as those cells. `first` is the line below it.
Cell heading_of(const LineInBlock& first);

inline constexpr std::size_t most_chart_lines = 32;  // On one page.

// Adds the row, followed by the cell that `cell_of` gives for each bar.
template <class Bar, class CellOf>
void add_chart_row(Grid& chart, Row row, std::vector<Bar>& bars, const CellOf& cell_of) {
  const Cell between = gap(4).filled(row.front().fill);
  for (Bar& bar : bars) row.insert(row.end(), {between, cell_of(bar)});
  chart.rows.push_back(std::move(row));
}

// A row above the code, for naming the bars.
template <class Bar, class CellOf>
void add_chart_heading(Grid& chart, std::vector<Bar>& bars, const CellOf& cell_of) {
  add_chart_row(chart, {gap(0).across(code_columns)}, bars, cell_of);
}

// Adds a row for each line, with the cell `bar.at(line)` for each bar. Before the first line shown
// of each block comes a row with the block's heading, and the cells `bar.above(line)`.
template <class Bar>
void add_chart_lines(Grid& chart, const ShownFunction& shown, std::span<const LineInBlock> lines,
                     std::uint32_t line_length, std::vector<Bar>& bars) {
  for (const LineInBlock& line : lines) {
    if (line.index() == 0 || &line == &lines.front()) {
      add_chart_row(chart, {heading_of(line)}, bars, [&](Bar& bar) { return bar.above(line); });
    }
    add_chart_row(chart, row_of(shown, *line.code, line_length, 1), bars,
                  [&](Bar& bar) { return bar.at(line); });
  }
}

}  // namespace rootwalk::viz
