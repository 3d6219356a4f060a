#include "passes/prepare/stack_cells.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <span>
#include <utility>

#include "ir/edit.h"
#include "ir/fail.h"
#include "ir/loops.h"
#include "ir/printer.h"
#include "passes/basics/queries.h"
#include "passes/basics/stand_in.h"
#include "passes/prepare/alloca_uses.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

constexpr std::size_t most_cells = UINT16_MAX;  // What one stack map record can list.

class CellMaker {
 public:
  CellMaker(Module& module, Function& function) : module_(module), function_(function) {}

  // The copy of a byval argument belongs to this frame, and the caller has filled it in.
  void add_parameters() {
    const AttributeList& attributes =
        module_.attribute_lists[module_.globals[function_.global].attributes];
    for (const ValueId parameter : function_.parameters()) {
      const Attributes passing = attributes.parameter(parameter.index);
      if (passing.has(Attribute::ByVal) && passing.pointee) {
        add_cells(parameter, passing.pointee, 1, 0);
      }
    }
  }

  void add_allocas(Diagnostics& warnings) {
    if (!has_instruction(function_, Opcode::Alloca)) return;
    const Loops loops(control_flow_graph(function_));
    for (const ValueId alloca : function_.values.ids()) {
      const Value value = function_[alloca];
      if (value.opcode != Opcode::Alloca || !value.block) continue;
      if (!module_.types[value.element_type].holds_references) continue;
      const ValueId count = function_.operands(alloca)[0];
      if (is_number(module_, count) && !loops.innermost(value.block.index)) {
        add_alloca(alloca, module_.constants[count].low);
      } else {
        warn_of_dynamic(alloca, warnings);
      }
    }
  }

  // Takes the allocas from where they were, and puts the prologue in place.
  std::vector<StackCell> finish() {
    if (prologue_.empty()) return std::move(cells_);
    remove_instructions(function_, allocas_);
    remove_instructions(function_, lifetime_markers());
    for (const ValueId instruction : prologue_) function_[instruction].block = entry_block;
    std::vector<ValueId>& entry = function_.blocks[entry_block].instructions;
    entry.insert(entry.begin(), prologue_.begin(), prologue_.end());
    return std::move(cells_);
  }

 private:
  // The alloca moves to the top of the function, ahead of every safepoint.
  void add_alloca(ValueId alloca, std::uint64_t count) {
    allocas_.push_back(alloca);
    prologue_.push_back(alloca);
    const std::size_t first = cells_.size();
    add_cells(alloca, function_[alloca].element_type, count, 0);

    for (const StackCell& cell : std::span(cells_).subspan(first)) {
      prologue_.push_back(create_null_store(cell));
    }
  }

  ValueId create_null_store(const StackCell& cell) {
    const Value& alloca = function_[cell.owner];
    // The largest power of two that divides all three is the lowest bit that any of them has.
    const std::uint64_t size = module_.types[types::reference].size;
    const std::uint8_t log2_alignment = std::countr_zero(alloca.alignment() | cell.offset | size);
    const Value store{
        .opcode = Opcode::Store, .log2_alignment = log2_alignment, .position = alloca.position};
    return function_.create(store, std::array{module_.zero(types::reference), cell.address});
  }

  // For `count` consecutive values of a type.
  void add_cells(ValueId owner, TypeId id, std::uint64_t count, std::uint64_t offset) {
    const Type& type = module_.types[id];
    if (!type.holds_references || type.size == 0) return;
    for (std::uint64_t i = 0; i < count; ++i, offset += type.size) {
      if (type.is_reference()) {
        add_cell(owner, offset);
      } else if (type.kind != TypeKind::Struct) {
        add_cells(owner, type.element, type.count, offset);
      } else {
        for (std::size_t field = 0; field < type.members.size(); ++field) {
          add_cells(owner, type.members[field], 1, offset + type.offsets[field]);
        }
      }
    }
  }

  void add_cell(ValueId owner, std::uint64_t offset) {
    if (cells_.size() == most_cells) {
      fail_at(function_[owner].position,
              "{} puts more than {} references in the frame, which is more than a stack map record "
              "can list; allocate it on the heap",
              source_name(module_, function_, owner), most_cells);
    }
    ValueId address = owner;
    if (offset != 0) {
      address = create_offset(module_, function_, owner, Suffix::Cell, owner, offset);
      prologue_.push_back(address);
    }
    cells_.push_back({owner, offset, address});
  }

  // Outside its markers an alloca may hold anything, or share its memory with another. A cell may
  // not, so its markers must go.
  std::vector<ValueId> lifetime_markers() const {
    Table<ValueId, bool> has_cells(function_.values.size());
    for (const ValueId alloca : allocas_) has_cells[alloca] = true;
    return find_instructions(function_, [&](ValueId instruction) {
      if (!is_lifetime_marker(module_, function_, instruction)) return false;
      const ValueId marked = function_.call_operands(instruction).arguments.back();
      return marked.is_local() && has_cells[marked];
    });
  }

  void warn_of_dynamic(ValueId alloca, Diagnostics& warnings) const {
    warnings.push_back(
        {Severity::Warning, function_[alloca].position,
         fmt::format("the references in {} go stale at a safepoint: a stack map can't describe an "
                     "alloca that has a variable size or is made in a loop; give it a fixed size "
                     "in the entry block, or allocate it on the heap",
                     source_name(module_, function_, alloca))});
  }

  Module& module_;
  Function& function_;
  std::vector<StackCell> cells_;
  std::vector<ValueId> allocas_;
  std::vector<ValueId> prologue_;  // What goes at the top of the entry block.
};

}  // namespace

std::vector<StackCell> make_stack_cells(Module& module, Function& function, Diagnostics& warnings) {
  CellMaker maker(module, function);
  maker.add_parameters();
  maker.add_allocas(warnings);
  return maker.finish();
}

}  // namespace rootwalk::passes
