#include "target/x64/simulator/memory.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <utility>

namespace rootwalk::simulator {

std::uint8_t* Memory::map(Address begin, std::uint64_t size, Rights rights, std::string name) {
  if (size > PTRDIFF_MAX) return nullptr;
  auto* const bytes = static_cast<std::uint8_t*>(std::calloc(size, 1));
  if (bytes)
    add({{begin, size, bytes, rights, std::move(name)},
         {bytes, [](void* all) { std::free(all); }}});
  return bytes;
}

void Memory::borrow(Address begin, std::span<std::uint8_t> bytes, Rights rights, std::string name) {
  add({{begin, bytes.size(), bytes.data(), rights, std::move(name)}});
}

void Memory::unmap(Address begin) { remove(begin); }

void Memory::unmap(Address begin, std::uint64_t size) {
  const Address end = begin + size;
  for (const Address cut : {begin, end}) {
    const Region* const region = find(cut);
    if (!region || region->begin == cut) continue;
    Mapping& first = mappings_.at(region->begin);
    Mapping second = first;
    first.region.size = cut - region->begin;
    second.region.begin = cut;
    second.region.size -= first.region.size;
    second.region.bytes += first.region.size;
    add(std::move(second));
  }
  for (auto next = mappings_.lower_bound(begin); next != mappings_.end() && next->first < end;) {
    remove((next++)->first);
  }
}

void Memory::protect(Address begin, Rights rights) { mappings_.at(begin).region.rights = rights; }

void Memory::move(Address begin, Address new_begin) {
  Mapping mapping = remove(begin);
  mapping.region.begin = new_begin;
  add(std::move(mapping));
}

void Memory::add(Mapping mapping) {
  const Address begin = mapping.region.begin;
  const auto next = mappings_.lower_bound(begin);
  if (find(begin) || (next != mappings_.end() && next->first - begin < mapping.region.size)) {
    throw std::logic_error("the simulator mapped " + mapping.region.name + " over another region");
  }
  mappings_.emplace_hint(next, begin, std::move(mapping));
}

Memory::Mapping Memory::remove(Address begin) {
  const Region* const region = &mappings_.at(begin).region;
  std::ranges::replace(recent_, region, &nowhere_);
  return std::move(mappings_.extract(begin).mapped());
}

const Region* Memory::find(Address address) const {
  const Region*& recent = recent_[place_of(address)];
  if (recent->holds(address, 1)) return recent;
  const auto next = mappings_.upper_bound(address);
  if (next == mappings_.begin()) return nullptr;
  const Region& region = std::prev(next)->second.region;
  return region.holds(address, 1) ? recent = &region : nullptr;
}

const Region& Memory::search(Address address, std::uint64_t size, Fault::Kind access) const {
  const Region* const region = find(address);
  if (!region || !allows(*region, access)) throw Fault{access, address};
  if (!region->holds(address, size)) throw Fault{access, region->begin + region->size};
  return *region;
}

Address Memory::address_of(const void* byte) const {
  for (const auto& [begin, mapping] : mappings_) {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(byte) -
                                  reinterpret_cast<std::uintptr_t>(mapping.region.bytes);
    if (offset < mapping.region.size) return begin + offset;
  }
  return 0;
}

std::string_view Memory::string(Address address, std::uint64_t most) const {
  if (most == 0) return {};
  const Region& region = search(address, 1, Fault::Kind::Read);
  const std::uint64_t offset = address - region.begin;
  const std::string_view rest(reinterpret_cast<const char*>(region.bytes + offset),
                              std::min(most, region.size - offset));
  const std::size_t length = rest.find('\0');
  if (length == rest.npos && rest.size() < most) {
    throw Fault{Fault::Kind::Read, region.begin + region.size};
  }
  return rest.substr(0, length);
}

}  // namespace rootwalk::simulator
