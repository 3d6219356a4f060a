// Changing bytes at random nearly always makes a syntax error, which tests only the parser. So most
// mutations here replace a word by another of its kind, or move whole lines.
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "course/random/values.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

using rootwalk::random::Dice;

constexpr std::string_view word_ends = " \n,()[]{}<>:";

struct Span {
  std::size_t first = 0;
  std::size_t size = 0;
};

// The run of characters around a random place that holds none of `ends`.
Span random_span(std::string_view text, std::string_view ends, Dice& dice) {
  const std::size_t place = dice.next() % text.size();
  const std::size_t first = text.substr(0, place).find_last_of(ends) + 1;
  return {first, std::min(text.find_first_of(ends, place), text.size()) - first};
}

bool is_number(std::string_view word) {
  return !word.empty() && word.find_first_not_of("-0123456789") == word.npos;
}

// `%` and `@` for names, `i` for an integer type, and `a` for any other word.
char kind_of(std::string_view word) {
  if (word.empty() || word[0] == '%' || word[0] == '@') return word.empty() ? ' ' : word[0];
  return word[0] == 'i' && is_number(word.substr(1)) ? 'i' : 'a';
}

std::string random_number(Dice& dice) {
  const std::uint64_t power = std::uint64_t{1} << dice.below(64);
  const std::uint64_t small = dice.below(9);
  return std::to_string(
      static_cast<std::int64_t>(dice.among({small, small, power, power - 1, -power})));
}

// A type is replaced everywhere, so that the uses still agree.
void replace_word(std::string& text, Dice& dice) {
  const Span span = random_span(text, word_ends, dice);
  const std::string word = text.substr(span.first, span.size);
  if (is_number(word)) {
    text.replace(span.first, span.size, random_number(dice));
  } else if (kind_of(word) == 'i') {
    const std::string type = 'i' + std::to_string(dice.between(1, 129));
    for (auto at = text.find(word); at != text.npos; at = text.find(word, at + type.size())) {
      text.replace(at, word.size(), type);
    }
  } else {
    // A word from nearby is the most likely to be in scope.
    const std::string near = text.substr(span.first - std::min<std::size_t>(span.first, 400), 500);
    for (int tries = 0; tries < 20 && !near.empty(); ++tries) {
      const Span other = random_span(near, word_ends, dice);
      const std::string candidate = near.substr(other.first, other.size);
      if (kind_of(candidate) != kind_of(word) || candidate == word) continue;
      text.replace(span.first, span.size, candidate);
      return;
    }
  }
}

// Deletes, copies or moves one.
void change_line(std::string& text, Dice& dice) {
  const Span span = random_span(text, "\n", dice);
  const std::string line = text.substr(span.first, span.size) + '\n';
  if (dice.chance(60)) text.erase(span.first, line.size());
  if (dice.chance(60) && !text.empty()) text.insert(random_span(text, "\n", dice).first, line);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  Dice dice(seed);
  if (size == 0 || dice.chance(15)) return LLVMFuzzerMutate(data, size, most);
  std::string text(data, data + size);
  (dice.chance(75) ? replace_word : change_line)(text, dice);
  text.resize(std::min(text.size(), most));
  std::copy(text.begin(), text.end(), data);
  return text.size();
}
