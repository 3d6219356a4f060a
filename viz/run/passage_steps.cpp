// From the snapshots of a passage to its steps.
//
// A snapshot has only bits. Names come from the instructions, whose operands say which value each
// register is given or taken for, and from the collector, which names the roots. A place keeps its
// name for as long as it keeps its bits, and that holds backward too: if `mov [rsp + 8], rsi`
// stores %rest, then rsi held %rest in the steps before.
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "target/x64/instructions.h"
#include "target/x64/printer.h"
#include "viz/run/passages.h"
#include "viz/text.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

class PassageTeller {
 public:
  PassageTeller(const SeenPassage& seen, SiteRecorder& sites)
      : seen_(seen),
        layout_(*seen.layout),
        shown_(layout_.shown),
        function_(shown_.compiled.allocated),
        sites_(sites) {}

  Passage tell() {
    const std::vector<Snapshot>& snapshots = seen_.snapshots;
    passage_ = {.site = seen_.site,
                .callee = printable(shown_.callee(snapshots[seen_.call].instruction->origin)),
                .first_collection = seen_.first_collection,
                .last_collection = seen_.last_collection,
                .words_left_out = layout_.words_left_out,
                .is_stopped = seen_.is_stopped};
    for (const machine::Register reg : registers_of(machine::Bank::General)) {
      passage_.places.emplace_back(name(reg));
    }
    for (const FrameLayout::Word& word : layout_.words) {
      passage_.places.push_back(fmt::format("[{}]", name(word.address)));
    }

    add_step({.site = site_of(0)});
    show(snapshots[0]);
    for (std::size_t i = 0; i < snapshots.size(); ++i) {
      if (i == seen_.call) {
        tell_safepoint();
      } else if (i + 1 < snapshots.size() || seen_.is_stopped || ends_visit(i)) {
        tell_instruction(i);
      }
    }
    for (std::size_t step = 0; step < states_.size(); ++step) {
      for (std::size_t place = 0; place < passage_.places.size(); ++place) {
        if (step != 0 && states_[step][place] == states_[step - 1][place]) continue;
        passage_.steps[step].changes.push_back(states_[step][place]);
      }
    }
    return std::move(passage_);
  }

 private:
  using Kind = PassageStep::Kind;
  using Object = runtime::Census::Entry;
  using Opcode = machine::Opcode;
  using Role = machine::Role;

  // ---- What the places hold ----

  void add_step(PassageStep step) {
    passage_.steps.push_back(std::move(step));
    states_.push_back(states_.empty() ? std::vector<Holding>(passage_.places.size())
                                      : states_.back());
  }

  // Returns the holding, which has kept its name only if it has kept its bits.
  Holding& put(std::uint32_t place, std::uint64_t bits, const Object& object) {
    Holding& holding = states_.back()[place];
    if (holding.text != word_text(bits)) holding = {place, word_text(bits)};
    holding.serial = object.number;
    holding.offset = object.number != 0 ? (bits & runtime::address_bits) - object.address : 0;
    holding.is_stale = false;
    return holding;
  }

  void show(const Snapshot& snapshot) {
    for (std::uint32_t place = 0; place < snapshot.contents.size(); ++place) {
      const std::uint64_t bits = snapshot.contents[place];
      const Object& object = snapshot.objects[place];
      const Object gone = object.number == 0 ? former_object(bits) : Object{};
      Holding& holding = put(place, bits, gone.number != 0 ? gone : object);
      holding.is_stale = gone.number != 0;
      if (object.number != 0 && !is_past_call_) former_[object.address] = object;
      if (place >= FrameLayout::registers && holding.name.empty()) {
        set_name(holding, layout_.words[place - FrameLayout::registers].local, false);
      }
    }
  }

  // The object that was at this address before the call.
  Object former_object(std::uint64_t bits) const {
    const Address pointer = bits & runtime::address_bits;
    const auto next = former_.upper_bound(pointer);
    if (!is_past_call_ || next == former_.begin()) return {};
    const Object& object = std::prev(next)->second;
    return pointer - object.address < object.bytes ? object : Object{};
  }

  void set_name(Holding& holding, ir::ValueId value, bool is_reference) const {
    const bool is_named = value.is_local() && !shown_.name(value).empty();
    holding.name = is_named ? printable(shown_.label(value)) : "";
    holding.value = is_named ? shown_.source(value).index : no_index;
    holding.is_reference = is_named && is_reference;
  }

  // The lanes of a vector are left for the collector to name.
  void name_after(std::uint32_t place, const machine::Virtual& value) {
    // A register that only helps to compute a reference, such as an index, has that origin too.
    Holding& holding = states_.back()[place];
    set_name(
        holding, value.size == 16 ? ir::ValueId{} : value.origin,
        value.is_reference || (holding.serial != 0 && is_reference(shown_.look(value.origin))));
  }

  // Gives the place's name to the steps before, as far back as it had those bits and no name.
  void name_earlier(std::uint32_t place) {
    const Holding& named = states_.back()[place];
    for (std::size_t step = states_.size() - 1; step-- > 0;) {
      Holding& earlier = states_[step][place];
      if (earlier.text != named.text || !earlier.name.empty()) return;
      std::tie(earlier.name, earlier.value, earlier.is_reference) =
          std::tie(named.name, named.value, named.is_reference);
    }
  }

  // ---- Instructions ----

  static std::uint32_t place_of(machine::Register reg) {
    return number(reg) < FrameLayout::registers ? number(reg) : no_index;
  }

  std::uint32_t place_named(const std::string& text) const {
    const auto found = std::ranges::find(passage_.places, text);
    return found == passage_.places.end() ? no_index : found - passage_.places.begin();
  }

  // The word of the frame that an instruction names, if it uses all of it.
  std::uint32_t word_of(const machine::Instruction& instruction) const {
    const auto operands = function_.operands(instruction);
    if (instruction.address.kind != machine::AddressKind::Slot || instruction.size != 8 ||
        instruction.source_size != 0 || instruction.opcode == Opcode::Lea ||
        std::ranges::count(operands, Role::Index, &machine::Operand::role) != 0) {
      return no_index;
    }
    return place_named(slot_place(function_.frame, machine::SlotId{instruction.address.id},
                                  instruction.address.offset));
  }

  // Whether this is a return or a call, which is worth showing even if its outcome is not known.
  bool ends_visit(std::size_t index) const {
    const Opcode opcode = seen_.snapshots[index].instruction->opcode;
    return info(opcode).has(machine::OpcodeInfo::uses_convention);
  }

  // Whether the next instruction to run is the next that has any code.
  bool goes_straight_on(std::size_t index) const {
    const emit::EncodedInstruction* next = seen_.snapshots[index].encoded + 1;
    const emit::EncodedInstruction* const reached = seen_.snapshots[index + 1].encoded;
    while (next < reached && next->length == 0) ++next;
    return next == reached;
  }

  // A move that the allocator added is shown on the line that it prepares for.
  std::uint32_t site_of(std::size_t index) {
    const std::vector<Snapshot>& snapshots = seen_.snapshots;
    while (index < snapshots.size() && !snapshots[index].encoded->origin.is_local()) ++index;
    if (index == snapshots.size() || index == seen_.call) return seen_.site;
    return sites_.number_of({snapshots[index].address, /*is_return_address=*/false});
  }

  // Adds the line, and a step in which nothing has happened yet but that its operands are named.
  PassageStep& begin_instruction(std::size_t index) {
    const Snapshot& snapshot = seen_.snapshots[index];
    const machine::Instruction& instruction = *snapshot.instruction;
    PassageStep step{Kind::Other, static_cast<std::uint32_t>(passage_.lines.size()),
                     site_of(index)};
    passage_.lines.push_back(
        printable(print(shown_.module, function_, snapshot.encoded->block, instruction)));
    for (const machine::Operand& operand : function_.operands(instruction)) {
      const machine::Virtual& value = function_.virtuals[operand.value];
      std::uint32_t place = place_of(operand.reg);
      if (operand.reg == machine::no_register && value.slot) {
        place = place_named(slot_place(function_.frame, value));
      }
      if (place == no_index || operand.role == Role::Result) continue;
      // The step before says what the operand is, so that its caption and this one agree.
      if (states_.back()[place].name.empty() || passage_.steps.back().written != place) {
        name_after(place, value);
        name_earlier(place);
      }
      if (value.size != 8) continue;
      const bool is_pointer = operand.role == Role::Base && instruction.opcode != Opcode::Lea;
      step.reads.insert(is_pointer ? step.reads.begin() : step.reads.end(), place);
      const bool is_write = info(instruction.opcode).has(machine::OpcodeInfo::writes_memory) &&
                            function_.operands(instruction)[0].role != Role::Result;
      if (is_pointer) step.kind = is_write ? Kind::Write : Kind::Read;
    }
    add_step(std::move(step));
    return passage_.steps.back();
  }

  // The results of an instruction, which the next snapshot has.
  void end_instruction(std::size_t index) {
    show(seen_.snapshots[index + 1]);
    for (const machine::Operand& operand :
         function_.operands(*seen_.snapshots[index].instruction)) {
      if (operand.role != Role::Result || place_of(operand.reg) == no_index) continue;
      passage_.steps.back().written = place_of(operand.reg);
      name_after(place_of(operand.reg), function_.virtuals[operand.value]);
    }
  }

  void tell_instruction(std::size_t index) {
    const machine::Instruction& instruction = *seen_.snapshots[index].instruction;
    const machine::OpcodeInfo& row = info(instruction.opcode);
    const auto operands = function_.operands(instruction);
    const std::uint32_t word = word_of(instruction);
    const bool is_load = word != no_index && row.form == machine::Form::Load;
    if (is_load && states_.back()[word].name.empty()) {
      name_after(word, function_.virtuals[operands[0].value]);
      name_earlier(word);
    }

    PassageStep& step = begin_instruction(index);
    const bool is_test = row.form == machine::Form::Test || row.form == machine::Form::Compare;
    if (is_test && step.kind == Kind::Other) step.kind = Kind::Compare;
    if (instruction.opcode == Opcode::Call) step.kind = Kind::Call;
    if (row.has(machine::OpcodeInfo::leaves_function)) step.kind = Kind::Leave;
    if (word != no_index && row.form != machine::Form::Store) step.reads.push_back(word);
    if (index + 1 == seen_.snapshots.size()) return;

    end_instruction(index);
    if (is_terminator(instruction)) step.kind = goes_straight_on(index) ? Kind::Pass : Kind::Jump;
    if (step.reads.size() != 1) return;
    if (word != no_index && row.form == machine::Form::Store) {
      step.kind = Kind::Store;
      step.written = word;
      name_after(word, function_.virtuals[operands[0].value]);
    } else if (step.written != no_index && (is_load || row.form == machine::Form::Move)) {
      step.kind = is_load ? Kind::Load : Kind::Copy;
    }
  }

  void tell_safepoint() {
    begin_instruction(seen_.call) = {Kind::Safepoint, line_of_call(), seen_.site};
    for (const SeenRoot& root : seen_.roots) {
      const std::uint32_t place = place_of_root(root.word);
      if (place == no_index) continue;
      passage_.steps.back().reads.push_back(place);
      Holding& holding = states_.back()[place];
      if (!root.word.name.empty()) holding.name = root.word.name;
      if (root.word.value != no_index) holding.value = root.word.value;
      holding.is_reference = true;
      name_earlier(place);
    }

    for (const SeenRoot& root : seen_.roots) {
      const std::uint32_t place = place_of_root(root.word);
      if (place == no_index || states_.back()[place].text == word_text(root.after)) continue;
      add_step(
          {.kind = Kind::Rewrite, .line = line_of_call(), .site = seen_.site, .written = place});
      if (const std::uint32_t base = place_named(root.base_place); base != no_index) {
        passage_.steps.back().reads = {base};
      }
      states_.back()[place].text = word_text(root.after);
      put(place, root.after, root.object);
    }

    const bool returns = goes_straight_on(seen_.call);
    add_step({returns ? Kind::Return : Kind::Unwind, line_of_call(), seen_.site});
    is_past_call_ = true;
    if (returns) return end_instruction(seen_.call);
    show(seen_.snapshots[seen_.call + 1]);
  }

  std::uint32_t line_of_call() const { return seen_.call; }

  // A register is known by its name, and a word of the frame by its address.
  std::uint32_t place_of_root(const RootWord& root) const {
    const std::vector<std::uint64_t>& contents = seen_.snapshots[seen_.call].contents;
    for (std::uint32_t i = 0; i < layout_.words.size(); ++i) {
      const auto [base, offset] = layout_.words[i].address;
      if (contents[number(base)] + offset == root.address) return FrameLayout::registers + i;
    }
    return place_named(root.place);
  }

  const SeenPassage& seen_;
  const FrameLayout& layout_;
  const ShownFunction& shown_;
  const machine::Function& function_;
  SiteRecorder& sites_;
  Passage passage_;
  std::vector<std::vector<Holding>> states_;  // After each step, of each place.
  std::map<Address, Object> former_;          // The objects that were pointed to before the call.
  bool is_past_call_ = false;
};

}  // namespace

Passage tell_passage(const SeenPassage& seen, SiteRecorder& sites) {
  return PassageTeller(seen, sites).tell();
}

}  // namespace rootwalk::viz
