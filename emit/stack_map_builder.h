// The module's stack map: a record for each call that asks for one.
//
// Selection said *what* each statepoint records. Now that registers, the frame and the code's
// addresses are all known, this says *where*.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "emit/account.h"
#include "emit/function_code.h"
#include "emit/image_builder.h"
#include "emit/steps/encode_stack_map.h"
#include "runtime/format/stack_map.h"

namespace rootwalk::emit {

class StackMapBuilder {
 public:
  explicit StackMapBuilder(const ir::Module& module) : module_(module) {}

  // Adds the records of the function that was emitted last.
  void add(const FunctionCode& code, Account* account);
  // Puts the encoded table in the image, with a fix-up for each function's address.
  void finish(ImageBuilder& image, steps::EncodeStackMap encode) const;

 private:
  void add_record(const FunctionCode& code, const EncodedCall& site, Account* account);
  LocationAccount locate(const machine::Function& function, const machine::Instruction& call,
                         const machine::Recorded& recorded);
  LocationAccount constant(std::int64_t value);

  const ir::Module& module_;
  stack_map::Table table_;
  std::vector<Target> function_starts_;
  std::unordered_map<std::int64_t, std::int32_t> constant_indices_;
};

}  // namespace rootwalk::emit
