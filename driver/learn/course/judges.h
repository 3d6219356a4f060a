// Judges: what a right answer must do besides being safe.
//
// The root checker and a run under stress show that the code is safe. But so is code that keeps
// everything alive, polls everywhere and stores every value again. A judge reads the accounts of
// two compilations of one program, ours and the learner's, and throws an Error where the learner's
// missed the point. Both are the same up to the learner's step, so an id means the same in both.
#pragma once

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

}  // namespace rootwalk::driver::learn
