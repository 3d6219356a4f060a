// What a right answer must do besides being safe.
//
// The root checker and a run under stress show that the code is safe. But so is code that keeps
// everything alive, polls everywhere and stores every value again. A *judge* reads the accounts of
// two compilations of one program, ours and the learner's, and objects where the learner's missed
// the point. A *drill* calls a step directly, with input that no program of ours gives it.
//
// Both object by throwing an Error, and both run in the child process.
#pragma once

#include <functional>
#include <string_view>

#include "driver/pipeline.h"

namespace rootwalk::driver::learn {

using Judge = void (*)(const Work& ours, const Work& yours);

void judge_liveness(const Work& ours, const Work& yours);
void judge_bases(const Work& ours, const Work& yours);
void judge_hand_written_statepoint(const Work& ours, const Work& yours);
void judge_polls(const Work& ours, const Work& yours);
void judge_stores(const Work& ours, const Work& yours);
void judge_slots(const Work& ours, const Work& yours);
void judge_records(const Work& ours, const Work& yours);
void judge_encoding(const Work& ours, const Work& yours);
void judge_decoding(const Work& ours, const Work& yours);
void judge_collecting(const Work& ours, const Work& yours);

// Is told what is about to be tried ("decoding ..."), in case the step never comes back.
using Announce = std::function<void(std::string_view)>;
using Drill = void (*)(const Steps& yours, const Announce& announce);

void drill_encoding(const Steps& yours, const Announce& announce);
void drill_decoding(const Steps& yours, const Announce& announce);
void drill_root_updates(const Steps& yours, const Announce& announce);

}  // namespace rootwalk::driver::learn
