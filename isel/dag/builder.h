// The builder turns IR instructions into DAG nodes, and remembers which nodes stand for each value.
//
// A value becomes a list of nodes, one for each of its parts (isel/parts.h). A struct is only such
// a list, and an operation on vectors is the same operation on each lane. So `add <3 x i32>` is
// three `add` nodes, and `extractvalue` is none at all. A target with vector registers may build an
// instruction on packed vectors instead, and a value is packed or unpacked where the two ways meet.
//
//     builder.cpp            has the case for each IR opcode, and builds arithmetic and branches
//     build_calls.cpp        both sides of a call, statepoints, and calls of the C library
//     build_memory.cpp       loads, stores, and copying and filling memory
//     build_vectors.cpp      vectors, structs and arrays
//     build_intrinsics.cpp   intrinsics
//     build_frame.cpp        intrinsics that look at the frame: `va_start`, `frameaddress`
//     arithmetic.cpp         what they all compute with: integers of any width
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "ir/opcode.h"
#include "isel/calls.h"
#include "isel/context.h"
#include "isel/dag/dag.h"
#include "isel/statepoints/plan.h"

namespace rootwalk::isel {

// An integer, pointer or floating-point number. `high` is an I64, present above 64 bits.
struct Scalar {
  NodeId low;
  NodeId high;
  unsigned bits = 0;

  bool is_wide() const { return bits > 64; }
};

// An i1.
inline Scalar truth(NodeId condition) { return {condition, {}, 1}; }

// Multiplying a byte by this repeats it.
inline constexpr std::uint64_t one_in_each_byte = 0x0101010101010101;

// Adds nodes that compute with Scalars. arithmetic.cpp tells how.
class Arithmetic {
 public:
  explicit Arithmetic(Dag& dag) : dag(dag) {}

  Scalar number(unsigned bits, std::uint64_t low, std::uint64_t high = 0);
  Scalar all_ones(unsigned bits) { return number(bits, UINT64_MAX, UINT64_MAX); }
  Scalar wrap(Scalar value);  // Clears the bits of its registers that are above its own.
  Scalar resize(Scalar value, unsigned bits, Sign sign = Sign::Unsigned);

  // Above 64 bits there is only Add, Sub, Mul, the three shifts and the bitwise operations.
  Scalar binary(Op op, Scalar a, Scalar b);
  Scalar binary(Op op, Scalar a, std::uint64_t b) { return binary(op, a, number(a.bits, b)); }
  NodeId compare(ir::Predicate predicate, Scalar a, Scalar b);
  NodeId is_negative(Scalar a) { return compare(ir::Predicate::Slt, a, number(a.bits, 0)); }
  Scalar select(NodeId condition, Scalar if_true, Scalar if_false);

  // These are for 64 bits at most.
  NodeId to_floating(Scalar value, Kind kind, Sign sign);
  Scalar from_floating(NodeId value, unsigned bits, Sign sign);

  NodeId sign_bit(Kind floating) { return dag.constant(floating, 1ULL << (bits_of(floating) - 1)); }

  // The same bits as another kind of the same size.
  NodeId reinterpret(NodeId value, Kind kind);
  // Between I32 and I64, with zeros.
  NodeId convert(NodeId value, Kind kind);

  Dag& dag;

 private:
  // Copies the sign bit into those above it.
  NodeId fill(NodeId value, unsigned bits);
  Scalar fill(Scalar value);
  Scalar wide_binary(Op op, Scalar a, Scalar b);
  Scalar wide_shift(Op op, Scalar a, NodeId amount);
};

// A value's nodes, which the Builder holds.
using Parts = Range;

// A packed vector: a node for each chunk. A comparison's i1 lanes are as wide as what it compared.
struct Packed {
  Parts chunks;
  std::uint8_t lane_size = 0;

  explicit operator bool() const { return lane_size != 0; }
};

class Builder;

// All that the builder asks of a target. A call is laid out in one way for all, but its nodes
// depend on what carries it: build_calls.cpp has these four for registers and a stack, and
// target/ptx/calls.cpp for named parameters.
struct Hooks {
  void (*build_parameters)(Builder& builder);
  // Defines its own result, and returns false if the call never comes back to this function.
  bool (*build_call)(Builder& builder);
  void (*build_return)(Builder& builder);
  Scalar (*call_library)(Builder& builder, std::string_view name,
                         std::initializer_list<NodeId> arguments, ir::TypeId result);

  unsigned widest_access;        // The most bytes that one load or store takes.
  bool needs_alignment = false;  // Its address must be a multiple of that number.

  // Only for a target that packs vectors. The first builds the current instruction, if it can.
  bool (*build_packed)(Builder& builder) = nullptr;
  Packed (*pack)(Builder& builder, const Shape& shape, Parts lanes) = nullptr;
  Parts (*unpack)(Builder& builder, const Shape& shape, Packed packed) = nullptr;
};

class Builder {
 public:
  Builder(Context& context, const Hooks& hooks, CallLowering& lowering, const StatepointPlan& plan,
          Dag& dag)
      : context(context), hooks(hooks), lowering(lowering), plan(plan), dag(dag), math(dag) {}

  // Makes `dag` the DAG of some instructions. `with_parameters` is for the function's first DAG.
  void build(std::span<const ValueId> instructions, bool with_parameters, DagAccount* account);

  // The rest is for the files that build one kind of instruction.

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
  // A pointer as loads and stores take it: as a generic address, where the target has those.
  NodeId address_of(ValueId pointer) {
    return cast_space(Op::ToGeneric, node_of(pointer), pointer);
  }
  // `op` is ToGeneric or FromGeneric, and the address space is that of `pointer`.
  NodeId cast_space(Op op, NodeId address, ValueId pointer);
  // Also leaves the value in its virtual registers, if anything outside this DAG reads it.
  void define(ValueId value, Parts parts);

  // The same for packed vectors (build_vectors.cpp).
  Packed packed_of(ValueId value);
  void define(ValueId value, Packed packed);
  // The packed form that the value has without any work, if it has one and is no constant.
  Packed find_packed(ValueId value);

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
  const Hooks hooks;
  CallLowering& lowering;
  const StatepointPlan& plan;
  Dag& dag;
  Arithmetic math;

  // The lists of the call being built, kept here so that a call allocates nothing.
  std::vector<Parts> call_arguments;
  std::vector<Input> call_operands;

 private:
  struct Built {
    std::uint64_t dag = 0;  // The number of the DAG that these nodes are in, from 1.
    Parts parts;            // A vector may have either of these, or both.
    Packed packed;
  };

  Parts repeat(ValueId value);
  Parts leave_in_virtuals(ValueId value, Parts nodes);

  ValueId current_;
  std::uint64_t dag_number_ = 0;
  Table<ValueId, Built> built_;
  Pool<NodeId> parts_;
  std::vector<Scalar> lanes_;
};

// Each `build_` function builds the current instruction, and gives its value if it has one.

// build_calls.cpp

// From a value's parts to what one piece carries, and back.
NodeId make_piece(Builder& builder, const Piece& piece, ir::TypeId type, Parts value);
void push_parts_of_piece(Builder& builder, const Piece& piece, ir::TypeId type, NodeId node);
// The Hooks of a machine with registers and a stack.
void build_parameters(Builder& builder);
bool build_call(Builder& builder);  // A plain call or a statepoint.
void build_return(Builder& builder);
Scalar build_library_call(Builder& builder, std::string_view name,
                          std::initializer_list<NodeId> arguments, ir::TypeId result);
// A gc.relocate that the plan has made a load.
Parts build_reload(Builder& builder);
// Each argument is one node. Absent ones are left out.
inline Scalar call_library(Builder& builder, std::string_view name,
                           std::initializer_list<NodeId> arguments,
                           ir::TypeId result = ir::types::void_type) {
  return builder.hooks.call_library(builder, name, arguments, result);
}
// Calls `name` for doubles, or `name` with an `f` for floats. Its result is a lane of the current
// instruction's.
Scalar call_math_function(Builder& builder, std::string_view name, Scalar a, Scalar b = {},
                          Scalar c = {});

// build_memory.cpp

Parts build_load(Builder& builder);
void build_store(Builder& builder);
Parts build_atomic_update(Builder& builder);
Parts build_compare_exchange(Builder& builder);
// An alloca that has no slot in the frame.
Parts build_dynamic_alloca(Builder& builder);
// An `alignment` is a power of two that the address is known to be a multiple of.
Parts load_value(Builder& builder, const Shape& shape, NodeId address, std::uint64_t alignment = 1,
                 bool is_ordered = false);
void store_value(Builder& builder, const Shape& shape, Parts parts, NodeId address,
                 std::uint64_t alignment = 1);
// How many of `size` bytes, `offset` bytes after such an address, one load or store can take.
unsigned access_size(const Builder& builder, std::uint64_t size, std::uint64_t alignment,
                     std::uint64_t offset = 0);
// These call the C library, unless the size is a small constant.
enum class Overlap : std::uint8_t { None, Possible };
void copy_memory(Builder& builder, NodeId target, NodeId source, NodeId size, Overlap overlap,
                 std::uint64_t alignment = 1);
void set_memory(Builder& builder, NodeId target, NodeId byte, NodeId size, std::uint64_t alignment);

// build_vectors.cpp

Parts build_extract_element(Builder& builder);
Parts build_insert_element(Builder& builder);
Parts build_shuffle(Builder& builder);
Parts build_extract_value(Builder& builder);
Parts build_insert_value(Builder& builder);
Parts build_select(Builder& builder);
Parts build_bitcast(Builder& builder);
// A value's bits as they would lie in memory, 64 to a node, from the first bit of its first part.
using Words = std::vector<NodeId>;
Words to_words(Builder& builder, Parts parts, std::span<const Part> shape);
void push_parts_of_words(Builder& builder, const Words& words, std::span<const Part> shape);
// The same for up to 16 bytes of lanes, in one register.
NodeId pack_lanes(Builder& builder, Parts lanes, std::span<const Part> shape);
void push_unpacked_lanes(Builder& builder, NodeId packed, std::span<const Part> shape);

// build_frame.cpp

// Adds to the results of the entry node the registers that may hold the arguments of `...`, and
// stores them. Does nothing unless the function uses `va_start`.
void save_variadic_registers(Builder& builder, NodeId entry);
void build_va_start(Builder& builder);
void build_va_copy(Builder& builder);
// These two are of the current function, or of the caller that the intrinsic's argument counts to.
NodeId build_frame_address(Builder& builder);
NodeId build_return_address(Builder& builder);
NodeId build_address_of_return_address(Builder& builder);

// build_intrinsics.cpp

// A call that stands for `intrinsic`.
Parts build_intrinsic(Builder& builder, ir::Intrinsic intrinsic);

}  // namespace rootwalk::isel
