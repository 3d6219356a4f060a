// Coaches: naming a learner's mistake in the words of the step's own header.
//
// Some mistakes show only several stages later, as a fault in machine code that the learner never
// saw. A coach wraps the learner's step, reads each answer as it is given, and remarks on whatever
// breaks a rule of the header. It decides nothing: its first remark is shown only if the trial
// fails anyway.
#pragma once

#include <functional>
#include <string_view>

#include "pipeline/steps.h"

namespace rootwalk::driver::learn {

using Remark = std::function<void(std::string_view)>;

// A process can coach only one answer.
using Coach = void (*)(pipeline::Steps& yours, Remark remark);

void coach_relocation(pipeline::Steps& yours, Remark remark);
void coach_slot_assignment(pipeline::Steps& yours, Remark remark);

}  // namespace rootwalk::driver::learn
