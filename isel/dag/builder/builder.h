// What is known while one DAG is built: which nodes stand for each IR value.
//
// A value becomes a list of nodes, one for each of its parts (isel/parts.h). A struct is only such
// a list, and an operation on vectors is the same operation on each lane, so neither ever reaches
// the DAG. The other files of this folder each build one kind of instruction, and instructions.h
// chooses among them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "isel/calls/lowering.h"
#include "isel/context.h"
#include "isel/dag/arithmetic.h"
#include "isel/dag/dag.h"
#include "isel/statepoints/plan.h"

namespace rootwalk::isel {

// A value's nodes, which the Builder holds.
using Parts = Range;

class Builder {
 public:
  Builder(Context& context, CallLowering& lowering, const StatepointPlan& plan, Dag& dag)
      : context(context), lowering(lowering), plan(plan), dag(dag), math(dag) {}

  void begin_function() { built_.assign(context.values.size()); }
  void begin_dag(DagAccount* account);
  void begin_instruction(ValueId instruction) {
    current_ = instruction;
    dag.set_origin(instruction);
  }

  // The instruction being built.

  ValueId current() const { return current_; }
  const ir::Value& instruction() const { return context[current_]; }
  ValueId operand(std::size_t index) const { return context.function().operands(current_)[index]; }
  ValueId argument(std::size_t index) const { return operand(1 + index); }  // If it is a call.
  [[noreturn]] void unsupported(std::string_view what) const;

  // Values.

  // One that this DAG doesn't compute is a constant, or is read from its virtual registers.
  Parts parts_of(ValueId value);
  NodeId node_of(ValueId value) { return part(parts_of(value), 0); }
  // Also leaves the value in its virtual registers, if anything outside this DAG reads it.
  void define(ValueId value, Parts parts);

  // A vector's second form, if it has one that is still good. See packed.h.
  NodeId packed_form(ValueId value) const;
  void set_packed_form(ValueId value, NodeId node) { built_[value].packed = node; }

  // Lists of nodes. To make one, take a `mark`, `push` the nodes, and take all `since` the mark.
  // Nothing that makes a list of its own, such as `parts_of`, may be called in between.

  NodeId part(Parts parts, std::uint32_t index) const { return parts_[parts][index]; }
  std::span<const NodeId> nodes(Parts parts) const { return parts_[parts]; }
  std::uint32_t mark() const { return parts_.size(); }
  void push(NodeId node) { parts_.push(node); }
  void push(Scalar scalar);
  Parts since(std::uint32_t mark) const { return parts_.since(mark); }
  template <class NodeOrScalar>
  Parts single(NodeOrScalar value) {
    const std::uint32_t first = mark();
    push(value);
    return since(first);
  }

  // Lanes. A scalar counts as one lane, whatever the index.

  ir::TypeId lane_type_of(ValueId value) const {
    return context.module.types.lane_type(context.type_id_of(value));
  }
  unsigned lane_bits_of(ValueId value) const {
    return context.module.types[lane_type_of(value)].bits;
  }
  std::uint32_t lane_count_of(ValueId value) const;
  Scalar lane(ValueId value, std::uint32_t index);
  Scalar scalar_of(ValueId value) { return lane(value, 0); }
  // The value whose lanes are `compute(0)`, `compute(1)` and so on.
  template <class Compute>
  Parts map_lanes(std::uint32_t count, Compute compute) {
    lanes_.clear();
    for (std::uint32_t index = 0; index < count; ++index) lanes_.push_back(compute(index));
    const std::uint32_t first = mark();
    for (const Scalar scalar : lanes_) push(scalar);
    return since(first);
  }

  Context& context;
  CallLowering& lowering;
  const StatepointPlan& plan;
  Dag& dag;
  Arithmetic math;

  // The lists of the call being built, kept here so that a call allocates nothing.
  std::vector<Parts> call_arguments;
  std::vector<Input> call_operands;

 private:
  struct Built {
    std::uint32_t dag = 0;  // The number of the DAG that these nodes are in.
    Parts parts;
    NodeId packed;
  };

  ValueId current_;
  std::uint32_t dag_number_ = 0;
  Table<ValueId, Built> built_;
  Pool<NodeId> parts_;
  std::vector<Scalar> lanes_;
};

}  // namespace rootwalk::isel
