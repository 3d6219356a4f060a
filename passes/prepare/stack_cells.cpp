// References that have to stay in the frame, because their address is taken.
//
//     %slot = alloca ptr addrspace(1)
//     call @fill(ptr %slot)
//
// The compiler can't know when such a *stack cell* is live, so it is a root at every safepoint, and
// the collector updates it in place. For that it must hold null or a real reference from the very
// start of the function to its end. So each alloca with cells moves to the top of the function, and
// null is stored in its cells there.
#include <fmt/core.h>

#include <array>
#include <bit>
#include <span>

#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/variables.h"
#include "passes/basics/queries.h"
#include "passes/prepare/prepare.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

constexpr std::size_t most_cells = UINT16_MAX;  // What one stack map record can list.

// The allocas that hold references and have one fixed place in the frame. Warns of those that hold
// references and don't.
std::vector<ValueId> find_fixed_allocas(const Module& module, const Function& function,
                                        Diagnostics& warnings) {
  if (!has_instruction(function, Opcode::Alloca)) return {};
  const Loops loops(control_flow_graph(function));
  std::vector<ValueId> allocas;
  for (const ValueId alloca : function.values.ids()) {
    const Value& value = function[alloca];
    if (value.opcode != Opcode::Alloca || !value.block) continue;
    if (!module.types[value.element_type].holds_references) continue;
    if (is_number(module, function.operands(alloca)[0]) && !loops.innermost(value.block.index)) {
      allocas.push_back(alloca);
      continue;
    }
    warnings.push_back(
        {Severity::Warning, value.position,
         fmt::format("the references in {} go stale at a safepoint: a stack map can't describe an "
                     "alloca that has a variable size or is made in a loop; give it a fixed size "
                     "in the entry block, or allocate it on the heap",
                     source_name(module, function, alloca)),
         Warning::DynamicAlloca});
  }
  return allocas;
}

// Adds a cell for each reference in `count` values of a type, the first of which lies `offset`
// bytes into `owner`. The cells have no addresses yet.
void find_cells(const Module& module, const Function& function, ValueId owner, TypeId id,
                std::uint64_t count, std::uint64_t offset, std::vector<StackCell>& cells) {
  const Type& type = module.types[id];
  if (!type.holds_references || type.size == 0) return;
  for (std::uint64_t i = 0; i < count; ++i, offset += type.size) {
    if (type.kind == TypeKind::Struct) {
      for (std::size_t field = 0; field < type.members.size(); ++field) {
        find_cells(module, function, owner, type.members[field], 1, offset + type.offsets[field],
                   cells);
      }
    } else if (!type.is_reference()) {
      find_cells(module, function, owner, type.element, type.count, offset, cells);
    } else if (cells.size() < most_cells) {
      cells.push_back({owner, offset});
    } else {
      fail_at(function[owner].position,
              "{} puts more than {} references in the frame, which is more than a stack map record "
              "can list; allocate it on the heap",
              source_name(module, function, owner), most_cells);
    }
  }
}

ValueId create_null_store(Module& module, Function& function, const StackCell& cell) {
  const Value& alloca = function[cell.owner];
  // The largest power of two that divides all three is the lowest bit that any of them has.
  const std::uint64_t size = module.types[types::reference].size;
  const std::uint8_t log2_alignment = std::countr_zero(alloca.alignment() | cell.offset | size);
  const Value store{
      .opcode = Opcode::Store, .log2_alignment = log2_alignment, .position = alloca.position};
  return function.create(store, std::array{module.zero(types::reference), cell.address});
}

// Outside its lifetime markers an alloca may hold anything, or share its memory with another. A
// cell may not, so the markers must go.
void remove_lifetime_markers(const Module& module, Function& function,
                             std::span<const ValueId> allocas) {
  Table<ValueId, bool> has_cells(function.values.size());
  for (const ValueId alloca : allocas) has_cells[alloca] = true;
  const auto marks_cells = [&](ValueId instruction) {
    if (!is_lifetime_marker(module, function, instruction)) return false;
    const ValueId marked = function.call_operands(instruction).arguments.back();
    return marked.is_local() && has_cells[marked];
  };
  remove_instructions(function, find_instructions(function, marks_cells));
}

}  // namespace

std::vector<StackCell> make_stack_cells(Module& module, Function& function, Diagnostics& warnings) {
  std::vector<StackCell> cells;
  std::vector<ValueId> prologue;  // What goes at the top of the entry block.
  const auto add_cells = [&](ValueId owner, TypeId type, std::uint64_t count) {
    const std::size_t first = cells.size();
    find_cells(module, function, owner, type, count, 0, cells);
    const std::span<StackCell> added = std::span(cells).subspan(first);
    for (StackCell& cell : added) {
      cell.address = owner;
      if (cell.offset == 0) continue;
      cell.address = create_offset(module, function, owner, Suffix::Cell, owner, cell.offset);
      prologue.push_back(cell.address);
      set_variable(function, cell.address, part_at(function, owner, cell.offset));
    }
    return added;
  };

  // The copy of a byval argument belongs to this frame, and the caller has filled it in.
  const AttributeList& attributes =
      module.attribute_lists[module.globals[function.global].attributes];
  for (const ValueId parameter : function.parameters()) {
    const Attributes passing = attributes.parameter(parameter.index);
    if (passing.has(Attribute::ByVal) && passing.pointee) add_cells(parameter, passing.pointee, 1);
  }

  const std::vector<ValueId> allocas = find_fixed_allocas(module, function, warnings);
  for (const ValueId alloca : allocas) {
    prologue.push_back(alloca);
    const std::uint64_t count = module.constants[function.operands(alloca)[0]].low;
    for (const StackCell& cell : add_cells(alloca, function[alloca].element_type, count)) {
      prologue.push_back(create_null_store(module, function, cell));
    }
  }
  if (prologue.empty()) return cells;

  remove_instructions(function, allocas);
  remove_lifetime_markers(module, function, allocas);
  for (const ValueId instruction : prologue) function[instruction].block = entry_block;
  std::vector<ValueId>& entry = function.blocks[entry_block].instructions;
  entry.insert(entry.begin(), prologue.begin(), prologue.end());
  return cells;
}

}  // namespace rootwalk::passes
