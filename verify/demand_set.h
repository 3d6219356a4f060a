// The demands at one point of a function, by place.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "verify/failure.h"
#include "verify/safepoint.h"

namespace rootwalk::verify {

struct Demand {
  Place place;
  Name name;
  std::uint8_t size = 8;  // How many bytes matter.
  bool is_current = false;

  // Only messages read the rest.
  ir::ValueId wanted;  // What the use asked for.
  Point use;
  Point safepoint;  // The last one that the demand has come up through.
  bool is_on_unwind_edge = false;

  auto key() const {
    return std::tuple(place, name.value, name.value ? ir::ValueId{} : name.origin, size,
                      is_current);
  }
};

class DemandSet {
 public:
  // Of two equal demands the newer is kept, as its use is the first to be reached.
  void add(const Demand& demand) {
    auto [entry, end] = demands_.equal_range(demand.place);
    while (entry != end && entry->second.key() != demand.key()) ++entry;
    if (entry != end) {
      entry->second = demand;
    } else {
      demands_.emplace(demand.place, demand);
    }
  }

  // Removes the demands on a register, or on any of `size` bytes of memory.
  std::vector<Demand> take(Place place, std::uint32_t size = 1) {
    constexpr int largest_value = 16;
    std::vector<Demand> taken;
    auto entry = demands_.lower_bound(place + (1 - largest_value));
    while (entry != demands_.end() && entry->first < place + size) {
      const bool overlaps = place < entry->first + entry->second.size;
      if (overlaps) taken.push_back(entry->second);
      entry = overlaps ? demands_.erase(entry) : std::next(entry);
    }
    return taken;
  }

  auto begin() { return demands_.begin(); }
  auto end() { return demands_.end(); }
  bool empty() const { return demands_.empty(); }
  void clear() { demands_.clear(); }

 private:
  std::multimap<Place, Demand> demands_;
};

}  // namespace rootwalk::verify
