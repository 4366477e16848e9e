#pragma once

#include "program.hpp"

namespace grouser {

/// Flags of `train` for iterations of 2,048 decisions, and no reflex.
inline const std::string small =
    " --reflex-samples 0 --validation-episodes 8 --ppo-robots 256 --ppo-horizon 8 "
    "--ppo-minibatch-size 1024 --d3qn-warm-up 2048";

}  // namespace grouser
