#include "runtime/heap/pinned.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "runtime/process.h"
#include "runtime/report/report.h"

namespace rootwalk::runtime {

std::vector<LoneRoot> PinnedObjects::hold(std::span<const PinRequest> pins, ObjectSpace& from,
                                          bool is_minor) {
  std::vector<LoneRoot> fields;
  const auto pin = [&](Address object, const PinRequest& why) {
    const auto [entry, is_new] = objects_.try_emplace(object, Entry{header_of(object)});
    if (std::exchange(entry->second.stays, true)) return false;
    if (is_new && !looks_like_object(from, object)) stop_on_damaged_header(object);
    if (is_new) bytes_ += header_of(object).footprint();
    for (std::uint32_t i = 0; i < entry->second.header.pointer_fields(); ++i) {
      fields.push_back({word_at(object + i * word_size), RootKind::PinnedField, i, object});
    }
    if (is_watched()) {
      announce(ObjectPinned{view_of(object), why.reason, why.thread,
                            why.call ? find_callee(*why.call) : CodePoint{}});
    }
    return true;
  };

  for (const auto& [object, entry] : objects_) {
    if (header_of(object).bits != entry.header.bits) stop_on_damaged_header(object);
  }
  for (const PinRequest& request : pins) {
    if (const Address object = object_around(request.address & address_bits, from)) {
      pin(object, request);
    }
  }
  waiting_ = 0;
  for (const auto& [object, entry] : objects_) {
    if (is_minor && pin(object, {.reason = Pin::Earlier}))
      waiting_ += entry.header.footprint() + page_size;
    if (entry.stays) header_of(object).bits = object;
  }
  return fields;
}

std::vector<Space> PinnedObjects::release() {
  std::vector<Space> places;
  for (auto& [object, entry] : objects_) {
    if (entry.stays) {
      header_of(object) = entry.header;
    } else {
      const Address end = object + entry.header.words() * word_size;
      places.push_back({object, end, end});
      bytes_ -= entry.header.footprint();
    }
  }
  for (const Space& place : places) objects_.erase(place.begin);
  for (auto& [object, entry] : objects_) entry.stays = false;

  std::erase_if(mappings_, [&](const Mapping& mapping) {
    const auto place = std::ranges::lower_bound(places, mapping.begin, {}, &Space::begin);
    if (place == places.end() || !mapping.contains(place->begin)) return false;
    const std::vector<Address> left = objects_in(mapping);
    keep_only(mapping, left);
    return left.empty();
  });
  return places;
}

void PinnedObjects::close_older(SpacePair& pair, const Space& emptied) {
  const auto first = objects_.lower_bound(emptied.begin);
  if (first == objects_.end() || !is_within(emptied, first->first)) return pair.close_older();
  const Mapping& mapping = mappings_.emplace_back(pair.take_older());
  keep_only(mapping, objects_in(mapping));
}

Address PinnedObjects::object_around(Address address, ObjectSpace& from) const {
  if (const Address object = from.object_around(address)) return object;
  const auto after = objects_.upper_bound(address);
  if (after == objects_.begin()) return 0;
  const auto& [object, entry] = *std::prev(after);
  return address - object < entry.header.footprint() ? object : 0;
}

std::vector<Address> PinnedObjects::objects_in(const Mapping& mapping) const {
  std::vector<Address> found;
  for (auto each = objects_.lower_bound(mapping.begin);
       each != objects_.end() && mapping.contains(each->first); ++each) {
    found.push_back(each->first);
  }
  return found;
}

}  // namespace rootwalk::runtime
