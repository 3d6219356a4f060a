// One queue of claims: all the derived ones first, with homes or not, and the longest first among
// those. A claim is granted at once, and taken back if that was too much.
#include <functional>
#include <map>
#include <utility>

#include "isel/steps/register_roots.h"

namespace rootwalk::steps {

std::vector<std::uint32_t> choose_register_roots(const RegisterProblem& problem) {
  using Claim = std::vector<std::uint32_t>;
  std::map<std::pair<bool, std::uint32_t>, Claim> claims;
  for (std::uint32_t root = 0; root < problem.roots.size(); ++root) {
    const RegisterRoot& info = problem.roots[root];
    claims[{info.has_home, info.has_home ? info.family : root}].push_back(root);
  }
  std::multimap<std::pair<bool, std::size_t>, Claim, std::greater<>> queue;
  for (const auto& [key, claim] : claims) {
    queue.insert({{problem.roots[claim[0]].is_derived, claim.size()}, claim});
  }

  std::vector<std::uint32_t> chosen;
  std::vector<std::uint32_t> taken(problem.statepoint_count);
  for (const auto& [rank, claim] : queue) {
    bool is_too_much = false;
    for (const std::uint32_t root : claim) {
      const RegisterRoot& info = problem.roots[root];
      is_too_much |= ++taken[info.statepoint] > problem.limit || !info.fits_register;
    }
    for (const std::uint32_t root : claim) {
      if (is_too_much) {
        --taken[problem.roots[root].statepoint];
      } else {
        chosen.insert(chosen.begin(), root);
      }
    }
  }
  return chosen;
}

}  // namespace rootwalk::steps
