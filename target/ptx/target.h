// The NVPTX target: from IR to PTX, the assembly language of NVIDIA's GPUs.
//
// PTX is itself compiled, by NVIDIA's `ptxas`, and has as many registers and local variables as it
// cares to declare. So nothing is allocated here and no frame is laid out: each block's DAG is
// printed as it stands. What is left is calls, which pass their values in named parameters:
//
//     { // callseq 0
//       .param .b32 %param0;
//       st.param.b32 [%param0], %r1;
//       .param .b32 %retval0;
//       call.uni (%retval0), square, (%param0);
//       ld.param.b32 %r2, [%retval0];
//     } // callseq 0
//
//     refusals.cpp       what we don't compile for this target
//     convention.cpp     how each argument is declared, and where its pieces go
//     calls.cpp          the DAG's nodes for both sides of a call
//     instructions.cpp   the text for each node
//     function.cpp       a function's blocks, and the edges between them
//     module.cpp         names, declarations and variables
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/module.h"
#include "isel/selection.h"

namespace rootwalk::ptx {

struct Line {
  std::string text;
  ir::BlockId block;  // These two are absent for a line such as a declaration.
  ir::ValueId origin;
};

// In function.cpp. Takes a verified module's functions one at a time, and may add constants to it.
// Each member throws at what is unsupported.
class Writer {
 public:
  explicit Writer(ir::Module& module);
  ~Writer();

  // Call it for every function whose global `is_defined`.
  std::vector<Line> add(ir::FunctionId function, isel::Account* account = nullptr);
  // The text of the whole module.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rootwalk::ptx
