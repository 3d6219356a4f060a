// Answering `gc.get.pointer.base` and `gc.get.pointer.offset`.
//
// With these a program asks for what the base search finds. The first becomes the base itself, and
// the second the pointer's distance from it. That takes two steps, because a base must be demanded
// before the shadows are finished, and the calls may go only when nothing needs the flow any more.
#pragma once

#include <span>

#include "ir/module.h"
#include "passes/rewrite/base_values.h"
#include "passes/rewrite/reference_flow.h"

namespace rootwalk::passes {

struct BaseQuery {
  ir::ValueId call;
  ir::ValueId base;  // Of its argument, once that has been demanded.
};

bool is_base_query(const ir::Module& module, const ir::Function& function, ir::ValueId instruction);

void demand_queried_bases(ir::Module& module, const ir::Function& function,
                          const ReferenceFlow& flow, BaseValues& bases,
                          std::span<BaseQuery> queries);

// Replaces each call by its answer.
void answer_base_queries(const ir::Module& module, ir::Function& function,
                         std::span<const BaseQuery> queries);

}  // namespace rootwalk::passes
