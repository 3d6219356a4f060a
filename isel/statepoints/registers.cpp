#include "isel/statepoints/registers.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace rootwalk::isel {
namespace {

bool may_stay_in_register(const Context& context, const RecordedValue& value) {
  if (!value.is_root || context.is_constant(value.value)) return false;
  if (context.type_of(value.value).kind != ir::TypeKind::Pointer) return false;
  return !value.is_used_by_pad || context.options.landing_pad_registers;
}

// One recorded value, and the number of its statepoint.
struct Appearance {
  std::uint32_t statepoint = 0;
  RecordedValue* value = nullptr;
};

class RegisterChooser {
 public:
  RegisterChooser(Context& context, std::span<const Statepoint> statepoints, Families& families)
      : context_(context),
        statepoints_(statepoints),
        families_(families),
        registers_left_(statepoints.size(), context.options.gc_registers) {}

  // A collection that updates a register leaves the home slot behind. So a family that would have
  // a home is in a register at all of its statepoints, or at none.
  void choose_whole_families() {
    const Groups<Appearance> by_family = group_by_family();
    const auto fits = [&](Appearance appearance) { return can_take_register(appearance); };
    for (const bool is_derived : {true, false}) {
      for (std::uint32_t family = 0; family < families_.member_count(); ++family) {
        const std::span<const Appearance> appearances = by_family[family];
        if (appearances.empty() || appearances.front().value->is_derived != is_derived) continue;
        if (!std::ranges::all_of(appearances, fits)) continue;
        families_.share_virtual(*appearances.front().value, /*home=*/{});
        for (const Appearance appearance : appearances) take_register(appearance);
      }
    }
  }

  // Any other root is decided anew at each statepoint. The call updates a copy of it, which then
  // is the relocated value.
  void choose_single_roots(std::uint32_t statepoint) {
    for (const bool is_derived : {true, false}) {
      for (RecordedValue& value : statepoints_[statepoint].values) {
        if (value.is_derived != is_derived || would_have_home(value)) continue;
        if (!can_take_register({statepoint, &value})) continue;
        take_register({statepoint, &value});
        value.tied_copy = context_.add_virtual(Kind::Reference, value.value);
      }
    }
  }

 private:
  bool would_have_home(const RecordedValue& value) const {
    return context_.options.slots == SlotPolicy::Home && !value.is_fixed() &&
           families_.may_have_home(value);
  }

  Groups<Appearance> group_by_family() const {
    std::vector<Groups<Appearance>::Entry> entries;
    for (std::uint32_t statepoint = 0; statepoint < statepoints_.size(); ++statepoint) {
      for (RecordedValue& value : statepoints_[statepoint].values) {
        if (!would_have_home(value)) continue;
        entries.emplace_back(families_.family_of(value), Appearance{statepoint, &value});
      }
    }
    return {families_.member_count(), entries};
  }

  bool can_take_register(Appearance appearance) const {
    return registers_left_[appearance.statepoint] > 0 &&
           may_stay_in_register(context_, *appearance.value);
  }

  void take_register(Appearance appearance) {
    --registers_left_[appearance.statepoint];
    appearance.value->placement = Placement::Register;
    appearance.value->role = machine::Role::Preserved;
  }

  Context& context_;
  std::span<const Statepoint> statepoints_;
  Families& families_;
  std::vector<std::uint32_t> registers_left_;  // For each statepoint.
};

}  // namespace

void choose_registers(Context& context, std::span<const Statepoint> statepoints,
                      Families& families) {
  if (context.options.gc_registers == 0) return;
  RegisterChooser chooser(context, statepoints, families);
  chooser.choose_whole_families();
  for (std::uint32_t statepoint = 0; statepoint < statepoints.size(); ++statepoint) {
    chooser.choose_single_roots(statepoint);
  }
}

}  // namespace rootwalk::isel
