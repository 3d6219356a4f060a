// Bases that the collector would take for numbers.
//
// Under `--tag-bits=7 --numbers=3:0`, as in many Lisps, an address without its tag is a number. The
// walk skips numbers, and can't tell such a base from one. The compiler often can, and then gives
// the object a base that has a tag. The old one becomes a derived pointer:
//
//     %obj = call @rw_alloc(...)            %obj = call @rw_alloc(...)
//                                           %obj.base = %obj | 1
//                                    =>     %obj.recomputed = %obj.base + (%obj - %obj.base)
//     call @rw_collect()                    call @rw_collect()
//     load i64, %obj                        load i64, %obj.recomputed
//
// Any tag will do, since the collector takes it off and the program never sees it.
#pragma once

#include <span>

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "runtime/format/values.h"

namespace rootwalk::passes {

constexpr bool makes_numbers_of_addresses(const runtime::ValueFormat& format) {
  return format.is_number(0x3000'0000'1000);
}

// Takes a prepared function, and the calls that are to become statepoints. Throws where a base
// needs a tag and can't be given one, as at a statepoint that the input wrote itself.
void tag_untagged_bases(ir::Module& module, ir::Function& function,
                        std::span<const ir::ValueId> calls, const runtime::ValueFormat& format);

// For `check --for=llvm`, since LLVM's rewrite records such a base as it is.
void warn_of_untagged_bases(const ir::Module& module, Diagnostics& warnings,
                            const runtime::ValueFormat& format);

}  // namespace rootwalk::passes
