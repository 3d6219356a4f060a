// The selection DAG: one block as a graph of operations, each on values that fit a register.
//
// Three kinds of edge join its nodes. A *value* edge carries an operand. A *chain* edge orders side
// effects: a load is chained to the last store or call before it, and that to the loads it must
// follow. A *glue* edge binds two nodes that nothing may separate, such as a compare and its
// branch.
//
// Asking twice for the same operation on the same inputs gives the same node, with one exception
// that matters here: nothing is shared or folded across a call. After a statepoint an address that
// was computed before it is stale, however alike the two look.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "ir/bits.h"
#include "ir/hash_index.h"
#include "ir/machine/instruction.h"
#include "isel/context.h"
#include "isel/parts.h"

namespace rootwalk::isel {

using NodeId = Id<struct NodeTag>;
using machine::Condition;

// clang-format off
enum class Op : std::uint8_t {
  // Leaves, which need no instruction of their own.
  EntryToken,    // Where the chain starts.
  Constant,      // `value`: an integer, sign-extended from its kind, or floating-point bits
  Symbol,        // the address of symbol `id`, plus `value`
  FrameAddress,  // the address of slot `id`, plus `value`
  CopyFromReg,   // virtual register `held_in`, which another DAG or a statepoint wrote
  TokenFactor,   // Joins several chains.
  Result,        // What its input leaves in register `value`.

  Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, RotateLeft,
  MulHighUnsigned, MulHighSigned, UDiv, SDiv, URem, SRem,
  ByteSwap, ScanForward, ScanReverse,
  Truncate,               // I64 to I32
  ZeroExtend, SignExtend,  // from the low `size` bytes
  Copy,                   // Also turns a reference into an integer, or back.
  MoveBits,               // from one bank to the other
  Compare,                // 1 if `condition` holds of its inputs, and otherwise 0
  Select,                 // condition, if true, if false
  FAdd, FSub, FMul, FDiv, FAnd, FXor, FSqrt, IntToFloat, FloatToInt, FloatToFloat,
  JoinHalves, HighHalf,
  OutgoingAddress,        // of the stack argument at offset `value`
  Load,                   // address; `size` bytes, zero-extended
  Store,                  // value, address
  Branch,                 // condition; if it holds, to the IR branch's successor `value`
  Transition,             // the "gc-transition" values; `value` is 0 before the call, 1 after
  Machine,                // `instruction`, with its inputs for operands
};
// clang-format on

constexpr bool is_commutative(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor ||
         op == Op::FAdd || op == Op::FMul;
}

// How an integer is read.
enum class Sign : std::uint8_t { Unsigned, Signed };

// Whether an address that the linker or frame layout will fill in can take this offset along.
constexpr bool is_small_offset(std::int64_t offset) { return offset >= 0 && offset < 1 << 24; }

// A value edge. The role and the register are as in machine::Operand.
struct Input {
  NodeId node;
  machine::Role role = machine::Role::Source;
  machine::Register reg = machine::Register::None;
};

// Many thousands of these are made, so the members are in the order that packs them.
struct Node {
  Op op = Op::EntryToken;
  Kind kind = Kind::None;  // Of its result.
  std::uint8_t size = 0;   // `size`, `condition`, `id` and `value` mean what its Op says.
  Condition condition = Condition::Equal;
  std::uint8_t width = 64;  // The bits above these are known to be 0.
  bool is_pinned = false;   // It has a side effect, or is read after the DAG ends.
  bool is_needed = false;   // Set by selection, for a node that is live and was not folded away.
  bool is_scheduled = false;
  std::uint32_t uses = 0;  // Counted by selection.
  std::uint32_t id = 0;
  std::int64_t value = 0;

  Range inputs;
  NodeId chain;
  NodeId glue;
  NodeId last_effect;  // The last side effect before the node was made, and the last call.
  NodeId last_call;
  ValueId origin;
  VirtualId held_in;  // Where its result goes. Unless it is set sooner, scheduling chooses.

  // What selection makes of it.
  Range operands;
  machine::Instruction instruction;

  bool is_leaf() const { return op <= Op::CopyFromReg; }
  bool is_instruction() const { return op > Op::Result; }
};

// A node comes after its inputs, except for the compares that selection adds at the end.
class Dag {
 public:
  explicit Dag(Context& context) : context_(context) {}

  void clear(DagAccount* account);
  void set_origin(ValueId origin) { origin_ = origin; }

  // References are invalidated by making a node.
  Node& operator[](NodeId id) { return nodes_[id]; }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  std::uint32_t size() const { return nodes_.size(); }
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

  // These go through the combiner (dag/combine.cpp), so what they return may be simpler.
  NodeId binary(Op op, NodeId a, NodeId b);
  NodeId binary(Op op, NodeId a, std::uint64_t b);
  NodeId offset(NodeId address, std::uint64_t bytes) { return binary(Op::Add, address, bytes); }
  NodeId unary(Op op, Kind kind, NodeId a, std::uint8_t size = 0);
  NodeId compare(Condition condition, NodeId a, NodeId b);
  NodeId select(NodeId condition, NodeId if_true, NodeId if_false);
  void store(NodeId value, NodeId address, std::uint8_t size);

  // The operation on each `lane_size` bytes of two SSE registers.
  NodeId packed(Op op, std::uint8_t lane_size, NodeId a, NodeId b) {
    return share({.op = op, .kind = Kind::Bytes16, .size = lane_size}, {a, b});
  }
  NodeId load(Kind kind, NodeId address, std::uint8_t size);
  NodeId volatile_load(Kind kind, NodeId address, std::uint8_t size);
  // Adds a node with a side effect to the end of the chain.
  NodeId effect(Node node, std::span<const Input> inputs = {});
  NodeId machine_effect(machine::Opcode opcode, Kind kind = Kind::None,
                        std::span<const Input> inputs = {}) {
    return effect({.op = Op::Machine, .kind = kind, .instruction = {.opcode = opcode}}, inputs);
  }
  // What a call or the entry leaves in a register. These must be made straight after it.
  NodeId result(Kind kind, NodeId of, machine::Register reg);
  // Leaves a value in a virtual register, by having its node write there if it can.
  NodeId copy_to_register(NodeId value, Kind kind, VirtualId target);
  // Adds a node as it is, never shared.
  NodeId add(Node node, std::span<const Input> inputs = {});
  Range add_operands(std::span<const Input> operands) { return inputs_.add(operands); }

 private:
  NodeId share(Node node, std::initializer_list<NodeId> inputs = {});
  std::uint8_t known_width(const Node& node, std::initializer_list<NodeId> inputs) const;

  // The combiner.
  bool has_constant(NodeId id, Op op) const { return is(id, op) && is_constant(input(id, 1)); }
  NodeId rule(std::string_view name, NodeId result);
  NodeId combine_with_constant(Op op, NodeId a, NodeId b);
  NodeId combine_addition(NodeId a, std::uint64_t b);
  NodeId combine_division(Op op, NodeId a, NodeId b);
  NodeId without_mask(NodeId a, unsigned bits);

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

}  // namespace rootwalk::isel
