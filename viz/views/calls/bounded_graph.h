// Keeps a graph of the whole module small enough to lay out and to read.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "viz/render/drawing.h"

namespace rootwalk::viz {

// A node is drawn when it is first asked for, until there are too many.
template <class Key>
class BoundedGraph {
 public:
  BoundedGraph(Drawing& drawing, std::function<Grid(Key)> grid_of)
      : drawing_(drawing), grid_of_(std::move(grid_of)) {}

  // Absent if there is no room for it.
  NodeId node(Key key) {
    const auto [entry, is_new] = nodes_.try_emplace(key);
    if (is_new && drawn_.size() < most_nodes) {
      entry->second = drawing_.add(grid_of_(key));
      drawn_.push_back(key);
    }
    return entry->second;
  }

  // As many of one node's targets as may get arrows.
  std::span<const Key> first_few(std::span<const Key> targets) {
    const std::size_t count = std::min(targets.size(), most_targets);
    targets_left_out_ += targets.size() - count;
    return targets.first(count);
  }

  // Visits each node that is drawn, and also those that the visits add.
  void explore(const std::function<void(Key)>& visit) {
    for (std::size_t done = 0; done < drawn_.size();) visit(drawn_[done++]);
  }

  void note_left_out(std::string_view noun) {
    const std::size_t count = targets_left_out_ + nodes_.size() - drawn_.size();
    if (count > 0) drawing_.left_out(count, noun);
  }

 private:
  static constexpr std::size_t most_nodes = 16;
  static constexpr std::size_t most_targets = 6;

  Drawing& drawing_;
  std::function<Grid(Key)> grid_of_;
  std::map<Key, NodeId> nodes_;
  std::vector<Key> drawn_;
  std::size_t targets_left_out_ = 0;
};

}  // namespace rootwalk::viz
