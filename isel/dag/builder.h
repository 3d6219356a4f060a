// Builds the DAG for a run of IR instructions.
//
// Each IR value becomes a list of nodes, one for each of its parts (isel/parts.h). A struct is only
// such a list, and an operation on vectors is the same operation on each lane, so neither ever
// reaches the DAG. The class is one job in several files, by the kind of instruction.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "isel/calls/lowering.h"
#include "isel/context.h"
#include "isel/dag/arithmetic.h"
#include "isel/dag/bit_tricks.h"
#include "isel/dag/dag.h"
#include "isel/statepoints/plan.h"

namespace rootwalk::isel {

class DagBuilder {
 public:
  DagBuilder(Context& context, Dag& dag, CallLowering& lowering, const StatepointPlan& plan)
      : context_(context),
        dag_(dag),
        math_(dag),
        tricks_(dag, math_),
        lowering_(lowering),
        library_lowering_(context),
        plan_(plan) {}

  void begin_function() { built_.assign(context_.values.size()); }
  void begin_dag();
  void build_parameters();
  // Returns false after a tail call, which leaves nothing more of the block to do.
  bool build(ValueId instruction);

 private:
  // A value's nodes, in `parts_`. A new list is made by pushing and then taking `since`.
  using Parts = Range;
  using Words = std::vector<NodeId>;  // A value's bits, 64 to a node.

  struct Built {
    std::uint32_t dag = 0;  // The DAG that `parts` belong to.
    Parts parts;
    NodeId packed;  // See build_packed.cpp.
  };

  // builder.cpp: values, and instructions that compute.
  Parts parts_of(ValueId value);
  NodeId part(Parts parts, std::uint32_t index) const { return parts_[parts][index]; }
  NodeId node_of(ValueId value) { return part(parts_of(value), 0); }
  Parts single(NodeId node);
  void define(ValueId value, Parts parts);
  ValueId operand(std::size_t index) const { return context_.function().operands(current_)[index]; }
  const ir::Type& type_of(ValueId value) const {
    return context_.module.types[context_.type_of(value)];
  }
  const ir::Type& lane_type_of(ValueId value) const;
  std::uint32_t lane_count(ValueId value) const;
  // A lane of a vector; or a scalar, whatever the index.
  Scalar lane(ValueId value, std::uint32_t index);
  Scalar scalar_at(Parts parts, std::uint32_t first_part, unsigned bits);
  void push(Scalar scalar);
  // The value whose lanes are `compute(0)`, `compute(1)` and so on.
  template <class Compute>
  Parts map_lanes(std::uint32_t count, Compute compute) {
    lanes_.clear();
    for (std::uint32_t index = 0; index < count; ++index) lanes_.push_back(compute(index));
    const std::uint32_t first = parts_.size();
    for (const Scalar scalar : lanes_) push(scalar);
    return parts_.since(first);
  }
  void build_branch();
  Parts compute();
  Scalar compute_lane(std::uint32_t index);
  Scalar compute_cast(Scalar value);
  Scalar compute_address(std::uint32_t index);
  Parts compute_select();
  [[noreturn]] void unsupported(std::string_view what) const;

  // build_aggregates.cpp
  Parts extract_element();
  Parts insert_element();
  Parts shuffle();
  Range member_parts(std::size_t first_index);
  Parts extract_value();
  Parts insert_value();
  Parts bitcast();
  Words to_words(Parts parts, std::span<const Part> shape);
  void push_from_words(const Words& words, std::span<const Part> shape);

  // build_packed.cpp
  NodeId packed_form(ValueId value) const;
  NodeId pack_operand(ValueId value);
  NodeId compute_packed();

  // build_memory.cpp
  NodeId frame_address(SlotId slot) {
    return dag_.leaf(Kind::I64, {Recipe::Kind::Slot, slot.index});
  }
  NodeId offset(NodeId address, std::uint64_t bytes) {
    return dag_.binary(Op::Add, address, bytes);
  }
  NodeId load_bytes(Kind kind, NodeId address, unsigned size, bool is_volatile);
  void store_bytes(NodeId value, NodeId address, unsigned size);
  Parts load(const Shape& shape, NodeId address, bool is_volatile = false);
  void store(const Shape& shape, Parts parts, NodeId address);
  void build_store();
  Parts grow_stack();
  void copy_memory(NodeId target, NodeId source, NodeId size, bool may_overlap);
  void set_memory(NodeId target, NodeId byte, NodeId size);
  NodeId machine_effect(machine::Opcode opcode, Kind kind = Kind::None,
                        std::span<const Input> inputs = {});

  // build_calls.cpp
  struct Outgoing {
    const CallDescription& description;
    const CallLayout& layout;
    std::span<const Parts> arguments;
    machine::Call call;
    NodeId callee;  // For a call through a register.
    bool is_tail = false;
  };
  bool build_call();
  Parts call(const Outgoing& outgoing);
  Parts call_library(std::string_view name, ir::TypeId result,
                     std::initializer_list<Scalar> arguments);
  void copy_byval_arguments(const Outgoing& outgoing);
  NodeId argument_address(const Outgoing& outgoing, const Piece& piece);
  NodeId pack(const Piece& piece, ir::TypeId type, Parts parts);
  void unpack(const Piece& piece, ir::TypeId type, NodeId node);
  void build_return();

  // build_statepoint.cpp
  void store_recorded_values();
  void add_recorded_operands(machine::Call& call, std::size_t result_count);
  NodeId build_transition(NodeId after_call);
  void define_projections(Parts result);
  Parts reload_relocated();

  // build_intrinsics.cpp
  Parts compute_intrinsic(ir::Intrinsic intrinsic);
  Scalar intrinsic_lane(ir::Intrinsic intrinsic, std::uint32_t index);
  Scalar math_function(std::string_view name, std::initializer_list<Scalar> arguments);
  Parts checked_arithmetic(ir::Opcode opcode, bool is_signed);
  Parts reduce(ir::Intrinsic intrinsic);

  Context& context_;
  Dag& dag_;
  Arithmetic math_;
  BitTricks tricks_;
  CallLowering& lowering_;
  CallLowering library_lowering_;  // A library call may be needed while another is being built.
  const StatepointPlan& plan_;

  ValueId current_;
  std::uint32_t dag_number_ = 0;
  Table<ValueId, Built> built_;
  Pool<NodeId> parts_;
  std::vector<Scalar> lanes_;
  std::vector<Parts> arguments_;
  std::vector<Input> call_inputs_;
};

}  // namespace rootwalk::isel
