// One snapshot of the shown function's IR, as lines of code.
#pragma once

#include <vector>

#include "ir/printer.h"
#include "passes/basics/relocated_pairs.h"
#include "viz/accounts/shown_function.h"
#include "viz/code/code_block.h"

namespace rootwalk::viz {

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

}  // namespace rootwalk::viz
