// The text of each node of a DAG. Nearly every operation is one PTX instruction, so a table of
// patterns does the work of x86-64's matcher. The nodes are printed in the order in which they were
// made, which puts each after its inputs, its chain and its glue.
//
// A pattern has instructions with `;` between them, in which these stand for parts of the node:
//
//     $d         its result          $w   the bits of that
//     $a $b $c   its inputs          $s   the bits of the first
//     $n         its second input, as a count of bits to shift by
//     $m         its last input, as an address
//     $z         its `size`, in bits
//
// `field` has the rarer ones. A register has only a width, and the instruction gives it a type.

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "ir/prose.h"
#include "target/ptx/parts.h"

namespace rootwalk::ptx {
namespace {

using namespace isel;

constexpr std::optional<std::string_view> pattern_row(Op op) {
  // clang-format off
  switch (op) {
    case Op::Add:             return "add.s$w $d, $a, $b";
    case Op::Sub:             return "sub.s$w $d, $a, $b";
    case Op::Mul:             return "mul.lo.s$w $d, $a, $b";
    case Op::And:
    case Op::FAnd:            return "and.b$w $d, $a, $b";
    case Op::Or:              return "or.b$w $d, $a, $b";
    case Op::Xor:
    case Op::FXor:            return "xor.b$w $d, $a, $b";
    case Op::Shl:             return "shl.b$w $d, $a, $n";
    case Op::LShr:            return "shr.u$w $d, $a, $n";
    case Op::AShr:            return "shr.s$w $d, $a, $n";
    case Op::UDiv:            return "div.u$w $d, $a, $b";
    case Op::SDiv:            return "div.s$w $d, $a, $b";
    case Op::URem:            return "rem.u$w $d, $a, $b";
    case Op::SRem:            return "rem.s$w $d, $a, $b";
    case Op::MulHighUnsigned: return "mul.hi.u$w $d, $a, $b";
    case Op::MulHighSigned:   return "mul.hi.s$w $d, $a, $b";
    case Op::HighestBit:      return "bfind.u$w %t32, $a; cvt.u$w.u32 $d, %t32";
    case Op::LowestBit:       return "brev.b$w $d, $a; clz.b$w %t32, $d; cvt.u$w.u32 $d, %t32";
    case Op::Compare:         return "selp.b32 $d, 1, 0, $P";
    case Op::Select:          return "selp.b$w $d, $b, $c, $p";
    case Op::RotateLeft:
      return "mov.b32 %t32, $n; shl.b$w $d, $a, %t32; sub.s32 %t32, $w, %t32; "
             "shr.u$w %u$w, $a, %t32; or.b$w $d, $d, %u$w";
    case Op::ByteSwap:  // Of 64 bits. `print` has the one for 32.
      return "mov.b64 $d, $a; mov.b64 {%t32, %u32}, $d; prmt.b32 %t32, %t32, 0, 0x0123; "
             "prmt.b32 %u32, %u32, 0, 0x0123; mov.b64 $d, {%u32, %t32}";

    // Without `.rn`, `ptxas` may fuse a multiplication and an addition.
    case Op::FAdd:            return "add.rn.f$w $d, $a, $b";
    case Op::FSub:            return "sub.rn.f$w $d, $a, $b";
    case Op::FMul:            return "mul.rn.f$w $d, $a, $b";
    case Op::FDiv:            return "div.rn.f$w $d, $a, $b";
    case Op::FMin:            return "setp.lt.f$w %p, $a, $b; selp.f$w $d, $a, $b, %p";
    case Op::FMax:            return "setp.gt.f$w %p, $a, $b; selp.f$w $d, $a, $b, %p";
    case Op::FSqrt:           return "sqrt.rn.f$w $d, $a";

    case Op::Truncate:        return "cvt.u32.u64 $d, $a";
    case Op::ZeroExtend:      return "cvt.u$w.u$z $d, $a";
    case Op::SignExtend:      return "cvt.s$w.s$z $d, $a";
    case Op::Copy:
    case Op::Bitcast:         return "mov.b$w $d, $a";
    case Op::IntToFloat:      return "cvt.rn.f$w.s$s $d, $a";
    case Op::FloatToFloat:    return "cvt$r.f$w.f$s $d, $a";
    case Op::ToGeneric:       return "mov.b64 $d, $a; cvta.$S.u64 $d, $d";
    case Op::FromGeneric:     return "mov.b64 $d, $a; cvta.to.$S.u64 $d, $d";
    // Out of range, `cvt` gives the nearest integer, but the DAG wants the most negative.
    case Op::FloatToInt:
      return "cvt.rzi.s$w.f$s $d, $a; shl.b$w %t$w, 1, $h; cvt.rn.f$s.u$w %u$s, %t$w; "
             "setp.lt.f$s %p, $a, %u$s; selp.b$w $d, $d, %t$w, %p";

    case Op::Load:
    case Op::OrderedLoad:     return "ld$o.b$z $d, $m";
    case Op::Store:           return "st$o.b$z $m, $v";
    case Op::Fence:
    case Op::Barrier:         return "fence.sc.sys";
    case Op::Exchange:        return "atom$o.exch.b$z $d, $m, $a";
    case Op::ExchangeAdd:     return "atom$o.add.u$z $d, $m, $a";
    case Op::CompareExchange: return "atom$o.cas.b$z $d, $m, $a, $b";
    case Op::AtomicUpdate:    return "atom$o.$u$z $d, $m, $a";

    case Op::GrowStack:       return "alloca.u64 $d, $a, 16; cvta.local.u64 $d, $d";
    case Op::SaveStack:       return "stacksave.u64 $d";
    case Op::RestoreStack:    return "stackrestore.u64 $a";

    case Op::StoreParameter:  return "st.param.b$z $M, $v";
    case Op::LoadParameter:   return "ld.param.b$z $d, $M";
    case Op::Return:          return "ret";
    case Op::Trap:            return "trap";
    case Op::Breakpoint:      return "brkpt";
    case Op::Unreachable:     return "trap; exit";

    // These need no text, or more than a pattern.
    case Op::EntryToken: case Op::Constant: case Op::Symbol: case Op::FrameAddress:
    case Op::CopyFromReg: case Op::TokenFactor: case Op::Branch: case Op::CallStart:
    case Op::DeclareParameter: case Op::Call: case Op::CallEnd: case Op::Builtin:
    // And these are built only for x86-64.
    case Op::Packed: case Op::JoinHalves: case Op::HighHalf: case Op::OutgoingAddress:
    case Op::Entry: case Op::TailCall: case Op::Result: case Op::TransitionStart:
    case Op::TransitionEnd: case Op::Pause: case Op::Glued:
      return "";
  }
  // clang-format on
  return std::nullopt;
}

constexpr EnumTable<pattern_row> patterns;

// PTX has no atomics on local memory, and needs none, as no other thread can reach it. These do the
// work of an `atom` there. Empty for any other operation.
std::string_view local_update_pattern(Op op) {
  if (op == Op::Exchange) return "ld.b$z $d, $m; st.b$z $m, $v";
  if (op == Op::ExchangeAdd || op == Op::AtomicUpdate) {
    return "ld.b$z $d, $m; $u$z %u$z, $d, $a; st.b$z $m, %u$z";
  }
  if (op != Op::CompareExchange) return "";
  return "ld.b$z $d, $m; setp.eq.b$z %p, $d, $a; selp.b$z %u$z, $b, $d, %p; st.b$z $m, %u$z";
}

// Whether an access is plainly to local memory: by its address's type, or since that leads back to
// an alloca or to the copy of a `byval` argument.
bool accesses_local_memory(const Context& context, ValueId access) {
  using enum ir::Opcode;
  const ir::Module& module = context.module;
  const ir::Function& function = context.function();
  ValueId address = function.operands(access)[function[access].opcode == Store ? 1 : 0];
  while (state_space(module.types[module.type_of(function, address)].address_space) != "local") {
    if (!address.is_local()) return false;
    if (function.is_parameter(address)) {
      CallDescription own;
      describe_function(module, module.globals[function.global], own);
      return own.arguments[address.index].attributes.has(ir::Attribute::ByVal);
    }
    const ir::Opcode opcode = function[address].opcode;
    if (opcode != GetElementPtr && opcode != AddrSpaceCast && opcode != BitCast) {
      return opcode == Alloca;
    }
    address = function.operands(address)[0];
  }
  return true;
}

struct Named {
  std::string_view names;
  std::string_view pattern;
};

// The loops go a byte at a time, with the count in %t64. `memmove` goes down if the target is
// above.
// clang-format off
constexpr Named builtins[] = {
    {"floor floorf", "cvt.rmi.f$w.f$w $d, $a"},
    {"ceil ceilf",   "cvt.rpi.f$w.f$w $d, $a"},
    {"trunc truncf", "cvt.rzi.f$w.f$w $d, $a"},
    {"rint rintf nearbyint nearbyintf roundeven roundevenf", "cvt.rni.f$w.f$w $d, $a"},
    // Adds the greatest number below a half, with the argument's sign.
    {"round",  "copysign.f64 $d, $a, 0d3FDFFFFFFFFFFFFF; add.rn.f64 $d, $d, $a; "
               "cvt.rzi.f64.f64 $d, $d"},
    {"roundf", "copysign.f32 $d, $a, 0f3EFFFFFF; add.rn.f32 $d, $d, $a; cvt.rzi.f32.f32 $d, $d"},
    {"fmin fminf",   "min.f$w $d, $a, $b"},
    {"fmax fmaxf",   "max.f$w $d, $a, $b"},
    {"fma fmaf",     "fma.rn.f$w $d, $a, $b, $c"},
    {"memset",
     "mov.b64 %t64, $c; $l:; setp.ne.s64 %p, %t64, 0; sub.s64 %t64, %t64, 1; "
     "add.s64 %u64, $a, %t64; @%p st$o.b8 [%u64], $b; @%p bra $l"},
    {"memcpy memmove",
     "mov.b64 %t64, 0; $l:; setp.gt.u64 %p, $a, $b; not.b64 %u64, %t64; add.s64 %u64, %u64, $c; "
     "selp.b64 %v64, %u64, %t64, %p; setp.lt.u64 %p, %t64, $c; add.s64 %t64, %t64, 1; "
     "add.s64 %u64, $b, %v64; @%p ld$o.b8 %t32, [%u64]; "
     "add.s64 %u64, $a, %v64; @%p st$o.b8 [%u64], %t32; @%p bra $l"},
    {"llvm.nvvm.barrier.cta.sync.aligned.all", "bar.sync $a"},
    {"llvm.nvvm.read.ptx.sreg.warpsize",       "mov.u32 $d, WARP_SZ"},
};
// clang-format on

constexpr std::string_view special_registers =
    "tid.x tid.y tid.z ntid.x ntid.y ntid.z ctaid.x ctaid.y ctaid.z nctaid.x nctaid.y nctaid.z "
    "laneid";

bool is_listed(std::string_view names, std::string_view name) {
  return std::ranges::count(split(names, " "), name) != 0;
}

// The comparison, and the letter of its type. A Compare node has no other predicate.
std::string_view comparison(ir::Predicate predicate) {
  using enum ir::Predicate;
  // clang-format off
  switch (predicate) {
    case Eq:  return "eq.b";   case Ne:   return "ne.b";
    case Ugt: return "gt.u";   case Uge:  return "ge.u";
    case Ult: return "lt.u";   case Ule:  return "le.u";
    case Sgt: return "gt.s";   case Sge:  return "ge.s";
    case Slt: return "lt.s";   case Sle:  return "le.s";
    case Ogt: return "gt.f";   case Fule: return "leu.f";
    case Oge: return "ge.f";   case Fult: return "ltu.f";
    case One: return "ne.f";   case Ueq:  return "equ.f";
    case Ord: return "num.f";  case Uno:  return "nan.f";
    case False: case True: case Oeq: case Une: case Olt: case Ole: case Fugt: case Fuge: break;
  }
  // clang-format on
  throw Error("internal error: the combiner has left a predicate that it should replace");
}

std::string with_offset(const std::string& base, std::int64_t offset) {
  return offset == 0 ? fmt::format("[{}]", base) : fmt::format("[{}+{}]", base, offset);
}

}  // namespace

std::string builtin_text(std::string_view name) {
  constexpr std::string_view read = "llvm.nvvm.read.ptx.sreg.";
  if (name.starts_with(read) && is_listed(special_registers, name.substr(read.size()))) {
    return fmt::format("mov.u32 $d, %{}", name.substr(read.size()));
  }
  for (const auto& [names, pattern] : builtins) {
    if (is_listed(names, name)) return std::string(pattern);
  }
  return "";
}

std::string_view atomic_operation(ir::Update update) {
  using enum ir::Update;
  // clang-format off
  switch (update) {
    case Exchange: return "exch.b";
    case Add: case Sub: return "add.u";
    case And:  return "and.b";  case Or:   return "or.b";  case Xor: return "xor.b";
    case Max:  return "max.s";  case Min:  return "min.s";
    case UMax: return "max.u";  case UMin: return "min.u";
    case FAdd: return "add.f";
    case Nand: case IncrementWrapping: case DecrementWrapping: case SubIfEnough:
    case SubSaturating: case FSub: case FMax: case FMin: break;
  }
  // clang-format on
  return "";
}

// Lines and registers.

void Printer::add(std::string_view text) {
  const bool is_label = text.ends_with(':');
  const bool is_brace = text.starts_with('{') || text.starts_with('}');
  const char* indent = is_label ? "" : is_in_call_ && !is_brace ? "    " : "  ";
  lines_.push_back(
      {fmt::format("{}{}{}", indent, text, is_label || is_brace ? "" : ";"), block_, origin_});
}

unsigned Printer::bits(VirtualId value) const {
  return context_.out().virtuals[value].size <= 4 ? 32 : 64;
}

std::string Printer::name(VirtualId value) const {
  return fmt::format("%r{}{}", bits(value) == 64 ? "d" : "", value.index);
}

void Printer::move(const std::string& target, unsigned bits, VirtualId source) {
  const Recipe recipe = context_.out().virtuals[source].recipe;
  std::string from;
  switch (recipe.kind) {
    case Recipe::Kind::None: from = name(source); break;
    case Recipe::Kind::Number: from = std::to_string(sign_extend(recipe.value, bits)); break;
    case Recipe::Kind::Literal:
      from = fmt::format("{:#x}", context_.out().literals[recipe.id]);
      break;
    case Recipe::Kind::Symbol:
    case Recipe::Kind::Slot: return materialize(target, recipe);
    case Recipe::Kind::Vector: throw Error("internal error: a packed vector in PTX");
  }
  add(fmt::format("mov.b{} {}, {}", bits, target, from));
}

// To the IR, an alloca and most variables have generic addresses. PTX keeps the one in local memory
// and the other in global memory, and its names stand for addresses there.
void Printer::materialize(const std::string& target, const Recipe& address) {
  if (address.kind == Recipe::Kind::Slot) {
    add(fmt::format("cvta.local.u64 {}, %slot{}", target, address.id));
  } else {
    const ir::GlobalId id = context_.out().symbols[machine::SymbolId{address.id}].global;
    const ir::Global& global = context_.module.globals[id];
    const bool is_generic = global.kind == ir::GlobalKind::Variable && global.address_space == 0;
    add(fmt::format("{}.u64 {}, {}", is_generic ? "cvta.global" : "mov", target,
                    globals_.name(id)));
  }
  if (address.value != 0) add(fmt::format("add.s64 {0}, {0}, {1}", target, address.value));
}

// Operands.

// An instruction takes in two things only: the comparison that it tests, and its address's offset.
bool Printer::is_folded(NodeId user, std::size_t index) const {
  const Op op = dag_[user].op;
  const NodeId input = dag_.input(user, index);
  if (op == Op::Branch || op == Op::Select) return index == 0 && dag_[input].op == Op::Compare;
  if (dag_[input].op != Op::Add || index + 1 != dag_[user].inputs.count) return false;
  const Node& offset = dag_[dag_.input(input, 1)];
  return patterns[op].find("$m") != std::string_view::npos && offset.op == Op::Constant &&
         fits_immediate(offset.value);
}

void Printer::mark_needed() {
  for (std::uint32_t at = dag_.size(); at-- > 0;) {
    Node& node = dag_[NodeId{at}];
    node.is_needed |= node.is_pinned;
    for (std::size_t index = 0; node.is_needed && index < node.inputs.count; ++index) {
      const NodeId input = dag_.input(NodeId{at}, index);
      if (is_folded(NodeId{at}, index)) {
        for (const Input& inner : dag_.inputs(dag_[input].inputs))
          dag_[inner.node].is_needed = true;
      } else {
        dag_[input].is_needed = true;
      }
    }
  }
}

std::string Printer::operand(NodeId id) {
  Node& node = dag_[id];
  if (node.op == Op::Constant) {
    if (node.kind == Kind::F32) return fmt::format("0f{:08X}", dag_.unsigned_value(id));
    if (node.kind == Kind::F64) return fmt::format("0d{:016X}", dag_.unsigned_value(id));
    return std::to_string(node.value);
  }
  if (!node.held_in) node.held_in = context_.add_virtual(node.kind, node.origin);
  return name(node.held_in);
}

std::string Printer::memory_operand(NodeId id) {
  const std::size_t last = dag_[id].inputs.count - 1;
  NodeId base = dag_.input(id, last);
  std::int64_t offset = 0;
  if (is_folded(id, last)) {
    offset = dag_[dag_.input(base, 1)].value;
    base = dag_.input(base, 0);
  }
  if (!dag_.is_constant(base)) return with_offset(operand(base), offset);
  add("mov.b64 %t64, " + operand(base));
  return with_offset("%t64", offset);
}

// The DAG's shifts count modulo the width. PTX's stop at the width, and take a count of 32 bits.
std::string Printer::shift_count(NodeId id) {
  const NodeId count = dag_.input(id, 1);
  const unsigned mask = bits_of(dag_.kind(id)) - 1;
  if (dag_.is_constant(count)) return std::to_string(dag_[count].value & mask);
  const bool is_wide = dag_.kind(count) == Kind::I64;
  if (is_wide) add("cvt.u32.u64 %t32, " + operand(count));
  add(fmt::format("and.b32 %t32, {}, {}", is_wide ? "%t32" : operand(count), mask));
  return "%t32";
}

// We make every atomic access sequentially consistent, across the whole system.
std::string Printer::ordering(NodeId id) {
  const ValueId origin = dag_[id].origin;
  const ir::Value& access = context_[origin];
  if (!ir::is_atomic(access.ordering)) {
    // `llvm.memcpy` and its like say in their last argument whether they are volatile.
    const bool copies =
        ir::intrinsic_of(context_.module, context_.function(), origin) != ir::Intrinsic::None;
    const bool is_volatile =
        copies ? context_.module.constants[context_.function().operands(origin).back()].low != 0
               : access.is_volatile;
    return is_volatile ? ".volatile" : "";
  }
  if (accesses_local_memory(context_, origin)) return "";
  add("fence.sc.sys");
  return dag_[id].op == Op::Store ? ".relaxed.sys" : ".acquire.sys";
}

void Printer::test(NodeId condition) {
  if (dag_[condition].op != Op::Compare) {
    return add(fmt::format("setp.ne.b32 %p, {}, 0", operand(condition)));
  }
  expand(condition, fmt::format("setp.{}$s %p, $a, $b", comparison(dag_[condition].predicate)));
}

const std::string& Printer::symbol_name(NodeId id) const {
  return context_.out().symbols[machine::SymbolId{dag_[id].id}].library_name;
}

// What `$letter` stands for. Finding out may add instructions, which then come first.
std::string Printer::field(NodeId id, char letter) {
  const Node& node = dag_[id];
  switch (letter) {
    case 'd': return operand(id);
    case 'a':
    case 'b':
    case 'c': return operand(dag_.input(id, letter - 'a'));
    case 'w': return std::to_string(bits_of(node.kind));
    case 'h': return std::to_string(bits_of(node.kind) - 1);
    case 's': return std::to_string(bits_of(dag_.kind(dag_.input(id, 0))));
    case 'z': return std::to_string(8 * node.size);
    case 'v': {  // What is stored. A constant is cut to fit.
      const NodeId value = dag_.input(id, 0);
      if (!dag_.is_constant(value) || node.size == size_of(dag_.kind(value))) return operand(value);
      return std::to_string(dag_.unsigned_value(value) & low_mask(8U * node.size));
    }
    case 'n': return shift_count(id);
    case 'm': return memory_operand(id);
    case 'M': return with_offset(symbol_name(id), node.value);  // In a parameter.
    case 'o': return ordering(id);
    case 'u': return std::string(atomic_operation(static_cast<ir::Update>(node.value)));
    case 'r': return node.kind == Kind::F32 ? ".rn" : "";  // Only narrowing rounds.
    case 'S': return std::string(state_space(node.size));
    case 'l': return fmt::format("%loop{}_{}", block_.index, id.index);
    case 'p': test(dag_.input(id, 0)); return "%p";
    case 'P': test(id); return "%p";
    default: throw Error("internal error: an unknown letter in a pattern for PTX");
  }
}

void Printer::expand(NodeId id, std::string_view pattern) {
  for (const std::string_view instruction : split(pattern, "; ")) {
    std::string text;
    for (std::size_t at = 0; at < instruction.size(); ++at) {
      text +=
          instruction[at] == '$' ? field(id, instruction[++at]) : std::string(1, instruction[at]);
    }
    add(text);
  }
}

// Nodes.

// The glue leads back to the declarations. A call through a pointer has no declared callee to be
// checked against, so it repeats them as a *prototype*.
void Printer::print_call(NodeId id) {
  std::vector<NodeId> declared;
  for (NodeId at = id; at; at = dag_[at].glue) {
    if (dag_[at].op == Op::DeclareParameter) declared.push_back(at);
  }
  std::ranges::reverse(declared);
  std::string result, result_type, parameters, parameter_types;
  for (const NodeId at : declared) {
    const std::string type =
        spell({static_cast<std::uint32_t>(dag_[at].value), dag_[at].size}, "_");
    if (symbol_name(at) == call_result) {
      result = fmt::format("({}), ", call_result);
      result_type = fmt::format("({}) ", type);
    } else {
      append(parameters, symbol_name(at));
      append(parameter_types, type);
    }
  }
  const std::uint32_t number = dag_[id].id;
  if (const machine::SymbolId callee = context_.out().calls[machine::CallId{number}].callee) {
    const std::string name = globals_.name(context_.out().symbols[callee].global);
    return add(fmt::format("call.uni {}{}, ({})", result, name, parameters));
  }
  std::string pointer = operand(dag_.input(id, 0));
  if (dag_.is_constant(dag_.input(id, 0))) add("mov.b64 %t64, " + std::exchange(pointer, "%t64"));
  add(fmt::format("%prototype{}: .callprototype {}_ ({})", number, result_type, parameter_types));
  add(fmt::format("call {}{}, ({}), %prototype{}", result, pointer, parameters, number));
}

void Printer::print(NodeId id) {
  const Node& node = dag_[id];
  const Op op = node.op;
  if (op == Op::Symbol || op == Op::FrameAddress) {
    const auto kind = op == Op::Symbol ? Recipe::Kind::Symbol : Recipe::Kind::Slot;
    materialize(operand(id), {kind, node.id, node.value});
  } else if (op == Op::CallStart || op == Op::CallEnd) {
    is_in_call_ = op == Op::CallStart;
    add(fmt::format("{} // callseq {}", is_in_call_ ? '{' : '}', node.id));
  } else if (op == Op::DeclareParameter) {
    add(spell({static_cast<std::uint32_t>(node.value), node.size}, symbol_name(id)));
  } else if (op == Op::Call) {
    print_call(id);
  } else if (op == Op::Builtin) {
    expand(id, builtin_text(symbol_name(id)));
  } else if (op == Op::ByteSwap && node.kind == Kind::I32) {
    expand(id, "prmt.b32 $d, $a, 0, 0x0123");
  } else if (!local_update_pattern(op).empty() && accesses_local_memory(context_, node.origin)) {
    expand(id, local_update_pattern(op));
  } else if (!node.has(OpInfo::no_instruction)) {
    if (patterns[op].empty()) {
      fail_at(context_[node.origin].position, "unsupported: `{}` on nvptx64", info(op).name);
    }
    expand(id, patterns[op]);
  }
}

}  // namespace rootwalk::ptx
