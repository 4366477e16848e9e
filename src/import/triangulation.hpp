// Splits the polygon faces of any mesh format into triangles.
#pragma once

#include <span>
#include <string>

#include "model/mesh.hpp"

namespace grouser {

/// Polygons with any number of vertices.
struct FaceList {
  std::vector<std::uint32_t> indices;  ///< Zero-based vertex indices of all faces, concatenated.
  std::vector<std::size_t> ends;       ///< For each face, the offset in `indices` after its last.

  /// Closes the face that consists of the indices added since the previous call.
  void end_face() { ends.push_back(indices.size()); }
};

/// Appends triangles to `mesh` that cover each face exactly and keep its winding. A face may be
/// concave, and may have holes that doubled edges join to its outline. A face with fewer than three
/// vertices is skipped.
///
/// Throws InputError if a face has an index out of range or a non-finite vertex, intersects itself,
/// or is too complex to split in about a second.
void triangulate_faces(const FaceList& faces, const std::string& source, Mesh& mesh);

}  // namespace grouser
