// register-roots (chapter 11). Under --gc-registers=N, up to N roots at each statepoint may stay in
// callee-saved registers. Choose them. Read include/isel/steps/register_roots.h first: the grader
// checks its four rules, and where they leave you a choice, any choice passes.
//
// What is here puts every root in a slot, which is safe and wasteful. To see your choices in a
// stack map:
//
//   rootwalk show PROGRAM.ll --stage=stackmap --gc-registers=1 --step register-roots.cpp
#include "isel/steps/register_roots.h"

namespace rootwalk::steps {

std::vector<std::uint32_t> choose_register_roots(const RegisterProblem& problem) {
  std::vector<std::uint32_t> chosen;  // Indices into problem.roots.
  return chosen;
}

}  // namespace rootwalk::steps
