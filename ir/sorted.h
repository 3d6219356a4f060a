// A small set is kept as a sorted vector, which is compact and is walked in a fixed order.
#pragma once

#include <algorithm>
#include <vector>

namespace rootwalk {

// Sorts the items and keeps one of each.
template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace rootwalk
