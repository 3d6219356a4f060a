#include "viz/views/frame_box.h"

namespace rootwalk::viz {

Text contents_of(const ShownFunction& shown, const FrameCell& cell) {
  if (cell.values.empty()) return {{cell.kind, Look::Muted}};
  Text text;
  for (const ir::ValueId value : cell.values) {
    if (!text.empty()) text.push_back({", "});
    text.push_back(marked(shown.original_name(value), shown.look(value)));
  }
  return text;
}

Cell box_of(const ShownFunction& shown, const FrameCell& cell) {
  const ir::ValueId first = cell.values.empty() ? ir::ValueId{} : cell.values.front();
  const Look look = cell.values.empty() ? Look::Muted : shown.look(first);
  return code(contents_of(shown, cell))
      .filled(look)
      .boxed()
      .centered()
      .about(first)
      .within(26, 2)
      .sized(130, cell.size > 8 ? 40 : 28);
}

}  // namespace rootwalk::viz
