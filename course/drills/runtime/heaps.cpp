// The drill of `copy_and_scan`: heaps of a few objects, which are called A, B, C and so on.
//
// The step may copy them in any order. The drill learns which copy is whose from the calls of
// `forward`, and afterwards holds each copy to its original, word by word.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "course/drills/chart.h"
#include "course/drills/runtime/drills.h"
#include "ir/diagnostic.h"
#include "ir/prose.h"

namespace rootwalk::course {
namespace heaps {
namespace {

using steps::Address, steps::Header, steps::Object, steps::Word, steps::word_size, viz::Look;

// ---- A made-up heap ----
//
// An odd word is a number. A tag is in the other two low bits, or in the top byte.

constexpr Address static_object = 0x500;
constexpr Address old_begin = 0x1000;
constexpr Address new_begin = 0x100000;
constexpr Address spacing = 0x100;
constexpr Word tag_bits = 0xFF00'0000'0000'0006;
constexpr Word rubbish = 0xBAD0BAD0;

constexpr Address address_of(std::size_t index) { return old_begin + index * spacing; }

struct Original {
  std::vector<Word> fields;
  std::vector<Word> data;

  Header header() const { return Header::make(fields.size(), fields.size() + data.size()); }
  Word word(std::size_t i) const { return i < fields.size() ? fields[i] : data[i - fields.size()]; }
};

struct Sample {
  std::string what;
  std::vector<Address> roots;
  std::vector<Original> objects;
  bool has_padding = false;    // Before every second copy.
  bool is_a_finished = false;  // A was copied before the step began. It refers only to itself.
};

std::string name_of(std::size_t index) {
  return index < 26 ? std::string(1, static_cast<char>('A' + index)) : fmt::format("#{}", index);
}

// Where in the picture a fault is. Word -1 is the header.
struct Blame {
  std::size_t object = SIZE_MAX;
  int word = -1;
};

class MadeUpHeap final : public steps::Heap {
 public:
  explicit MadeUpHeap(const Sample& sample) : sample_(sample), copies_(sample.objects.size()) {
    std::size_t words = 0;
    for (const Original& original : sample.objects) {
      std::vector<Word>& memory = old_.emplace_back(1, original.header().bits);
      memory.insert(memory.end(), original.fields.begin(), original.fields.end());
      memory.insert(memory.end(), original.data.begin(), original.data.end());
      field_values_.insert(original.fields.begin(), original.fields.end());
      words += memory.size();
    }
    new_.assign(4 * words + 16, rubbish);
    calls_left_ = 1000 * (words + 1);
    top_ = &new_top_;
    if (!sample.is_a_finished) return;
    const Object copy = put(sample.objects[0].header());
    for (std::size_t i = 0; i < copy.header().words(); ++i) copy.words[i] = copy.address;
    copies_[0] = old_[0][0] = copy.address;
    finished_ = {new_.begin(), new_.begin() + old_[0].size()};
  }

  std::string listing() const;
  std::string picture(bool shows_copies) const;
  void check_result();

  void move_roots(Move move) override {
    if (std::exchange(has_moved_roots_, true)) fail({}, "your step calls move_roots twice");
    for (const Address root : sample_.roots) {
      const std::size_t index = *index_of(root);
      const Address answer = move(*this, old_object(index));
      if (copies_[index] == 0) {
        fail({index}, "your function for the roots was given {}, and returns without forwarding it",
             name_of(index));
      }
      if (answer != copies_[index]) {
        fail({index}, "your function for the roots was given {0}, and must return {0}', not {1}",
             name_of(index), in_words(answer));
      }
    }
  }

 private:
  // ---- The step's calls ----

  Object find_target(Word word) override {
    count_call();
    if (!field_values_.contains(word)) {
      fail({}, "your step asks for the target of {}, which the program left in no pointer field",
           in_words(word));
    }
    const std::optional<std::size_t> index = index_of(word);
    return index ? old_object(*index) : Object{};
  }

  Object allocate_slowly(Header header) override {
    count_call();
    for (std::size_t i = 0; i < copies_.size() && !header.is_plausible(); ++i) {
      if (copies_[i] != header.bits) continue;
      fail({i}, "your step gives `allocate` the header of {}, which is a forwarding pointer by now",
           name_of(i));
    }
    const auto has_it = [&](const Original& each) { return each.header().bits == header.bits; };
    if (std::ranges::none_of(sample_.objects, has_it)) {
      fail({}, "your step gives `allocate` {:#x}, which is no object's header", header.bits);
    }
    const bool has_room =
        next_copy() + header.footprint() < new_begin + (new_.size() - 4) * word_size;
    if (unclaimed_.size() == copies_.size() || !has_room) {
      fail({}, "your step allocates more copies than there are objects; does it forward each?");
    }
    if (sample_.has_padding && ++allocations_ % 2 == 0) put(Header::make(0, 1));
    const Object copy = put(header);
    unclaimed_.insert(copy.address);
    return copy;
  }

  Object find_copy(Address address) override {
    count_call();
    if (!starts_.contains(address)) {
      fail({}, "your step calls copy_at({:#x}), but no object of the new space starts there; {}",
           address,
           address >= next_copy() ? fmt::format("next_copy() is {:#x}", next_copy())
                                  : "each follows the last at its footprint(), in bytes");
    }
    return {address, &new_word(address)};
  }

  void forward_slowly(Object object, Object copy) override {
    count_call();
    const std::optional<std::size_t> index = index_of(object.address);
    if (!index || !starts_.contains(copy.address)) {
      fail({}, "your step forwards {} to {}, but the first must be an original, the second a copy",
           in_words(object.address), in_words(copy.address));
    }
    const std::string name = name_of(*index);
    if (copies_[*index] != 0) fail({*index}, "your step copies {} twice", name);
    if (unclaimed_.erase(copy.address) == 0) {
      fail({*index}, "your step forwards {} to {}, which is taken", name, in_words(copy.address));
    }
    copies_[*index] = old_[*index][0] = copy.address;
    check_copy(*index, "when it is forwarded",
               [&](std::size_t i) { return sample_.objects[*index].fields[i]; });
  }

  void set_field_slowly(Object copy, std::size_t index, Word word) override {
    count_call();
    const std::optional<std::size_t> original = original_of(copy.address);
    if (!original) {
      fail({}, "your step sets a field of {}, which is not a copy", in_words(copy.address));
    }
    const std::size_t count = sample_.objects[*original].fields.size();
    if (index >= count) {
      fail({*original, static_cast<int>(index)}, "your step sets field {} of {}', which has {}",
           index, name_of(*original), counted(count, "pointer field"));
    }
    const Address slot = copy.address + index * word_size;
    set_fields_[slot] = new_word(slot) = word;
  }

  void count_call() {
    if (calls_left_-- == 0) fail({}, "your step goes on and on; does its scan advance?");
    if (!depth_.is_too_deep()) return;
    fail({},
         "your step's calls nest deeper with each object, so a longer list would overflow the "
         "stack; the copies that are yet to be scanned can be your queue");
  }

  // ---- Checks ----

  template <class... Arguments>
  [[noreturn]] void fail(Blame blame, fmt::format_string<Arguments...> format,
                         Arguments&&... arguments) {
    blame_ = blame;
    throw Error(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  void check_copy(std::size_t index, const char* when, auto right_field) {
    const Original& original = sample_.objects[index];
    const Word* words = &new_word(copies_[index]);
    if (words[-1] != original.header().bits) {
      fail({index}, "{0}' does not have the header of {0}", name_of(index));
    }
    for (std::size_t i = 0; i < original.header().words(); ++i) {
      const bool is_field = i < original.fields.size();
      const Word right = is_field ? right_field(i) : original.word(i);
      if (words[i] == right) continue;
      fail({index, static_cast<int>(i)}, "{} {} of {}' should hold {} {}, but it holds {}",
           is_field ? "field" : "the raw data in word", i, name_of(index), in_words(right), when,
           in_words(words[i]));
    }
  }

  // ---- Objects and names ----

  Word& new_word(Address address) { return new_[(address - new_begin) / word_size]; }
  Object old_object(std::size_t index) { return {address_of(index), old_[index].data() + 1}; }

  Object put(Header header) {
    const Address address = next_copy();
    new_word(new_top_) = header.bits;
    new_top_ += header.footprint();
    starts_.insert(address);
    return {address, &new_word(address)};
  }

  std::optional<std::size_t> index_of(Word word) const {
    const Word offset = (word & ~tag_bits) - old_begin;
    if (offset % spacing != 0 || offset / spacing >= old_.size()) return std::nullopt;
    return offset / spacing;
  }

  std::optional<std::size_t> original_of(Word word) const {
    const auto found = std::ranges::find(copies_, word & ~tag_bits);
    if (found == copies_.end() || *found == 0) return std::nullopt;
    return found - copies_.begin();
  }

  std::string in_words(Word word) const {
    if (word == 0) return "null";
    if (word == rubbish) return "rubbish";
    if (word == static_object) return "a static object";
    if (word % 2 == 1) return fmt::format("the number {:#x}", word);
    const std::string tag = word & tag_bits ? fmt::format(" with tag {:#x}", word & tag_bits) : "";
    if (const auto index = index_of(word)) return name_of(*index) + tag;
    if (const auto index = original_of(word)) return name_of(*index) + "'" + tag;
    return fmt::format("{:#x}", word);
  }

  std::string draw_object(std::size_t index, bool is_copy) const;

  const Sample& sample_;
  std::vector<std::vector<Word>> old_;  // Each with its header.
  std::vector<Word> new_;
  std::vector<Word> finished_;  // What the new space began with.
  Address new_top_ = new_begin;
  std::set<Word> field_values_;

  std::vector<Address> copies_;  // For each original; 0 if it is not forwarded.
  std::set<Address> starts_;     // Of the new space's objects.
  std::set<Address> unclaimed_;  // Copies that nothing is forwarded to yet.
  std::map<Address, Word> set_fields_;
  bool has_moved_roots_ = false;
  std::size_t allocations_ = 0;
  std::size_t calls_left_ = 0;
  DepthGauge depth_;
  Blame blame_;
};

void MadeUpHeap::check_result() {
  if (!has_moved_roots_) fail({}, "your step returns without calling heap.move_roots");

  std::set<std::size_t> reached;
  std::vector<std::size_t> queue;
  const auto reach = [&](std::size_t index) {
    if (reached.insert(index).second) queue.push_back(index);
  };
  if (sample_.is_a_finished) reached.insert(0);
  for (const Address root : sample_.roots) reach(*index_of(root));
  for (std::size_t next = 0; next < queue.size();) {  // The queue grows meanwhile.
    const std::size_t index = queue[next++];
    const std::vector<Word>& fields = sample_.objects[index].fields;
    check_copy(index, "at the end", [&](std::size_t i) {
      const std::optional<std::size_t> target = index_of(fields[i]);
      if (!target) return fields[i];
      const Blame blame{index, static_cast<int>(i)};
      if (copies_[*target] == 0) {
        fail(blame, "{} has no copy, though field {} of {} points to it", name_of(*target), i,
             name_of(index));
      }
      reach(*target);
      const Address slot = copies_[index] + i * word_size;
      if (new_word(slot) != fields[i] && set_fields_[slot] != new_word(slot)) {
        fail(blame, "field {} of {}' was not written by set_field, so the log can't tell of it", i,
             name_of(index));
      }
      return copies_[*target] | (fields[i] & tag_bits);
    });
  }

  for (std::size_t index = 0; index < old_.size(); ++index) {
    const Original& original = sample_.objects[index];
    if (copies_[index] != 0 && !reached.contains(index)) {
      fail({index}, "{} is garbage, but your step has copied it", name_of(index));
    }
    for (std::size_t i = 0; i < old_[index].size(); ++i) {
      const Word header = copies_[index] != 0 ? copies_[index] : original.header().bits;
      if (old_[index][i] == (i == 0 ? header : original.word(i - 1))) continue;
      fail({index}, "your step has written to the original {}; only `forward` may", name_of(index));
    }
  }
  if (!unclaimed_.empty()) fail({}, "your step allocates a copy that nothing is forwarded to");
  const auto free_words = std::span(new_).subspan((new_top_ - new_begin) / word_size);
  if (!std::equal(finished_.begin(), finished_.end(), new_.begin()) ||
      std::cmp_not_equal(std::ranges::count(free_words, rubbish), free_words.size())) {
    fail({}, "your step has written to a part of the new space that is none of its copies");
  }
}

// ---- Showing it ----

constexpr std::size_t most_shown = 12;

std::string MadeUpHeap::listing() const {
  const auto list = [&](const std::vector<Word>& words) {
    std::vector<std::string> names;
    names.reserve(words.size());
    for (const Word word : words) names.push_back(in_words(word));
    return names.empty() ? "none" : joined(names);
  };
  std::string text = fmt::format("roots: {}\n", list(sample_.roots));
  if (old_.size() > most_shown) return text + "A points to B, B points to C, and so on\n";
  for (std::size_t index = 0; index < old_.size(); ++index) {
    const auto& [fields, data] = sample_.objects[index];
    text += fmt::format("{} has {}", name_of(index), counted(fields.size(), "pointer field"));
    if (!fields.empty()) text += fmt::format(" ({})", list(fields));
    if (!data.empty()) text += fmt::format(", and raw data that looks like: {}", list(data));
    text += index == 0 && sample_.is_a_finished ? "; it is forwarded already\n" : "\n";
  }
  return text + (sample_.has_padding ? "the heap puts padding before every second copy\n" : "");
}

std::string MadeUpHeap::draw_object(std::size_t index, bool is_copy) const {
  const Original& original = sample_.objects[index];
  const std::string node = (is_copy ? "new" : "old") + name_of(index);
  const auto look = [&](int word, Look usual) {
    const bool is_blamed = blame_.object == index && blame_.word == word;
    return is_blamed && is_copy == (copies_[index] != 0) ? Look::Fault : usual;
  };
  std::string rows = table_row(
      table_cell(name_of(index) + (is_copy ? "'" : ""), look(-1, Look::Heading), R"(port="top")"));
  std::string arrows;
  for (std::size_t i = 0; i < original.header().words(); ++i) {
    const bool is_field = i < original.fields.size();
    const Word word =
        is_copy ? new_[(copies_[index] - new_begin) / word_size + i] : original.word(i);
    rows += table_row(table_cell((is_field ? "" : "raw: ") + in_words(word),
                                 look(static_cast<int>(i), is_field ? Look::Base : Look::Plain),
                                 fmt::format(R"(port="w{}")", i)));
    const auto old_target = index_of(word);
    const auto target = old_target ? old_target : original_of(word);
    if (!is_field || !target) continue;
    arrows += fmt::format("  {}:w{}:e -> {}{}:top\n", node, i, old_target ? "old" : "new",
                          name_of(*target));
  }
  return table_node(node, rows) + arrows;
}

std::string MadeUpHeap::picture(bool shows_copies) const {
  if (old_.size() > most_shown) return {};
  std::string body = table_node("roots", table_row(table_cell("roots", Look::Safepoint)));
  for (const Address root : sample_.roots) {
    body += fmt::format("  roots -> old{}:top\n", name_of(*index_of(root)));
  }
  for (std::size_t index = 0; index < old_.size(); ++index) {
    body += draw_object(index, /*is_copy=*/false);
    if (shows_copies && copies_[index] != 0) body += draw_object(index, /*is_copy=*/true);
  }
  return table_picture(shows_copies ? "The objects as they were, and your copies (with primes)"
                                    : "The objects, before the collection",
                       body);
}

// ---- The samples ----

std::vector<Sample> hand_made_samples() {
  constexpr Address a = address_of(0), b = address_of(1), c = address_of(2), d = address_of(3);
  constexpr Word high_tag = Word{0x80} << 56;
  const Original leaf{{}, {0x2B}};
  return {
      {"one object", {a}, {leaf}},
      {"no roots", {}, {leaf}},
      {"two roots that point to one object", {a, a}, {leaf}},
      {"a list, and some garbage", {a}, {{{c}}, {{a}}, {{d}}, {{0}}}},
      {"two fields that point to one object", {a}, {{{b, b}}, leaf}},
      {"a ring", {a}, {{{b}}, {{a}}}},
      {"an object that points to itself", {a}, {{{a}}}},
      {"raw data that looks like a reference", {a}, {{{0}, {b}}, leaf}},
      {"fields that have no target", {a}, {{{0, 0x2B, static_object, b + 1, b}}, leaf}},
      {"tags", {a}, {{{b + 2, b + 4, b + high_tag}}, leaf}},
      {"empty objects", {a, b}, {{}, {{c}}, {}}},
      {"a large object", {a}, {{{0, 0, 0, 0, 0, 0, 0, 0, b}, {3, 5}}, {{0}, {7}}}},
      {"padding", {a}, {{{b}}, {{c}}, leaf}, /*has_padding=*/true},
      {"a finished object", {b}, {{{a}}, {{a, c}}, leaf}, false, /*is_a_finished=*/true},
  };
}

Sample random_sample(std::mt19937_64& random, std::size_t count) {
  const auto any_object = [&] { return address_of(random() % count); };
  const auto any_word = [&]() -> Word {
    const Word choices[] = {0, static_object, any_object() + 1, any_object() + 6};
    return random() % 3 == 0 ? choices[random() % std::size(choices)] : any_object();
  };
  Sample sample{counted(count, "object"), {}, {}, random() % 4 == 0};
  for (std::size_t roots = 1 + random() % 3; roots > 0; --roots) {
    sample.roots.push_back(any_object());
  }
  sample.objects.resize(count);
  for (auto& [fields, data] : sample.objects) {
    std::generate_n(std::back_inserter(fields), random() % 4, any_word);
    std::generate_n(std::back_inserter(data), random() % 3, any_word);
  }
  return sample;
}

Sample long_list() {
  Sample sample{fmt::format("a list of {} objects", DepthGauge::long_input), {address_of(0)}};
  for (std::size_t i = 1; i < DepthGauge::long_input; ++i) {
    sample.objects.push_back({{address_of(i)}});
  }
  sample.objects.push_back({{0}});
  return sample;
}

void try_sample(const Drilling& drilling, const Sample& sample) {
  MadeUpHeap heap(sample);
  Example example{"collecting a heap with " + sample.what, heap.listing(), heap.picture(false)};
  drilling.show(example);
  try {
    drilling.yours.copy_and_scan(heap);
    heap.check_result();
  } catch (const Error&) {
    example.dot = heap.picture(/*shows_copies=*/true);
    drilling.show(example);
    throw;
  }
}

}  // namespace
}  // namespace heaps

void drill_copying(const Drilling& drilling) {
  for (const auto& sample : heaps::hand_made_samples()) heaps::try_sample(drilling, sample);
  std::mt19937_64 random(drilling.seed);
  for (std::size_t round = 0; round < 100; ++round) {
    heaps::try_sample(drilling, heaps::random_sample(random, 2 + round / 12));
  }
  heaps::try_sample(drilling, heaps::long_list());
}

}  // namespace rootwalk::course
