// A demand, and the set of them at one point of a function. demands.h tells what they are for.
#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <tuple>
#include <vector>

#include "verify/failure.h"
#include "verify/place.h"
#include "verify/safepoint.h"

namespace rootwalk::verify {

// "This place holds this value."
struct Demand {
  Place place;
  Name name;
  std::uint8_t size = 8;    // How many bytes matter.
  bool is_current = false;  // And it must not be stale.

  // Only messages read the rest.
  ir::ValueId wanted;  // What the use asked for.
  Point use;
  Point safepoint;  // The last one that the demand has come up through.
  bool is_on_unwind_edge = false;

  // Two demands with one key ask for the same thing, whoever made them.
  using Key = std::tuple<Place, machine::VirtualId, ir::ValueId, std::uint8_t, bool>;
  Key key() const {
    return {place, name.value, name.value ? ir::ValueId{} : name.origin, size, is_current};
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
    // A demand that starts below the place may still reach into it.
    constexpr int largest_demand = 16;
    auto entry = demands_.lower_bound(place + (1 - largest_demand));
    std::vector<Demand> taken;
    while (entry != demands_.end() && entry->first < place + size) {
      const Demand& demand = entry->second;
      const bool overlaps = place < demand.place + demand.size;
      if (overlaps) taken.push_back(demand);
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
