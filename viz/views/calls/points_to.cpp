#include "viz/views/calls/points_to.h"

#include <fmt/core.h>

#include <map>

#include "ir/prose.h"
#include "viz/views/calls/bounded_graph.h"

namespace rootwalk::viz {
namespace {

using passes::ObjectId;

std::string status_of(const CallsInFocus& calls, ObjectId object) {
  if (object == passes::unknown_object) return "all that unseen code can reach";
  return calls.account.points_to.has_escaped(object) ? "escapes" : "never escapes";
}

std::string names_of(const CallsInFocus& calls, std::span<const ObjectId> objects) {
  return comma_separated(objects, [&](ObjectId object) { return calls.name(object); });
}

Grid object_grid(const CallsInFocus& calls, ObjectId object) {
  const passes::Site site = calls.account.points_to.objects()[object].site;
  const ir::ValueId maker = site.function == calls.id ? site.value : ir::ValueId{};
  return {.rows = {{code(calls.name(object), Look::Heading)
                        .filled(Look::Heading)
                        .about(maker)
                        .centered()
                        .within(32, 2)},
                   {prose(status_of(calls, object)).centered()}},
          .padding = 3};
}

}  // namespace

void draw_points_to(const ShownFunction& shown, const CallsInFocus& calls,
                    std::span<const ir::ValueId> pointers, Drawing& drawing) {
  // Pointers with the same targets share a box.
  std::map<std::vector<ObjectId>, Grid> groups;
  for (const ir::ValueId pointer : pointers) {
    const Look look = shown.look(pointer);
    const auto targets = calls.targets(pointer);
    groups[{targets.begin(), targets.end()}].rows.push_back(
        {code(marked(shown.name(pointer), look)).filled(look).about(pointer).within(28)});
  }

  BoundedGraph<ObjectId> objects(drawing,
                                 [&](ObjectId object) { return object_grid(calls, object); });
  const auto add_arrows = [&](NodeId from, std::span<const ObjectId> targets, Stroke stroke,
                              const std::string& meaning) {
    for (const ObjectId target : objects.first_few(targets)) {
      const NodeId to = objects.node(target);
      if (to) drawing.add(Arrow{.from = {from}, .to = {to}, .stroke = stroke});
      drawing.add_key(stroke, Look::Plain, meaning);
    }
  };
  for (const auto& [targets, grid] : groups) {
    add_arrows(drawing.add(grid), targets, Stroke::Solid, "may point to");
  }
  objects.explore([&](ObjectId object) {
    if (object == passes::unknown_object) return;
    add_arrows(objects.node(object), calls.account.points_to.contents(object), Stroke::Dashed,
               "may hold a pointer to");
  });
  objects.note_left_out("targets");
}

void list_points_to(const ShownFunction& shown, const CallsInFocus& calls, Listing& listing) {
  if (!calls.pointers.empty()) listing.add_heading("What may point to what:");
  for (const ir::ValueId pointer : calls.pointers) {
    listing.add(
        fmt::format("  {} -> {}", shown.name(pointer), names_of(calls, calls.targets(pointer))),
        {pointer});
  }
  for (const ObjectId object : calls.objects) {
    std::string text = fmt::format("  object {}: {}", calls.name(object), status_of(calls, object));
    append(text, names_of(calls, calls.account.points_to.contents(object)), "; may hold ");
    listing.add(text);
  }
}

}  // namespace rootwalk::viz
