// The drill of `walk_stack`: stacks of a few frames.
//
// The drill lays each frame out, and so knows where everything is without walking anything. The
// unwind rules are then written to fit the layout, as a compiler writes them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "course/drills/chart.h"
#include "course/drills/runtime/drills.h"
#include "ir/diagnostic.h"
#include "ir/prose.h"
#include "runtime/format/dwarf.h"

namespace rootwalk::course {
namespace stacks {
namespace {

using dwarf::rbx, dwarf::rbp, dwarf::r12, dwarf::rsp, dwarf::register_name;
using stack_map::Location, stack_map::LocationKind;
using steps::Address, steps::Frame, steps::Word, steps::word_size, viz::Look;

// ---- A made-up stack ----

enum class Shape : std::uint8_t {
  Plain,    // All is found from rsp.
  Pointer,  // A register points to the first one saved, and all is found from that.
  Aligned,  // Likewise, but a gap follows, so the frame's end is stored. GCC's are like this.
};

struct Home {  // Of a root.
  bool is_register = false;
  std::uint16_t number = 0;  // Of the register, or else of the local.
};
constexpr Home in(std::uint16_t number) { return {true, number}; }
constexpr Home local(std::uint16_t number) { return {false, number}; }

// From low addresses up, its frame has: locals, perhaps the stored end, the saved registers from
// last to first, perhaps a gap, and the return address.
struct Function {
  char name = 'f';
  std::size_t locals = 0;
  std::vector<std::uint16_t> saves;
  std::vector<std::pair<Home, Home>> roots;  // Base and derived.
  Shape shape = Shape::Plain;                // Unless Plain, the first of `saves` is the pointer.
};

struct Sample {
  std::string what;
  std::vector<Function> calls;  // Innermost first. Those with one name are the same.
  bool has_end = true;          // Otherwise `site_of` gives null for the frame after them.
};

constexpr Address stack_begin = 0x7000;
constexpr char outsider = 'z';  // It has called the program.

constexpr Address return_address_in(char name) { return 0x400000 + (name - 'a') * 0x100 + 0x10; }

class MadeUpStack;
MadeUpStack* current = nullptr;  // Memory::translate is a plain function.

class MadeUpStack final : public steps::Stack {
 public:
  explicit MadeUpStack(const Sample& sample) : sample_(sample) {
    std::size_t words = 2;
    for (const Function& function : sample.calls)
      words += function.locals + function.saves.size() + 3;
    memory_.assign(words, 0xBAD0);
    contents_.resize(words);

    Frame frame{0, stack_begin};
    for (const std::uint16_t number : dwarf::callee_saved) {
      frame.register_slots[number] = &registers_[number];
    }
    for (std::size_t i = 0; i < sample.calls.size(); ++i) frame = lay_out(i, frame);
    frame.return_address = return_address_in(outsider);
    frames_.push_back({frame, "the C library"});
    sites_[frame.return_address] = {.frame_end = {rsp, 2 * word_size}};
    if (sample.has_end) end = frame.stack_pointer;

    current = this;
    translate = [](Address address) { return current->checked_word(address); };
  }

  std::string listing() const;
  std::string picture() const;

  void try_step(steps::WalkStack walk) {
    const std::pair before(memory_, registers_);
    walk(frames_.front().frame, *this);
    if (visits_ < sample_.calls.size()) {
      fail({}, "your step returns without visiting {}", frames_[visits_].name);
    }
    if (before != std::pair(memory_, registers_)) fail({}, "your step has written to a slot");
  }

  const steps::CallSite* site_of(const Frame& frame) override {
    count_call();
    const auto is_it = [&](const Expected& each) {
      return each.frame.stack_pointer == frame.stack_pointer &&
             each.frame.return_address == frame.return_address;
    };
    // The step may look a frame up more than once, but can't skip one.
    const std::size_t next = std::min(looked_up_, frames_.size() - 1);
    if (is_it(frames_[next])) {
      looked_up_ = next + 1;
    } else if (std::ranges::none_of(std::span(frames_).first(next), is_it)) {
      check_place(frame, next);
    }
    const bool is_outside = frame.return_address == return_address_in(outsider);
    return is_outside && !sample_.has_end ? nullptr : &sites_.at(frame.return_address);
  }

  void visit(const Frame& frame, std::span<const steps::RootPair> pairs) override {
    count_call();
    if (visits_ > 0 && frame.stack_pointer == frames_[visits_ - 1].frame.stack_pointer) {
      fail({}, "your step visits {} twice", frames_[visits_ - 1].name);
    }
    if (visits_ == sample_.calls.size()) {
      fail({}, "your step visits a frame of the C library, where the walk is over");
    }
    const auto& [right, name, right_pairs] = frames_[visits_];
    for (std::size_t later = visits_ + 1; later < frames_.size() && later < visits_ + 4; ++later) {
      if (frame.stack_pointer != frames_[later].frame.stack_pointer) continue;
      fail({}, "your step does not visit {}", name);
    }
    check_place(frame, visits_++);
    for (const std::uint16_t number : dwarf::callee_saved) {
      check_slot(right.register_slots[number], frame.register_slots[number], [&] {
        return fmt::format("the {} of {}", register_name(number), frames_[visits_ - 1].name);
      });
    }
    if (pairs.size() != right_pairs.size()) {
      fail({}, "{} has {}, but your step gives {}", name, counted(right_pairs.size(), "root"),
           counted(pairs.size(), "pair"));
    }
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto part = [&](const char* which) {
        return [&, which] {
          return fmt::format("the {} of root {} of {}", which, i, frames_[visits_ - 1].name);
        };
      };
      check_slot(right_pairs[i].base, pairs[i].base, part("base"));
      check_slot(right_pairs[i].derived, pairs[i].derived, part("derived pointer"));
    }
  }

 private:
  struct Expected {
    Frame frame;
    std::string name;
    std::vector<steps::RootPair> pairs;
  };

  struct Blame {
    const Word* right = nullptr;
    const Word* yours = nullptr;
  };

  Frame lay_out(std::size_t depth, Frame frame);

  Word* word(Address address) { return &memory_[(address - stack_begin) / word_size]; }

  Word* checked_word(Address address) {
    if (address % word_size == 0 && address - stack_begin < memory_.size() * word_size) {
      return word(address);
    }
    fail({}, "your step asks for the word at {:#x}, which is none of the stack's; it has {}",
         address,
         visits_ == 0 ? "visited no frame yet" : "last visited " + frames_[visits_ - 1].name);
  }

  template <class... Arguments>
  [[noreturn]] void fail(Blame blame, fmt::format_string<Arguments...> format,
                         Arguments&&... arguments) {
    blame_ = blame;
    throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void count_call() {
    if (++calls_ > 100 * frames_.size()) fail({}, "your step goes on and on; does it step?");
    if (!depth_.is_too_deep()) return;
    fail({}, "your step's calls nest deeper with each frame, so they would overflow the stack");
  }

  void check_place(const Frame& yours, std::size_t index) {
    const Frame& right = frames_[index].frame;
    const std::string& name = frames_[index].name;
    if (yours.stack_pointer != right.stack_pointer) {
      fail({word(right.stack_pointer)},
           "the stack pointer of {} is {:#x}{}, but your step has {:#x}", name, right.stack_pointer,
           index == 0 ? "" : ", the end of the frame of " + frames_[index - 1].name,
           yours.stack_pointer);
    }
    if (yours.return_address != right.return_address) {
      fail({index == 0 ? nullptr : word(right.stack_pointer - word_size)},
           "the return address into {} is {:#x}, but your step has {:#x}", name,
           right.return_address, yours.return_address);
    }
  }

  void check_slot(const Word* right, const Word* yours, auto subject) {
    if (yours == right) return;
    fail({right, yours}, "{} is in {}, but your step says {}", subject(), in_words(right),
         in_words(yours));
  }

  std::string in_words(const Word* slot) const {
    for (const std::uint16_t number : dwarf::callee_saved) {
      if (slot == &registers_[number]) return register_name(number) + " itself";
    }
    for (std::size_t i = 0; i < memory_.size(); ++i) {
      if (slot == &memory_[i]) return fmt::format("the word at {:#x}", stack_begin + i * word_size);
    }
    return slot ? "a word that is neither in the stack nor a register" : "a null pointer";
  }

  const Sample& sample_;
  std::vector<Word> memory_;
  std::vector<std::string> contents_;  // What each word is, for the picture.
  std::array<Word, 16> registers_{};
  std::map<Address, steps::CallSite> sites_;
  std::vector<Expected> frames_;  // The last is not the program's.

  std::size_t looked_up_ = 0;
  std::size_t visits_ = 0;
  std::size_t calls_ = 0;
  DepthGauge depth_;
  Blame blame_;
};

// Is given the frame but for its return address, and returns its caller's likewise.
Frame MadeUpStack::lay_out(std::size_t depth, Frame frame) {
  const Function& function = sample_.calls[depth];
  const bool is_plain = function.shape == Shape::Plain;
  const bool is_aligned = function.shape == Shape::Aligned;
  const auto name_at = [&](std::size_t index) -> std::string {
    if (index == sample_.calls.size()) return "the C library";
    const char name = sample_.calls[index].name;
    const bool is_repeat = index > 0 && sample_.calls[index - 1].name == name;
    return is_repeat ? fmt::format("@{} (frame {})", name, index + 1) : fmt::format("@{}", name);
  };
  const auto label = [&](Address address, std::string text) {
    contents_[(address - stack_begin) / word_size] = std::move(text);
  };

  const Address after_locals = frame.stack_pointer + function.locals * word_size;
  const Address after_saves = after_locals + (is_aligned + function.saves.size()) * word_size;
  const Address frame_end = after_saves + (is_aligned + 1) * word_size;
  const auto base = static_cast<std::uint8_t>(is_plain ? rsp : function.saves.front());
  const Address origin = is_plain ? frame.stack_pointer : after_saves - word_size;
  const auto from_origin = [&](Address address) {
    return steps::FrameOffset{base, static_cast<std::int64_t>(address - origin)};
  };
  if (!is_plain) *frame.register_slots[base] = origin;

  frame.return_address = return_address_in(function.name);
  steps::CallSite site{from_origin(is_aligned ? after_locals : frame_end), is_aligned};
  Expected& expected = frames_.emplace_back(Expected{frame, name_at(depth)});
  if (is_aligned) {
    *word(after_locals) = frame_end;
    label(after_locals, fmt::format("the frame's end, {:#x}", frame_end));
  }

  const auto place = [&](Home home) -> std::pair<Location, Word*> {
    if (home.is_register) {
      return {{LocationKind::Register, word_size, home.number}, frame.register_slots[home.number]};
    }
    const Address address = frame.stack_pointer + home.number * word_size;
    const auto offset = static_cast<std::int32_t>(from_origin(address).offset);
    label(address, "a root");
    return {{LocationKind::Indirect, word_size, base, offset}, word(address)};
  };
  for (const auto& [base_home, derived_home] : function.roots) {
    site.roots.push_back({place(base_home).first, place(derived_home).first});
    expected.pairs.push_back({place(base_home).second, place(derived_home).second});
  }

  Address slot = after_saves;
  for (const std::uint16_t number : function.saves) {
    slot -= word_size;
    const steps::FrameOffset from_end{.offset = static_cast<std::int64_t>(slot - frame_end)};
    site.saved.push_back(
        {static_cast<std::uint8_t>(number), is_aligned ? from_origin(slot) : from_end});
    frame.register_slots[number] = word(slot);
    label(slot, "its caller's " + register_name(number));
  }
  sites_[frame.return_address] = std::move(site);

  const bool is_last = depth + 1 == sample_.calls.size();
  const Address back = return_address_in(is_last ? outsider : sample_.calls[depth + 1].name);
  *word(frame_end - word_size) = back;
  label(frame_end - word_size, fmt::format("return to {:#x}, in {}", back, name_at(depth + 1)));
  frame.stack_pointer = frame_end;
  return frame;
}

// ---- Showing it ----

constexpr std::size_t most_shown = 8;

std::string in_words(const steps::FrameOffset& place) {
  const bool is_end = place.base == steps::frame_end_base;
  return fmt::format("{}{:+}", is_end ? "end" : register_name(place.base), place.offset);
}

std::string in_words(const Location& location) {
  std::string name = register_name(location.dwarf_register);
  if (location.kind == LocationKind::Register) return name;
  return fmt::format("[{}{:+}]", name, location.offset);
}

std::string MadeUpStack::listing() const {
  std::string text;
  for (std::size_t i = 0; i < std::min(sample_.calls.size(), most_shown); ++i) {
    const steps::CallSite& site = sites_.at(frames_[i].frame.return_address);
    text += fmt::format("{} has rsp = {:#x}", frames_[i].name, frames_[i].frame.stack_pointer);
    if (const std::uint8_t base = site.frame_end.base; base != rsp) {
      text += fmt::format(" and {} = {:#x}", register_name(base),
                          *frames_[i].frame.register_slots[base]);
    }
    text += fmt::format("; its end is {}{}", site.frame_end_is_stored ? "stored at " : "",
                        stacks::in_words(site.frame_end));
    for (const auto& [number, slot] : site.saved) {
      text += fmt::format("; saves {} at {}", register_name(number), stacks::in_words(slot));
    }
    for (const auto& [base, derived] : site.roots) {
      text += "; root " + stacks::in_words(derived);
      if (base != derived) text += " with base " + stacks::in_words(base);
    }
    text += '\n';
  }
  if (sample_.calls.size() > most_shown) text += "and so on\n";
  text += fmt::format("stack.end is {:#x}", end);
  if (!sample_.has_end) text += " (unset); site_of gives null for the frame after the last";
  return text + "\nThese addresses are made up: reach a word only through stack.word_at.\n";
}

std::string MadeUpStack::picture() const {
  if (sample_.calls.size() > most_shown) return {};
  const auto verdict_on = [&](const Word* slot) {
    if (slot == blame_.right) return table_cell("the right word", Look::Added);
    return slot == blame_.yours ? table_cell("your step's", Look::Fault) : "";
  };
  const Address outside = frames_.back().frame.stack_pointer;
  std::string rows = table_row(table_cell(frames_.back().name, Look::Heading) +
                               table_cell(fmt::format("{:#x}", outside)) + table_cell("") +
                               verdict_on(&memory_[(outside - stack_begin) / word_size]));
  for (std::size_t i = sample_.calls.size(); i-- > 0;) {
    const std::size_t first = (frames_[i].frame.stack_pointer - stack_begin) / word_size;
    const std::size_t after = (frames_[i + 1].frame.stack_pointer - stack_begin) / word_size;
    std::string name =
        table_cell(frames_[i].name, Look::Heading, fmt::format(R"(rowspan="{}")", after - first));
    for (std::size_t index = after; index-- > first;) {
      rows += table_row(
          std::exchange(name, {}) +
          table_cell(fmt::format("{:#x}", stack_begin + index * word_size)) +
          table_cell(contents_[index], contents_[index] == "a root" ? Look::Base : Look::Plain) +
          verdict_on(&memory_[index]));
    }
  }
  std::string name = table_cell("registers", Look::Heading, R"(rowspan="6")");
  for (const std::uint16_t number : dwarf::callee_saved) {
    rows += table_row(std::exchange(name, {}) + table_cell(register_name(number)) +
                      table_cell("as it was on entering the runtime", Look::Muted) +
                      verdict_on(&registers_[number]));
  }
  return table_picture("The stack, with its innermost frame lowest", table_node("stack", rows));
}

// ---- The samples ----

std::vector<Sample> hand_made_samples() {
  const auto plain = [](Home home) { return std::pair(home, home); };
  const Function in_slot{'f', 1, {}, {plain(local(0))}};
  const Function in_rbx{'h', 0, {}, {plain(in(rbx))}};
  const Function saver{'f', 1, {rbx}};
  return {
      {"one frame", {in_slot}},
      {"two frames", {in_slot, {'g', 2, {}, {plain(local(1))}}}},
      {"no known end", {in_slot}, /*has_end=*/false},
      {"a frame that has no roots", {{'e', 1}, in_slot}},
      {"a derived pointer", {{'f', 2, {}, {plain(local(1)), {local(1), local(0)}}}}},
      {"a root in a register that nobody has saved", {in_slot, in_rbx}},
      {"a root in a register that a callee has saved", {saver, in_rbx}},
      {"a register that was saved two frames further in", {saver, {'g', 1}, in_rbx}},
      {"a register that holds a root in two frames", {{'f', 0, {rbx}, {plain(in(rbx))}}, in_rbx}},
      {"a recursion", {saver, saver, in_rbx}},
      {"two frame pointers",
       {{'f', 1, {rbp}, {plain(local(0))}, Shape::Pointer},
        {'g', 2, {rbp, r12}, {plain(local(1))}, Shape::Pointer}}},
      {"a frame whose end is stored", {{'f', 0, {rbp, rbx}, {}, Shape::Aligned}, in_rbx}},
      {"no frame of the program", {}},
  };
}

Sample random_sample(std::mt19937_64& random, std::size_t count) {
  Sample sample{counted(count, "frame"), {}, random() % 2 == 0};
  for (std::size_t depth = 0; depth < count; ++depth) {
    Function& function = sample.calls.emplace_back(
        Function{static_cast<char>('a' + depth), 1 + static_cast<std::size_t>(random() % 3)});
    for (const std::uint16_t number : dwarf::callee_saved) {
      if (random() % 3 != 0) continue;
      function.saves.insert(function.saves.begin() + random() % (function.saves.size() + 1),
                            number);
    }
    const Shape shapes[] = {Shape::Plain, Shape::Plain, Shape::Pointer, Shape::Aligned};
    if (!function.saves.empty()) function.shape = shapes[random() % std::size(shapes)];

    const auto any_home = [&] {
      const std::size_t first = function.shape == Shape::Plain ? 0 : 1;
      const std::size_t choice = first + random() % 4;
      return choice < function.saves.size() ? in(function.saves[choice])
                                            : local(random() % function.locals);
    };
    for (std::size_t roots = random() % 3; roots > 0; --roots) {
      const Home base = any_home();
      function.roots.emplace_back(base, random() % 2 == 0 ? base : any_home());
    }
  }
  return sample;
}

Sample deep_recursion() {
  return {counted(DepthGauge::long_input, "frame"),
          std::vector(DepthGauge::long_input, Function{'f', 1, {}, {{local(0), local(0)}}})};
}

void try_sample(const Drilling& drilling, const Sample& sample) {
  MadeUpStack stack(sample);
  Example example{"walking a stack with " + sample.what, stack.listing(), stack.picture()};
  drilling.show(example);
  try {
    stack.try_step(drilling.yours.walk_stack);
  } catch (const Error&) {
    example.dot = stack.picture();
    drilling.show(example);
    throw;
  }
}

}  // namespace
}  // namespace stacks

void drill_walking(const Drilling& drilling) {
  for (const auto& sample : stacks::hand_made_samples()) stacks::try_sample(drilling, sample);
  std::mt19937_64 random(drilling.seed);
  for (std::size_t round = 0; round < 100; ++round) {
    stacks::try_sample(drilling, stacks::random_sample(random, 2 + round / 20));
  }
  stacks::try_sample(drilling, stacks::deep_recursion());
}

}  // namespace rootwalk::course
