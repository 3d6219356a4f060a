// What the files of the NVPTX target offer each other. target.h says what each is for.
//
// Every name that we make up begins with `%`, as no name of the program's can. So a C function may
// be called `param0`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isel/dag/builder.h"
#include "target/ptx/target.h"

namespace rootwalk::ptx {

// refusals.cpp

void refuse_unsupported(const ir::Module& module);
void refuse_unsupported(const ir::Module& module, const isel::CallDescription& call,
                        Position position);
// `global` for address space 1, and so on. Empty for a space that we don't know.
std::string_view state_space(std::uint32_t address_space);
// Whether it has a vector whose lanes share bytes or straddle them, as those of a <4 x i1> do.
bool has_odd_lanes(const ir::Types& types, ir::TypeId id);

// convention.cpp

extern const isel::Convention named_parameters;

// One `.param`: a number of `size` bytes, or if it has an alignment, an array of bytes.
struct Declaration {
  std::uint32_t size = 0;
  std::uint32_t alignment = 0;
};

Declaration declare(const ir::Types& types, const isel::Passed& value,
                    ir::CallingConvention convention);
std::string spell(Declaration declaration, std::string_view name);

// What a function calls its own parameters.
inline constexpr std::string_view own_result = "%func_retval0";
inline std::string own_parameter(std::size_t index) {
  return "%func_param" + std::to_string(index);
}
// What follows `.func` or `.entry`: the result, the name and the parameters.
std::string spell_signature(const ir::Types& types, const isel::CallDescription& call,
                            std::string_view name);

// calls.cpp

extern const isel::Hooks hooks;
inline constexpr std::string_view call_result = "%retval0";

// module.cpp

// The module's functions and variables. Asking for a name also sees that it will be declared.
class Globals {
 public:
  explicit Globals(const ir::Module& module) : module_(module), is_used_(module.globals.size()) {}

  std::string name(ir::GlobalId id);
  std::string header(ir::GlobalId function);  // `.visible .func f()`
  std::string declarations();                 // All that must come before the functions' bodies.

 private:
  const ir::Module& module_;
  Table<ir::GlobalId, bool> is_used_;
};

// instructions.cpp

// The text for a function of the C library or an `llvm.nvvm` intrinsic; empty if we have none.
std::string builtin_text(std::string_view name);

// As in `atom.max.s32`, less the width. Empty if PTX has no such instruction.
std::string_view atomic_operation(ir::Update update);

// The registers that an instruction's text may use for itself.
inline constexpr std::string_view scratch_registers[] = {".reg .pred %p;", ".reg .b32 %t32, %u32;",
                                                         ".reg .b64 %t64, %u64, %v64;"};

// Adds lines to the current function.
class Printer {
 public:
  Printer(isel::Context& context, isel::Dag& dag, Globals& globals)
      : context_(context), dag_(dag), globals_(globals) {}

  // The lines that are added from now on come from here.
  void set_origin(ir::BlockId block, ir::ValueId origin) {
    block_ = block;
    origin_ = origin;
  }
  void add(std::string_view text);
  std::vector<Line> take_lines() { return std::exchange(lines_, {}); }

  std::string name(machine::VirtualId value) const;  // `%r3` has 32 bits, and `%rd3` has 64.
  unsigned bits(machine::VirtualId value) const;
  void move(const std::string& target, unsigned bits, machine::VirtualId source);

  // Once a DAG is built: finds the nodes that need instructions of their own.
  void mark_needed();
  // Any of those but a Branch, whose edge is the function's business.
  void print(isel::NodeId id);
  // Leaves in `%p` whether the condition holds.
  void test(isel::NodeId condition);

 private:
  void materialize(const std::string& target, const machine::Recipe& address);
  bool is_folded(isel::NodeId user, std::size_t index) const;
  std::string operand(isel::NodeId id);
  std::string memory_operand(isel::NodeId id);
  std::string shift_count(isel::NodeId id);
  std::string ordering(isel::NodeId id);
  std::string field(isel::NodeId id, char letter);
  void expand(isel::NodeId id, std::string_view pattern);
  void print_call(isel::NodeId id);
  const std::string& symbol_name(isel::NodeId id) const;

  isel::Context& context_;
  isel::Dag& dag_;
  Globals& globals_;
  std::vector<Line> lines_;
  ir::BlockId block_;
  ir::ValueId origin_;
  bool is_in_call_ = false;
};

}  // namespace rootwalk::ptx
