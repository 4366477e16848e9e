// Ground that differs from left to right. Each begins at x = 0, on a floor at z = 0.
#pragma once

#include "base/random.hpp"
#include "model/mesh.hpp"

namespace grouser {

/// After the urban ruins of Pan et al.: 7.5 m of sandbags, blocks and slabs, 0.7 m high, with a
/// hollow pallet.
Mesh rubble();

enum class StepfieldType { flat, hill, diagonal };

/// Square posts of random heights, after the NIST stepfield pallets. `post` is the width of one,
/// and no two neighbours differ by more than that.
Mesh stepfield_3d(StepfieldType kind, float post, Random& random);

}  // namespace grouser
