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

  std::vector<std::vector<std::uint32_t>> of_family(problem.family_count);
  std::vector<std::vector<std::uint32_t>> homeless_at(problem.statepoint_count);
  for (std::uint32_t root = 0; root < roots.size(); ++root) {
    const RegisterRoot& info = roots[root];
    (info.has_home ? of_family[info.family] : homeless_at[info.statepoint]).push_back(root);
  }

  // A family needs room at all its statepoints at once, so the families choose first.
  for (const bool is_derived : {true, false}) {
    for (const std::vector<std::uint32_t>& family : of_family) {
      if (!family.empty() && roots[family.front()].is_derived == is_derived) consider(family);
    }
  }
  // The other roots fill the gaps, and are decided anew at each statepoint.
  for (const std::vector<std::uint32_t>& homeless : homeless_at) {
    for (const bool is_derived : {true, false}) {
      for (const std::uint32_t& root : homeless) {
        if (roots[root].is_derived == is_derived) consider({&root, 1});
      }
    }
  }
  return chosen;
}

}  // namespace rootwalk::steps
