// The drill of `update-roots`. A frame is written as what its slots mean, such as "8 bytes past
// object 1". That gives each slot's value both before the objects move and after, with no need to
// update anything.
#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "course/drills/chart.h"
#include "course/drills/machine/drills.h"
#include "course/random/values.h"
#include "ir/prose.h"

namespace rootwalk::course {
namespace {

// ---- The frames ----

// Objects are numbered from 1, and 0 stands for null.
struct SlotMeaning {
  std::uint32_t object = 0;
  std::int64_t distance = 0;
};

struct MovingObject {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
};

struct FrameExample {
  std::string what;
  std::vector<SlotMeaning> slots;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;  // The slots of base and derived pointer.
  std::vector<MovingObject> objects{{0, 0}, {0x1000, 0x9000}, {0x2000, 0x7000}, {0x3000, 0x3000}};
};

std::vector<FrameExample> classic_frames() {
  return {
      {"one reference", {{1}}, {{0, 0}}},
      {"a base that has no pair of its own", {{1}, {1, 8}}, {{0, 1}}},
      {"a pointer below its base", {{2}, {2, -16}}, {{0, 1}}},
      {"two objects", {{1}, {2}}, {{0, 0}, {1, 1}}},
      {"a null base", {{0}, {0, 24}, {1}}, {{0, 0}, {0, 1}, {2, 2}}},
      {"a base in two pairs", {{1}, {1, 8}}, {{0, 0}, {0, 1}}},
      {"a base in three pairs", {{1}, {1, 8}, {1, 16}}, {{0, 1}, {0, 0}, {0, 2}}},
      {"a pair listed twice", {{1}, {1, 8}}, {{0, 1}, {0, 1}}},
      {"one object in two slots", {{2}, {2}}, {{0, 0}, {1, 1}}},
      {"a derived pointer with two bases", {{2}, {2}, {2, 8}}, {{0, 2}, {1, 2}}},
      {"a derived pointer at the distance 0", {{1}, {1}}, {{0, 1}}},
      {"a slot that is derived in one pair and the base of another",
       {{1}, {1}, {1, 8}},
       {{0, 1}, {1, 2}}},
      {"a derived pointer that happens to be 0", {{1}, {1, -0x1000}}, {{0, 1}}},
      {"a derived pointer that lands on another object", {{1}, {1, 0x1000}, {2}}, {{0, 1}, {2, 2}}},
      {"a pointer very far from its base", {{1}, {1, 0x500'0000'0000}}, {{0, 1}}},
      {"an object that doesn't move", {{3}, {3, 8}, {1}}, {{0, 1}, {2, 2}}},
      {"no roots", {{0, 0x1000}}, {}},
  };
}

// Some of the frames have their objects at the same old addresses, but never at the same new ones.
FrameExample random_frame(random::Dice& dice, int size) {
  FrameExample frame{"random roots", {}, {}, {{}}};
  const std::uint64_t space = dice.among<std::uint64_t>({0x10'0000, 0x7F00'0000'0000});
  const std::uint64_t new_space = space + dice.among({-0x8'0000LL, 0x8'0000LL, 0x1'0000'0000LL});
  const int objects = dice.between(1, size);
  for (int number = 0; number < objects; ++number) {
    const std::uint64_t to = new_space + 0x100 * (objects - number) + 8 * dice.below(16);
    frame.objects.push_back({space + 0x100 * number, to});
  }

  std::vector<std::size_t> bases;
  for (int left = size; left > 0; --left) {
    if (dice.chance(15)) frame.slots.push_back({0, static_cast<std::int64_t>(space)});  // No root.
    const bool is_new_base = bases.empty() || dice.chance(40);
    if (is_new_base) {
      bases.push_back(frame.slots.size());
      frame.slots.push_back({static_cast<std::uint32_t>(dice.between(0, objects))});
    }
    const std::size_t base = is_new_base ? bases.back() : bases[dice.below(bases.size())];
    std::size_t derived = base;
    if (dice.chance(60)) {
      derived = frame.slots.size();
      frame.slots.push_back({frame.slots[base].object, dice.between(-40, 300)});
    }
    frame.pairs.insert(frame.pairs.end(), dice.chance(10) ? 2 : 1, {base, derived});
    std::swap(frame.pairs.back(), frame.pairs[dice.below(frame.pairs.size())]);
  }
  if (dice.chance(50)) {  // So that a base may also lie above its derived pointer.
    std::ranges::reverse(frame.slots);
    const std::size_t last = frame.slots.size() - 1;
    for (auto& pair : frame.pairs) pair = {last - pair.first, last - pair.second};
  }
  return frame;
}

// ---- One update ----

// What `move_in_frame` works with. A MoveObject is a plain function, and can't capture it.
struct {
  const FrameExample* frame = nullptr;
  std::optional<std::uint64_t> first_bad_move;
} collection_in_drill;

std::uint64_t move_in_frame(std::uint64_t base) {
  auto& [frame, first_bad_move] = collection_in_drill;
  const auto object = std::ranges::find(frame->objects, base, &MovingObject::from);
  if (base != 0 && object != frame->objects.end()) return object->to;
  if (!first_bad_move) first_bad_move = base;
  return base;
}

std::vector<std::uint64_t> slot_values(const FrameExample& frame,
                                       std::uint64_t MovingObject::* address) {
  std::vector<std::uint64_t> values;
  values.reserve(frame.slots.size());
  for (const auto [object, distance] : frame.slots) {
    values.push_back(frame.objects[object].*address + distance);
  }
  return values;
}

// `left` is what the step left in the slots, or empty before it has run. Of a large frame, this
// shows the part around the fault.
Example describe_frame(const FrameExample& frame, std::span<const std::uint64_t> left,
                       std::size_t at_fault) {
  constexpr std::size_t most_rows = 12;
  const auto address = [](std::uint64_t value) { return fmt::format("{:#x}", value); };
  const std::vector<std::uint64_t> before = slot_values(frame, &MovingObject::from);
  const std::vector<std::uint64_t> after = slot_values(frame, &MovingObject::to);
  const std::size_t first = at_fault < before.size() ? at_fault / most_rows * most_rows : 0;

  Chart chart{{{"slot"}, {"is"}, {"before"}, {"should be"}}};
  if (!left.empty()) chart.front().push_back({"your step left"});
  for (std::size_t slot = first; slot < std::min(before.size(), first + most_rows); ++slot) {
    viz::Piece role;
    for (std::size_t number = 0; number < frame.pairs.size(); ++number) {
      const auto [base, derived] = frame.pairs[number];
      if (slot != base && slot != derived) continue;
      const std::string_view name = slot != base      ? "derived in"
                                    : slot != derived ? "base of"
                                                      : "all of";
      append(role.text, fmt::format("{} pair {}", name, number));
      role.look = slot == base ? viz::Look::Base : viz::Look::Derived;
    }
    role.text = role.text.empty() ? "in no pair" : viz::shortened(role.text, 64);
    chart.push_back(
        {{std::to_string(slot)}, role, {address(before[slot])}, {address(after[slot])}});
    if (left.empty()) continue;
    chart.back().push_back(
        {address(left[slot]), slot == at_fault ? viz::Look::Fault : viz::Look::Plain});
  }
  return {"updating a frame with " + frame.what, list_chart(chart),
          draw_chart("A frame with " + frame.what, chart)};
}

// All the frames take turns in one piece of memory, as on a real stack. So if a step remembers a
// slot from one call to the next, what it writes there is seen.
void update_frame(const Drilling& drilling, const FrameExample& frame,
                  std::vector<std::uint64_t>& stack) {
  const std::span slots = std::span(stack).first(frame.slots.size());
  std::ranges::copy(slot_values(frame, &MovingObject::from), slots.begin());
  std::vector<steps::RootPair> pairs;
  pairs.reserve(frame.pairs.size());
  for (const auto& [base, derived] : frame.pairs) pairs.push_back({&slots[base], &slots[derived]});

  drilling.show(describe_frame(frame, {}, SIZE_MAX));
  collection_in_drill = {&frame};
  drilling.yours.update_roots(pairs, move_in_frame);

  const std::vector<std::uint64_t> right = slot_values(frame, &MovingObject::to);
  const std::size_t slot = std::ranges::mismatch(right, slots).in1 - right.begin();
  const std::optional<std::uint64_t> bad_move = collection_in_drill.first_bad_move;
  if (slot == right.size() && !bad_move) return;
  drilling.show(describe_frame(frame, slots, slot));
  if (bad_move) {
    const bool is_new = std::ranges::count(frame.objects, *bad_move, &MovingObject::to) > 0;
    fail_at({}, "your step asked to move {:#x}, which is {}", *bad_move,
            *bad_move == 0 ? "null"
            : is_new       ? "an object's new address; was a slot read after it was rewritten?"
                           : "not the address of an object");
  }
  fail_at({}, "slot {} should hold {:#x}, but your step left {:#x}", slot, right[slot],
          slots[slot]);
}

}  // namespace

void drill_root_updates(const Drilling& drilling) {
  constexpr int random_frames = 100;
  constexpr int pairs_in_a_large_frame = 1100;
  std::vector<FrameExample> frames = classic_frames();
  random::Dice dice(drilling.seed);
  for (int number = 0; number < random_frames; ++number) {
    frames.push_back(random_frame(dice, 2 + number / 20));
  }
  frames.push_back(random_frame(dice, pairs_in_a_large_frame));

  std::vector<std::uint64_t> stack(frames.back().slots.size());
  for (const FrameExample& frame : frames) update_frame(drilling, frame, stack);
}

}  // namespace rootwalk::course
