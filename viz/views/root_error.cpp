#include "viz/views/root_error.h"

#include <algorithm>

#include "ir/prose.h"
#include "viz/code/flow_graph.h"
#include "viz/code/machine_code.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t most_lines = 48;
constexpr std::uint32_t context_lines = 4;

std::string what_goes_wrong(verify::Fault fault, const std::string& value) {
  if (fault == verify::Fault::WrongBase) return value + " has the wrong base";
  if (fault == verify::Fault::BrokenRule) return "this is malformed";
  return value + " is lost here";
}

// One line may be several of the three places, and then has all their remarks.
void mark(const ShownFunction& shown, const verify::Failure& failure, CodeBlock& block) {
  const std::string value = failure.value ? shown.name(failure.value) : "the value";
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

// Of a long function, only the marked lines and their neighbours are kept.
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

Picture picture_of_fault(const pipeline::Compilation& compilation, const verify::RootError& error) {
  const verify::Failure& failure = error.failure();
  const ShownFunction shown(compilation, {failure.function});
  Drawing drawing(
      shown, {.stage = "asm", .title = "The root checker's finding", .description = error.what()});

  std::vector<CodeBlock> blocks = machine_blocks(shown, shown.compiled.allocated);
  for (CodeBlock& block : blocks) mark(shown, failure, block);
  if ((failure.culprit || failure.use) && lines_of(blocks).size() > most_lines) {
    keep_marked(failure, blocks);
    drawing.note(
        "Only the code around the fault is drawn; `rootwalk show --stage=asm` has it all.");
  }
  // Some instructions need no code.
  for (CodeBlock& block : blocks) {
    for (CodeLine& line : block.lines) {
      if (line.text.empty()) line.text = {{"(no code)", Look::Muted}};
    }
  }
  draw_flow_graph(shown, blocks, drawing);
  return drawing.finish();
}

}  // namespace rootwalk::viz
