#include "viz/run/passages.h"

#include <algorithm>
#include <utility>

#include "target/x64/instructions.h"

namespace rootwalk::viz {
namespace {

constexpr std::size_t most_passages = 16;
constexpr std::size_t most_instructions_each_side = 16;
constexpr std::size_t most_slot_words = 24;
constexpr std::uint64_t most_watched_instructions = 300'000;

bool has_opcode(const machine::Instruction* instruction, machine::Opcode opcode) {
  return instruction->opcode == opcode;
}

bool reads_stale_pointer(const Passage& passage) {
  std::vector<bool> is_stale(passage.places.size());
  for (const PassageStep& step : passage.steps) {
    if (std::ranges::any_of(step.reads, [&](auto place) { return is_stale[place]; })) return true;
    for (const Holding& holding : step.changes) is_stale[holding.place] = holding.is_stale;
  }
  return false;
}

}  // namespace

// A large alloca must not crowd out the slots that roots are kept in.
FrameLayout::FrameLayout(const Compilation& compilation, ir::FunctionId function)
    : shown(compilation, Focus{function}) {
  const machine::Frame& frame = shown.compiled.allocated.frame;
  std::set<std::pair<machine::Register, std::int32_t>> seen;
  for (const bool is_local : {false, true}) {
    for (const machine::SlotId id : frame.slots.ids()) {
      const machine::Slot& slot = frame.slots[id];
      if ((slot.kind == machine::SlotKind::Local) != is_local) continue;
      const auto [base, start] = address_of(frame, id);
      for (std::int64_t at = start & -8; at < std::int64_t{start} + slot.size; at += 8) {
        if (is_local && words.size() == most_slot_words) {
          words_left_out += (start + std::int64_t{slot.size} - at + 7) / 8;
          break;
        }
        if (!seen.emplace(base, at).second) continue;
        if (words.size() == most_slot_words) {
          ++words_left_out;
          continue;
        }
        const bool is_all_its =
            is_local && at >= start && at + 8 <= std::int64_t{start} + slot.size;
        words.push_back(
            {{base, static_cast<std::int32_t>(at)}, is_all_its ? slot.origin : ir::ValueId{}});
      }
    }
  }
  std::ranges::sort(words, std::greater{}, [](const Word& word) {
    return std::pair(word.address.base == machine::frame_pointer, word.address.offset);
  });
}

bool PassageRecorder::has_enough() const {
  return kept_.size() >= most_passages || instructions_ >= most_watched_instructions;
}

// ---- Instructions ----

PassageRecorder::Code PassageRecorder::find_code(Address address) {
  const auto origin_at = [&](Address at) { return sites_.terms().find({at, false}); };
  const pipeline::CodeOrigin origin = origin_at(address);
  const machine::Instruction* const instruction = origin.machine_instruction;
  if (!instruction || origin_at(address - 1).machine_instruction == instruction) return {};

  const FrameLayout& layout =
      layouts_.try_emplace(origin.function, compilation_, origin.function).first->second;
  const machine::Function& function = layout.shown.compiled.allocated;
  bool has_frame = false;
  for (const emit::EncodedInstruction& encoded : layout.shown.compiled.emission.instructions) {
    const machine::Instruction* const each = &function.instructions(encoded.block)[encoded.place];
    if (encoded.place == 0) has_frame = function.blocks[encoded.block].has_frame;
    // One without code is found where padding follows it. A landing pad's code only mends rsp.
    if (each == instruction && encoded.length != 0 &&
        !has_opcode(each, machine::Opcode::LandingPad)) {
      return {&layout, &encoded, instruction, has_frame};
    }
    has_frame |= has_opcode(each, machine::Opcode::Prologue);
  }
  return {};
}

// A frame is known by its stack pointer, which stays put between its prologue and its return unless
// an instruction says otherwise. Frames below it have returned, or a throw has passed them.
PassageRecorder::Activation* PassageRecorder::find_activation(const Code& code,
                                                              Address stack_pointer) {
  if (!stack_.empty() && !stack_.back().recent.empty()) {
    const machine::Instruction* const last = stack_.back().recent.back().instruction;
    if (has_opcode(last, machine::Opcode::GrowStack) ||
        has_opcode(last, machine::Opcode::RestoreStack)) {
      stack_.back().stack_pointer = stack_pointer;
    }
  }
  while (!stack_.empty()) {
    Activation& top = stack_.back();
    if (top.stack_pointer > stack_pointer) break;
    if (top.stack_pointer == stack_pointer && top.layout == code.layout && code.has_frame) {
      return &top;
    }
    leave_activation();
  }
  return code.has_frame ? &stack_.emplace_back(Activation{code.layout, stack_pointer}) : nullptr;
}

void PassageRecorder::leave_activation() {
  end_passage(stack_.back());
  stack_.pop_back();
}

void PassageRecorder::step(Address instruction, const MachineView& view) {
  ++instructions_;
  const auto [entry, is_new] = code_.try_emplace(instruction);
  if (is_new) entry->second = find_code(instruction);
  const Code& code = entry->second;
  if (!code.layout) return;
  Activation* const activation = find_activation(code, view.general(machine::stack_pointer));
  if (!activation) return;

  Snapshot snapshot{instruction, code.encoded, code.instruction};
  snapshot.contents.reserve(FrameLayout::registers + code.layout->words.size());
  for (const machine::Register reg : registers_of(machine::Bank::General)) {
    snapshot.contents.push_back(view.general(reg));
  }
  for (const auto& [address, local] : code.layout->words) {
    snapshot.contents.push_back(view.word_at(view.general(address.base) + address.offset));
  }

  if (std::optional<SeenPassage>& passage = activation->passage) {
    find_objects(passage->snapshots.emplace_back(snapshot));
    if (passage->snapshots.size() > passage->call + 1 + most_instructions_each_side) {
      end_passage(*activation);
    }
  }
  std::vector<Snapshot>& recent = activation->recent;
  if (recent.size() > most_instructions_each_side) recent.erase(recent.begin());
  recent.push_back(std::move(snapshot));
  if (info(code.instruction->opcode).has(machine::OpcodeInfo::leaves_function)) leave_activation();
}

void PassageRecorder::find_objects(Snapshot& snapshot) const {
  for (const std::uint64_t word : snapshot.contents) {
    snapshot.objects.push_back(census_.find(values_.untagged(word)));
  }
}

// ---- Collections ----

void PassageRecorder::take(const runtime::Event& event) {
  if (const auto* began = std::get_if<runtime::CollectionBegan>(&event)) {
    collection_ = began->number;
    values_ = began->values;
    visited_ = nullptr;
  } else if (const auto* frame = std::get_if<runtime::FrameVisited>(&event)) {
    visit(*frame);
  } else if (const auto* read = std::get_if<runtime::RootRead>(&event)) {
    add_root(read->root, read->root.base, read->root.derived);
  } else if (const auto* rewritten = std::get_if<runtime::RootRewritten>(&event)) {
    add_root(rewritten->root, rewritten->new_base, rewritten->new_derived);
  }
}

void PassageRecorder::visit(const runtime::FrameVisited& frame) {
  visited_ = nullptr;
  call_ = frame.call;
  const auto found = std::ranges::lower_bound(stack_, frame.stack_pointer, std::greater{},
                                              &Activation::stack_pointer);
  if (found == stack_.end() || found->stack_pointer != frame.stack_pointer) return;
  if (!found->recent.empty()) {
    // The frame may have gone without our seeing it, and left its place to another input's.
    const Snapshot& call = found->recent.back();
    if (frame.call.address - call.address > call.encoded->length) return;
    end_passage(*found);
    SeenPassage& passage = found->passage.emplace(SeenPassage{
        .layout = found->layout,
        .snapshots = std::exchange(found->recent, {}),
        .site = sites_.number_of(frame.call),
        .first_collection = collection_,
    });
    passage.call = passage.snapshots.size() - 1;
    for (Snapshot& snapshot : passage.snapshots) find_objects(snapshot);
  }
  if (!found->passage) return;
  visited_ = &*found->passage;
  visited_->last_collection = collection_;
}

void PassageRecorder::add_root(const runtime::Root& root, Address new_base, Address new_derived) {
  if (!visited_ || !is_in_a_frame(root.kind)) return;
  const RootWord base = sites_.word_of(root, call_, /*is_base=*/true);
  for (const auto& [word, after] :
       {std::pair{base, new_base}, {sites_.word_of(root, call_, /*is_base=*/false), new_derived}}) {
    std::vector<SeenRoot>& roots = visited_->roots;
    auto seen =
        std::ranges::find(roots, word.place, [](const SeenRoot& each) { return each.word.place; });
    if (seen == roots.end()) {
      if (roots.size() == FrameLayout::registers + most_slot_words) return;
      seen = roots.insert(seen, {word, base.place});
    }
    seen->after = after;
    seen->object = census_.find(values_.untagged(after));
  }
}

// ---- The end of a passage ----

// A frame that never came back from its call has nothing to show.
void PassageRecorder::end_passage(Activation& activation) {
  const std::optional<SeenPassage> seen = std::exchange(activation.passage, std::nullopt);
  if (!seen || !seen->has_resumed()) return;
  if (kept_.size() >= most_passages && !seen->is_stopped) return;
  Passage passage = tell_passage(*seen, sites_);
  const bool is_faulty = reads_stale_pointer(passage);
  const auto has = [&](PassageStep::Kind kind) {
    return std::ranges::count(passage.steps, kind, &PassageStep::kind) != 0;
  };
  if (!is_faulty && !has(PassageStep::Kind::Rewrite)) return;
  if (kept_.emplace(seen->site, has(PassageStep::Kind::Unwind), is_faulty).second) {
    news_.push_back(std::move(passage));
  }
}

void PassageRecorder::finish(bool is_stopped) {
  visited_ = nullptr;
  for (; !stack_.empty(); leave_activation()) {
    std::optional<SeenPassage>& passage = stack_.back().passage;
    if (passage) passage->is_stopped = is_stopped;
  }
}

}  // namespace rootwalk::viz
