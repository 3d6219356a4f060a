#include "emit/unwind_table.h"

#include <algorithm>
#include <string_view>

#include "emit/exception_table.h"
#include "runtime/format/call_frame.h"
#include "runtime/format/dwarf_registers.h"

namespace rootwalk::emit {
namespace {

constexpr SectionId table = sections::unwind_table;
constexpr std::uint32_t pointer_bytes = 4;        // They are relative.
constexpr std::uint32_t return_address_word = 1;  // Counting down from the frame's end.

// An entry starts with its length, which is known when it ends.
std::uint32_t begin_entry(ImageBuilder& image) {
  const std::uint32_t start = image.align(table, 8);
  image.writer(table).u32(0);
  return start;
}

void end_entry(ByteWriter& out, std::uint32_t start) {
  out.align(8);  // Zero is the instruction that does nothing.
  out.overwrite_u32(start, out.offset() - start - sizeof(std::uint32_t));
}

void advance(ByteWriter& out, std::uint32_t bytes) {
  if (bytes == 0) return;
  if (bytes <= dwarf::opcode::operand_mask) {
    out.u8(dwarf::opcode::advance | bytes);
  } else if (bytes <= UINT8_MAX) {
    out.u8(dwarf::opcode::advance_1);
    out.u8(bytes);
  } else if (bytes <= UINT16_MAX) {
    out.u8(dwarf::opcode::advance_2);
    out.u16(bytes);
  } else {
    out.u8(dwarf::opcode::advance_4);
    out.u32(bytes);
  }
}

void define_end(ByteWriter& out, FrameState state) {
  out.u8(dwarf::opcode::define_end);
  out.unsigned_leb(state.uses_frame_pointer ? dwarf::rbp : dwarf::rsp);
  out.unsigned_leb(state.depth);
}

void save(ByteWriter& out, std::uint16_t dwarf_register, std::uint32_t words_below_end) {
  out.u8(dwarf::opcode::save | dwarf_register);
  out.unsigned_leb(words_below_end);
}

void describe_change(ByteWriter& out, const machine::Frame& frame, FrameState from, FrameState to) {
  if (from.uses_frame_pointer != to.uses_frame_pointer) {
    define_end(out, to);
  } else if (from.depth != to.depth) {
    out.u8(dwarf::opcode::define_end_offset);
    out.unsigned_leb(to.depth);
  }
  const std::uint32_t first_saved_word = return_address_word + frame.tail_room / 8 + 1;
  for (std::uint32_t i = from.saved; i < to.saved; ++i) {
    save(out, dwarf_number(frame.saved[i]), first_saved_word + i);
  }
  for (std::uint32_t i = to.saved; i < from.saved; ++i) {
    out.u8(dwarf::opcode::restore | dwarf_number(frame.saved[i]));
  }
}

// Absent if the function has no landing pad, as it then has nothing to ask a personality.
Target personality_of(const ir::Module& module, const machine::Function& function) {
  const auto has_pad = [](const machine::Call& call) { return bool{call.landing_pad}; };
  const ir::ValueId personality = module.functions[function.origin].personality;
  if (!personality || std::ranges::none_of(function.calls, has_pad)) return {};
  return {symbol_of(module.constants[personality].global)};
}

}  // namespace

std::uint32_t UnwindTable::common_entry(Target personality) {
  const auto [entry, is_new] = common_entries_.try_emplace(personality);
  if (!is_new) return entry->second;
  entry->second = begin_entry(image_);
  ByteWriter out = image_.writer(table);
  out.u32(0);  // Marks a CIE.
  out.u8(1);   // Version.
  // Which extra data follow: their size, the personality, and how FDEs encode the addresses of the
  // exception table and the code.
  for (const char letter : std::string_view(personality.symbol ? "zPLR" : "zR")) out.u8(letter);
  out.u8(0);
  out.unsigned_leb(1);  // The unit of code addresses,
  out.signed_leb(-8);   // and of offsets from the frame's end.
  out.u8(dwarf::return_address);
  out.unsigned_leb(personality.symbol ? 3 + pointer_bytes : 1);  // One byte for each encoding.
  if (personality.symbol) {
    out.u8(dwarf::encoding::indirect_relative_32);
    image_.append_hole(table, FixupKind::Relative32, image_.pointer_to(personality));
    out.u8(dwarf::encoding::relative_32);
  }
  out.u8(dwarf::encoding::relative_32);
  define_end(out, FrameState{});
  save(out, dwarf::return_address, return_address_word);
  end_entry(out, entry->second);
  return entry->second;
}

void UnwindTable::add(const FunctionCode& code) {
  const Target personality = personality_of(module_, code.function());
  const std::uint32_t common = common_entry(personality);
  const std::uint32_t start = begin_entry(image_);
  ByteWriter out = image_.writer(table);
  out.u32(out.offset() - common);  // The distance back to the CIE.
  image_.append_hole(table, FixupKind::Relative32, code.start());
  out.u32(code.size());
  out.unsigned_leb(personality.symbol ? pointer_bytes : 0);  // The size of the extra data.
  if (personality.symbol) {
    image_.append_hole(table, FixupKind::Relative32, add_exception_table(module_, code, image_));
  }

  std::uint32_t offset = 0;
  FrameState state;
  for (const FrameChange& change : code.frame_changes()) {
    advance(out, code.offset_of(change.from) - offset);
    describe_change(out, code.function().frame, state, change.state);
    offset = code.offset_of(change.from);
    state = change.state;
  }
  end_entry(out, start);
}

}  // namespace rootwalk::emit
