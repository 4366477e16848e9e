#pragma once

#include <string>
#include <string_view>

namespace grouser {

/// Returns a DAE file as Assimp reads it correctly: with only its geometry and scene graph, without
/// empty primitives, and with single spaces between values.
///
/// Throws InputError if the XML is malformed, or if Assimp, which has no limits, would recurse too
/// deeply or instantiate too many nodes.
std::string normalize_collada(std::string_view bytes, const std::string& source);

}  // namespace grouser
