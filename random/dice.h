// Random choices that are the same on every machine.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace rootwalk::random {

// What a part of a program is known by, and seeds its dice from; see generator.h.
using Key = std::uint64_t;

// SplitMix64's finalizer, over two numbers.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  std::uint64_t x = a + 0x9E3779B97F4A7C15 * (b + 1);
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t next() { return mix(~seed_, rolls_++); }
  int below(int limit) { return static_cast<int>(next() % limit); }
  int between(int least, int most) { return least + below(most - least + 1); }
  bool chance(int percent) { return below(100) < percent; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[next() % choices.size()];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t rolls_ = 0;
};

}  // namespace rootwalk::random
