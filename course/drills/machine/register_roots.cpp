// The drill of `register-roots`. Many answers are right, since any of two equal claims may win. So
// it makes no choice of its own, and asks of each refused claim whether the answer gives a reason:
// a statepoint whose registers all went to claims that may come before it.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "course/drills/chart.h"
#include "course/drills/machine/drills.h"
#include "course/random/values.h"
#include "ir/prose.h"

namespace rootwalk::course {
namespace {

// ---- The inputs ----

// A letter for each statepoint: `b` for a base, `d` for a derived pointer, `x` for a root that fits
// no register, and a space where the family has no root.
struct FamilyTimeline {
  std::string letters;
  bool has_home = true;
};

struct RegisterExample {
  RegisterExample(std::string title, std::uint32_t registers, std::vector<FamilyTimeline> timelines)
      : what(std::move(title)), limit(registers), families(std::move(timelines)) {
    for (std::uint32_t at = 0; at < statepoint_count(); ++at) {
      for (std::uint32_t family = 0; family < families.size(); ++family) {
        const char letter = families[family].letters[at];
        if (letter == ' ') continue;
        roots.push_back({at, family, families[family].has_home, letter == 'd', letter != 'x'});
      }
    }
  }
  std::uint32_t statepoint_count() const { return families.front().letters.size(); }

  std::string what;
  std::uint32_t limit;
  std::vector<FamilyTimeline> families;
  std::vector<steps::RegisterRoot> roots;
};

std::vector<RegisterExample> classic_register_examples() {
  return {
      {"one root", 1, {{"b"}}},
      {"more roots than registers", 2, {{"b"}, {"b"}, {"b"}}},
      {"a base and its derived pointer", 1, {{"b"}, {"d"}}},
      {"a base and its derived pointer, without homes", 1, {{"b", false}, {"d", false}}},
      {"a vector beside a reference", 1, {{"x"}, {"b"}}},
      {"a statepoint with no roots", 1, {{" "}}},
      {"two families that overlap", 1, {{"bb "}, {" bb"}}},
      {"two families that overlap, without homes", 1, {{"bb ", false}, {" bb", false}}},
      {"a family that a landing pad uses", 1, {{"bx"}, {"b "}}},
      {"a family that a landing pad uses, without a home", 1, {{"bx", false}}},
      {"a derived pointer that is made late", 1, {{"bb"}, {" d"}}},
      {"a family that is derived only at first", 1, {{"bb"}, {"db"}, {"bd"}}},
  };
}

RegisterExample random_register_example(random::Dice& dice, int size) {
  std::vector<FamilyTimeline> families(dice.between(2, size + 2));
  const int statepoints = dice.between(1, size);
  const int percent_with_homes = dice.among({100, 60, 0});
  for (FamilyTimeline& family : families) {
    family.has_home = dice.chance(percent_with_homes);
    const char usual = dice.among({'b', 'd'});
    for (int statepoint = 0; statepoint < statepoints; ++statepoint) {
      family.letters += dice.chance(30) ? ' ' : dice.chance(8) ? 'x' : usual;
    }
  }
  RegisterExample example("a random function", dice.among({1, 1, 2, 2, 3, 6}), families);

  // A statepoint's roots are in no order, and may include two of a family that has no home.
  for (std::size_t index = 1; index < example.roots.size(); ++index) {
    steps::RegisterRoot& one = example.roots[index - 1];
    steps::RegisterRoot& other = example.roots[index];
    if (one.statepoint != other.statepoint) continue;
    if (!one.has_home && !other.has_home && dice.chance(15)) other.family = one.family;
    if (dice.chance(50)) std::swap(one, other);
  }
  return example;
}

// ---- The rules ----

class RegistersTrial {
 public:
  RegistersTrial(const Drilling& drilling, const RegisterExample& example)
      : drilling_(drilling), example_(example), roots_(example.roots) {}

  void run() {
    show(no_index);
    const auto families = static_cast<std::uint32_t>(example_.families.size());
    const std::vector<std::uint32_t> chosen = drilling_.yours.selection.choose_register_roots(
        {roots_, example_.statepoint_count(), families, example_.limit});

    is_chosen_.resize(roots_.size());
    for (const std::uint32_t root : chosen) {
      if (root >= roots_.size()) fail_at({}, "your step lists root {}, and there is none", root);
      if (is_chosen_[root]) fail_at({}, "your step lists root {} twice", root);
      is_chosen_[root] = true;
    }
    for (const std::uint32_t root : chosen) check_granted(root);
    for (std::uint32_t root = 0; root < roots_.size(); ++root) {
      if (!is_chosen_[root]) check_refused(root);
    }
  }

 private:
  std::vector<std::uint32_t> claim_of(std::uint32_t root) const {
    if (!roots_[root].has_home) return {root};
    std::vector<std::uint32_t> claim;
    for (std::uint32_t other = 0; other < roots_.size(); ++other) {
      if (roots_[other].family == roots_[root].family) claim.push_back(other);
    }
    return claim;
  }

  // The roots that have registers at this one's statepoint.
  std::vector<std::uint32_t> holders_beside(std::uint32_t root) const {
    std::vector<std::uint32_t> holders;
    for (std::uint32_t other = 0; other < roots_.size(); ++other) {
      const bool is_beside = roots_[other].statepoint == roots_[root].statepoint;
      if (is_beside && is_chosen_[other]) holders.push_back(other);
    }
    return holders;
  }

  bool may_come_before(std::uint32_t one, std::uint32_t other) const {
    if (roots_[one].has_home && !roots_[other].has_home) return true;
    return roots_[claim_of(one).front()].is_derived || !roots_[claim_of(other).front()].is_derived;
  }

  void check_granted(std::uint32_t root) const {
    if (!roots_[root].fits_register) refuse(root, "has a register, but not `fits_register`");
    for (const std::uint32_t other : claim_of(root)) {
      if (is_chosen_[other]) continue;
      refuse(other, fmt::format("is left in its family's home, which goes stale when the collector "
                                "updates root {} in a register",
                                root));
    }
    const std::vector<std::uint32_t> holders = holders_beside(root);
    if (holders.size() <= example_.limit) return;
    refuse(holders.back(), fmt::format("makes {} registers at statepoint {}, and the limit is {}",
                                       holders.size(), roots_[root].statepoint, example_.limit));
  }

  void check_refused(std::uint32_t root) const {
    std::uint32_t in_the_way = no_index;
    for (const std::uint32_t member : claim_of(root)) {
      if (!roots_[member].fits_register) return;
      const std::vector<std::uint32_t> holders = holders_beside(member);
      if (holders.size() < example_.limit) continue;
      const auto pushy = std::ranges::find_if_not(
          holders, [&](std::uint32_t holder) { return may_come_before(holder, root); });
      if (pushy == holders.end()) return;
      in_the_way = *pushy;
    }
    if (in_the_way == no_index) {
      refuse(root, roots_[root].has_home
                       ? "has no register, though one is free at each statepoint of its family"
                       : "has no register, though one is free, and it has no home to go stale");
    }
    refuse(root, fmt::format("is kept out by root {}, but a derived claim comes before a base",
                             in_the_way));
  }

  [[noreturn]] void refuse(std::uint32_t root, std::string_view fault) const {
    show(root);
    fail_at({}, "root {} {}", root, fault);
  }

  // The text has a row for each root, and the picture a column for each family.
  void show(std::uint32_t at_fault) const {
    const auto flag = [](bool is_set) { return viz::Piece{is_set ? "yes" : "no"}; };
    Chart list{
        {{"root"}, {"statepoint"}, {"family"}, {"has_home"}, {"is_derived"}, {"fits_register"}}};
    if (!is_chosen_.empty()) list.front().push_back({"yours is in"});
    Chart grid{{{""}}};
    for (const FamilyTimeline& family : example_.families) {
      grid[0].push_back({fmt::format("family {}, {}", grid[0].size() - 1,
                                     family.has_home ? "with a home" : "no home")});
    }
    for (std::size_t at = 0; at < example_.statepoint_count(); ++at) {
      grid.emplace_back(grid[0].size()).front() = {fmt::format("statepoint {}", at)};
    }

    for (std::uint32_t index = 0; index < roots_.size(); ++index) {
      const steps::RegisterRoot& root = roots_[index];
      list.push_back({{std::to_string(index)},
                      {std::to_string(root.statepoint)},
                      {std::to_string(root.family)},
                      flag(root.has_home),
                      flag(root.is_derived),
                      flag(root.fits_register)});
      viz::Piece& cell = grid[root.statepoint + 1][root.family + 1];
      append(cell.text, fmt::format("root {}", index), "; ");
      append(cell.text, root.is_derived ? "derived" : "");
      append(cell.text, root.fits_register ? "" : "doesn't fit");
      if (is_chosen_.empty()) continue;
      const viz::Look look = index == at_fault   ? viz::Look::Fault
                             : is_chosen_[index] ? viz::Look::Added
                                                 : viz::Look::Plain;
      list.back().push_back({is_chosen_[index] ? "a register" : "a slot", look});
      append(cell.text, list.back().back().text, ": in ");
      if (cell.look != viz::Look::Fault) cell.look = look;
    }
    const std::string limit = fmt::format("a limit of {}", example_.limit);
    drilling_.show({fmt::format("choosing registers, with {}, for {}", limit, example_.what),
                    list_chart(list), draw_chart("Roots and registers, with " + limit, grid)});
  }

  const Drilling& drilling_;
  const RegisterExample& example_;
  std::span<const steps::RegisterRoot> roots_;
  std::vector<bool> is_chosen_;  // Empty until the step has answered.
};

}  // namespace

void drill_register_roots(const Drilling& drilling) {
  constexpr int random_examples = 250;
  for (const RegisterExample& example : classic_register_examples()) {
    RegistersTrial(drilling, example).run();
  }
  random::Dice dice(drilling.seed);
  for (int number = 0; number < random_examples; ++number) {
    RegistersTrial(drilling, random_register_example(dice, 1 + number / 50)).run();
  }
}

}  // namespace rootwalk::course
