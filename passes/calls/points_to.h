// Which objects each value of a module may point to.
//
//     @operation = internal global ptr @square        the contents of @operation include @square
//     %code = load ptr, ptr @operation                %code includes the contents of @operation
//     %result = call i64 %code(i64 4)                 so this call can only go to @square
//
// This is Andersen's analysis. Each value has a set of objects, and each object has a set for the
// pointers inside it. Each instruction is read as a *constraint*, which says that one set includes
// another, and the constraints are applied until no set grows.
//
// An object is a global, or everything that one alloca or one allocating call makes. The analysis
// ignores the order of instructions, the caller of a function and the fields of an object. It
// follows values of every type, because a copy may move a pointer as an integer or byte by byte.
//
// All the code and memory that we can't see is one object, `unknown_object`. An object *escapes*
// when such code can reach it, and from then on a pointer to `unknown_object` may be a pointer to
// it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ir/module.h"
#include "passes/basics/queries.h"
#include "passes/calls/summaries.h"

namespace rootwalk::passes {

using ObjectId = Id<struct ObjectTag>;
using SetId = Id<struct SetTag>;

inline constexpr ObjectId unknown_object{0};

// A set that would grow beyond this lets its further members escape, and takes `unknown_object` in
// their place. That keeps the solver's time linear.
inline constexpr std::size_t largest_points_to_set = 32;

// What an object is: a global, or else an alloca or call. `unknown_object` is neither.
struct ObjectOrigin {
  ir::GlobalId global;
  Site site;
};

// The solution.
struct PointsTo {
  const Table<ObjectId, ObjectOrigin>& objects() const { return origins; }
  // What a value may point to, and what the pointers inside an object may.
  std::span<const ObjectId> targets(Site value) const { return sets[set_of(value)]; }
  std::span<const ObjectId> contents(ObjectId object) const { return sets[content_sets[object]]; }
  bool has_escaped(ObjectId object) const { return escaped[object]; }

  SetId set_of(Site site) const {
    const SetId first = site.value.is_local() ? first_value[site.function] : first_constant;
    return {first.index + (site.value.index & ~ir::ValueId::constant_bit)};
  }

  Table<SetId, std::vector<ObjectId>> sets;
  SetId first_constant;                      // The constants have consecutive sets,
  Table<ir::FunctionId, SetId> first_value;  // and so have the values of each function.
  Table<ObjectId, ObjectOrigin> origins;
  Table<ObjectId, SetId> content_sets;
  Table<ObjectId, bool> escaped;
};

// Ask `CallFacts` (call_graph.h), which calls this at most once and shares the result.
PointsTo find_points_to(const ir::Module& module, const Summaries& summaries);

// Whether the linker may put another definition in place of this one.
bool is_replaceable(const ir::Global& global);

}  // namespace rootwalk::passes
