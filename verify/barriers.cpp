#include "verify/barriers.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "ir/graph.h"
#include "ir/printer.h"

namespace rootwalk::verify {
namespace {

class BarrierChecker {
  using BlockId = ir::BlockId;
  using Opcode = ir::Opcode;
  using ValueId = ir::ValueId;

 public:
  BarrierChecker(const ir::Module& module, const ir::Function& function)
      : module_(module),
        function_(function),
        graph_(ir::control_flow_graph(function)),
        objects_(function.values.size()),
        safepoint_before_(function.values.size()),
        fresh_on_entry_(function.blocks.size()) {}

  void run(const std::function<bool(ValueId)>& is_safepoint) {
    const std::vector<ir::Node> order = ir::reverse_postorder(graph_);
    for (const ir::Node block : order) {
      ValueId last;
      for (const ValueId id : function_.blocks[BlockId{block}].instructions) {
        safepoint_before_[id] = last = is_safepoint(id) ? id : last;
        const Opcode opcode = function_[id].opcode;
        if (opcode == Opcode::GetElementPtr || opcode == Opcode::BitCast ||
            opcode == Opcode::GcResult) {
          objects_[id] = object_of(function_.operands(id)[0]);
        }
      }
    }
    for (const ir::Node block : order) {
      const std::span<const ValueId> code = function_.blocks[BlockId{block}].instructions;
      for (std::size_t i = 0; i < code.size(); ++i) check(code[i], code.subspan(i + 1));
    }
  }

 private:
  ValueId object_of(ValueId pointer) const {
    return pointer.is_local() && objects_[pointer] ? objects_[pointer] : pointer;
  }
  bool is(ValueId value, Opcode opcode) const {
    return value.is_local() && function_[value].opcode == opcode;
  }
  bool calls(ValueId value, std::string_view name) const {
    if (!value.is_local() || !function_[value].is_call()) return false;
    const ir::GlobalId callee = direct_callee(module_, function_, value);
    return callee && module_.globals[callee].name.starts_with(name);
  }

  // Where an instruction may plainly write a reference. Absent if it does no such thing.
  ValueId destination(ValueId id) const {
    const std::span<const ValueId> operands = function_.operands(id);
    if (is(id, Opcode::Call) && (calls(id, "llvm.memcpy.") || calls(id, "llvm.memmove."))) {
      return operands[1];
    }
    const bool is_store = is(id, Opcode::Store);
    if (!is_store && !is(id, Opcode::AtomicRmw) && !is(id, Opcode::CmpXchg)) return {};
    const ValueId value = is_store ? operands[0] : operands.back();
    if (!value.is_local()) return {};
    const bool is_suspect =
        module_.types[function_[value].type].holds_references || is(value, Opcode::Load) ||
        is(value, Opcode::Parameter) ||
        (is(value, Opcode::PtrToInt) && function_.operands(value)[0].is_local());
    return is_suspect ? operands[is_store ? 1 : 0] : ValueId{};
  }

  // Searches backwards from the store. No block's start is passed twice for one allocation.
  bool is_fresh(ValueId allocation, ValueId store) {
    for (std::vector<ValueId> pending = {store}; !pending.empty();) {
      const ValueId point = pending.back();
      pending.pop_back();
      if (safepoint_before_[point] == allocation) continue;
      if (safepoint_before_[point]) return false;
      const BlockId block = function_[point].block;
      if (std::exchange(fresh_on_entry_[block], allocation) == allocation) continue;
      for (const ir::Node earlier : graph_.predecessors(block.index)) {
        pending.push_back(function_.terminator(BlockId{earlier}));
      }
    }
    return true;
  }

  // Before any other call, the block must branch to one that remembers this address.
  bool has_barrier(ValueId address, std::span<const ValueId> rest) const {
    if (!is(rest.back(), Opcode::Branch)) return false;
    const std::span<const ValueId> taken =
        function_.blocks[function_.targets(rest.back())[0]].instructions;
    const ValueId call = taken.size() < 2 ? ValueId{} : taken[taken.size() - 2];
    if (!calls(call, "rw_remember") || function_.call(call).argument_count != 2) return false;
    ValueId given = function_.operands(call)[1];
    for (const Opcode cast : {Opcode::IntToPtr, Opcode::PtrToInt}) {
      if (is(given, cast)) given = function_.operands(given)[0];
    }
    return given == address &&
           std::ranges::none_of(rest, [&](ValueId id) { return function_[id].is_call(); });
  }

  void check(ValueId id, std::span<const ValueId> rest) {
    const ValueId address = destination(id);
    if (!address || has_barrier(address, rest)) return;
    const ValueId object = object_of(address);
    if (object.is_constant() && module_.constants[object].global) return;
    if (is(object, Opcode::Alloca) || calls(object, "llvm.threadlocal.address")) return;
    if (calls(object, "rw_alloc") && is_fresh(object, id)) return;
    throw Error(function_[id].position,
                fmt::format("in {}: this write through {} has no barrier, but may put a young "
                            "object into an old one",
                            global_name(module_, function_.global),
                            source_name(module_, function_, address)));
  }

  const ir::Module& module_;
  const ir::Function& function_;
  const ir::Graph graph_;
  Table<ValueId, ValueId> objects_;           // Of the pointers that are made from others.
  Table<ValueId, ValueId> safepoint_before_;  // The nearest in its block, which may be itself.
  Table<BlockId, ValueId> fresh_on_entry_;
};

}  // namespace

void check_barriers(const ir::Module& module, const ir::Function& function,
                    const std::function<bool(ir::ValueId)>& is_safepoint) {
  BarrierChecker(module, function).run(is_safepoint);
}

}  // namespace rootwalk::verify
