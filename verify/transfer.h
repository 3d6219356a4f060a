// What one instruction does to the demands that flow up through it, and what it demands itself.
// demands.h gives the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "verify/code.h"
#include "verify/demand_set.h"
#include "verify/provenance.h"
#include "verify/safepoint.h"

namespace rootwalk::verify {

// Whether an instruction adds its own demands. It need do so only the first time that it is passed.
enum class Uses : std::uint8_t { Add, Skip };

class Transfer {
 public:
  Transfer(const Code& code, const Safepoints& safepoints, const Provenance& provenance,
           DemandSet& demands)
      : code_(code),
        function_(code.function),
        safepoints_(safepoints),
        provenance_(provenance),
        demands_(demands) {}

  // Turns the demands after an instruction into those before it. `unwinding` are those of a call's
  // landing pad.
  void step(Point point, std::span<const Demand> unwinding, Uses uses);

  Demand demand_for(const machine::Operand& operand, Point use, bool is_current) const;
  // The same demand, but for a value that the demanded one is made from.
  Demand renamed(Demand demand, machine::VirtualId value) const;
  [[noreturn]] void refute(const Demand& demand, Fault fault, Point culprit,
                           ir::ValueId other = {}) const;

 private:
  void cross_writes(std::optional<Place> memory);
  void carry(Place to, Place from, std::uint32_t size);
  bool is_made_by(const Demand& demand, const machine::Recipe& recipe) const;
  void materialize();
  void store_immediate(Place to);
  void store(Place to);
  void copy(const machine::Operand& result, const machine::Operand& source);
  void define(const machine::Operand& result);
  void destroy(Place place, std::uint32_t size = 1);

  void cross_call(std::span<const Demand> unwinding, Uses uses);
  void cross_collection(const Safepoint& safepoint, Demand& demand) const;
  void demand_pairs(const Safepoint& safepoint, bool is_current);
  void demand_deopt_values(const Safepoint& safepoint);
  void demand_claim(const Claim& claim, bool is_current);

  void add_uses();

  const Code& code_;
  const machine::Function& function_;
  const Safepoints& safepoints_;
  const Provenance& provenance_;
  DemandSet& demands_;

  // The instruction that is being passed.
  Point point_;
  const machine::Instruction* instruction_ = nullptr;
  std::span<const machine::Operand> operands_;
};

}  // namespace rootwalk::verify
