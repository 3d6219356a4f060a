#include "viz/story.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "ir/prose.h"
#include "viz/accounts/explanations.h"
#include "viz/accounts/machine_names.h"
#include "viz/accounts/records.h"
#include "viz/accounts/slot_policies.h"
#include "viz/accounts/terms.h"
#include "viz/code/machine_code.h"
#include "viz/stages.h"
#include "viz/text/hex.h"
#include "viz/text/printable.h"

namespace rootwalk::viz {
namespace {

// `a deopt value`, `its own base`
std::string role_of(const RecordEntry& entry) {
  if (entry.is_own_base()) return "its own base";
  if (entry.base) return "derived from the base in " + name(*entry.base);
  return entry.location->role == stack_map::Role::Cell ? "a stack cell" : "a deopt value";
}

// Goes once through each stage's account, and hands each fact to the value that it is about.
class Teller {
 public:
  Teller(const ShownFunction& shown, const StackMapBytes& stack_map, std::size_t most_sentences)
      : shown_(shown),
        stack_map_(stack_map),
        rewrite_(shown.rewrite),
        compiled_(shown.compiled),
        most_sentences_(most_sentences),
        stories_(shown.parsed.values.size()) {}

  Table<ir::ValueId, Story> tell() && {
    tell_input();
    tell_liveness();
    tell_bases();
    tell_rewrite();
    tell_selection();
    tell_slots();
    tell_relocations();
    tell_registers();
    tell_records();
    tell_code();
    return std::move(stories_);
  }

 private:
  // Adds a sentence to the stage's chapter in the story of the value's source.
  template <class... Parts>
  void say(std::string_view stage, ir::ValueId value, fmt::format_string<Parts...> format,
           Parts&&... parts) {
    const ir::ValueId source = shown_.source(value);
    if (!source) return;
    std::vector<Chapter>& chapters = stories_[source].chapters;
    if (chapters.empty() || chapters.back().stage != stage) chapters.push_back({stage});
    Chapter& chapter = chapters.back();
    std::string sentence = printable(fmt::format(format, std::forward<Parts>(parts)...));
    // A value and its base take turns, so a repeat is never far behind.
    const std::span<const std::string> told = chapter.sentences;
    const auto recent = told.last(std::min<std::size_t>(told.size(), 2));
    if (std::ranges::count(recent, sentence) > 0) return;
    if (chapter.sentences.size() == most_sentences_) {
      ++chapter.left_out;
    } else {
      chapter.sentences.push_back(std::move(sentence));
    }
  }

  std::string name(ir::ValueId value) const { return shown_.name(value); }
  std::string call(ir::ValueId value) const {
    return fmt::format("{} ({})", shown_.safepoint_mark(value), shown_.callee_and_line(value));
  }

  void tell_input();
  void tell_liveness();
  void tell_bases();
  void tell_rewrite();
  void tell_selection();
  void tell_slots();
  void tell_relocations();
  void tell_registers();
  void tell_records();
  void tell_code();

  const ShownFunction& shown_;
  const StackMapBytes& stack_map_;
  const passes::RewriteAccount& rewrite_;
  const pipeline::CompiledFunction& compiled_;
  std::size_t most_sentences_;
  Table<ir::ValueId, Story> stories_;
};

void Teller::tell_input() {
  for (const ir::ValueId value : shown_.parsed.values.ids()) {
    const ir::TypeId type = shown_.parsed[value].type;
    if (type == ir::types::void_type) continue;
    if (shown_.module.types[type].holds_references) {
      say("ir", value, "{} holds a reference, so a collection may change it.", name(value));
    } else {
      say("ir", value, "{} has the type {}, which no collection changes.", name(value),
          ir::print_type(shown_.module, type));
    }
  }
  for (const passes::CallAccount& account : rewrite_.calls) {
    say("ir", account.call, "The call of {} is {}.", shown_.callee(account.call), explain(account));
  }
}

void Teller::tell_liveness() {
  Table<ir::ValueId, bool> is_root(shown_.function.values.size());
  for (const passes::SafepointAccount& safepoint : rewrite_.safepoints) {
    std::string names;
    for (const passes::LiveReference& live : safepoint.live) {
      say("liveness", live.reference, "{} is live across {}, because {}.", name(live.reference),
          call(safepoint.call), explain(shown_, live));
      append(names, name(live.reference));
      is_root[live.reference] = true;
    }
    say("liveness", safepoint.call, "Live across this call, {}: {}.",
        shown_.safepoint_mark(safepoint.call), names.empty() ? "nothing" : names);
  }
  for (const passes::BaseAccount& account : rewrite_.bases) {
    if (is_root[account.reference]) continue;
    say("liveness", account.reference, "No use of {} lies beyond a safepoint.",
        name(account.reference));
  }
}

void Teller::tell_bases() {
  for (const auto& [reference, base, reason] : rewrite_.bases) {
    if (reason == passes::BaseReason::Source) {
      say("bases", reference, "{} is a base: it points at the start of an object, or is null.",
          name(reference));
    } else if (reason == passes::BaseReason::Added) {
      say("bases", reference,
          "{} may point into different objects, and no value holds its base. So the compiler adds "
          "{} to hold it.",
          name(reference), name(base));
    } else {
      say("bases", reference, "{} is {}.", name(reference),
          explain(shown_, {reference, base, reason}));
    }
    const ir::ValueId source = shown_.source(reference);
    if (!source || !shown_.source(base) || shown_.source(base) == source) continue;
    stories_[source].base = shown_.source(base);
    say("bases", base, "{} is the base of {}.", name(base), name(reference));
  }
}

void Teller::tell_rewrite() {
  for (const ir::ValueId alloca : rewrite_.promoted) {
    say("rewritten", alloca, "{} leaves the frame: its contents become SSA values.", name(alloca));
  }
  for (const passes::StackCell& cell : rewrite_.cells) {
    say("rewritten", cell.owner,
        "The reference at offset {} of {} stays in the frame, as a root of every safepoint.",
        cell.offset, name(cell.owner));
  }
  for (const passes::SafepointAccount& safepoint : rewrite_.safepoints) {
    say("rewritten", safepoint.call, "The call becomes a statepoint with {}.",
        counted(safepoint.relocated.size(), "relocation"));
    for (const passes::RelocationAccount& relocation : safepoint.relocated) {
      std::string reason;
      if (relocation.reason != passes::RootReason::Live) {
        reason = fmt::format(", because {}", term(relocation.reason).phrase);
      }
      say("rewritten", relocation.reference, "{} gives {}{}{}.",
          shown_.safepoint_mark(safepoint.call),
          relocation.is_on_unwind_edge ? "its landing pad " : "back ", name(relocation.relocate),
          reason);
    }
  }
  for (const passes::Recomputation& account : rewrite_.recomputations) {
    say("rewritten", account.reference,
        "{} is always {} {:+}, so it is worked out again after a safepoint, and not relocated.",
        name(account.reference), name(account.base), account.offset);
  }
}

void Teller::tell_selection() {
  Table<ir::ValueId, std::vector<std::string_view>> operations(stories_.size());
  for (const isel::DagAccount& dag : compiled_.selection.dags) {
    for (const isel::DagPicture::Node& node : dag.selected.nodes) {
      const ir::ValueId source = shown_.source(node.origin);
      if (source && std::ranges::count(operations[source], node.operation) == 0) {
        operations[source].push_back(node.operation);
      }
    }
  }
  for (const ir::ValueId value : operations.ids()) {
    if (operations[value].empty()) continue;
    say("selected", value, "Its nodes in the DAG: {}.", joined(operations[value]));
  }
}

void Teller::tell_slots() {
  const isel::SlotsAccount& account = plan_of(shown_, compiled_.selection.policy);
  for (const isel::SlotsAccount::Statepoint& statepoint : account.statepoints) {
    for (const isel::PlacedValue& placed : statepoint.values) {
      say("slots", placed.value, "During {}, {} {}.", shown_.safepoint_mark(statepoint.call),
          shown_.original_name(placed.value), explain(shown_, placed));
    }
  }
}

void Teller::tell_relocations() {
  for (const isel::RelocationAccount& relocation : compiled_.selection.relocations) {
    say("relocations", relocation.relocate, "To relocate {}: {}.",
        shown_.original_name(relocation.derived), term(relocation.kind).phrase);
  }
}

void Teller::tell_registers() {
  const machine::Function& function = compiled_.allocated;
  for (const regalloc::Interval& interval : compiled_.allocation.intervals) {
    const machine::Virtual& value = function.virtuals[interval.value];
    std::vector<machine::Register> seen;
    std::string places;
    for (const regalloc::Stay& stay : interval.stays) {
      if (std::ranges::count(seen, stay.reg) > 0) continue;
      seen.push_back(stay.reg);
      append(places, machine::name(stay.reg));
    }
    if (value.slot) append(places, slot_place(function.frame, value), " and ");
    if (places.empty()) continue;
    std::string label = viz::name(interval.value);
    if (!name(value.origin).empty()) label += " (" + name(value.origin) + ")";
    say("intervals", value.origin, "{} lives in {}.", label, places);
  }
}

void Teller::tell_records() {
  for (const emit::RecordAccount& record : compiled_.emission.records) {
    say("stackmap", record.origin, "The call returns to +0x{:x}, which finds record {}.",
        record.return_offset, record.index);
    for (const RecordEntry& entry : entries_of(record)) {
      const emit::LocationAccount& location = *entry.location;
      if (!location.origin.is_local()) continue;
      say("stackmap", location.origin, "The record of {} has {} in {}, as {}: `{}`",
          shown_.safepoint_mark(record.origin), shown_.original_name(location.origin),
          viz::name(location), role_of(entry), hex(stack_map_.of(record, location)));
    }
  }
}

void Teller::tell_code() {
  for (const emit::EncodedInstruction& encoded : compiled_.emission.instructions) {
    if (encoded.length == 0) continue;
    const CodeLine line = assembly_line(shown_, encoded);
    say("asm", line.value, "`+0x{:02x}  {}`", encoded.offset, plain(line.text));
  }
}

// Backquotes mark code for the explorer, and are dropped here.
std::string wrapped(std::string_view sentence) {
  constexpr std::size_t width = 96;
  std::string text = "  ";
  while (sentence.size() > width && sentence.rfind(' ', width) != std::string_view::npos) {
    // A quotation of code or bytes stays in one piece.
    const std::size_t space = sentence.rfind(' ', std::min(width, sentence.find('`')));
    if (space == std::string_view::npos) break;
    text += std::string(sentence.substr(0, space)) + "\n    ";
    sentence.remove_prefix(space + 1);
  }
  text += sentence;
  std::erase(text, '`');
  return text + "\n";
}

}  // namespace

Table<ir::ValueId, Story> stories(const ShownFunction& shown, const StackMapBytes& stack_map,
                                  std::size_t most_sentences) {
  return Teller(shown, stack_map, most_sentences).tell();
}

std::string story_text(const pipeline::Compilation& compilation, ir::FunctionId function,
                       ir::ValueId value) {
  constexpr std::size_t longest_line = 200;
  const ShownFunction shown(compilation, {function});
  const Story story = stories(shown, StackMapBytes(compilation), SIZE_MAX)[value];
  std::string text = printable(shown.name(value) + " in " + shown.name()) + "\n";
  if (const std::uint32_t line = shown.line(value)) {
    text +=
        fmt::format("{:>5} | {}\n", line, shortened(shown.module.source->line(line), longest_line));
  }
  for (const Chapter& chapter : story.chapters) {
    text += fmt::format("\n{} (--stage={})\n", find_stage(chapter.stage)->title, chapter.stage);
    for (const std::string& sentence : chapter.sentences) text += wrapped(sentence);
  }
  return text;
}

}  // namespace rootwalk::viz
