#include "viz/views/calls/queries.h"

#include <fmt/core.h>

#include "viz/accounts/terms.h"
#include "viz/code/code_rows.h"
#include "viz/code/ir_code.h"

namespace rootwalk::viz {
namespace {

std::string verdict_of(passes::Provider provider) {
  if (provider == passes::Provider::Nobody) return "perhaps: no provider rules it out";
  return fmt::format("no ({}): {}", passes::name_of(provider), passes::describe(provider));
}

}  // namespace

std::vector<QueryLine> query_lines(const CallsInFocus& calls) {
  std::vector<QueryLine> lines;
  for (const passes::LoadDecision* load : calls.loads) {
    const bool is_removed = load->outcome == passes::LoadOutcome::Forwarded;
    lines.push_back({load->load, /*is_heading=*/true,
                     fmt::format("{}: {}", is_removed ? "can be removed" : "must stay",
                                 passes::describe(load->outcome))});
    for (const passes::LoadQuery& query : load->queries) {
      lines.push_back({query.instruction, /*is_heading=*/false,
                       "may it write there? " + verdict_of(query.settled_by)});
    }
  }
  for (const passes::CallPairQuery* pair : calls.pairs) {
    const bool is_settled = pair->answer.access == ir::Access::None;
    lines.push_back({pair->next_call, /*is_heading=*/true, "could it notice the call before it?"});
    lines.push_back({pair->call, /*is_heading=*/false,
                     is_settled
                         ? verdict_of(pair->answer.provider)
                         : fmt::format("perhaps: that call may {}", name(pair->answer.access))});
  }
  return lines;
}

void draw_queries(const ShownFunction& shown, const CallsInFocus& calls,
                  std::span<const QueryLine> lines, Drawing& drawing) {
  const IrCode ir_code(shown, calls.function);
  Grid grid{.padding = 4};
  for (const QueryLine& query : lines) {
    CodeLine line = ir_code.line(query.instruction);
    if (!query.is_heading) line.text.insert(line.text.begin(), {"    "});
    Row row = row_of(shown, line, 52, 2);
    row.push_back(prose(query.answer, query.is_heading ? Look::Heading : Look::Plain)
                      .within(64, 3)
                      .about(query.instruction));
    for (Cell& cell : row) cell.fill = query.is_heading ? Look::Heading : Look::Plain;
    grid.rows.push_back(std::move(row));
  }
  drawing.add(grid);
}

void list_queries(const ShownFunction& shown, const CallsInFocus& calls, Listing& listing) {
  const std::vector<QueryLine> lines = query_lines(calls);
  if (!lines.empty()) listing.add_heading("Queries about memory:");
  const IrCode ir_code(shown, calls.function);
  for (const QueryLine& query : lines) {
    const CodeLine line = ir_code.line(query.instruction);
    listing.add(commented((query.is_heading ? "  " : "    ") + plain(line.text), query.answer, 44),
                values_of(line));
  }
}

}  // namespace rootwalk::viz
