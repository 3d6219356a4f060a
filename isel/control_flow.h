// Machine blocks and the edges between them, for both selectors: phis become block parameters, a
// switch becomes compares and jump tables, and each invoke gets a block where the unwinder lands.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "isel/context.h"

namespace rootwalk::isel {

class ControlFlow {
 public:
  explicit ControlFlow(Context& context) : context_(context) {}

  void begin_function();
  void begin_block(ir::BlockId block);
  // Ends the block as its IR terminator says. The selector has appended whatever computes: a
  // conditional branch, a return, a tail call, an invoke's call. Jumps and switches are added here.
  void end_block();
  bool has_terminator() const {
    const auto& pool = context_.out().instruction_pool;
    return pool.size() > first_instruction_ && pool[Range{pool.size() - 1, 1}][0].is_terminator();
  }

 private:
  struct Case {
    std::uint64_t value;
    ir::BlockId target;
  };
  struct PhiInput {
    ValueId phi;
    ValueId value;
  };

  void mark_cold_blocks();
  bool is_seldom_run(ir::BlockId block) const;
  void collect_edge_arguments();
  machine::Edge edge_to(ir::BlockId target) const {
    return {context_.block_of[target], arguments_to_[target]};
  }
  machine::BlockId add_block(ir::BlockId origin);
  void open(machine::BlockId block);
  void close(std::span<const machine::Edge> successors);
  void jump(std::span<const machine::Edge> successors);

  void end_branch(std::span<const ir::BlockId> targets);
  void end_invoke(ValueId invoke);
  void lower_switch(ValueId terminator);
  void lower_cases(std::span<const Case> cases);
  void lower_jump_table(std::span<const Case> cases);
  void compare_and_branch(VirtualId value, std::uint64_t number, machine::Condition condition,
                          machine::Edge taken, machine::Edge otherwise);
  void apply(machine::Opcode opcode, VirtualId result, VirtualId value, std::uint64_t number);

  Context& context_;
  Groups<PhiInput> inputs_from_;  // For each IR block, what it gives the phis that follow.
  Table<ir::BlockId, Range> arguments_to_;  // From the current block.
  ir::BlockId block_;
  machine::BlockId open_block_;
  std::uint32_t first_instruction_ = 0;

  // The switch being lowered.
  VirtualId switched_;
  ir::BlockId default_;
};

}  // namespace rootwalk::isel
