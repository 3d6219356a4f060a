#include "isel/steps/register_roots.h"

#include <algorithm>

namespace rootwalk::steps {

std::vector<std::uint32_t> choose_register_roots(const RegisterProblem& problem) {
  const std::span<const RegisterRoot> roots = problem.roots;
  std::vector<std::uint32_t> chosen;
  std::vector<std::uint32_t> left(problem.statepoint_count, problem.limit);

  // Look at the whole claim before taking anything, so that there is never a register to give back.
  const auto consider = [&](std::span<const std::uint32_t> claim) {
    const auto has_room = [&](std::uint32_t root) {
      return roots[root].fits_register && left[roots[root].statepoint] > 0;
    };
    if (!std::ranges::all_of(claim, has_room)) return;
    for (const std::uint32_t root : claim) {
      --left[roots[root].statepoint];
      chosen.push_back(root);
    }
  };

  // A family with a home needs room at all its statepoints at once, so those choose first.
  std::vector<std::vector<std::uint32_t>> of_family(problem.family_count);
  for (std::uint32_t root = 0; root < roots.size(); ++root) {
    if (roots[root].has_home) of_family[roots[root].family].push_back(root);
  }
  for (const bool is_derived : {true, false}) {
    for (const std::vector<std::uint32_t>& family : of_family) {
      if (!family.empty() && roots[family.front()].is_derived == is_derived) consider(family);
    }
  }

  // The other roots fill the gaps, one statepoint at a time.
  for (std::uint32_t first = 0, last = 0; first < roots.size(); first = last) {
    while (last < roots.size() && roots[last].statepoint == roots[first].statepoint) ++last;
    for (const bool is_derived : {true, false}) {
      for (std::uint32_t root = first; root < last; ++root) {
        if (!roots[root].has_home && roots[root].is_derived == is_derived) consider({&root, 1});
      }
    }
  }
  return chosen;
}

}  // namespace rootwalk::steps
