#include "runtime/code/unwind_entry.h"

#include <array>
#include <string_view>

#include "runtime/format/call_frame.h"

// libgcc's search for the FDE of the function around an address. It knows the tables of every
// loaded file and those given to __register_frame.
struct FunctionBases {
  void* text;
  void* data;
  void* function;
};
extern "C" const std::uint8_t* _Unwind_Find_FDE(void* address, FunctionBases* bases);

namespace rootwalk::runtime {
namespace {

constexpr int bits_in_leb_byte = 7;
constexpr std::uint8_t more_bytes_follow = 0x80;

// Either part of an entry starts with its length.
Cursor open_part(const std::uint8_t* start) {
  Cursor part{start};
  const auto length = part.read<std::uint32_t>();
  part.end = part.next + length;
  return part;
}

void skip_pointer(Cursor& cursor, std::uint8_t encoding) {
  constexpr std::array<int, 8> sizes = {8, 0, 2, 4, 8};
  const std::uint8_t form = encoding & dwarf::encoding::size_mask;
  if (form == dwarf::encoding::unsigned_leb) cursor.read_unsigned_leb();
  cursor.next += sizes[form];
}

}  // namespace

std::uint64_t Cursor::read_unsigned_leb() {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += bits_in_leb_byte) {
    const auto byte = read<std::uint8_t>();
    value |= static_cast<std::uint64_t>(byte & ~more_bytes_follow) << shift;
    if ((byte & more_bytes_follow) == 0) break;
  }
  return value;
}

std::int64_t Cursor::read_signed_leb() {
  const std::uint8_t* start = next;
  const std::uint64_t value = read_unsigned_leb();
  const std::ptrdiff_t unused_bits = 64 - bits_in_leb_byte * (next - start);
  if (unused_bits <= 0) return static_cast<std::int64_t>(value);
  return static_cast<std::int64_t>(value << unused_bits) >> unused_bits;
}

Cursor Cursor::read_block() {
  const std::size_t size = read_unsigned_leb();
  const Cursor block{next, next + size};
  next = block.end;
  return block;
}

std::optional<UnwindEntry> find_unwind_entry(Address address) {
  FunctionBases bases{};
  const std::uint8_t* start = _Unwind_Find_FDE(reinterpret_cast<void*>(address), &bases);
  if (!start) return std::nullopt;
  UnwindEntry entry{.function = reinterpret_cast<Address>(bases.function)};

  Cursor own = open_part(start);
  const std::uint8_t* link = own.next;  // It holds the distance back to the shared part.
  Cursor shared = open_part(link - own.read<std::int32_t>());
  shared.read<std::uint32_t>();  // Its id.
  shared.read<std::uint8_t>();   // Its version.
  const std::string_view extras = reinterpret_cast<const char*>(shared.next);
  shared.next += extras.size() + 1;
  entry.code_unit = static_cast<std::int64_t>(shared.read_unsigned_leb());
  entry.data_unit = shared.read_signed_leb();
  shared.read_unsigned_leb();  // The number that stands for the return address.

  // Each letter of `extras` announces some data, and 'z' says that the data are in one block.
  const bool has_extra_data = extras.starts_with('z');
  Cursor data = has_extra_data ? shared.read_block() : Cursor{};
  std::uint8_t address_encoding = 0;
  for (const char extra : extras) {
    if (extra == 'R') address_encoding = data.read<std::uint8_t>();
    if (extra == 'P') skip_pointer(data, data.read<std::uint8_t>());  // The personality.
    if (extra == 'L') data.read<std::uint8_t>();  // The encoding of the exception table's address.
    if (extra == 'S') entry.is_signal_frame = true;
  }

  skip_pointer(own, address_encoding);  // The function's start.
  skip_pointer(own, address_encoding);  // Its size.
  if (has_extra_data) own.read_block();
  entry.shared_instructions = shared;
  entry.own_instructions = own;
  return entry;
}

}  // namespace rootwalk::runtime
