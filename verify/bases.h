// The proof that each recorded pointer is paired with its true base.
//
// The *goal* "b is the base of d" is about two sources (provenance.h), and b must have no offset:
//
//     d can't move                 holds: no collection will look at the pair
//     either is unknown            holds: the checker gives it the benefit of the doubt
//     d is a base                  holds if b is the same source
//     both merge at one block      holds if it does for the two inputs on each edge
//     both are choices             holds if it does for the inputs that are chosen together
//     d reads a variable lane      holds if it does for what the same variable wrote to each lane
//     the later one is a fork      holds if it does for each of that one's inputs
//
// Round a loop a goal depends on itself. That is induction on the trips, so every goal is taken to
// hold until one that it depends on is refuted.
#pragma once

#include "verify/code.h"
#include "verify/provenance.h"

namespace rootwalk::verify {

void check_bases(const Code& code, const Provenance& provenance);

}  // namespace rootwalk::verify
