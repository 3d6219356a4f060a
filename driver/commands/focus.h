// From the names given with --function, --block and --value to what they stand for.
#pragma once

#include <string_view>
#include <vector>

#include "pipeline/pipeline.h"
#include "viz/stages.h"

namespace rootwalk::driver {

// Every function that fits. An empty name fits all, and a name may have its `@` or `%` and its
// quotes. If nothing fits, throws an Error that lists the near matches.
std::vector<viz::Focus> find_foci(const pipeline::Compilation& compilation,
                                  std::string_view function, std::string_view block);

struct NamedValue {
  ir::FunctionId function;
  ir::ValueId value;  // Of the input.
};

// The value of this name in each of the functions that has one. A name that a pass made stands for
// the value that it leads back to. Throws likewise.
std::vector<NamedValue> find_values(const pipeline::Compilation& compilation,
                                    std::string_view function, std::string_view value);

// The least that must be done for the stage to be shown.
pipeline::Goal goal_for(const viz::Stage& shown);

const std::string& function_name(const ir::Module& module, ir::FunctionId function);

}  // namespace rootwalk::driver
