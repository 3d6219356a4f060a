// What `--stats` prints.
#include <fmt/core.h>

#include <chrono>
#include <functional>
#include <string_view>

#include "pipeline/pipeline.h"

namespace rootwalk::pipeline {
namespace {

template <class Predicate>
std::uint64_t count_instructions(const ir::Module& module, Predicate counts) {
  std::uint64_t total = 0;
  for (const ir::Function& function : module.functions) {
    for (const ir::BlockId block : function.layout) {
      for (const ir::ValueId id : function.blocks[block].instructions) {
        if (counts(function, id)) ++total;
      }
    }
  }
  return total;
}

std::string describe_counts(const Work& work) {
  std::string text;
  const auto row = [&](std::uint64_t count, std::string_view what) {
    text += fmt::format("{:>10}  {}\n", count, what);
  };
  const ir::Module& module = work.result.module;
  const auto is_relocate = [](const ir::Function& function, ir::ValueId id) {
    return function[id].opcode == ir::Opcode::GcRelocate;
  };
  row(module.functions.size(), "functions");
  row(count_instructions(module, std::mem_fn(&ir::Function::is_statepoint)), "statepoints");
  row(count_instructions(module, is_relocate), "relocations");
  if (work.inferred_leaves) row(*work.inferred_leaves, "calls found to be leaves");
  if (work.load_counts) {
    row(work.load_counts->forwarded, "loads forwarded");
    for (const auto& [provider, count] : work.load_counts->answers) {
      row(count, fmt::format("mod/ref queries settled by: {}", name_of(provider)));
    }
  }
  if (work.goal.last < Phase::Select) return text;

  const isel::Statistics& selection = work.selector->statistics();
  row(selection.slots, "statepoint slots");
  row(selection.stores_made, "statepoint stores made");
  row(selection.stores_saved, "statepoint stores saved");
  row(selection.tail_calls, "tail calls");
  if (work.options.selection.selector == isel::SelectorKind::Fast) {
    row(selection.fast_selected, "instructions that the fast selector took");
    row(selection.fast_declined, "instructions that it left to the DAG");
  }
  if (work.goal.last < Phase::Allocate) return text;

  const regalloc::Statistics& allocation = work.allocation_counts;
  row(allocation.stores, "stores to the frame");
  row(allocation.reloads, "reloads");
  row(allocation.moves, "moves");
  if (work.goal.last < Phase::Emit) return text;

  row(work.result.image.sections[emit::sections::code].size(), "bytes of code");
  row(work.result.image.sections[emit::sections::stack_maps].size(), "bytes of stack maps");
  return text;
}

std::string describe_times(const Work& work) {
  std::string text;
  const auto row = [&](std::chrono::nanoseconds time, std::string_view what) {
    text += fmt::format("{:>10.3f}  ms {}\n",
                        std::chrono::duration<double, std::milli>(time).count(), what);
  };
  std::chrono::nanoseconds total{};
  for (const auto& [stage, time] : work.times) {
    row(time, stage);
    total += time;
  }
  row(total, "in all");
  return text;
}

}  // namespace

std::string describe_statistics(const Work& work) {
  return fmt::format("statistics for {}\n{}{}", work.source->path(), describe_counts(work),
                     describe_times(work));
}

}  // namespace rootwalk::pipeline
