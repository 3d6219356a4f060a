// The `machine` and `asm` stages: the instructions as selected, and as they were finally encoded.

#include <fmt/core.h>

#include "viz/code.h"
#include "viz/views/stack_map.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t bytes_in_a_line = 8;

// Bytes that don't fit beside the instruction go on lines of their own.
void list_instruction(const Subject& subject, const emit::EncodedInstruction& encoded,
                      const CodeLine& line, Listing& listing) {
  std::string comment =
      line.look == Look::Safepoint ? subject.safepoint_mark(line.value) : line.remark;
  if (const std::uint32_t number = subject.line(line.value)) {
    append(comment, fmt::format("line {}", number));
  }
  const std::span<const std::uint8_t> bytes = subject.bytes_of(encoded);
  for (std::size_t done = 0; done < bytes.size(); done += bytes_in_a_line) {
    const std::string start =
        fmt::format("  {:04x}  {}", encoded.offset + done,
                    hex(bytes.subspan(done, std::min(bytes_in_a_line, bytes.size() - done))));
    listing.add(
        done > 0 ? start : commented(fmt::format("{:33}{}", start, plain(line.text)), comment, 72),
        values_of(line));
  }
}

}  // namespace

void draw_machine(const Subject& subject, Drawing& drawing) {
  draw_code(subject, machine_blocks(subject, subject.compiled.selected), drawing);
}

void list_machine(const Subject& subject, Listing& listing) {
  list_code(machine_blocks(subject, subject.compiled.selected), listing);
  for (const isel::TailCallAccount& tail : subject.compiled.selection.tail_calls) {
    if (!subject.shows(tail.call)) continue;
    listing.add(
        fmt::format("; the call of {} is {} tail call: {}", subject.describe_call(tail.call),
                    tail.is_tail_call ? "a" : "no", tail.reason),
        {tail.call});
  }
}

void list_assembly(const Subject& subject, Listing& listing) {
  const machine::Function& function = subject.compiled.allocated;
  const emit::Account& emission = subject.compiled.emission;
  auto record = emission.records.begin();
  for (const emit::EncodedInstruction& encoded : emission.instructions) {
    const machine::Instruction& instruction = function.instructions(encoded.block)[encoded.place];
    const bool has_record = record != emission.records.end() && instruction.call == record->call;
    if (subject.shows(function.blocks[encoded.block].origin)) {
      if (encoded.place == 0)
        listing.add(plain(machine_heading(subject, function, encoded.block)) + ":");
      list_instruction(subject, encoded,
                       machine_line(subject, function, encoded.block, instruction), listing);
      if (has_record) list_record(subject, *record, fmt::format("{:33}; ", ""), listing);
    }
    if (has_record) ++record;
  }
}

}  // namespace rootwalk::viz
