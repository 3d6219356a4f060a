#include "viz/story.h"

#include <fmt/core.h>

#include <algorithm>

#include "emit/steps/encode_stack_map.h"
#include "viz/code.h"
#include "viz/escape.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

// The encoder's own answer, cut from a table of this one location.
std::string bytes_of(const stack_map::Location& location) {
  constexpr std::size_t headers = 32;
  constexpr std::size_t location_size = 12;
  const std::vector<std::uint8_t> bytes =
      steps::encode_stack_map({.records = {{.location_count = 1}}, .locations = {location}});
  return hex(std::span(bytes).subspan(headers, location_size));
}

// Goes once through each stage's account, and hands each fact to the value that it is about.
class Teller {
 public:
  Teller(const Subject& subject, std::size_t most_sentences)
      : subject_(subject),
        rewrite_(subject.rewrite),
        compiled_(subject.compiled),
        most_sentences_(most_sentences),
        stories_(subject.parsed.values.size()) {}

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
  template <class... Parts>
  void say(std::string_view stage, ir::ValueId value, fmt::format_string<Parts...> format,
           Parts&&... parts) {
    const ir::ValueId source = subject_.source(value);
    if (!source) return;
    std::vector<Chapter>& chapters = stories_[source].chapters;
    if (chapters.empty() || chapters.back().stage != stage) chapters.push_back({stage});
    Chapter& chapter = chapters.back();
    std::string sentence = printable(fmt::format(format, std::forward<Parts>(parts)...));
    // A value and its base take turns, so a repeat is never far behind.
    const auto recent = std::span(chapter.sentences).last(std::min(chapter.sentences.size(), 2UL));
    if (std::ranges::count(recent, sentence) > 0) return;
    if (chapter.sentences.size() == most_sentences_) {
      ++chapter.left_out;
    } else {
      chapter.sentences.push_back(std::move(sentence));
    }
  }

  std::string name(ir::ValueId value) const { return subject_.name(value); }
  std::string call(ir::ValueId value) const {
    return fmt::format("{} ({}, line {})", subject_.safepoint_mark(value), subject_.callee(value),
                       subject_.line(value));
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

  const Subject& subject_;
  const passes::RewriteAccount& rewrite_;
  const CompiledFunction& compiled_;
  std::size_t most_sentences_;
  Table<ir::ValueId, Story> stories_;
};

void Teller::tell_input() {
  for (const ir::ValueId value : subject_.parsed.values.ids()) {
    const ir::TypeId type = subject_.parsed[value].type;
    if (type == ir::types::void_type) continue;
    if (subject_.module.types[type].holds_references) {
      say("ir", value, "{} holds a reference, so a collection may change it.", name(value));
    } else {
      say("ir", value, "{} has the type {}, which no collection changes.", name(value),
          ir::print_type(subject_.module, type));
    }
  }
  for (const passes::CallAccount& account : rewrite_.calls) {
    say("ir", account.call, "The call of {} is {}.", subject_.callee(account.call),
        explain(account));
  }
}

void Teller::tell_liveness() {
  Table<ir::ValueId, bool> is_root(subject_.function.values.size());
  for (const passes::SafepointAccount& safepoint : rewrite_.safepoints) {
    std::string names;
    for (const passes::LiveReference& live : safepoint.live) {
      say("liveness", live.reference, "{} is live across {}, because {}.", name(live.reference),
          call(safepoint.call), explain(subject_, live));
      append(names, name(live.reference));
      is_root[live.reference] = true;
    }
    say("liveness", safepoint.call, "Live across this call, {}: {}.",
        subject_.safepoint_mark(safepoint.call), names.empty() ? "nothing" : names);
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
          explain(subject_, {reference, base, reason}));
    }
    const ir::ValueId source = subject_.source(reference);
    if (!source || !subject_.source(base) || subject_.source(base) == source) continue;
    stories_[source].base = subject_.source(base);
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
        reason = fmt::format(", because {}", words(relocation.reason).phrase);
      }
      say("rewritten", relocation.reference, "{} gives {}{}{}.",
          subject_.safepoint_mark(safepoint.call),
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
      const ir::ValueId source = subject_.source(node.origin);
      if (source && std::ranges::count(operations[source], node.operation) == 0) {
        operations[source].push_back(node.operation);
      }
    }
  }
  for (const ir::ValueId value : operations.ids()) {
    std::string list;
    for (const std::string_view operation : operations[value]) append(list, operation);
    if (!list.empty()) say("selected", value, "Its nodes in the DAG: {}.", list);
  }
}

void Teller::tell_slots() {
  const isel::Account& selection = compiled_.selection;
  const isel::SlotsAccount& account = selection.slots[static_cast<std::size_t>(selection.policy)];
  for (const isel::SlotsAccount::Statepoint& statepoint : account.statepoints) {
    for (const isel::PlacedValue& placed : statepoint.values) {
      say("slots", placed.value, "During {}, {} {}.", subject_.safepoint_mark(statepoint.call),
          subject_.source_name(placed.value), explain(subject_, placed));
    }
  }
}

void Teller::tell_relocations() {
  for (const isel::RelocationAccount& relocation : compiled_.selection.relocations) {
    say("relocations", relocation.relocate, "To relocate {}: {}.",
        subject_.source_name(relocation.derived), words(relocation.kind).phrase);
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
    if (value.slot) {
      append(places, "[" + viz::name(function.frame.address_of(value.slot)) + "]", " and ");
    }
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
    for (const emit::LocationAccount& entry : record.locations) {
      if (entry.role == stack_map::Role::Base || !entry.origin.is_local()) continue;
      std::string role = entry.role == stack_map::Role::Cell ? "a stack cell" : "a deopt value";
      if (entry.role == stack_map::Role::Derived) {
        const emit::LocationAccount& base = *(&entry - 1);
        role = base.location == entry.location ? "its own base"
                                               : "derived from the base in " + viz::name(base);
      }
      say("stackmap", entry.origin, "The record of {} has {} in {}, as {}: `{}`",
          subject_.safepoint_mark(record.origin), subject_.source_name(entry.origin),
          viz::name(entry), role, bytes_of(entry.location));
    }
  }
}

void Teller::tell_code() {
  const machine::Function& function = compiled_.allocated;
  for (const emit::EncodedInstruction& encoded : compiled_.emission.instructions) {
    const machine::Instruction& instruction = function.instructions(encoded.block)[encoded.place];
    if (encoded.length == 0 || !subject_.source(instruction.origin)) continue;
    say("asm", instruction.origin, "`+0x{:02x}  {}`", encoded.offset,
        plain(machine_line(subject_, function, encoded.block, instruction).text));
  }
}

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

Table<ir::ValueId, Story> stories(const Subject& subject, std::size_t most_sentences) {
  return Teller(subject, most_sentences).tell();
}

std::string story_text(const Subject& subject, ir::ValueId value, const Story& story) {
  std::string text = printable(subject.name(value) + " in " + subject.name()) + "\n";
  if (const std::uint32_t line = subject.line(value)) {
    text += fmt::format("{:>5} | {}\n", line, shortened(subject.module.source->line(line), 200));
  }
  for (const Chapter& chapter : story.chapters) {
    text += fmt::format("\n{} (--stage={})\n", find_stage(chapter.stage)->title, chapter.stage);
    for (const std::string& sentence : chapter.sentences) text += wrapped(sentence);
  }
  return text;
}

}  // namespace rootwalk::viz
