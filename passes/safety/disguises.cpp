// Where an address leaves the collector's sight. hidden_references.cpp follows each from there.
//
//     %bits = ptrtoint ptr addrspace(1) %obj to i64            ; Cast
//     store ptr addrspace(1) %obj, ptr %bytes                  ; Store, if %bytes is no root
//     %field = load ptr, ptr addrspace(1) %obj                 ; Load
//     call void @llvm.memcpy(ptr %bytes, ptr addrspace(1) %obj, ...)     ; Copy
//     %new = load ptr, ptr @next_free                          ; Fresh, if it becomes a reference
//     %other = call ptr addrspace(2) @allocate()               ; Foreign
//
// None of these is a mistake in itself.
#include <algorithm>
#include <vector>

#include "passes/basics/queries.h"
#include "passes/safety/hidden_memory.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

bool is_in_unrooted_alloca(const Module& module, const Function& function, ValueId address) {
  return module.type_of(function, address) != types::reference &&
         is_unrooted_alloca(module, function, locate(module, function, address).object.value);
}

bool is_plain_word(TypeId type) { return type == types::i64 || type == types::pointer; }

class DisguiseFinder {
 public:
  DisguiseFinder(Inspection& inspection, HiddenMemory& memory)
      : inspection_(inspection), module_(inspection.module()), memory_(memory) {
    for (const Function& function : module_.functions) {
      has_references_ =
          has_references_ || std::ranges::any_of(function.values, [](const Value& value) {
            return value.type == types::reference;
          });
    }
  }

  void add_function(FunctionId id) {
    const Function& function = inspection_.function(id);
    for (const ValueId value : function.values.ids()) {
      if (function[value].block || function.is_parameter(value)) add_value({id, value});
    }
  }

  std::vector<Trace> traces;

 private:
  void add(Site hider, Disguise disguise, Nature nature) {
    // A number is followed only for the sake of a probe, in case the evidence misleads.
    const bool is_sure = disguise != Disguise::Cast || inspection_.format.number_mask != 0;
    if (nature == Nature::Static || (nature == Nature::Number && is_sure)) return;
    traces.push_back(
        {.hider = hider, .disguise = disguise, .nature = nature, .carrier = types::reference});
  }

  // In a language that has no numbers among its references, each is an object.
  Nature nature_of_reference(Site reference) {
    const Nature nature = inspection_.nature(reference);
    return nature == Nature::Unknown && !inspection_.has_numbers() ? Nature::Object : nature;
  }

  void add_value(Site site) {
    const Value& value = inspection_[site];
    const auto is_reference = [&](std::size_t index) {
      const Site operand = inspection_.operand(site, index);
      return operand.value.is_local() && inspection_.type_of(operand).holds_references;
    };
    if (info(value.opcode).pointers.how == FlowKind::Converted) {
      if (is_reference(0))
        add(site, Disguise::Cast, nature_of_reference(inspection_.operand(site, 0)));
    } else if (value.opcode == Opcode::Store) {
      if (is_reference(0)) add_store(site);
    } else if (is_exchange(value.opcode) && is_reference(value.operands.count - 1)) {
      add_store(site);
    } else if (is_foreign(site)) {
      add(site, Disguise::Foreign, Nature::Object);
    } else if (is_taken_from_root(site)) {
      add(site, Disguise::Foreign, inspection_.nature(site));
    } else if (value.is_call() && inspection_.summary(site).memory == MemoryFlow::Copy) {
      if (is_reference(2) && !inspection_.type_of(inspection_.operand(site, 1)).is_reference() &&
          memory_.is_ignored(site)) {
        add(site, Disguise::Copy, memory_.holds_objects(site) ? Nature::Object : Nature::Unknown);
      }
    } else if (loads(value.opcode) && is_plain_word(value.type) && is_traced(site)) {
      Nature nature = inspection_.nature(site);
      if (nature == Nature::Unknown && memory_.holds_objects(site)) nature = Nature::Object;
      add(site, Disguise::Load, nature);
    } else if (is_fresh(site)) {
      add(site, Disguise::Fresh, Nature::Object);
    }
  }

  void add_store(Site store) {
    const Nature nature = nature_of_reference(inspection_.stored_by(store));
    const Function& function = inspection_.function(store.function);
    if (is_in_unrooted_alloca(module_, function, inspection_.address_of(store).value)) {
      if (!inspection_.collecting_calls(store.function).empty())
        add(store, Disguise::Store, nature);
    } else if ((nature == Nature::Object || may_put_object_in_global(store)) &&
               memory_.is_ignored(store)) {
      add(store, Disguise::Store, nature);
    }
  }

  // A variable of the language holds a number at one time and an object at another.
  bool may_put_object_in_global(Site store) const {
    const PointsTo& points_to = inspection_.points_to();
    const auto is_global = [&](ObjectId object) {
      return bool{points_to.objects()[object].global};
    };
    const auto is_in_heap = [&](ObjectId object) {
      return inspection_.is_allocation(points_to.objects()[object].site);
    };
    return std::ranges::any_of(points_to.targets(inspection_.stored_by(store)), is_in_heap) &&
           std::ranges::all_of(points_to.targets(inspection_.address_of(store)), is_global);
  }

  // The collector updates a slot of the shadow stack, but not what has been loaded from it. Another
  // collector may move nothing.
  bool is_taken_from_root(Site site) const {
    return inspection_[site].opcode == Opcode::Load && inspection_[site].type == types::pointer &&
           inspection_.function(site.function).uses_shadow_stack() && inspection_.uses_our_heap() &&
           memory_.is_root(inspection_.operand(site, 0));
  }

  // Whether a load reads from the heap, or from a global whose type shows references.
  bool is_traced(Site load) const {
    const Site address = inspection_.operand(load, 0);
    if (inspection_.type_of(address).is_reference()) return true;
    const GlobalId global =
        locate(module_, inspection_.function(load.function), address.value).object.global;
    return global && module_.types[module_.globals[global].type].holds_references;
  }

  bool is_result_of_collecting_call(Site site) {
    if (inspection_[site].opcode == Opcode::GcResult) site = inspection_.operand(site, 0);
    return site.value.is_local() && inspection_.may_collect(site);
  }

  // A module that has true references may use another address space for something else.
  bool is_foreign(Site site) {
    const Type& type = inspection_.type_of(site);
    if (type.kind != TypeKind::Pointer || type.is_reference()) return false;
    if (inspection_.is_allocation(site)) return true;
    if (type.address_space == 0 || !inspection_.function(site.function).uses_statepoints()) {
      return false;
    }
    const Opcode opcode = inspection_[site].opcode;
    const bool arrives = opcode == Opcode::Parameter || opcode == Opcode::Load;
    return (is_result_of_collecting_call(site) || (arrives && !has_references_)) &&
           inspection_.nature(site) != Nature::Static;
  }

  // To be an Object, a plain word must be both followed and made a reference.
  bool is_fresh(Site site) {
    if (!is_plain_word(inspection_[site].type)) return false;
    const bool is_bumped = inspection_[site].opcode == Opcode::Load &&
                           inspection_.natures(site.function).is_allocation_pointer(site.value);
    return (is_bumped || is_result_of_collecting_call(site)) &&
           inspection_.nature(site) == Nature::Object;
  }

  Inspection& inspection_;
  const Module& module_;
  HiddenMemory& memory_;
  bool has_references_ = false;
};

}  // namespace

bool hides_reference(const Module& module, const Function& function, ValueId instruction) {
  const Opcode opcode = function[instruction].opcode;
  const bool is_access = opcode == Opcode::Store || opcode == Opcode::Load;
  if (!is_access && info(opcode).pointers.how != FlowKind::Converted) return false;
  const std::span<const ValueId> operands = function.operands(instruction);
  const auto is_reference = [&](ValueId value) {
    return value.is_local() && module.types[function[value].type].holds_references;
  };
  if (!is_access) return is_reference(instruction) || is_reference(operands[0]);
  return is_reference(opcode == Opcode::Load ? instruction : operands[0]) &&
         is_in_unrooted_alloca(module, function, operands.back());
}

std::vector<Trace> find_hidden_addresses(Inspection& inspection, HiddenMemory& memory,
                                         std::span<const FunctionId> functions) {
  DisguiseFinder finder(inspection, memory);
  for (const FunctionId id : functions) finder.add_function(id);
  return std::move(finder.traces);
}

}  // namespace rootwalk::passes
