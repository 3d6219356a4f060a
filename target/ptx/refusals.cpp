// What we don't compile for NVPTX. Each is refused by name, before any code is made for it.
//
// There is no collector on a GPU, no unwinder and no C library; and some of the IR asks about a
// frame, which only `ptxas` lays out. The rest is left out to keep this target small.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "ir/bits.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "target/ptx/parts.h"

namespace rootwalk::ptx {
namespace {

using ir::Intrinsic;
using ir::Opcode;

// A `byval` copy is written out, with no loop.
constexpr std::uint64_t most_copied_bytes = 1 << 16;
// Of a kernel. `ptxas` takes more only from PTX 8.1 on.
constexpr std::uint64_t most_parameter_bytes = 4352;

void refuse_if(bool is_present, Position position, std::string_view what) {
  if (is_present) fail_at(position, "unsupported: {} on nvptx64", what);
}

// Of the intrinsics that are like no other, these are the ones that ask nothing of x86-64.
bool is_portable(Intrinsic intrinsic) {
  const ir::IntrinsicKind kind = info(intrinsic).kind;
  if (kind == ir::IntrinsicKind::Call || kind == ir::IntrinsicKind::BaseQuery) return false;
  constexpr Intrinsic special[] = {Intrinsic::Expect,       Intrinsic::StackSave,
                                   Intrinsic::StackRestore, Intrinsic::Trap,
                                   Intrinsic::DebugTrap,    Intrinsic::CttzElements};
  return kind != ir::IntrinsicKind::Special || std::ranges::count(special, intrinsic) != 0;
}

void check_call(const ir::Module& module, const ir::Function& function, ir::ValueId id) {
  const Position position = function[id].position;
  const ir::Call& call = function.call(id);
  refuse_if(call.has_deopt || call.has_transition, position,
            "a \"deopt\" or \"gc-transition\" bundle");
  refuse_if(call.is_always_jump(), position, "a call that must be a tail call");
  const ir::GlobalId callee = ir::direct_callee(module, function, id);
  constexpr auto kernel = ir::CallingConvention::Kernel;
  refuse_if(call.convention == kernel || (callee && module.globals[callee].convention == kernel),
            position, "a call of a kernel");
  const Intrinsic intrinsic = ir::intrinsic_of(module, function, id);
  if (intrinsic == Intrinsic::None) return;
  const std::string name = ir::global_name(module, callee);
  const bool is_element_atomic = name.find(".atomic") != std::string::npos;
  refuse_if(!is_portable(intrinsic) || is_element_atomic, position, "the intrinsic " + name);
}

void check_atomic(const ir::Module& module, const ir::Function& function, ir::ValueId id) {
  const ir::Value& value = function[id];
  const std::span<const ir::ValueId> operands = function.operands(id);
  const bool updates = value.opcode == Opcode::AtomicRmw || value.opcode == Opcode::CmpXchg;
  const ir::ValueId data = value.opcode == Opcode::Load ? id : operands[updates ? 1 : 0];
  const ir::Type& type = module.types[module.type_of(function, data)];
  refuse_if(!type.is_scalar() || type.size > 8 || type.size > value.alignment() ||
                (updates && type.size < 4),
            value.position, "an atomic access of this type or alignment");
  refuse_if(value.opcode == Opcode::AtomicRmw && atomic_operation(value.update).empty(),
            value.position, "this kind of `atomicrmw`");
}

void check_space(const ir::Module& module, ir::TypeId type, Position position) {
  const std::uint32_t space = module.types[module.types.lane_type(type)].address_space;
  if (space == 0 || !state_space(space).empty()) return;
  refuse_if(true, position, fmt::format("address space {}", space));
}

void check_instruction(const ir::Module& module, const ir::Function& function, ir::ValueId id) {
  const ir::Value& value = function[id];
  refuse_if(value.opcode == Opcode::Invoke || value.opcode == Opcode::Resume, value.position,
            "exceptions (`invoke` and `resume`)");
  refuse_if(function.is_statepoint(id) || value.opcode == Opcode::GcRelocate ||
                value.opcode == Opcode::GcResult,
            value.position, "a statepoint");
  if (value.is_call()) check_call(module, function, id);
  if (ir::is_atomic(value.ordering) && value.opcode != Opcode::Fence)
    check_atomic(module, function, id);
  check_space(module, value.type, value.position);
  for (const ir::ValueId operand : function.operands(id)) {
    const ir::TypeId type = module.type_of(function, operand);
    check_space(module, type, value.position);
    refuse_if(value.opcode == Opcode::Switch && module.types[type].bits > 64, value.position,
              "a `switch` on more than 64 bits");
  }
}

// Each parameter follows the last, at its own alignment.
std::uint64_t parameter_bytes(const ir::Types& types, const isel::CallDescription& call) {
  std::uint64_t end = 0;
  for (const isel::Passed& argument : call.arguments) {
    const auto [size, alignment] = declare(types, argument, call.convention);
    end = align_up(end, alignment != 0 ? alignment : size) + size;
  }
  return end;
}

void check_global(const ir::Module& module, const ir::Global& global) {
  const Position position = global.position;
  if (global.name == "llvm.used" || global.name == "llvm.compiler.used") return;
  refuse_if(global.linkage == ir::Linkage::Appending, position,
            "a list such as @llvm.global_ctors");
  refuse_if(global.linkage == ir::Linkage::ExternWeak, position, "`extern_weak`");
  refuse_if(global.kind == ir::GlobalKind::Alias, position, "an alias");
  refuse_if(global.is_thread_local, position, "a thread-local variable");
  refuse_if(!global.section.empty(), position, "a section");
  const std::string_view space = state_space(global.address_space);
  refuse_if(global.address_space != 0 &&
                (global.kind == ir::GlobalKind::Function || space.empty() || space == "local"),
            position, fmt::format("a global in address space {}", global.address_space));
  refuse_if(global.convention == ir::CallingConvention::Tail, position, "`tailcc`");
  if (!global.body || !global.is_defined()) return;

  isel::CallDescription own;
  isel::describe_function(module, global, own);
  refuse_unsupported(module, own, position);
  const ir::Function& function = module.functions[global.body];
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId id : function.blocks[block].instructions)
      check_instruction(module, function, id);
  }
  refuse_if(!function.gc.empty(), position, "a function with a collector (`gc`)");
}

}  // namespace

std::string_view state_space(std::uint32_t address_space) {
  constexpr std::string_view spaces[] = {"", "global", "", "shared", "const", "local"};
  return address_space < std::size(spaces) ? spaces[address_space] : "";
}

bool has_odd_lanes(const ir::Types& types, ir::TypeId id) {
  const ir::Type& type = types[id];
  if (type.kind == ir::TypeKind::Vector)
    return types[type.element].bits != 8 * types[type.element].size;
  const auto is_odd = [&](ir::TypeId member) { return has_odd_lanes(types, member); };
  return type.scalar_count != 0 &&
         ((type.element && is_odd(type.element)) || std::ranges::any_of(type.members, is_odd));
}

void refuse_unsupported(const ir::Module& module) {
  for (const ir::Global& global : module.globals) check_global(module, global);
}

// For an i100 `llc` declares a type that this version of PTX lacks, and for a <4 x i1> it stores
// past the end of the parameter. So there is no convention to follow.
void refuse_unsupported(const ir::Module& module, const isel::CallDescription& call,
                        Position position) {
  refuse_if(call.is_variadic, position, "a variadic function or call");
  refuse_if(
      call.convention == ir::CallingConvention::Kernel && call.result.type != ir::types::void_type,
      position, "a kernel with a result");
  const auto check = [&](const isel::Passed& value) {
    const ir::Type& type = module.types[value.type];
    const bool is_odd = has_odd_lanes(module.types, value.type) ||
                        (type.bits > 64 && type.bits != 128) || type.kind == ir::TypeKind::Token ||
                        type.kind == ir::TypeKind::Metadata;
    if (is_odd)
      refuse_if(true, position, fmt::format("passing a '{}'", ir::print_type(module, value.type)));
    if (!value.attributes.has(ir::Attribute::ByVal) || !value.attributes.pointee) return;
    refuse_if(type.address_space != 0, position, "`byval` of a pointer that is not generic");
    refuse_if(module.types[value.attributes.pointee].size > most_copied_bytes, position,
              fmt::format("a `byval` copy of more than {} bytes", most_copied_bytes));
  };
  check(call.result);
  for (const isel::Passed& argument : call.arguments) check(argument);
  refuse_if(call.convention == ir::CallingConvention::Kernel &&
                parameter_bytes(module.types, call) > most_parameter_bytes,
            position,
            fmt::format("a kernel with more than {} bytes of parameters", most_parameter_bytes));
}

}  // namespace rootwalk::ptx
