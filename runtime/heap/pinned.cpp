#include "runtime/heap/pinned.h"

#include <algorithm>
#include <iterator>

#include "runtime/process.h"
#include "runtime/report/report.h"

namespace rootwalk::runtime {

void PinnedObjects::hold(std::span<const PinRequest> pins, ObjectSpace& from, bool is_minor) {
  for (const PinRequest& request : pins) {
    const Address address = request.address & address_bits;
    const Address object = island_at(address) ? 0 : from.object_around(address);
    if (object != 0) add_island(object, from);
    if (Island* island = island_at(address)) island->stays = true;
    reach(address, request);
  }
  waiting_ = 0;
  for (auto& [begin, island] : islands_) {
    if (is_minor && !std::exchange(island.stays, true)) {
      waiting_ += std::max<std::size_t>(island.place.top - begin, page_size);
    }
    for (const Resident& resident : island.residents) {
      Header& header = header_of(resident.object);
      if (header.bits != resident.header.bits) stop_on_damaged_header(resident.object);
      if (is_minor && resident.was_reached) reach(resident.object, {.reason = Pin::Earlier});
      if (island.stays) header.bits = resident.object;
    }
  }
}

// The space has made sure that an edge is never far off; see ObjectSpace::add_object.
void PinnedObjects::add_island(Address object, ObjectSpace& from) {
  const auto past_edge = [](Address each) { return (each - word_size) % page_size; };
  while (past_edge(object) != 0) object = from.object_around(object - past_edge(object));

  Island& island = islands_[object - word_size];
  island.place.begin = object - word_size;
  do {
    // Asking marks the object, which must be done before its header is replaced.
    if (!from.has_object_at(object) || !looks_like_object(from, object)) {
      stop_on_damaged_header(object);
    }
    island.residents.push_back({object, header_of(object)});
    object = next_object(object);
  } while (past_edge(object) != 0 && object <= from.top);
  island.place.top = island.place.end = object - word_size;
  bytes_ += island.place.top - island.place.begin;
}

bool PinnedObjects::holds(Address address) {
  const Island* island = island_at(address);
  return island && island->stays;
}

bool PinnedObjects::reach(Address address, const PinRequest& why) {
  if (!holds(address)) return false;
  Resident& resident = resident_at(*island_at(address), address);
  if (std::exchange(resident.is_reached, true)) return true;

  const Address object = resident.object;
  const Header header = resident.header;
  for (std::uint32_t i = 0; i < header.pointer_fields(); ++i) {
    fields_.push_back({word_at(object + i * word_size), RootKind::PinnedField, i, object});
  }
  if (is_watched()) {
    const Object view{object, header.pointer_fields(), words_at(object, header.words())};
    announce(ObjectPinned{view, why.reason, why.thread,
                          why.call ? find_callee(*why.call) : CodePoint{}});
  }
  return true;
}

std::vector<Space> PinnedObjects::release() {
  std::vector<Space> places;
  for (auto& [begin, island] : islands_) {
    if (!std::exchange(island.stays, false)) {
      places.push_back(island.place);
      continue;
    }
    for (Resident& resident : island.residents) {
      header_of(resident.object) = resident.header;
      resident.was_reached = std::exchange(resident.is_reached, false);
    }
  }
  for (const Space& place : places) {
    islands_.erase(place.begin);
    bytes_ -= place.top - place.begin;
  }

  std::erase_if(mappings_, [&](const Mapping& mapping) {
    const auto place = std::ranges::lower_bound(places, mapping.begin, {}, &Space::begin);
    if (place == places.end() || !mapping.contains(place->begin)) return false;
    const std::vector<Space> left = places_in(mapping);
    keep_only(mapping, left);
    return left.empty();
  });
  return places;
}

void PinnedObjects::close_older(SpacePair& pair, const Space& emptied) {
  const auto first = islands_.lower_bound(emptied.begin);
  if (first == islands_.end() || !is_within(emptied, first->first)) return pair.close_older();
  const Mapping& mapping = mappings_.emplace_back(pair.take_older());
  keep_only(mapping, places_in(mapping));
}

bool PinnedObjects::has(Address object) {
  Island* island = island_at(object);
  return island && resident_at(*island, object).object == object;
}

// An address that is just past an object counts as its own.
PinnedObjects::Island* PinnedObjects::island_at(Address address) {
  const auto after = islands_.upper_bound(address - word_size);
  if (address < word_size || after == islands_.begin()) return nullptr;
  Island& island = std::prev(after)->second;
  return address - word_size < island.place.top ? &island : nullptr;
}

PinnedObjects::Resident& PinnedObjects::resident_at(Island& island, Address address) {
  return *std::prev(std::ranges::upper_bound(island.residents, address, {}, &Resident::object));
}

std::vector<Space> PinnedObjects::places_in(const Mapping& mapping) const {
  std::vector<Space> found;
  for (auto each = islands_.lower_bound(mapping.begin);
       each != islands_.end() && mapping.contains(each->first); ++each) {
    found.push_back(each->second.place);
  }
  return found;
}

}  // namespace rootwalk::runtime
