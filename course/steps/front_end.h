// The last part of a front end: from the tree of a Sprig program (see sprig.h) to IR.
//
// Sprig has no types, so any variable may hold an object, and the collector must be able to find
// it. So every value has the type of a reference, `ptr addrspace(1)`, which the module calls `%ref`
// for short. Its 64 bits are one of three things:
//
//     the number n          2n + 1, which is odd. The option --numbers=1:1 tells the collector so.
//     nil                   null
//     a pair or a closure   what rw_alloc returned, which is a multiple of 8
//
// So `print 20` might become:
//
//     define %ref @program(%ref %closure, %ref %argument) uwtable gc "statepoint-example" {
//     entry:
//       %t1 = inttoptr i64 41 to %ref
//       %t2 = ptrtoint %ref %t1 to i64
//       %t3 = ashr i64 %t2, 1
//       call void @rw_print_i64(i64 %t3)
//       ret %ref %t1
//     }
//
// `rw_alloc(i64 R, i64 B)` makes an object of R references, of 8 bytes each, and then B raw bytes.
// How you lay out pairs and closures in those is up to you. But whenever the collector may run,
// each reference in an object, and each `%ref` that is still needed, must be one of the three
// things above, or be derived from an object. The address of a function is none of them.
#pragma once

#include <string>

#include "course/steps/sprig.h"

namespace rootwalk::steps {

// Gives the definitions of the program's functions, and of any helpers that you care to add. One
// must be `@program`, with the signature above. It is called with null and the input.
std::string generate_ir(const sprig::Program& program);

using GenerateIr = decltype(&generate_ir);

// Puts round those definitions all that is the same for every program.
inline std::string whole_module(const std::string& definitions) {
  return R"(target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128-ni:1"
%ref = type ptr addrspace(1)

)" + definitions +
         R"(
; ---- The rest is the same for every program. The input is the first argument, or else 0.

declare %ref @rw_alloc(i64, i64)
declare void @rw_print_i64(i64) "gc-leaf-function"
declare i64 @atol(ptr) "gc-leaf-function"

define i32 @main(i32 %count, ptr %words) uwtable gc "statepoint-example" {
entry:
  %has.input = icmp sgt i32 %count, 1
  br i1 %has.input, label %read, label %run
read:
  %place = getelementptr ptr, ptr %words, i64 1
  %word = load ptr, ptr %place
  %given = call i64 @atol(ptr %word)
  br label %run
run:
  %number = phi i64 [ 0, %entry ], [ %given, %read ]
  %doubled = shl i64 %number, 1
  %bits = or i64 %doubled, 1
  %input = inttoptr i64 %bits to %ref
  call %ref @program(%ref null, %ref %input)
  ret i32 0
}
)";
}

}  // namespace rootwalk::steps
