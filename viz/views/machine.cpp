// The three views of machine code: the `machine` stage, as it was selected, on virtual registers;
// the `asm` stage, as it was finally encoded, with each record beside its call; and the picture of
// a fault that the root checker found in it.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/prose.h"
#include "viz/code.h"
#include "viz/records.h"
#include "viz/views/views.h"
#include "viz/words.h"

namespace rootwalk::viz {

// ---- On virtual registers ----

void draw_machine(const ShownFunction& shown, Drawing& drawing) {
  draw_flow_graph(shown, machine_blocks(shown, shown.compiled.selected), drawing);
}

void list_machine(const ShownFunction& shown, Listing& listing) {
  list_code(shown, machine_blocks(shown, shown.compiled.selected), listing);
  for (const isel::TailCallAccount& tail : shown.compiled.selection.tail_calls) {
    if (!shown.in_focus(tail.call)) continue;
    listing.add(fmt::format("; the call of {} is {} tail call: {}", shown.describe_call(tail.call),
                            tail.is_tail_call ? "a" : "no", tail.reason),
                {tail.call});
  }
}

// ---- As it was encoded ----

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
  append(comment, shown.where(line.value));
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

void list_ptx(const ShownFunction& shown, Listing& listing) {
  for (const auto& line : shown.compiled.ptx) {
    if (!shown.in_focus(line.block)) continue;
    const std::string where = shown.where(line.origin);
    listing.add(where.empty() ? line.text : fmt::format("{:<55} // {}", line.text, where),
                {line.origin});
  }
}

}  // namespace

std::span<const std::uint8_t> bytes_of(const ShownFunction& shown,
                                       const emit::EncodedInstruction& instruction) {
  const emit::Account& emission = shown.compiled.emission;
  return std::span(shown.compilation.image.sections[emission.section].bytes)
      .subspan(emission.offset + instruction.offset, instruction.length);
}

void list_assembly(const ShownFunction& shown, Listing& listing) {
  if (shown.module.target == ir::Target::Nvptx64) return list_ptx(shown, listing);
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

// ---- The root checker's finding ----

namespace {

constexpr std::size_t most_lines = 48;      // A longer function is cut down to the marked lines,
constexpr std::uint32_t context_lines = 4;  // with so many on either side of each.

std::string what_goes_wrong(verify::Fault fault, const std::string& value) {
  using enum verify::Fault;
  switch (fault) {
    case MissingRoot:
    case StaleCopy:
    case MovedNumber:
    case WrongValue:
    case Destroyed:
    case NeverWritten: return value + " is lost here";
    case WrongBase: return value + " has the wrong base";
    case BrokenRule: return "this is malformed";
  }
  return {};
}

// Marks the instruction where the value goes wrong (the culprit), its use and the safepoint. One
// line may be several of these, and then has all their remarks.
void mark(const ShownFunction& shown, const verify::Failure& failure, CodeBlock& block) {
  const std::string value =
      failure.value ? ir::beside(shown.variable(failure.value), shown.name(failure.value))
                    : "the value";
  const auto add = [&](verify::Point point, Look look, const std::string& remark) {
    if (point.block.index != block.number) return;
    CodeLine& line = block.lines[point.index];
    if (line.look != Look::Fault) {
      line.look = look;
      line.remark.clear();
    }
    append(line.remark, remark, "; ");
  };
  add(failure.culprit, Look::Fault, what_goes_wrong(failure.fault, value));
  add(failure.use, Look::Fault, value + " is needed here");
  add(failure.safepoint, Look::Safepoint, "a safepoint");
}

void keep_marked(const verify::Failure& failure, std::vector<CodeBlock>& blocks) {
  for (CodeBlock& block : blocks) {
    std::vector<CodeLine> kept;
    bool has_mark = false;
    bool is_skipping = false;
    for (std::uint32_t place = 0; place < block.lines.size(); ++place) {
      const auto is_near = [&](verify::Point point) {
        return point.block.index == block.number &&
               std::max(place, point.index) - std::min(place, point.index) <= context_lines;
      };
      const bool is_kept =
          is_near(failure.culprit) || is_near(failure.safepoint) || is_near(failure.use);
      if (is_kept) kept.push_back(block.lines[place]);
      if (!is_kept && !is_skipping) kept.push_back({.text = {{"…", Look::Muted}}});
      is_skipping = !is_kept;
      has_mark |= is_kept;
    }
    block.lines = has_mark ? std::move(kept) : std::vector<CodeLine>();
  }
  std::erase_if(blocks, [](const CodeBlock& block) { return block.lines.empty(); });
}

}  // namespace

void draw_fault(const ShownFunction& shown, const verify::Failure& failure, Drawing& drawing) {
  std::vector<CodeBlock> blocks = machine_blocks(shown, shown.compiled.allocated);
  for (CodeBlock& block : blocks) mark(shown, failure, block);
  if ((failure.culprit || failure.use) && lines_of(blocks).size() > most_lines) {
    keep_marked(failure, blocks);
    drawing.note(
        "Only the code around the fault is drawn. With the same input and options, "
        "`show --stage=asm` has it all.");
  }
  // Some instructions need no code.
  for (CodeBlock& block : blocks) {
    for (CodeLine& line : block.lines) {
      if (line.text.empty()) line.text = {{"(no code)", Look::Muted}};
    }
  }
  draw_flow_graph(shown, blocks, drawing);
}

}  // namespace rootwalk::viz
