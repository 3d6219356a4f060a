#include "viz/accounts/focus.h"

#include "ir/printer.h"

namespace rootwalk::viz {

std::vector<NamedBlock> named_blocks(const pipeline::Compilation& compilation, ir::FunctionId id) {
  const ir::Function& function = compilation.module.functions[id];
  const ir::FunctionPrinter printer(compilation.module, function);
  std::vector<NamedBlock> blocks;
  blocks.reserve(function.layout.size());
  for (const ir::BlockId block : function.layout) {
    blocks.push_back({printer.name(block).substr(1), block});
  }
  return blocks;
}

}  // namespace rootwalk::viz
