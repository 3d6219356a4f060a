// The choices from which an input is generated, kept so that the input can be made smaller.
//
// A generator asks for one number at a time: another block? after which? The first time, dice
// answer. If the learner's step fails on the result, the generator is run again on the same list of
// numbers, with some left out or lowered. Whatever the list, it makes an input that the step's
// header allows. So no drill needs its own way to shrink one, as long as 0 is its simplest choice.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "course/random/values.h"

namespace rootwalk::course::questions {

class Choices {
 public:
  using List = std::vector<std::uint32_t>;

  Choices(std::uint32_t size, std::uint64_t seed) : size_(size), dice_(seed) {}
  // After the end of the script, every choice is 0.
  Choices(std::uint32_t size, List script) : size_(size), dice_(0), script_(std::move(script)) {}

  std::uint32_t size() const { return size_; }  // Roughly, the most blocks or nodes to make.
  const List& made() const { return made_; }

  std::uint32_t below(std::size_t limit) { return take(dice_.next() % limit, limit); }
  bool chance(int percent) { return take(dice_.chance(percent), 2) != 0; }

  // For a loop that makes things. Unlike a count, this lets a script lose any one of them.
  bool wants_more(std::size_t have, std::size_t most) { return chance(85) && have < most; }

  // The later an item is in the list, the likelier.
  std::uint32_t recent(std::size_t count) { return count - 1 - (chance(50) ? below(count) : 0); }

 private:
  std::uint32_t take(std::uint32_t rolled, std::uint32_t limit) {
    if (script_) rolled = made_.size() < script_->size() ? (*script_)[made_.size()] : 0;
    made_.push_back(std::min(rolled, limit - 1));
    return made_.back();
  }

  std::uint32_t size_;
  random::Dice dice_;
  std::optional<List> script_;
  List made_;
};

}  // namespace rootwalk::course::questions
