// Reading the ELF *notes* in which an object tells the runtime about itself.
//
// A note is a header, its owner's name and its contents. The last two are padded:
//
//     | name's size: 9 | contents' size: 8 | type: 3 | "rootwalk" 0 0 0 0 | contents |
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/format/barriers.h"
#include "runtime/format/global_roots.h"
#include "runtime/memory.h"
#include "runtime/system.h"

namespace rootwalk::runtime {

// Some notes, end to end, in the program's memory.
struct Notes {
  std::span<const std::uint8_t> bytes;
  std::size_t alignment = 4;

  // What our notes of one type hold, and at which address.
  template <class Contents>
  std::vector<std::pair<Contents, Address>> read(std::uint32_t wanted_type) const {
    struct {
      std::uint32_t name_size, contents_size, type;
    } header{};
    const std::size_t unit = std::max(alignment, sizeof header.type);
    const auto padded = [&](std::size_t offset) { return (offset + unit - 1) / unit * unit; };
    std::vector<std::pair<Contents, Address>> notes;
    for (std::size_t at = 0; at + sizeof header <= bytes.size();) {
      std::memcpy(&header, &bytes[at], sizeof header);
      const auto* owner = reinterpret_cast<const char*>(&bytes[at] + sizeof header);
      const std::size_t contents = padded(at + sizeof header + header.name_size);
      at = padded(contents + header.contents_size);
      if (at > bytes.size() || header.type != wanted_type ||
          header.contents_size < sizeof(Contents) ||
          header.name_size != global_roots::note_owner.size() + 1 ||
          owner != global_roots::note_owner) {
        continue;
      }
      Contents& copy = notes.emplace_back(Contents{}, address_in_program(&bytes[contents])).first;
      std::memcpy(&copy, &bytes[contents], sizeof copy);
    }
    return notes;
  }

  std::vector<BarrierClaim> barrier_claims() const {
    std::vector<BarrierClaim> claims;
    for (const auto& [note, address] : read<barriers::Note>(barriers::note_type)) {
      claims.push_back({address + note.distance_to_code, note.has_barriers != 0});
    }
    return claims;
  }
};

}  // namespace rootwalk::runtime
