// Drills: calling a learner's step directly, with input that no program of ours gives it.
//
// A drill throws an Error if the step's answer is wrong.
#pragma once

#include <functional>
#include <string_view>

#include "pipeline/steps.h"

namespace rootwalk::driver::learn {

// Is told what is about to be tried ("decoding ..."), in case the step never comes back.
using Announce = std::function<void(std::string_view)>;
using Drill = void (*)(const pipeline::Steps& yours, const Announce& announce);

void drill_encoding(const pipeline::Steps& yours, const Announce& announce);
void drill_decoding(const pipeline::Steps& yours, const Announce& announce);
void drill_root_updates(const pipeline::Steps& yours, const Announce& announce);

}  // namespace rootwalk::driver::learn
