// Assimp indexes a COLLADA mesh's arrays with the file's own counts and offsets, unchecked.
#pragma once

#include <string>

namespace tinyxml2 {
class XMLElement;
}  // namespace tinyxml2

namespace grouser {

/// Clamps each accessor in a <geometry> under `root` to its array. Throws InputError if a count is
/// negative or exceeds the values that follow, or if a primitive has no VERTEX input.
void enforce_collada_bounds(tinyxml2::XMLElement& root, const std::string& source);

}  // namespace grouser
