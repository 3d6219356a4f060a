#include "course/drills/passes/questions.h"

#include <cstddef>
#include <utility>

#include "ir/diagnostic.h"

namespace rootwalk::course::questions {
namespace {

constexpr std::uint32_t largest_size = 8;
constexpr std::uint32_t questions_of_each_size = 120;
constexpr int most_shrinking_attempts = 1500;

Finding put(const Drilling& drilling, const Question& question) {
  drilling.show(present(question.sketch));
  return question.put_to(drilling.yours);
}

[[noreturn]] void reject(const Drilling& drilling, const Sketch& sketch, const Fault& fault) {
  drilling.show(present(sketch, fault));
  Diagnostics messages = {{Severity::Error, {}, fault.message}};
  if (!fault.note.empty()) messages.push_back({Severity::Note, {}, fault.note});
  throw Error(std::move(messages));
}

// Shorter, or else lower. Each success makes the list simpler, so shrinking can't go in circles.
bool is_simpler(const Choices::List& a, const Choices::List& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

// `try_instead` replaces the list if the one that it is given fails too, and says whether it did.
void shrink(const Choices::List& list, const std::function<bool(Choices::List)>& try_instead) {
  constexpr std::size_t longest_cut = 6;
  for (Choices::List before; before != list;) {
    before = list;
    for (std::size_t place = list.size(); place-- > 0;) {
      for (std::size_t cut = 1; cut <= longest_cut && place + cut <= list.size(); ++cut) {
        Choices::List shorter = list;
        shorter.erase(shorter.begin() + place, shorter.begin() + place + cut);
        if (try_instead(std::move(shorter))) break;
      }
      for (std::uint32_t value = 0; place < list.size() && value < list[place]; ++value) {
        Choices::List lower = list;
        lower[place] = value;
        if (try_instead(std::move(lower))) break;
      }
    }
  }
}

}  // namespace

void ask(const Drilling& drilling, const Question& question) {
  if (const Finding fault = put(drilling, question)) reject(drilling, question.sketch, *fault);
}

void ask_generated(const Drilling& drilling, const std::function<Question(Choices&)>& generate) {
  for (std::uint32_t number = 0; number < largest_size * questions_of_each_size; ++number) {
    Choices first(1 + number / questions_of_each_size, random::mix(drilling.seed, number));
    Question question = generate(first);
    Finding fault = put(drilling, question);
    if (!fault) continue;

    Choices::List list = first.made();
    int attempts = 0;
    shrink(list, [&](Choices::List script) {
      if (++attempts > most_shrinking_attempts) return false;
      Choices again(first.size(), std::move(script));
      Question smaller = generate(again);
      Finding found = is_simpler(again.made(), list) ? put(drilling, smaller) : std::nullopt;
      if (!found) return false;
      list = again.made();
      question = std::move(smaller);
      fault = std::move(found);
      return true;
    });
    reject(drilling, question.sketch, *fault);
  }
}

}  // namespace rootwalk::course::questions
