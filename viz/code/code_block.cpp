#include "viz/code/code_block.h"

namespace rootwalk::viz {

std::vector<LineInBlock> lines_of(const std::vector<CodeBlock>& blocks) {
  std::vector<LineInBlock> lines;
  for (const CodeBlock& block : blocks) {
    for (const CodeLine& line : block.lines) lines.push_back({&block, &line});
  }
  return lines;
}

std::vector<ir::ValueId> values_of(const CodeLine& line) {
  std::vector<ir::ValueId> values = {line.value};
  values.insert(values.end(), line.operands.begin(), line.operands.end());
  return values;
}

}  // namespace rootwalk::viz
