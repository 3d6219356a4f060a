// The selection DAG: one block as a graph of operations, each on values that fit a register.
//
// Three kinds of edge join its nodes. A *value* edge carries an operand. A *chain* edge orders side
// effects: a load is chained to the last store or call before it, and the next store or call is
// chained to that load. A *glue* edge binds two nodes that nothing may separate, such as a compare
// and its branch. Of a node's edges only those for values are called its *inputs*.
//
// Asking twice for the same operation on the same inputs gives the same node, with one exception
// that matters here: nothing is shared or folded across a call. After a statepoint an address that
// was computed before it is stale, however alike the two look.
//
// A DAG goes through four stages, of which only the third knows the machine:
//
//     building     builder.h turns IR instructions into requests for nodes
//     combining    combine.cpp simplifies each request as it comes
//     matching     the target chooses an instruction for each node that needs one
//     scheduling   schedule.cpp puts those instructions in a list
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "ir/bits.h"
#include "ir/containers.h"
#include "ir/machine.h"
#include "isel/context.h"
#include "isel/dag/operations.h"
#include "isel/parts.h"

namespace rootwalk::isel {

using NodeId = Id<struct NodeTag>;

// How an integer is read.
enum class Sign : std::uint8_t { Unsigned, Signed };

// Whether `@table + offset`, or a slot's address plus the offset, may be one leaf. The linker or
// the frame's layout will add to the offset, so it must leave room for that in 32 bits.
constexpr bool is_small_offset(std::int64_t offset) { return offset >= 0 && offset < 1 << 24; }

// A value edge. The role and the register are as in machine::Operand.
struct Input {
  NodeId node;
  machine::Role role = machine::Role::Source;
  machine::Register reg = machine::no_register;
};

// Where the scheduler is to put a node's instruction.
enum class Timing : std::uint8_t {
  InOrder,  // Where the source has it.
  Late,     // At the end of the block: before the terminator, and before any node glued to that.
  Last,     // Later still: after the glued node, and right before the terminator.
  Never,    // Nowhere: the register of its input serves for its result.
};

// Many thousands of these are made, so the members are in the order that packs them.
struct Node {
  Op op = Op::EntryToken;
  Kind kind = Kind::None;  // Of its result.
  std::uint8_t size = 0;   // `size`, `predicate`, `id` and `value` mean what its Op says.
  ir::Predicate predicate = ir::Predicate::Eq;
  std::uint8_t width = 64;                       // The bits above these are known to be 0.
  machine::Register reg = machine::no_register;  // If its result must be in a certain register.
  bool is_pinned = false;  // It has a side effect, or is read after the DAG ends.
  std::uint32_t id = 0;
  std::uint32_t uses = 0;  // See `count_uses`.
  std::int64_t value = 0;
  Range inputs;
  NodeId chain;
  NodeId glue;
  NodeId last_effect;  // The last side effect before the node was made, and the last call.
  NodeId last_call;
  ValueId origin;
  VirtualId held_in;  // Where its result goes. Unless it is set sooner, scheduling chooses.

  // What matching makes of it.
  bool is_needed = false;  // It is live, and was not folded into another node's instruction.
  Timing timing = Timing::InOrder;
  Range operands;
  machine::Instruction instruction;

  std::uint32_t position = no_index;  // Among the DAG's instructions, once it is scheduled.

  bool has(unsigned flags) const { return info(op).has(flags); }
  bool is_scheduled() const { return position != no_index; }
};

// A node comes after its inputs, except for the Glued ones, which matching adds at the end.
class Dag {
 public:
  explicit Dag(Context& context) : context_(context) {}

  void clear(DagAccount* account);
  // The nodes that are made from now on are part of this IR value.
  void set_origin(ValueId origin) { origin_ = origin; }

  // References are invalidated by making a node.
  Node& operator[](NodeId id) { return nodes_[id]; }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  std::uint32_t size() const { return nodes_.size(); }
  IdRange<NodeId> ids() const { return nodes_.ids(); }
  std::span<Input> inputs(Range range) { return inputs_[range]; }
  std::span<const Input> inputs(Range range) const { return inputs_[range]; }
  NodeId input(NodeId id, std::size_t index) const {
    return inputs_[nodes_[id].inputs][index].node;
  }
  Kind kind(NodeId id) const { return nodes_[id].kind; }
  NodeId last_call() const { return last_call_; }

  bool is_since_last_call(NodeId id) const { return nodes_[id].last_call == last_call_; }
  // Whether a node is an `op` that may be looked inside.
  bool is(NodeId id, Op op) const { return nodes_[id].op == op && is_since_last_call(id); }
  bool is_constant(NodeId id) const { return nodes_[id].op == Op::Constant; }
  bool is_constant(NodeId id, std::int64_t value) const {
    return is_constant(id) && nodes_[id].value == value;
  }
  std::uint64_t unsigned_value(NodeId constant) const {
    return static_cast<std::uint64_t>(nodes_[constant].value) & low_mask(bits_of(kind(constant)));
  }

  // Nodes with no inputs.
  NodeId constant(Kind kind, std::uint64_t bits);
  NodeId leaf(Kind kind, const Recipe& recipe);
  NodeId copy_from_register(const Part& part, VirtualId held_in, ValueId origin = {},
                            NodeId chain = {});
  NodeId frame_address(SlotId slot) { return leaf(Kind::I64, {Recipe::Kind::Slot, slot.index}); }
  NodeId outgoing_address(std::uint32_t offset);

  // These go through the combiner, so what they return may be simpler than what was asked for.
  NodeId binary(Op op, NodeId a, NodeId b);
  NodeId binary(Op op, NodeId a, std::uint64_t b);
  NodeId offset(NodeId address, std::uint64_t bytes) { return binary(Op::Add, address, bytes); }
  NodeId unary(Op op, Kind kind, NodeId a, std::uint8_t size = 0);
  // Of the sixteen floating-point predicates, a node has only these eight: `ogt`, `oge`, `one`,
  // `ord`, and their inverses. The others are made from them.
  NodeId compare(ir::Predicate predicate, NodeId a, NodeId b);
  NodeId select(NodeId condition, NodeId if_true, NodeId if_false);
  void store(NodeId value, NodeId address, std::uint8_t size);

  // These add or find just what is asked for.
  NodeId share(const Node& node, std::initializer_list<NodeId> inputs = {});
  NodeId load(Kind kind, NodeId address, std::uint8_t size);
  NodeId ordered_load(Kind kind, NodeId address, std::uint8_t size);
  // What a call or the entry leaves in a register. These must be made straight after it.
  NodeId result(Kind kind, NodeId of, machine::Register reg);
  // Leaves a value in a virtual register, by having its node write there if it can.
  NodeId copy_to_register(NodeId value, Kind kind, VirtualId target);

  // Adds a node as it is, never shared. One with a side effect goes at the end of the chain.
  NodeId add(const Node& node, std::span<const Input> inputs = {});
  Range add_operands(std::span<const Input> operands) { return inputs_.add(operands); }

  // Once the DAG is built: counts the value edges into each node from the nodes that are live.
  void count_uses();

 private:
  unsigned known_width(NodeId id) const;

  // The combiner.
  bool has_constant(NodeId id, Op op) const { return is(id, op) && is_constant(input(id, 1)); }
  NodeId rule(std::string_view name, NodeId result);
  NodeId combine_with_constant(Op op, NodeId a, NodeId b);
  NodeId combine_addition(NodeId a, std::uint64_t b);
  NodeId combine_mask(NodeId a, NodeId mask);
  NodeId combine_division(Op op, NodeId a, NodeId b);
  NodeId without_mask(NodeId a, unsigned bits);
  NodeId compare_floats(ir::Predicate predicate, NodeId a, NodeId b);

  Context& context_;
  DagAccount* account_ = nullptr;
  Table<NodeId, Node> nodes_;
  Pool<Input> inputs_;
  HashIndex shared_;
  ValueId origin_;
  NodeId last_effect_;
  NodeId last_call_;
  std::vector<Input> pending_loads_;  // Those since the last side effect.
};

// Appends a matched DAG's instructions to the machine function (schedule.cpp).
void schedule(Context& context, Dag& dag);

// A target's words for what a picture shows.
struct Spelling {
  std::string_view (*of_register)(machine::Register reg);
  std::string_view (*of_opcode)(machine::Opcode opcode);
  std::string_view (*of_condition)(machine::Condition condition);
  machine::Register stack_pointer;
};

// Copies of a DAG for an account (picture.cpp): once its uses are counted, and once it is
// scheduled.
DagPicture picture_before_matching(const Context& context, const Dag& dag,
                                   const Spelling& spelling);
DagPicture picture_after_matching(const Context& context, const Dag& dag, const Spelling& spelling);

}  // namespace rootwalk::isel
