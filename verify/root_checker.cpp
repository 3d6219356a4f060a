#include "verify/root_checker.h"

#include <vector>

#include "runtime/format/statepoint.h"
#include "verify/bases.h"
#include "verify/constraints.h"
#include "verify/demands.h"
#include "verify/provenance.h"
#include "verify/safepoint.h"

namespace rootwalk::verify {

void check_roots(const ir::Module& module, std::span<const machine::Function* const> functions,
                 const stack_map::Table& table) {
  const std::vector<std::span<const stack_map::Record>> records = records_by_function(table);
  std::size_t next = 0;
  for (const machine::Function* function : functions) {
    const Code code(module, *function);

    // A function that needs no record is not in the table.
    MappedFunction mapped;
    if (!code.calls_with_records().empty() && next < records.size()) {
      mapped = {table.functions[next].stack_size, records[next]};
      ++next;
    }
    const Safepoints safepoints = read_safepoints(code, table, mapped);
    const Provenance provenance(code, safepoints);
    check_constraints(code);
    check_demands(code, safepoints, provenance);
    check_bases(code, provenance);
  }
  if (next != records.size()) throw Error("the stack map describes a function that doesn't exist");
}

}  // namespace rootwalk::verify
