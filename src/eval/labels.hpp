// Moss's automatic labelling of a recorded drive.
#pragma once

#include "eval/log.hpp"
#include "reflex/fall_state.hpp"

namespace grouser {

enum class Label {
  not_fallen,
  falling,     ///< The quarter second before a fall. Only these are scored as falls.
  fallen,      ///< Down, while the operator still drives. Trained on as a fall.
  correcting,  ///< From then until the operator's next command. Never trained on.
};

struct LabelledRow {
  Seconds t;
  FallState state;
  Label label = Label::not_fallen;
};

/// A stretch of driving with at most one fall.
using LabelledRun = std::vector<LabelledRow>;

/// A fall is a φ that passes 90° and stays there, since noise alone passes it for a moment. A run
/// ends at a gap in time, when a fall has been corrected, or after half a minute of calm.
std::vector<LabelledRun> label_log(const Log& log);

bool has_fall(const LabelledRun& run);

}  // namespace grouser
