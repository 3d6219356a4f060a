// The statepoint rewrite: golden files, random functions, its account, and wrong steps.
#include "passes/rewrite/rewrite_statepoints.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "ir/input.h"
#include "ir/printer.h"
#include "tests/support/support.h"

namespace rootwalk::passes {
namespace {

using namespace ir;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Rewritten {
  Module module;
  Diagnostics warnings;
  RewriteAccounts accounts;

  explicit Rewritten(std::string text, const RewriteSteps& steps = {})
      : module(test::parse_module(std::move(text))) {
    rewrite_statepoints(module, steps, warnings, &accounts);
    verify(module);
  }

  FunctionId id(std::string_view name) const {
    return module.globals[module.find_global(name)].body;
  }
  const RewriteAccount& account(std::string_view name) const { return accounts[id(name)]; }
  std::string name(std::string_view function, ValueId value) const {
    return source_name(module, module.functions[id(function)], value);
  }
  std::string brief() const {
    std::string text;
    for (const Function& function : module.functions) {
      text += FunctionPrinter(module, function).text(Style::Brief) + "\n";
    }
    return text;
  }
};

std::string read_case(std::string_view name) {
  return test::read_file(test::project_path(fmt::format("tests/rewrite/cases/{}.ll", name)));
}

// What LLVM's two verifiers have against a module.
std::string objections(const Module& module) {
  const test::Outcome outcome =
      test::attempt({{"opt-22", "-disable-output", "-safepoint-ir-verifier-print-only",
                      "-passes=verify,function(verify<safepoint-ir>)"},
                     print(module)});
  const bool objects = outcome.status != 0 || outcome.err.find("Illegal use") != std::string::npos;
  return objects ? "opt-22: " + outcome.err : "";
}

TEST(Rewrite, MatchesGoldenFiles) {
  const std::vector<test::Path> inputs = test::files_in("tests/rewrite/cases", ".ll");
  ASSERT_THAT(inputs, Not(IsEmpty()));
  for (test::Path path : inputs) {
    SCOPED_TRACE(path);
    const Rewritten result(test::read_file(path));
    // These two are about what the brief style leaves out.
    const bool is_exact = path.stem() == "calls" || path.stem() == "promises";
    test::expect_golden(path.replace_extension(".expected"),
                        test::render_all(*result.module.source, result.warnings) +
                            (is_exact ? print(result.module) : result.brief()));
    if (path.stem() == "unspellable") continue;
    EXPECT_EQ(objections(result.module), "");
  }
}

TEST(Rewrite, AddsNothingToItsOwnOutput) {
  for (const test::Path& path : test::files_in("tests/rewrite/cases", ".ll")) {
    Rewritten result(test::read_file(path));
    const auto lines = std::ranges::count(result.brief(), '\n');
    rewrite_statepoints(result.module, {}, result.warnings, nullptr);
    EXPECT_EQ(std::ranges::count(result.brief(), '\n'), lines) << path;
  }
}

TEST(Rewrite, RefusesMoreCellsThanARecordCanList) {
  const std::string text = R"(
    declare void @fill(ptr)
    define void @f() gc "statepoint-example" {
      %huge = alloca [100000000 x ptr addrspace(1)]
      call void @fill(ptr %huge)
      ret void
    })";
  EXPECT_THAT([&] { Rewritten{text}; }, testing::ThrowsMessage<Error>(HasSubstr("%huge")));
}

// A function with arbitrary control flow, whose references pass through three scalar variables
// and one vector. Promoting those makes the phis.
std::string random_function(std::mt19937& random, int number) {
  const auto below = [&](unsigned limit) { return random() % limit; };
  const unsigned blocks = 2 + below(7);
  std::string text = fmt::format(
      "define void @f{}(REF %a, i1 %c, i32 %i) gc \"statepoint-example\" {{\n"
      "%v0 = alloca REF\n %v1 = alloca REF\n %v2 = alloca REF\n %vector = alloca <2 x REF>\n"
      "store REF %a, ptr %v0\n br label %b0\n",
      number);
  const char* const operations[] = {
      "call REF @make()",
      "getelementptr i8, REF %x{0}, i32 8",
      "getelementptr i8, REF %x{0}, i32 %i",
      "select i1 %c, REF %x{0}, REF %y{0}",
      "load REF, REF %x{0}",
      "extractelement <2 x REF> %w{0}, i32 1",
      "extractelement <2 x REF> %w{0}, i32 %i",
  };
  for (unsigned block = 0, n = 0; block < blocks; ++block) {
    text += fmt::format("b{}:\n", block);
    for (unsigned left = below(4); left > 0; --left, ++n) {
      const unsigned x = below(3);
      const unsigned y = below(3);
      text += fmt::format(
          "%x{0} = load REF, ptr %v{1}\n %y{0} = load REF, ptr %v{2}\n"
          "%w{0} = load <2 x REF>, ptr %vector\n",
          n, x, y);
      text += fmt::format("%z{} = {}\n", n, fmt::format(fmt::runtime(operations[below(7)]), n));
      text += fmt::format("store REF %z{}, ptr %v{}\n", n, below(3));
      if (below(3) != 0) continue;
      text += fmt::format(
          "%u{0} = insertelement <2 x REF> %w{0}, REF %z{0}, i32 {1}\n"
          "store <2 x REF> %u{0}, ptr %vector\n",
          n, below(2));
    }
    text += block + 1 == blocks
                ? "ret void\n}\n"
                : fmt::format("br i1 %c, label %b{}, label %b{}\n", block + 1, below(blocks));
  }
  return text;
}

std::string random_module(int functions) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::string text = "declare REF @make()\n";
  for (int i = 0; i < functions; ++i) text += random_function(random, i);
  std::string spelled;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find("REF", done)) != std::string::npos; done = at + 3) {
    spelled += text.substr(done, at - done) + "ptr addrspace(1)";
  }
  return spelled + text.substr(done);
}

TEST(Rewrite, LeavesNoStaleUseInRandomFunctions) {
  EXPECT_EQ(objections(Rewritten(random_module(300)).module), "");
}

// The definition, followed to the letter: is there a path to a use that avoids the definition?
bool reaches_use(const steps::Flow& flow, std::uint32_t reference, steps::FlowPoint point,
                 std::set<std::uint32_t>& seen) {
  const steps::FlowPoint definition = flow.references[reference].definition;
  const auto is_ahead = [&](steps::FlowPoint other) {
    return other.block == point.block && other.next_safepoint >= point.next_safepoint;
  };
  if (is_ahead(definition)) return false;
  for (const std::uint32_t use : flow.references[reference].uses) {
    if (is_ahead(flow.uses[use].point)) return true;
  }
  return std::ranges::any_of(flow.blocks[point.block].successors, [&](std::uint32_t next) {
    return seen.insert(next).second &&
           reaches_use(flow, reference, {next, flow.blocks[next].first_safepoint}, seen);
  });
}

void checked_liveness(const steps::Flow& flow, steps::Liveness& answer) {
  steps::find_liveness(flow, answer);
  std::multiset<std::pair<std::uint32_t, std::uint32_t>> found;
  std::multiset<std::pair<std::uint32_t, std::uint32_t>> expected;
  for (const steps::LiveFact& fact : answer.live_in) found.emplace(fact.place, fact.reference);
  for (std::uint32_t block = 0; block < flow.blocks.size(); ++block) {
    for (std::uint32_t reference = 0; reference < flow.references.size(); ++reference) {
      std::set<std::uint32_t> seen;
      if (reaches_use(flow, reference, {block, flow.blocks[block].first_safepoint}, seen)) {
        expected.emplace(block, reference);
      }
    }
  }
  EXPECT_EQ(found, expected);
}

TEST(Liveness, AgreesWithItsDefinitionOnRandomFunctions) {
  Rewritten(random_module(100), {.find_liveness = checked_liveness});
}

TEST(Account, NamesTheUseThatKeepsARootAlive) {
  const Rewritten result(read_case("liveness"));
  const RewriteAccount& account = result.account("back_edge");
  ASSERT_EQ(account.safepoints.size(), 1);
  ASSERT_EQ(account.safepoints[0].live.size(), 1);
  const LiveReference root = account.safepoints[0].live[0];
  EXPECT_EQ(result.name("back_edge", root.reference), "%obj");
  EXPECT_EQ(result.name("back_edge", root.user), "%more");
  EXPECT_EQ(root.round, 1);
  EXPECT_EQ(account.merges.size(), 1);
}

TEST(Account, ShowsTheWayDownTheLattice) {
  const Rewritten result(read_case("bases"));
  const RewriteAccount& account = result.account("one_conflict");
  std::vector<steps::BaseLevel> levels;
  for (const LatticeStep& step : account.lattice) {
    if (result.name("one_conflict", step.reference) == "%first") levels.push_back(step.level);
  }
  EXPECT_THAT(levels, ElementsAre(steps::BaseLevel::OneBase, steps::BaseLevel::Conflict));
  ASSERT_EQ(account.added_bases.size(), 1);
  EXPECT_EQ(account.bases.back().base, account.added_bases[0]);
  EXPECT_EQ(account.bases.back().reason, BaseReason::Derived);
  EXPECT_EQ(result.account("unused_conflict").bases.back().reason, BaseReason::ConflictUnused);
  EXPECT_EQ(result.account("of_bases").bases.back().reason, BaseReason::MadeOfBases);
}

TEST(Account, FollowsALane) {
  const Rewritten result(read_case("vectors"));
  std::vector<std::string> stops;
  for (const LaneStop& stop : result.account("known_lane").lane_searches.at(0).stops) {
    stops.push_back(result.name("known_lane", stop.value));
  }
  EXPECT_THAT(stops, ElementsAre("%swapped", "%two", "%one", "%a.field"));
}

TEST(Account, SaysWhyEachRootIsRelocatedOrRecomputed) {
  const Rewritten result(read_case("recompute"));
  const RewriteAccount& chain = result.account("chain");
  ASSERT_EQ(chain.recomputations.size(), 1);
  EXPECT_EQ(chain.recomputations[0].offset, 20);
  EXPECT_EQ(chain.recomputations[0].copies.size(), 1);

  const auto reasons = [](const RewriteAccount& account) {
    std::vector<RootReason> found;
    for (const RelocationAccount& root : account.safepoints.at(0).relocated) {
      found.push_back(root.reason);
    }
    return found;
  };
  EXPECT_THAT(reasons(result.account("variable_offset")),
              ElementsAre(RootReason::BaseOfLive, RootReason::Live));
  EXPECT_THAT(reasons(Rewritten(read_case("deopt")).account("interior")),
              ElementsAre(RootReason::Deopt));
}

// The classic bugs must give valid IR, so that they can be run and seen to do harm.
TEST(WrongSteps, ClassicBugsLeaveAStaleUse) {
  const auto drop_root = [](const steps::Flow& flow, steps::Liveness& answer) {
    steps::find_liveness(flow, answer);
    if (!answer.across.empty()) answer.across.pop_back();
  };
  const auto ignore_back_edges = [](const steps::Flow& flow, steps::Liveness& answer) {
    std::vector<steps::FlowBlock> blocks(flow.blocks.begin(), flow.blocks.end());
    for (std::uint32_t block = 0; block < blocks.size(); ++block) {
      std::span<const std::uint32_t>& from = blocks[block].predecessors;
      from = from.first(std::ranges::lower_bound(from, block) - from.begin());
    }
    steps::find_liveness({blocks, flow.safepoints, flow.references, flow.uses}, answer);
  };
  const auto skip_reload = [](const steps::Flow& flow, const steps::LiveSets& live,
                              steps::Relocations& answer) {
    steps::plan_relocations(flow, live, answer);
    answer.uses.assign(answer.uses.size(), {});
  };
  const auto skip_unwind = [](const steps::Flow& flow, steps::Liveness& answer) {
    steps::find_liveness(flow, answer);
    std::erase_if(answer.across, [&](const steps::LiveFact& fact) {
      return flow.safepoints[fact.place].is_on_unwind_edge;
    });
  };

  const std::string text = read_case("liveness");
  for (const Rewritten& result :
       {Rewritten(text, {.find_liveness = drop_root}),
        Rewritten(text, {.find_liveness = ignore_back_edges}),
        Rewritten(text, {.plan_relocations = skip_reload}),
        Rewritten(read_case("invokes"), {.find_liveness = skip_unwind})}) {
    EXPECT_THAT(objections(result.module), HasSubstr("Illegal use"));
  }
}

TEST(WrongSteps, DerivedAsBasePairsAPointerWithItself) {
  const auto own_bases = [](std::span<const steps::PointerNode>, std::span<steps::BaseState> states,
                            std::vector<steps::BaseMove>*) {
    for (std::uint32_t i = 0; i < states.size(); ++i) states[i] = {steps::BaseLevel::OneBase, i};
  };
  const Rewritten result(read_case("recompute"), {.find_bases = own_bases});
  const RelocationAccount root = result.account("variable_offset").safepoints.at(0).relocated.at(0);
  EXPECT_EQ(result.name("variable_offset", root.base), "%element");
}

// Steps that are right but for one number, changed at random.
std::mt19937 noise;  // NOLINT(bugprone-random-generator-seed): the test must repeat.

template <class Items, class Change>
void damage(Items& items, Change change) {
  if (!items.empty() && noise() % 4 == 0) change(items[noise() % items.size()], noise() % 12);
}

void noisy_liveness(const steps::Flow& flow, steps::Liveness& answer) {
  steps::find_liveness(flow, answer);
  damage(answer.across, [](steps::LiveFact& fact, unsigned n) { fact.reference = n; });
  damage(answer.live_in, [](steps::LiveFact& fact, unsigned n) { fact.place = n; });
}

steps::Lane noisy_lanes(std::span<const steps::LaneNode> nodes, steps::Lane start,
                        std::vector<steps::Lane>* trace) {
  std::array answer{steps::follow_lane(nodes, start, trace)};
  damage(answer, [](steps::Lane& lane, unsigned n) { lane.node = n; });
  damage(answer, [](steps::Lane& lane, unsigned n) { lane.index = {n % 2 == 0, n / 2}; });
  return answer[0];
}

void noisy_bases(std::span<const steps::PointerNode> nodes, std::span<steps::BaseState> states,
                 std::vector<steps::BaseMove>* trace) {
  steps::find_bases(nodes, states, trace);
  damage(states, [](steps::BaseState& state, unsigned n) { state.base = n; });
  damage(states,
         [](steps::BaseState& state, unsigned n) { state.level = steps::BaseLevel(n % 3); });
}

void noisy_relocation(const steps::Flow& flow, const steps::LiveSets& live,
                      steps::Relocations& answer) {
  steps::plan_relocations(flow, live, answer);
  damage(answer.relocates, [](steps::Relocate& relocate, unsigned n) { relocate.safepoint = n; });
  damage(answer.merges, [](steps::Merge& merge, unsigned n) { merge.block = n; });
  damage(answer.merge_inputs, [](steps::MergeInput& input, unsigned n) { input.merge = n; });
  damage(answer.uses, [](steps::Version& use, unsigned n) { use.index = n; });
}

TEST(WrongSteps, AnyAnswerGivesAnErrorOrValidIr) {
  const RewriteSteps noisy[] = {{.find_liveness = noisy_liveness},
                                {.follow_lane = noisy_lanes},
                                {.find_bases = noisy_bases},
                                {.plan_relocations = noisy_relocation}};
  for (const RewriteSteps& steps : noisy) {
    int errors = 0;
    for (const test::Path& path : test::files_in("tests/rewrite/cases", ".ll")) {
      const Module original = test::parse_module(test::read_file(path));
      for (int attempt = 0; attempt < 40; ++attempt) {
        Module module = original;
        Diagnostics warnings;
        RewriteAccounts accounts;
        try {
          rewrite_statepoints(module, steps, warnings, &accounts);
        } catch (const Error&) {
          ++errors;
          continue;
        }
        EXPECT_NO_THROW(verify(module));
      }
    }
    EXPECT_GT(errors, 0);
  }
}

}  // namespace
}  // namespace rootwalk::passes
