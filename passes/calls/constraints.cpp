#include "passes/calls/constraints.h"

#include <algorithm>
#include <utility>

namespace rootwalk::passes {

Constraints::Constraints() {
  outside_ = add_variables(1);
  escape(add_object({}));  // This is `unknown_object`.
}

Variable Constraints::add_variables(std::uint32_t count) {
  const Variable first{sets_.size()};
  sets_.resize(sets_.size() + count);
  return first;
}

ObjectId Constraints::add_object(const Object& object) {
  return objects_.add({object, add_variables(1)});
}

void Constraints::point(Variable pointer, ObjectId object) {
  Set& set = sets_[pointer];
  // A set that has overflowed holds `unknown_object`, which stands for whatever has escaped.
  if (pointer == outside_ || set.members.size() > largest_points_to_set) return escape(object);
  const auto has = [&](ObjectId member) {
    return std::ranges::find(set.members, member) != set.members.end();
  };
  if (has(object)) return;
  if (set.members.size() == largest_points_to_set) {
    escape(object);
    if (has(unknown_object)) return;
    object = unknown_object;
  }
  const bool is_on_worklist = set.done < set.members.size();
  if (!is_on_worklist) grown_.push_back(pointer);
  set.members.push_back(object);
}

void Constraints::copy(Variable to, Variable from) { add_rule(from, {Kind::Copy, to}); }
void Constraints::load(Variable to, Variable pointer) { add_rule(pointer, {Kind::Load, to}); }
void Constraints::store(Variable pointer, Variable from) { add_rule(pointer, {Kind::Store, from}); }

void Constraints::call(Variable result, Variable callee, std::span<const Variable> arguments) {
  add_rule(callee, {Kind::Call, result, arguments_.add(arguments)});
}

void Constraints::escape(ObjectId object) {
  if (!std::exchange(objects_[object].has_escaped, true)) newly_escaped_.push_back(object);
}

// A rule that comes late catches up with the members that the others have been applied to.
void Constraints::add_rule(Variable variable, Rule rule) {
  rule.next = std::exchange(sets_[variable].first_rule, static_cast<std::uint32_t>(rules_.size()));
  rules_.push_back(rule);
  for (std::uint32_t i = 0; i < sets_[variable].done; ++i) apply(rule, sets_[variable].members[i]);
}

void Constraints::apply(Rule rule, ObjectId member) {
  switch (rule.kind) {
    case Kind::Copy: return point(rule.other, member);
    case Kind::Load:
      if (member == unknown_object) return point(rule.other, unknown_object);
      return copy(rule.other, contents(member));
    case Kind::Store:
      if (objects_[member].is_read_only) return;
      return copy(member == unknown_object ? outside_ : contents(member), rule.other);
    case Kind::Call: return bind(rule, member);
  }
}

// Arguments for which there is no known parameter escape, and an unknown result may be anything.
void Constraints::bind(const Rule& call, ObjectId callee) {
  const Object& function = objects_[callee];
  for (std::uint32_t i = 0; i < call.arguments.count; ++i) {
    copy(i < function.parameters.count ? Variable{function.parameters.first + i} : outside_,
         arguments_[call.arguments][i]);
  }
  if (function.result) {
    copy(call.other, function.result);
  } else {
    point(call.other, unknown_object);
  }
}

// Unknown code may read the object, write anything to it, and call it with anything.
void Constraints::expose(ObjectId id) {
  const ObjectState& object = objects_[id];
  escape(object.contents);
  if (!object.is_read_only) point(object.contents, unknown_object);
  if (object.result) escape(object.result);
  for (std::uint32_t i = 0; i < object.parameters.count; ++i) {
    point(Variable{object.parameters.first + i}, unknown_object);
  }
}

void Constraints::solve() {
  while (!grown_.empty() || !newly_escaped_.empty()) {
    if (!newly_escaped_.empty()) {
      const ObjectId object = newly_escaped_.back();
      newly_escaped_.pop_back();
      expose(object);
      continue;
    }
    Set& set = sets_[grown_.back()];
    grown_.pop_back();
    while (set.done < set.members.size()) {
      const ObjectId member = set.members[set.done++];
      for (std::uint32_t rule = set.first_rule; rule != no_index; rule = rules_[rule].next) {
        apply(rules_[rule], member);
      }
    }
  }
}

}  // namespace rootwalk::passes
