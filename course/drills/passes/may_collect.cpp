// The drill of passes/steps/may_collect.h. It searches from each function in turn for a shortest
// chain of calls to a collection. Any callee that starts a chain as short is a right answer.
#include "passes/steps/may_collect.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "course/drills/passes/drills.h"
#include "course/drills/passes/questions.h"
#include "ir/prose.h"

namespace rootwalk::course::questions {
namespace {

// ---- Inputs ----

struct Callable {
  std::vector<std::uint32_t> callees;
  bool collects_itself = false;
};
using Callables = std::vector<Callable>;

Callable collector(std::vector<std::uint32_t> callees = {}) { return {std::move(callees), true}; }
Callable caller_of(std::vector<std::uint32_t> callees) { return {std::move(callees)}; }

std::vector<Callables> classic_calls() {
  return {
      {collector(), caller_of({0}), caller_of({})},
      {caller_of({1}), caller_of({2}), collector()},
      {collector({1}), collector()},
      // Recursion that never collects, and recursion with a way out to the collector.
      {caller_of({0})},
      {caller_of({1}), caller_of({0})},
      {caller_of({1, 2}), caller_of({0}), collector()},
      // A long way and a short way, in both orders.
      {caller_of({1, 2}), caller_of({2}), collector()},
      {collector(), caller_of({0}), caller_of({0, 1})},
      {},
  };
}

Callables generate_calls(Choices& choices) {
  Callables functions = {collector()};
  while (choices.wants_more(functions.size(), choices.size() + 2)) {
    Callable function{.collects_itself = choices.chance(10)};
    if (choices.chance(75)) function.callees.push_back(choices.recent(functions.size()));
    functions.push_back(function);
  }
  for (std::size_t added = 0; choices.wants_more(added, functions.size()); ++added) {
    std::vector<std::uint32_t>& callees = functions[choices.below(functions.size())].callees;
    const std::uint32_t callee = choices.below(functions.size());
    callees.insert(choices.chance(50) ? callees.begin() : callees.end(), callee);
  }
  // The numbers must not give away how far a function is from the collector.
  std::vector<std::uint32_t> order;
  for (std::uint32_t function = 0; function < functions.size(); ++function) {
    order.insert(order.end() - choices.below(function + 1), function);
  }
  return renumbered(functions, &Callable::callees, order);
}

Callables call_chain(std::uint32_t length) {
  Callables functions = {collector()};
  for (std::uint32_t last = 0; last < length; ++last) functions.push_back(caller_of({last}));
  return functions;
}

// ---- Judging ----

// `chains` has a shortest one for each function.
Finding check_caller(const Callables& functions, const std::vector<Path>& chains,
                     std::uint32_t function, std::optional<std::uint32_t> given) {
  const Path& chain = chains[function];
  const auto wrong = [&](std::string_view why) {
    const std::string claim = given ? fmt::format("the answer {}", *given) : "no answer";
    const std::string note = chain.size() > 1 ? "a shortest chain is " + in_words(chain) : "";
    return Fault{fmt::format("your step has {} for function {}, but {}", claim, function, why),
                 note,
                 function,
                 {},
                 chain};
  };

  if (chain.empty()) {
    return given ? wrong("no chain of calls leads from it to a collection") : Finding{};
  }
  if (functions[function].collects_itself) {
    return given != function ? wrong("it collects itself, so it is its own answer") : Finding{};
  }
  if (!given) return wrong("it may collect");
  if (std::ranges::count(functions[function].callees, *given) == 0) {
    return wrong("that is not one of its callees");
  }
  const std::size_t calls = chains[*given].size();
  if (calls == 0) return wrong("that callee never collects");
  if (calls < chain.size()) return std::nullopt;
  return wrong(
      fmt::format("that way takes {}, where {} will do", counted(calls, "call"), chain.size() - 1));
}

Finding examine_calls(const Callables& functions, const pipeline::Steps& yours) {
  const Edges callees = edges_of(functions, &Callable::callees);
  const auto collects = [&](std::uint32_t function) { return functions[function].collects_itself; };
  std::vector<steps::Caller> view;
  std::vector<Path> chains;
  for (std::uint32_t function = 0; function < functions.size(); ++function) {
    view.push_back({callees[function], collects(function)});
    chains.push_back(shortest_path(callees, {function}, collects));
  }

  const steps::CollectionPaths given = yours.find_collecting(view);
  if (given.size() != functions.size()) {
    return Fault{fmt::format("your step gives {} for {}", counted(given.size(), "answer"),
                             counted(functions.size(), "function"))};
  }
  for (std::uint32_t function = 0; function < functions.size(); ++function) {
    if (Finding fault = check_caller(functions, chains, function, given[function])) return fault;
  }
  return std::nullopt;
}

Question question_about(const Callables& functions) {
  Sketch sketch{functions.empty() ? "searching an empty list of functions"
                                  : "finding which of these functions may collect",
                "function",
                {},
                edges_of(functions, &Callable::callees)};
  for (const auto& [callees, collects_itself] : functions) {
    std::vector<std::string>& lines = sketch.boxes.emplace_back();
    if (collects_itself) lines.emplace_back("collects itself");
    lines.push_back("calls " + (callees.empty() ? "nothing" : listed(callees, "and")));
  }
  return {std::move(sketch),
          [=](const pipeline::Steps& yours) { return examine_calls(functions, yours); }};
}

}  // namespace
}  // namespace rootwalk::course::questions

void rootwalk::course::drill_may_collect(const Drilling& drilling) {
  using namespace questions;
  for (const Callables& functions : classic_calls()) ask(drilling, question_about(functions));
  ask_generated(drilling, [](Choices& choices) { return question_about(generate_calls(choices)); });
  for (const std::uint32_t length : chain_lengths) {
    const Callables chain = call_chain(length);
    for (const auto& order : chain_orders(chain.size())) {
      ask(drilling, question_about(renumbered(chain, &Callable::callees, order)));
    }
  }
}
