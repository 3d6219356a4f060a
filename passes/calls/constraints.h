// Andersen's inclusion constraints, and their solver.
//
// Each *variable* stands for a set of memory *objects*, and each object has a variable for its
// contents. A constraint says that one set includes another. Loads, stores and calls add more
// inclusions as the set of their pointer grows, until nothing changes.
//
// Code that we can't see is one object, `unknown_object`. An object *escapes* when such code can
// reach it. From then on `unknown_object` stands for it too, which also gives a way to keep the
// solver linear: a set that grows too large lets its further members escape.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/id.h"

namespace rootwalk::passes {

using ObjectId = Id<struct ObjectTag>;
using Variable = Id<struct VariableTag>;

inline constexpr ObjectId unknown_object{0};
inline constexpr std::size_t largest_points_to_set = 32;

class Constraints {
 public:
  struct Object {
    bool is_read_only = false;
    // If it is a function whose body is known: the variables of its result and its parameters.
    Variable result;
    Range parameters;
  };

  Constraints();

  Variable add_variables(std::uint32_t count);  // Returns the first.
  ObjectId add_object(const Object& object);
  Variable contents(ObjectId object) const { return objects_[object].contents; }

  void point(Variable pointer, ObjectId object);  // pointer ∋ object
  void copy(Variable to, Variable from);          // to ⊇ from
  void load(Variable to, Variable pointer);       // to ⊇ *pointer
  void store(Variable pointer, Variable from);    // *pointer ⊇ from
  // For each function in `callee`: its parameters ⊇ arguments, and result ⊇ its result.
  void call(Variable result, Variable callee, std::span<const Variable> arguments);
  // Hands all that a variable may point to, or one object, to unknown code.
  void escape(Variable pointer) { copy(outside_, pointer); }
  void escape(ObjectId object);

  void solve();

  std::span<const ObjectId> members(Variable variable) const { return sets_[variable].members; }
  bool has_escaped(ObjectId object) const { return objects_[object].has_escaped; }

 private:
  enum class Kind : std::uint8_t { Copy, Load, Store, Call };

  // Something to do for each member of a set.
  struct Rule {
    Kind kind = Kind::Copy;
    Variable other;                 // What is copied or loaded to, stored from, or returned to.
    Range arguments;                // Of a call.
    std::uint32_t next = no_index;  // The same set's next rule.
  };

  struct Set {
    std::vector<ObjectId> members;
    std::uint32_t done = 0;  // The members to which the rules have been applied.
    std::uint32_t first_rule = no_index;
  };

  struct ObjectState : Object {
    Variable contents;
    bool has_escaped = false;
  };

  void add_rule(Variable variable, Rule rule);
  void apply(Rule rule, ObjectId member);
  void bind(const Rule& call, ObjectId callee);
  void expose(ObjectId object);

  Table<Variable, Set> sets_;
  Table<ObjectId, ObjectState> objects_;
  std::vector<Rule> rules_;
  Pool<Variable> arguments_;
  Variable outside_;  // What flows into it escapes.

  // The solver's two worklists.
  std::vector<Variable> grown_;
  std::vector<ObjectId> newly_escaped_;
};

}  // namespace rootwalk::passes
