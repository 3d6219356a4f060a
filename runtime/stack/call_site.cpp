#include "runtime/stack/call_site.h"

#include <deque>
#include <span>

#include "runtime/code/modules.h"
#include "runtime/format/dwarf_registers.h"
#include "runtime/format/statepoint.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/missing_maps.h"
#include "runtime/report/names.h"
#include "runtime/report/stop.h"
#include "runtime/text.h"

namespace rootwalk::runtime {
namespace {

using stack_map::Location;
using stack_map::LocationKind;

// Constants and the addresses of stack cells never move, and have no slot to rewrite.
bool has_slot(const Location& location) {
  return location.kind == LocationKind::Register || location.kind == LocationKind::Indirect;
}

// The collector can rewrite whole words, in the registers that a stack walk keeps track of or in
// the memory that they lead to.
bool can_be_updated(const Location& location) {
  if (location.kind == LocationKind::Register) {
    return dwarf::is_callee_saved(location.dwarf_register) && location.size == word_size;
  }
  return dwarf::survives_call(location.dwarf_register) && location.size % word_size == 0;
}

// A scalar stands for a vector with that value in every lane.
Location lane_of(const CodePoint& call, Location location, std::uint32_t lane) {
  if (!can_be_updated(location)) {
    stop(StopStatus::Misuse,
         formatted("the record of %s has a %d-byte root in %s, which the collector cannot update",
                   name_function(call).c_str(), location.size,
                   to_string(*call.table, location).c_str()));
  }
  if (lane < location.size / word_size) location.offset += lane * word_size;
  location.size = word_size;
  return location;
}

std::vector<RootLocations> list_roots(const CodePoint& call) {
  const stack_map::Statepoint statepoint = *as_statepoint(*call.table, *call.record);
  const std::span<const Location> locations = locations_of(*call.table, *call.record);
  std::vector<RootLocations> roots;
  for (std::uint32_t i = 0; i < locations.size(); ++i) {
    const stack_map::Role role = statepoint.role(i);
    if (role == stack_map::Role::Base && has_slot(locations[i])) {
      // If only the base has a slot, it is a pair by itself.
      const std::uint32_t derived = has_slot(locations[i + 1]) ? i + 1 : i;
      for (std::uint32_t lane = 0; lane * word_size < locations[derived].size; ++lane) {
        roots.push_back({lane_of(call, locations[i], lane), lane_of(call, locations[derived], lane),
                         Root{RootKind::Pair, i, derived, lane}});
      }
    } else if (role == stack_map::Role::Cell) {
      // The location gives the cell's address; the root is what is stored there.
      Location contents = locations[i];
      contents.kind = LocationKind::Indirect;
      contents.size = word_size;
      contents = lane_of(call, contents, 0);
      roots.push_back({contents, contents, Root{RootKind::Cell, i, i}});
    }
  }
  return roots;
}

// A hash table with open addressing: this lookup is most of the cost of a frame.
class CallSites {
 public:
  CallSite& at(Address return_address) {
    CallSite* site = bucket_for(return_address).site;
    return site ? *site : add(return_address);
  }

 private:
  struct Bucket {
    Address return_address = 0;
    CallSite* site = nullptr;
  };

  Bucket& bucket_for(Address return_address) {
    // Multiplying by this spreads nearby addresses over the upper bits of the product.
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    for (std::size_t i = (return_address * golden_ratio) >> 32;; ++i) {
      Bucket& bucket = buckets_[i & (buckets_.size() - 1)];
      if (bucket.return_address == return_address || !bucket.site) return bucket;
    }
  }

  [[gnu::noinline]] CallSite& add(Address return_address) {
    if (2 * sites_.size() >= buckets_.size()) {
      buckets_.assign(2 * buckets_.size(), {});
      for (CallSite& site : sites_) insert(site);
    }
    CallSite& site = sites_.emplace_back();
    site.rule = find_unwind_rule(return_address);
    // The outermost frame is never visited, and its name isn't worth reading a file for.
    const bool is_outermost = site.rule.unwinding == Unwinding::Outermost;
    site.point = is_outermost ? CodePoint{return_address} : find_call(return_address);
    stop_if_stack_maps_are_unreadable();
    // A static executable doesn't register its entry point's table.
    if (site.rule.unwinding == Unwinding::NoTable && site.point.function == "_start") {
      site.rule = {Unwinding::Outermost};
    }
    if (site.point.record) site.roots = list_roots(site.point);
    insert(site);
    return site;
  }

  void insert(CallSite& site) { bucket_for(site.point.address) = {site.point.address, &site}; }

  std::vector<Bucket> buckets_ = std::vector<Bucket>(64);  // A power of two, at most half full.
  std::deque<CallSite> sites_;
};

}  // namespace

CallSite& call_site_at(Address return_address) { return the<CallSites>().at(return_address); }

}  // namespace rootwalk::runtime
