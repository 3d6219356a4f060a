#include "course/drills/machine/slot_examples.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "course/random/values.h"
#include "ir/containers.h"
#include "ir/graph.h"

namespace rootwalk::course {

// ---- Writing an example ----

std::uint32_t SlotExample::other(std::uint32_t size) {
  values.push_back({.size = size, .may_have_home = true});
  return static_cast<std::uint32_t>(values.size()) - 1;
}

std::uint32_t SlotExample::constant() {
  const std::uint32_t value = other();
  values[value].may_have_home = false;
  return value;
}

std::uint32_t SlotExample::phi(const Values& merged) {
  const std::uint32_t value = other(values[merged.front()].size);
  values[value].kind = steps::SlotValue::Kind::Phi;
  set_inputs(value, merged);
  return value;
}

std::uint32_t SlotExample::bitcast(std::uint32_t input) {
  const std::uint32_t value = phi({input});
  values[value].kind = steps::SlotValue::Kind::Bitcast;
  return value;
}

std::uint32_t SlotExample::relocate(std::uint32_t input, std::uint32_t need) {
  const std::uint32_t value = phi({input});
  values[value].kind = steps::SlotValue::Kind::Relocate;
  values[value].need = need;
  return value;
}

void SlotExample::set_inputs(std::uint32_t value, Values list) {
  sort_unique(list);
  values[value].first_input = inputs.size();
  values[value].input_count = list.size();
  inputs.insert(inputs.end(), list.begin(), list.end());
}

SlotExample::Values SlotExample::statepoint(const Values& recorded) {
  Values relocates;
  for (const std::uint32_t value : recorded) {
    relocates.push_back(relocate(value, needs.size()));
    needs.push_back(value);
  }
  first_need.push_back(needs.size());
  return relocates;
}

namespace {

using SlotValues = SlotExample::Values;

// Fills in `family` and `may_have_home`, as isel/statepoints/families.cpp does.
void find_slot_families(SlotExample& example) {
  using Kind = steps::SlotValue::Kind;
  const steps::SlotProblem problem = example.problem();
  std::vector<steps::SlotValue>& values = example.values;
  ir::CopyGraph copies;
  for (std::uint32_t value = 0; value < values.size(); ++value) {
    if (values[value].kind == Kind::Other || values[value].kind == Kind::Bitcast) {
      copies.add_source(value);
      continue;
    }
    for (const std::uint32_t input : problem.inputs_of(value)) copies.add_copy(input, value);
  }
  const std::vector<ir::Node> originals = copies.find_originals(values.size());

  SlotValues last_statepoint(values.size(), no_index);
  for (std::uint32_t statepoint = 0; statepoint < problem.statepoint_count(); ++statepoint) {
    for (auto need = problem.first_need[statepoint]; need < problem.first_need[statepoint + 1];
         ++need) {
      const ir::Node family = originals[problem.needs[need]];
      if (last_statepoint[family] == statepoint) values[family].may_have_home = false;
      last_statepoint[family] = statepoint;
    }
  }
  for (std::uint32_t value = 0; value < values.size(); ++value) {
    values[value].family = originals[value];
    values[value].may_have_home = values[originals[value]].may_have_home;
  }
}

// ---- The classic cases ----

std::vector<SlotExample> classic_slot_examples() {
  std::vector<SlotExample> all;
  const auto add = [&](std::string what, auto write) {
    write(all.emplace_back(SlotExample{std::move(what)}));
  };
  add("one reference across two statepoints",
      [](SlotExample& f) { f.statepoint(f.statepoint({f.other()})); });
  add("two references, of which one dies early", [](SlotExample& f) {
    f.statepoint({f.statepoint(f.statepoint({f.other(), f.other()}))[1]});
  });
  add("a statepoint with no needs", [](SlotExample& f) { f.statepoint({}); });
  add("a relocate that came back in a register", [](SlotExample& f) {
    const std::uint32_t was_in_slot = f.statepoint({f.other()})[0];
    f.statepoint({});
    f.statepoint({f.relocate(was_in_slot, steps::no_need)});
  });
  add("a bitcast of a relocate",
      [](SlotExample& f) { f.statepoint({f.bitcast(f.statepoint({f.other()})[0])}); });
  add("a statepoint on each arm of a branch", [](SlotExample& f) {
    const std::uint32_t a = f.other();
    f.statepoint({f.phi({f.statepoint({a})[0], f.statepoint({a})[0]})});
  });
  add("two arms that list their references in different orders", [](SlotExample& f) {
    const SlotValues both{f.other(), f.other()};
    f.statepoint({f.phi({f.statepoint(both)[0], f.statepoint({both[1], both[0]})[1]})});
  });
  add("a statepoint on only one arm of a branch", [](SlotExample& f) {
    const std::uint32_t a = f.other();
    f.statepoint({f.phi({a, f.statepoint({a})[0]})});
  });
  add("a loop", [](SlotExample& f) {
    const std::uint32_t before = f.statepoint({f.other()})[0];
    const std::uint32_t merged = f.phi({before});
    f.set_inputs(merged, {before, f.statepoint({merged})[0]});
  });
  add("a loop with no statepoint in it", [](SlotExample& f) {
    const std::uint32_t before = f.statepoint({f.other()})[0];
    const std::uint32_t merged = f.phi({before});
    f.set_inputs(merged, {before, merged});
    f.statepoint({merged});
  });
  add("two paths to one relocate", [](SlotExample& f) {
    const std::uint32_t a = f.statepoint({f.other()})[0];
    f.statepoint({f.phi({a, f.bitcast(a)})});
  });
  add("a vector, and 4 bytes of deopt state", [](SlotExample& f) {
    const std::uint32_t number = f.other(4);
    f.statepoint({number, f.statepoint({number, f.other(32)})[1]});
  });
  add("a constant beside a reference", [](SlotExample& f) {
    f.statepoint({f.constant(), f.statepoint({f.other(), f.constant()})[0]});
  });
  add("two members of a family at one statepoint", [](SlotExample& f) {
    const std::uint32_t first = f.statepoint({f.other()})[0];
    f.statepoint({first, f.relocate(0, 0)});
  });
  add("a switch with one arm that differs", [](SlotExample& f) {
    const std::uint32_t a = f.other();
    SlotValues arms(8);
    for (std::uint32_t& arm : arms) arm = f.statepoint({a})[0];
    arms.push_back(f.statepoint({f.other(), a})[1]);
    f.statepoint({f.phi(arms)});
  });
  for (const int length : {5, 7}) {
    add("a chain of bitcasts", [&](SlotExample& f) {
      std::uint32_t value = f.statepoint({f.other()})[0];
      for (int link = 0; link < length; ++link) value = f.bitcast(value);
      f.statepoint({value});
    });
  }
  return all;
}

// ---- Random functions ----
//
// A function has a few variables, and `live` holds the value of each at the point being written.

void write_random_statepoint(SlotExample& example, random::Dice& dice, SlotValues& live) {
  const std::size_t first = example.needs.size();
  const std::uint32_t in_register = dice.chance(15) ? live[dice.below(live.size())] : no_index;
  if (dice.chance(10)) example.needs.push_back(example.constant());
  for (std::uint32_t& value : live) {
    const std::uint32_t size = example.values[value].size;
    if (dice.chance(15)) {
      value = example.other(size);  // It is dead here, and is assigned again afterwards.
    } else if (value == in_register && size == 8) {
      value = example.relocate(value, steps::no_need);
    } else {
      const std::size_t need =
          std::find(example.needs.begin() + first, example.needs.end(), value) -
          example.needs.begin();
      if (need == example.needs.size()) example.needs.push_back(value);
      value = example.relocate(value, need);
    }
  }
  example.first_need.push_back(example.needs.size());
}

void write_random_code(SlotExample& example, random::Dice& dice, SlotValues& live, int length);

void write_random_branch(SlotExample& example, random::Dice& dice, SlotValues& live, int length) {
  std::vector<SlotValues> arms(dice.between(2, 4), live);
  for (SlotValues& arm : arms) write_random_code(example, dice, arm, dice.between(1, length));
  for (std::size_t variable = 0; variable < live.size(); ++variable) {
    SlotValues merged;
    for (const SlotValues& arm : arms) merged.push_back(arm[variable]);
    sort_unique(merged);
    live[variable] = merged.size() == 1 ? merged.front() : example.phi(merged);
  }
}

void write_random_loop(SlotExample& example, random::Dice& dice, SlotValues& live, int length) {
  const SlotValues before = live;
  for (std::uint32_t& value : live) value = example.phi({value});
  const SlotValues phis = live;
  write_random_code(example, dice, live, length);
  for (std::size_t variable = 0; variable < live.size(); ++variable) {
    example.set_inputs(phis[variable], {before[variable], live[variable]});
  }
}

void write_random_code(SlotExample& example, random::Dice& dice, SlotValues& live, int length) {
  for (int count = 0; count < length; ++count) {
    std::uint32_t& variable = live[dice.below(live.size())];
    const std::uint32_t another = live[dice.below(live.size())];
    if (length > 1 && dice.chance(35)) {
      write_random_branch(example, dice, live, length / 2);
    } else if (length > 1 && dice.chance(15)) {
      write_random_loop(example, dice, live, length / 2);
    } else if (dice.chance(15)) {
      variable = example.bitcast(variable);
    } else if (dice.chance(10) && example.values[another].size == example.values[variable].size) {
      variable = another;
    } else {
      write_random_statepoint(example, dice, live);
    }
  }
}

// The compiler promises no order for the values, and an input often comes after its user.
void shuffle_slot_values(SlotExample& example, random::Dice& dice) {
  SlotValues renumbered(example.values.size());
  std::iota(renumbered.begin(), renumbered.end(), 0);
  for (std::size_t rest = renumbered.size(); rest > 1; --rest) {
    std::swap(renumbered[rest - 1], renumbered[dice.below(rest)]);
  }
  const std::vector<steps::SlotValue> old = example.values;
  for (std::size_t value = 0; value < old.size(); ++value) {
    example.values[renumbered[value]] = old[value];
  }
  for (std::uint32_t& value : example.inputs) value = renumbered[value];
  for (std::uint32_t& value : example.needs) value = renumbered[value];
}

SlotExample random_slot_example(random::Dice dice, int length) {
  SlotExample example{"a random function"};
  SlotValues live(dice.between(1, std::min(length, 3)));
  for (std::uint32_t& value : live) value = example.other(dice.among({8, 8, 8, 8, 16, 24}));
  write_random_code(example, dice, live, length);
  write_random_statepoint(example, dice, live);
  // As if hand-written IR used some of them after their statepoints.
  for (steps::SlotValue& value : example.values) value.may_have_home &= dice.chance(85);
  shuffle_slot_values(example, dice);
  return example;
}

}  // namespace

std::vector<SlotExample> slot_examples(std::uint64_t seed) {
  constexpr int random_examples = 120;
  std::vector<SlotExample> all = classic_slot_examples();
  for (int number = 0; number < random_examples; ++number) {
    all.push_back(random_slot_example(random::Dice(random::mix(seed, number)), 1 + number / 30));
  }
  SlotExample& crowded = all.emplace_back(SlotExample{"hundreds of references"});
  SlotValues references(260);
  for (std::uint32_t& reference : references) reference = crowded.other();
  crowded.statepoint(crowded.statepoint(references));

  for (SlotExample& example : all) find_slot_families(example);
  return all;
}

}  // namespace rootwalk::course
