// The names of mnemonics, opcodes, conditions and registers, in the order of their enumerators.

#include <bit>
#include <cstddef>
#include <iterator>
#include <string_view>

#include "ir/machine/assembly.h"
#include "ir/machine/printer.h"
#include "ir/machine/register.h"

namespace rootwalk::machine {

std::string_view name(Mnemonic mnemonic) {
  // clang-format off
  static constexpr std::string_view names[] = {
      "mov", "movzx", "movsx", "movsxd", "lea", "push", "pop",
      "add", "sub", "and", "or", "xor", "imul", "shl", "shr", "sar", "rol", "neg", "not", "bswap",
      "bsf", "bsr", "mul", "div", "idiv", "cdq", "cqo", "cmp", "test",
      "movaps", "movups", "movd", "movq", "punpcklqdq", "pshufd", "andps", "orps", "xorps",
      "movss", "movsd", "addss", "addsd", "subss", "subsd", "mulss", "mulsd", "divss", "divsd",
      "sqrtss", "sqrtsd", "addps", "addpd", "subps", "subpd", "mulps", "mulpd", "divps", "divpd",
      "paddd", "paddq", "psubd", "psubq",
      "ucomiss", "ucomisd", "cvtsi2ss", "cvtsi2sd", "cvttss2si", "cvttsd2si",
      "cvtsd2ss", "cvtss2sd",
      "call", "jmp", "ret", "mfence", "ud2", "int3", "fld", "fstp",
      "set", "cmov", "j", "nop", "1:"};
  // clang-format on
  static_assert(std::size(names) == static_cast<std::size_t>(Mnemonic::LoopTop) + 1);
  return names[static_cast<std::size_t>(mnemonic)];
}

std::string_view mnemonic(Opcode opcode) {
  // clang-format off
  static constexpr std::string_view names[] = {
      "copy", "move", "spill", "reload", "materialize", "movebits",
      "load", "store", "zext", "sext", "lea",
      "add", "sub", "and", "or", "xor", "imul", "shl", "shr", "sar", "rol", "neg", "not", "bswap",
      "bsf", "bsr", "mulwide", "imulwide", "div", "idiv",
      "cmp", "test", "set", "cmov",
      "fadd", "fsub", "fmul", "fdiv", "fand", "fxor", "fsqrt", "fcmp", "itof", "ftoi", "ftof",
      "join", "high",
      "entry", "prologue", "landingpad", "call", "transition", "fence", "growstack", "savestack",
      "restorestack", "trap", "breakpoint",
      "jump", "branch", "jumptable", "ret", "tailcall", "unreachable"};
  // clang-format on
  static_assert(std::size(names) == static_cast<std::size_t>(Opcode::Unreachable) + 1);
  return names[static_cast<std::size_t>(opcode)];
}

std::string_view name(Condition condition) {
  static constexpr std::string_view names[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                               "s", "ns", "p", "np", "l", "ge", "le", "g"};
  return names[static_cast<std::size_t>(condition)];
}

std::string_view name(Register reg, unsigned bytes) {
  // clang-format off
  static constexpr std::string_view general[][4] = {
      {"al", "ax", "eax", "rax"},      {"cl", "cx", "ecx", "rcx"},
      {"dl", "dx", "edx", "rdx"},      {"bl", "bx", "ebx", "rbx"},
      {"spl", "sp", "esp", "rsp"},     {"bpl", "bp", "ebp", "rbp"},
      {"sil", "si", "esi", "rsi"},     {"dil", "di", "edi", "rdi"},
      {"r8b", "r8w", "r8d", "r8"},     {"r9b", "r9w", "r9d", "r9"},
      {"r10b", "r10w", "r10d", "r10"}, {"r11b", "r11w", "r11d", "r11"},
      {"r12b", "r12w", "r12d", "r12"}, {"r13b", "r13w", "r13d", "r13"},
      {"r14b", "r14w", "r14d", "r14"}, {"r15b", "r15w", "r15d", "r15"}};
  static constexpr std::string_view sse[] = {
      "xmm0", "xmm1", "xmm2",  "xmm3",  "xmm4",  "xmm5",  "xmm6",  "xmm7",
      "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"};
  // clang-format on
  if (reg == Register::None) return "none";
  if (bank_of(reg) == Bank::Sse) return sse[number(reg) - number(Register::Xmm0)];
  return general[number(reg)][std::countr_zero(bytes | 8)];
}

}  // namespace rootwalk::machine
