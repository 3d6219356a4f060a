#include "verify/root_checker.h"

#include <algorithm>

#include "verify/bases.h"
#include "verify/demands.h"

namespace rootwalk::verify {
namespace {

bool has_records(const machine::Function& function) {
  return std::ranges::any_of(function.layout, [&](machine::BlockId block) {
    return std::ranges::any_of(function.instructions(block), [&](const machine::Instruction& each) {
      return each.opcode == machine::Opcode::Call && function.calls[each.call].has_record;
    });
  });
}

}  // namespace

void check_roots(const ir::Module& module, std::span<const machine::Function* const> functions,
                 const stack_map::Table& table) {
  std::span<const stack_map::Function> entries = table.functions;
  std::span<const stack_map::Record> records = table.records;
  for (const machine::Function* function : functions) {
    stack_map::Function entry;
    if (has_records(*function) && !entries.empty()) {
      entry = entries.front();
      entries = entries.subspan(1);
    }
    const Code code(module, *function);
    const Safepoints safepoints =
        read_safepoints(code, table, records.first(entry.record_count), entry.stack_size);
    records = records.subspan(entry.record_count);

    const Provenance provenance(code, safepoints);
    check_demands(code, safepoints, provenance);
    check_bases(code, provenance);
  }
  if (!entries.empty()) throw Error("the stack map describes a function that doesn't exist");
}

}  // namespace rootwalk::verify
