#include "runtime/stack/call_site.h"

#include <deque>
#include <span>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/format/dwarf_registers.h"
#include "runtime/format/statepoint.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/names.h"
#include "runtime/report/stop.h"
#include "runtime/stack/thread.h"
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

// A `tailcc` callee may have made a tail call with more or fewer arguments than it was given. Then
// its frame doesn't end where the caller's rsp was, but a frame pointer still shows the place.
void rebase_on_frame_pointer(CallSite& site) {
  constexpr std::uint64_t tailcc = 18;
  const stack_map::Table& table = *site.point.table;
  if (as_statepoint(table, *site.point.record)->convention != tailcc) return;
  if (site.rule.frame_end.base != dwarf::rbp || site.rule.frame_end_is_stored) return;
  if (site.point.stack_size == stack_map::unknown_stack_size) return;
  for (RootLocations& root : site.roots) {
    for (Location* location : {&root.base, &root.derived}) {
      if (location->dwarf_register != dwarf::rsp) continue;
      location->dwarf_register = dwarf::rbp;
      location->offset +=
          static_cast<std::int32_t>(site.rule.frame_end.offset - word_size - site.point.stack_size);
    }
  }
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
    site.rule = is_start_of_context(return_address) ? UnwindRule{Unwinding::OtherStack}
                                                    : find_unwind_rule(return_address);
    site.point = {return_address};
    // The outermost frame is never visited, and its name isn't worth reading a file for.
    if (site.rule.unwinding != Unwinding::Outermost) {
      site.point = find_call(return_address);
      site.doubt = doubt_about_record(return_address);
    }
    if (site.point.record && !site.doubt) {
      site.roots = list_roots(site.point);
      rebase_on_frame_pointer(site);
    }
    insert(site);
    return site;
  }

  void insert(CallSite& site) { bucket_for(site.point.address) = {site.point.address, &site}; }

  std::vector<Bucket> buckets_ = std::vector<Bucket>(64);  // A power of two, at most half full.
  std::deque<CallSite> sites_;
};

}  // namespace

CallSite& call_site_at(Address return_address) { return the<CallSites>().at(return_address); }

void refresh_call_sites() {
  static std::uint64_t unloads = 0;
  const std::uint64_t now = refresh_modules();
  if (std::exchange(unloads, now) != now) the<CallSites>() = {};
}

}  // namespace rootwalk::runtime
