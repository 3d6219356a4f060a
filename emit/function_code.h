// One function's code, and the places in it that its tables must describe.
//
// The lengths of the jumps depend on one another (jumps.h). So the blocks' bodies are encoded
// first, without the jumps that end them; then the jumps are sized; and then all is copied into
// place. Until then a place in the code is a *mark*: a block, and a distance into it.
#pragma once

#include <cstdint>
#include <vector>

#include "emit/account.h"
#include "emit/encoder.h"
#include "emit/frame_state.h"
#include "emit/image_builder.h"
#include "emit/jumps.h"
#include "target/x64/assembly.h"

namespace rootwalk::emit {

struct Mark {
  machine::BlockId block;
  std::uint32_t distance = 0;
};

struct EncodedCall {
  const machine::Instruction* instruction = nullptr;
  Mark start;
  Mark end;  // The return address.
};

struct FrameChange {
  Mark from;
  FrameState state;
};

class FunctionCode {
 public:
  FunctionCode(const ir::Module& module, ImageBuilder& image, bool validate)
      : module_(module), image_(image), encoder_(validate) {}

  // Appends a function to the image, with its literals and jump tables, and defines its symbol.
  void emit(const machine::Function& function, Account* account);

  // These describe the function emitted last.
  const machine::Function& function() const { return *function_; }
  Target start() const { return start_; }
  std::uint32_t size() const { return size_; }
  std::uint32_t offset_of(Mark mark) const { return blocks_[mark.block].offset + mark.distance; }
  const std::vector<EncodedCall>& calls() const { return calls_; }
  const std::vector<FrameChange>& frame_changes() const { return frame_changes_; }

 private:
  // A fix-up whose offset is not known yet.
  struct Hole {
    Mark mark;
    FixupKind kind;
    Target target;
  };

  void place_literals_and_tables();
  void encode_block(machine::BlockId block, machine::BlockId next_block, Account* account);
  void encode(machine::BlockId block, const machine::Assembly& assembly);
  void add_hole(Mark mark, const machine::Assembly& assembly, std::uint32_t bytes_to_end);
  void set_frame_state(Mark from, FrameState state);
  Mark here(machine::BlockId block) const;

  void copy_into(SectionId section);
  void fill_jump_tables();
  void complete(Account& account, SectionId section) const;

  const ir::Module& module_;
  ImageBuilder& image_;
  Encoder encoder_;

  const machine::Function* function_ = nullptr;
  Target start_;
  std::uint32_t size_ = 0;
  Target literals_;
  std::vector<Target> jump_tables_;
  std::vector<machine::Assembly> expansion_;  // Of the instruction being encoded.
  BlockCodes blocks_;
  std::vector<Hole> holes_;
  std::vector<EncodedCall> calls_;
  FrameState frame_state_;
  std::vector<FrameChange> frame_changes_;
};

}  // namespace rootwalk::emit
