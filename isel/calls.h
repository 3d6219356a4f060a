// Call lowering: from the types and attributes of a call to the registers, stack bytes or PTX
// parameters that carry it.
//
// There are two layers. This one knows no machine, and cuts each value into *pieces* that fit a
// register: `call i64 @f(i128 %a, {double, ptr} %b)` has four pieces of arguments and one of
// result. The target's Convention then says where each piece goes. The outcome is a CallLayout,
// which serves the caller and the callee, plain calls and statepoints, both selectors and both
// targets.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ir/intrinsic.h"
#include "ir/machine.h"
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

// Fills in how a function is called, as it is declared.
void describe_function(const ir::Module& module, const ir::Global& function,
                       CallDescription& description);

// What goes in one register, or at one offset on the stack or in a parameter.
struct Piece {
  enum class Content : std::uint8_t {
    Part,           // One part of the value.
    SignedPart,     // The same, for `signext`,
    UnsignedPart,   // or for `zeroext`: the receiver may count on the bits above it.
    Lanes,          // Up to 16 bytes of a vector's lanes, packed.
    Copy,           // The `size` bytes that a `byval` pointer points at.
    ResultAddress,  // Where to put a result that is too large for registers.
    Number,         // `number`, which the convention itself wants passed.
  };
  Content content = Content::Part;
  Kind kind = Kind::I64;
  bool is_nest = false;     // Marked `nest`: the address of a closure's variables.
  bool is_in_pair = false;  // One half of an i128.
  std::uint32_t argument = 0;
  std::uint32_t first_part = 0;  // Among the parts of that argument, or of the result.
  std::uint32_t part_count = 1;
  std::uint32_t size = 8;
  std::uint32_t alignment = 0;  // Of a Copy. For PTX also of any other piece's parameter.
  std::uint32_t lane_bits = 0;  // From one of the Lanes to the next.
  std::uint32_t number = 0;

  // The convention's answer: a register, or else an offset among the arguments on the stack.
  // PTX has a parameter for each argument and one for the result, and the offset is within that.
  machine::Register reg = machine::no_register;
  std::uint32_t offset = 0;

  bool is_in_register() const { return reg != machine::no_register; }
};

struct CallLayout {
  CallDescription description;
  std::vector<Piece> arguments;
  std::vector<Piece> results;  // Empty if the result comes back through memory.
  bool has_result_in_memory = false;

  // The convention fills in the rest.
  std::uint32_t stack_bytes = 0;
  machine::Handover handover;
  // The callee gives back the address of a result in memory here.
  machine::Register result_address_register = machine::no_register;
  // An indirect call has its callee's address here.
  machine::Register callee_register = machine::no_register;
  bool is_callee_register_saved = false;  // Taking down the frame would then overwrite it.
};

// How a variadic function finds the arguments that `...` stands for. On entry it stores each
// register that may hold one in a *save area* in its frame. A `va_list` then says where the next
// integer and the next floating-point number are in that area, and where the next argument on the
// stack is.
struct VariadicLayout {
  std::vector<Piece> registers;  // Each with its offset in the area.
  std::uint32_t area_bytes = 0;
  std::uint32_t first_general = 0;
  std::uint32_t first_float = 0;
};

// All that the laying out of a call asks of a target.
struct Convention {
  std::uint32_t stack_alignment;  // Of the stack pointer, at every call.
  // How many bits each lane takes when a vector is passed 16 bytes at a time; or 0, if a vector of
  // `count` lanes of `bits` bits is passed lane by lane.
  unsigned (*packed_lane_bits)(std::uint64_t count, unsigned bits);
  // Gives each piece of the result its place, or returns false if they don't all fit.
  bool (*place_results)(Context& context, CallLayout& layout);
  // Gives each piece of the arguments a register or an offset, and completes the layout.
  void (*place_arguments)(Context& context, CallLayout& layout);

  // The rest is for tail calls, variadic functions and GC transitions, none of which PTX has here.

  // Why `callee` can't return to the caller of `own` in its stead; empty if it can.
  std::string_view (*find_mismatch)(const CallLayout& callee, const CallLayout& own);
  VariadicLayout (*place_variadic)(const CallLayout& own);
  // The function that a GC transition goes through, and what it must be told of a call. There is no
  // answer for a call that it can't pass on, which is no call of a C function.
  std::string_view trampoline;
  std::optional<std::uint32_t> (*describe_for_trampoline)(const CallLayout& layout);
};

class CallLowering {
 public:
  CallLowering(Context& context, const Convention& convention);

  // Lays out the current function's own parameters and result, and gives each `byval` parameter
  // its address in the frame.
  void begin_function();
  const CallLayout& own_layout() const { return own_layout_; }

  // The result lasts until the next use of this method.
  const CallLayout& lay_out_call(ValueId call);

  // The machine call for an IR call, less its operands and what it records. Its `callee` is set if
  // there is a symbol to call. Makes room in the frame for what `layout` passes on the stack.
  machine::Call machine_call(ValueId call, const CallLayout& layout, bool is_jump);
  // Where a tail call's stack argument goes, as an offset among this function's own.
  std::int32_t offset_in_tail_call(const CallLayout& layout, const Piece& piece) const;

  const Convention convention;

 private:
  void lay_out(CallLayout& layout);
  void lay_out_function(const ir::Global& function);
  void cut(ir::TypeId type, Piece piece, std::vector<Piece>& pieces);
  void cut_arguments(CallLayout& layout);
  void make_room(ValueId call, const CallLayout& layout, bool is_jump);

  Context& context_;
  Position culprit_;  // The function that an error points at.
  CallLayout layout_;
  CallLayout own_layout_;
  bool has_tailcc_stack_arguments_ = false;  // In any function that the module names.
};

// Whether a call goes through a register. A statepoint may ask for a *sled* instead: `patch_bytes`
// of nops, for the runtime to overwrite. Then it has no callee at all.
inline bool is_indirect(const machine::Call& call) {
  return !call.callee && call.patch_bytes == 0 && !call.has_plain_record();
}

// Whether a call has the transition flag or, if it is no statepoint, a "gc-transition" bundle.
inline bool is_transition(const Context& context, ValueId call) {
  const ir::Call& facts = context.function().call(call);
  return facts.is_statepoint ? (facts.flags & ir::gc_transition_flag) != 0 : facts.has_transition;
}

// Some calls are not made at all: intrinsics, and library functions that come to an instruction or
// two, such as `fabs`. Gives what to compute instead, or None if the call must be made.
ir::Intrinsic inline_operation(const Context& context, ValueId call);

// Whether a call is to be a jump (tail_calls.cpp). The reason goes in the account.
bool decide_tail_call(Context& context, const CallLowering& lowering, ValueId call,
                      const CallLayout& layout);

}  // namespace rootwalk::isel
