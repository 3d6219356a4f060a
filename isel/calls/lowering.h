// Call lowering: from the types and attributes of a call to the registers and stack bytes that
// carry it.
//
// One description serves the caller and the callee, plain calls and statepoints, and both
// selectors. It knows nothing of x86-64: it cuts each value into *pieces*, and asks the
// target (calls/convention.h) where each piece goes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/machine/function.h"
#include "isel/calls/convention.h"
#include "isel/context.h"

namespace rootwalk::isel {

// A value that crosses a call, with the attributes that say how.
struct Passed {
  ir::TypeId type;
  ir::Attributes attributes;
};

struct CallDescription {
  Passed result;
  std::vector<Passed> arguments;
  bool is_variadic = false;
  ir::CallingConvention convention = ir::CallingConvention::C;
};

// What goes in one register, or at one place on the stack.
struct Piece {
  enum class Content : std::uint8_t {
    Part,           // One part of the value.
    SignedPart,     // The same, sign-extended to 32 bits.
    Lanes,          // Up to 16 bytes of a vector's lanes, packed.
    Copy,           // The `size` bytes that a `byval` pointer points at.
    ResultAddress,  // Where to put a result that is too large for registers.
  };
  Content content = Content::Part;
  Kind kind = Kind::I64;
  std::uint32_t argument = 0;
  std::uint32_t first_part = 0;  // Among the parts of that argument, or of the result.
  std::uint32_t part_count = 1;
  std::uint32_t size = 8;
  std::uint32_t lane_bits = 0;  // From one of the Lanes to the next.
  Place place;
};

struct CallLayout {
  std::vector<Piece> arguments;
  std::vector<Piece> results;  // Empty if the result comes back through memory.
  bool has_result_in_memory = false;
  std::uint32_t stack_bytes = 0;
  machine::Handover handover;
  std::optional<std::uint32_t>
      sse_count;  // A variadic callee is told how many SSE registers are used.
  machine::Register callee_register = machine::Register::None;  // For an indirect call.
};

class CallLowering {
 public:
  explicit CallLowering(Context& context);

  // Each result lasts until the same method is used again.
  const CallDescription& describe_call(ValueId call);
  const CallLayout& lay_out(const CallDescription& description);

  // Lays out the current function's own parameters and result, and gives each `byval` parameter
  // its address in the frame.
  void begin_function();
  const CallDescription& own_description() const { return own_description_; }
  const CallLayout& own_layout() const { return own_layout_; }

  // The machine call for an IR call, less its operands and what it records. Its `callee` is set if
  // there is a symbol to call. Makes room in the frame for what `layout` passes on the stack.
  machine::Call machine_call(ValueId call, const CallLayout& layout, bool is_jump);
  // Where a tail call's stack argument goes, as an offset among this function's own.
  std::int32_t offset_in_tail_call(const CallLayout& layout, const Piece& piece) const;

  // Throws if the finished function can't keep a promise that it makes to its callers.
  void end_function() const;

 private:
  CallDescription describe_function(const ir::Global& function) const;
  void make_room(ValueId call, const CallLayout& layout, bool is_jump);
  void cut(ir::TypeId type, Piece piece, std::vector<Piece>& pieces);
  void place_argument(const Passed& argument, std::uint32_t index, Convention& convention);

  Context& context_;
  Position culprit_;  // The function that an error points at.
  CallDescription description_;
  CallLayout layout_;
  CallDescription own_description_;
  CallLayout own_layout_;
  bool has_tailcc_stack_arguments_ = false;  // In any function that the module names.
  Table<ir::GlobalId, bool> is_exposed_;     // Empty unless the module defines a `coldcc` function.
};

// Whether a call goes through a register. A sled stands in for its call, and has no callee at all.
inline bool is_indirect(const machine::Call& call) { return !call.callee && call.patch_bytes == 0; }

}  // namespace rootwalk::isel
