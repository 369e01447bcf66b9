// What the reports call the model's cores, pipes and memories.
#pragma once

#include <string_view>

#include "chip/instructions.h"
#include "model/isa/region.h"
#include "model/timing/timing.h"
#include "model/topology.h"
#include "support/text.h"

namespace tw::report {

inline std::string_view name_of(model::CoreKind kind) {
  constexpr std::string_view names[] = {"vector", "cube", "whole"};
  return names[static_cast<int>(kind)];
}

/// "MTE2".
inline std::string_view name_of(chip::Pipe pipe) {
  return chip::to_string(pipe).substr(std::string_view("PIPE_").size());
}

inline std::string_view name_of(model::Space space) {
  constexpr std::string_view names[model::space_count] = {
      "UB", "L1", "L0A", "L0B", "L0C", "bias", "scaling", "scratch", "GM"};
  return names[static_cast<int>(space)];
}

/// "core 3, vector 1".
inline std::string core_name(const model::Topology& topology, int core) {
  const model::CoreKind kind = topology.kind_of(core);
  std::string name = cat("core ", topology.slot_of(core));
  if (kind != model::CoreKind::Whole) name += cat(", ", name_of(kind));
  if (kind != topology.shape.kind) name += cat(" ", topology.subblock_of(core));
  return name;
}

/// "MTE2 of the cube cores", or just "MTE2" if a core has all pipes.
inline std::string name_of(const model::PipeUse& use) {
  if (use.kind == model::CoreKind::Whole) return std::string(name_of(use.pipe));
  return cat(name_of(use.pipe), " of the ", name_of(use.kind), " cores");
}

/// The memories whose size limits a kernel.
inline constexpr model::Space buffers[] = {
    model::Space::Ub,  model::Space::L1,   model::Space::L0A,    model::Space::L0B,
    model::Space::L0C, model::Space::Bias, model::Space::Scaling};

}  // namespace tw::report
