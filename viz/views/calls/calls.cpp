// The `calls` stage. It has three parts, and each has pages of its own in the picture.

#include <algorithm>

#include "viz/views/calls/call_graph.h"
#include "viz/views/calls/points_to.h"
#include "viz/views/calls/queries.h"
#include "viz/views/views.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t most_rows = 14;  // Of calls, pointers or queries, on one page.

std::size_t pages_for(std::size_t rows) { return (rows + most_rows - 1) / most_rows; }

template <class T>
std::span<const T> rows_on(std::size_t page, const std::vector<T>& rows) {
  const std::span<const T> rest = std::span(rows).subspan(page * most_rows);
  return rest.first(std::min(rest.size(), most_rows));
}

}  // namespace

void draw_calls(const ShownFunction& shown, Drawing& drawing) {
  const CallsInFocus calls(shown);
  const std::vector<QueryLine> queries = query_lines(calls);
  const std::size_t pointers_page = std::max<std::size_t>(pages_for(calls.sites.size()), 1);
  const std::size_t queries_page = pointers_page + pages_for(calls.pointers.size());
  const std::size_t page = drawing.choose_page(queries_page + pages_for(queries.size()));

  drawing.lead_right(0.6);
  if (page < pointers_page) {
    drawing.note_page("The call graph");
    draw_call_graph(shown, calls, rows_on(page, calls.sites), drawing);
  } else if (page < queries_page) {
    drawing.note_page("The points-to graph");
    draw_points_to(shown, calls, rows_on(page - pointers_page, calls.pointers), drawing);
  } else {
    drawing.note_page("Queries, and the provider that settled each");
    draw_queries(shown, calls, rows_on(page - queries_page, queries), drawing);
  }
}

void list_calls(const ShownFunction& shown, Listing& listing) {
  const CallsInFocus calls(shown);
  list_call_graph(shown, calls, listing);
  list_points_to(shown, calls, listing);
  list_queries(shown, calls, listing);
}

}  // namespace rootwalk::viz
