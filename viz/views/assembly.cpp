// The `asm` stage: the instructions as they were finally encoded, with each record beside its call.

#include <fmt/core.h>

#include <algorithm>

#include "ir/prose.h"
#include "viz/accounts/encoded_bytes.h"
#include "viz/code/machine_code.h"
#include "viz/text/hex.h"
#include "viz/views/record_text.h"
#include "viz/views/views.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t bytes_in_a_line = 8;
constexpr std::size_t text_column = 33;  // After the offset and the bytes.
constexpr std::size_t comment_column = 72;

// Bytes that don't fit beside the instruction go on lines of their own.
void list_instruction(const ShownFunction& shown, const emit::EncodedInstruction& encoded,
                      Listing& listing) {
  const CodeLine line = assembly_line(shown, encoded);
  std::string comment =
      line.look == Look::Safepoint ? shown.safepoint_mark(line.value) : line.remark;
  if (const std::uint32_t number = shown.line(line.value)) {
    append(comment, fmt::format("line {}", number));
  }
  const std::span<const std::uint8_t> bytes = bytes_of(shown, encoded);
  for (std::size_t done = 0; done < bytes.size(); done += bytes_in_a_line) {
    const std::size_t count = std::min(bytes_in_a_line, bytes.size() - done);
    std::string text =
        fmt::format("  {:04x}  {}", encoded.offset + done, hex(bytes.subspan(done, count)));
    if (done == 0) {
      text.resize(std::max(text.size(), text_column), ' ');
      text += plain(line.text);
      text = commented(text, comment, comment_column);
    }
    listing.add(text, values_of(line));
  }
}

}  // namespace

void list_assembly(const ShownFunction& shown, Listing& listing) {
  const machine::Function& function = shown.compiled.allocated;
  const emit::Account& emission = shown.compiled.emission;
  Table<machine::CallId, const emit::RecordAccount*> records(function.calls.size(), nullptr);
  for (const emit::RecordAccount& record : emission.records) records[record.call] = &record;

  for (const emit::EncodedInstruction& encoded : emission.instructions) {
    if (!shown.in_focus(function.blocks[encoded.block].origin)) continue;
    if (encoded.place == 0) {
      listing.add(plain(machine_heading(shown, function, encoded.block)) + ":");
    }
    list_instruction(shown, encoded, listing);
    const machine::CallId call = function.instructions(encoded.block)[encoded.place].call;
    if (call && records[call]) {
      list_record(shown, *records[call], std::string(text_column, ' ') + "; ", listing);
    }
  }
}

}  // namespace rootwalk::viz
