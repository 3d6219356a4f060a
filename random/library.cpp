#include "random/library.h"

#include <stdexcept>

namespace rootwalk::random {
namespace {

constexpr std::string_view library[] = {
    "declare ptr addrspace(1) @rw_alloc(i64, i64)",
    "declare void @rw_collect()",
    "declare void @rw_safepoint()",
    "declare void @rw_print_deopt_state()",
    "declare void @rw_throw(ptr addrspace(1)) noreturn",
    R"(declare ptr addrspace(1) @rw_catch() "gc-leaf-function")",
    R"(declare void @rw_add_root(ptr) "gc-leaf-function")",
    R"(declare void @rw_print_i64(i64) "gc-leaf-function")",
    "declare i32 @printf(ptr, ...)",
    "declare i32 @__gxx_personality_v0(...)",
    "declare void @llvm.assume(i1)",
    "declare void @llvm.memset.p1.i64(ptr addrspace(1), i8, i64, i1)",
    "declare void @llvm.memmove.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)",
    "declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)",
    "declare void @llvm.lifetime.start.p0(ptr)",
    "declare void @llvm.lifetime.end.p0(ptr)",
    "declare ptr @llvm.load.relative.i32(ptr, i32)",
    "declare ptr @llvm.stacksave.p0()",
    "declare void @llvm.stackrestore.p0(ptr)",
    "declare i64 @llvm.experimental.deoptimize.i64(...)",
    "declare ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1))",
    "declare i64 @llvm.experimental.gc.get.pointer.offset.p1(ptr addrspace(1))",

    R"(define void @gc.safepoint_poll() {
  call void @rw_safepoint()
  ret void
})",

    // No two of its words are alike, so a pointer that is off by any distance shows.
    R"(define ptr addrspace(1) @new(i64 %seed) gc "statepoint-example" {
entry:
  %object = call ptr addrspace(1) @rw_alloc(i64 4, i64 64)
  br label %fill
fill:
  %index = phi i64 [ 4, %entry ], [ %next, %fill ]
  %last = phi i64 [ %seed, %entry ], [ %word, %fill ]
  %scaled = mul i64 %last, 6364136223846793005
  %word = add i64 %scaled, 1442695040888963407
  %place = getelementptr i64, ptr addrspace(1) %object, i64 %index
  store i64 %word, ptr addrspace(1) %place
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, 12
  br i1 %more, label %fill, label %done
done:
  ret ptr addrspace(1) %object
})",

    R"(define i64 @peek(ptr addrspace(1) %place) "gc-leaf-function" {
  %word = load i64, ptr addrspace(1) %place, align 1
  ret i64 %word
})",

    R"(define ptr addrspace(1) @exchange(ptr %cell, ptr addrspace(1) %new) gc "statepoint-example" {
  call void @rw_collect()
  %old = load ptr addrspace(1), ptr %cell
  store ptr addrspace(1) %new, ptr %cell
  call void @rw_collect()
  ret ptr addrspace(1) %old
})",

    R"(define ptr addrspace(1) @may_throw(ptr addrspace(1) %object, i1 %throws) gc "statepoint-example" {
  call void @rw_collect()
  br i1 %throws, label %throw, label %return
throw:
  call void @rw_throw(ptr addrspace(1) %object)
  unreachable
return:
  ret ptr addrspace(1) %object
})",

    R"(define i64 @resume(i64 %a, ptr addrspace(1) %object, i32 %b) gc "statepoint-example" {
  call void @rw_collect()
  %place = getelementptr i64, ptr addrspace(1) %object, i64 4
  %word = load i64, ptr addrspace(1) %place
  %wide = sext i32 %b to i64
  %sum = add i64 %a, %wide
  %result = xor i64 %sum, %word
  ret i64 %result
})",
};

// The name after the `@` at this place.
std::string_view name_at(std::string_view text, std::size_t at) {
  return text.substr(at + 1, text.find('(', at) - at - 1);
}

}  // namespace

void declare_from_library(std::set<std::string>& declarations, std::string_view name) {
  for (const std::string_view text : library) {
    std::size_t at = text.find('@');
    if (name_at(text, at) != name) continue;
    if (!declarations.emplace(text).second) return;
    while ((at = text.find('@', at + 1)) != text.npos) {
      declare_from_library(declarations, name_at(text, at));
    }
    return;
  }
  throw std::logic_error("the library has no @" + std::string(name));
}

}  // namespace rootwalk::random
