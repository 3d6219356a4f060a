// Depth first, with a stack of the fields that are yet to be moved. It never reads the new space in
// order, and sets only the fields that change.
#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/steps/copy_scan.h"

using namespace rootwalk::steps;

static std::vector<std::pair<Object, std::size_t>> pending;

static Address evacuate(Heap& heap, Object old) {
  if (!old.is_forwarded()) {
    const Header header = old.header();
    const Object fresh = heap.allocate(header);
    std::copy_n(old.words, header.words(), fresh.words);
    heap.forward(old, fresh);
    for (std::size_t i = 0; i < header.pointer_fields(); ++i) pending.emplace_back(fresh, i);
  }
  return old.forwarding_address();
}

void rootwalk::steps::copy_and_scan(Heap& heap) {
  heap.move_roots(evacuate);
  while (!pending.empty()) {
    const auto [holder, index] = pending.back();
    pending.pop_back();
    const Word word = holder.words[index];
    if (const Object old = heap.target_of(word)) {
      heap.set_field(holder, index, evacuate(heap, old) | (word ^ old.address));
    }
  }
}
