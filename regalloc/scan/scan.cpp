#include "regalloc/scan/scan.h"

#include "regalloc/scan/block_entry.h"
#include "regalloc/scan/calls.h"
#include "regalloc/scan/instructions.h"

namespace rootwalk::regalloc {
namespace {

using machine::Opcode;

void scan_block(ScanState& scan, BlockId block) {
  Scanned::Block& scanned = scan.result.blocks[block];
  scan.cursor.begin_block(block);
  enter_block(scan);
  scanned.at_entry = scan.snapshot();

  const std::uint32_t first = scan.result.code.size();
  for (const machine::Instruction& instruction : scan.function.instructions(block)) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::Call || opcode == Opcode::TailCall || opcode == Opcode::Return) {
      allocate_call(scan, instruction);
    } else {
      allocate_instruction(scan, instruction);
    }
    scan.cursor.advance();
  }
  scanned.code = scan.result.code.since(first);
  scanned.at_exit = scan.snapshot();
}

}  // namespace

void scan_function(ScanState scan) {
  const machine::Function& function = scan.function;
  Scanned& result = scan.result;
  result.code.clear();
  // Room that is never touched costs nothing, and growing by steps would copy.
  result.code.reserve(3 * function.instruction_pool.size());
  result.held.clear();
  result.evictions.clear();
  result.blocks.assign(function.blocks.size());
  result.definitions.assign(function.virtuals.size());

  scan.registers.begin(function);
  for (const ir::Node block : scan.flow.order()) scan_block(scan, BlockId{block});
}

}  // namespace rootwalk::regalloc
