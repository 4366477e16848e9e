#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <span>

#include "base/error.hpp"
#include "import/collada_xml.hpp"
#include "import/point_file.hpp"
#include "import/triangulation.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_triangles = 30'000'000;  // A DAE file may repeat its parts.

struct Instance {
  const aiMesh* part;
  aiMatrix4x4 placement;
};

std::vector<Instance> collect_instances(const aiScene& scene, const aiMatrix4x4& root) {
  std::vector<Instance> instances;
  std::vector<std::pair<const aiNode*, aiMatrix4x4>> pending = {{scene.mRootNode, root}};
  while (!pending.empty()) {
    const aiNode& node = *pending.back().first;
    const aiMatrix4x4 placement = pending.back().second * node.mTransformation;
    pending.pop_back();
    for (const unsigned part : std::span(node.mMeshes, node.mNumMeshes))
      instances.push_back({scene.mMeshes[part], placement});
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      pending.emplace_back(child, placement);
  }
  return instances;
}

Mesh merge_instances(const std::vector<Instance>& instances, const std::string& source) {
  std::size_t vertex_count = 0;
  for (const Instance& instance : instances) vertex_count += instance.part->mNumVertices;
  if (vertex_count > 3 * max_triangles)
    throw InputError("{}: has more than the limit of {} million triangles", source,
                     max_triangles / 1'000'000);
  Mesh mesh;
  FaceList faces;
  for (const auto& [part, placement] : instances) {
    const std::size_t first_index = mesh.vertices.size();
    for (const aiVector3D& local : std::span(part->mVertices, part->mNumVertices)) {
      const aiVector3D vertex = placement * local;
      mesh.vertices.push_back({vertex.x, vertex.y, vertex.z});
    }
    const bool is_mirrored = placement.Determinant() < 0;
    for (const aiFace& face : std::span(part->mFaces, part->mNumFaces)) {
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices))
        faces.indices.push_back(first_index + index);
      if (is_mirrored) std::reverse(faces.indices.end() - face.mNumIndices, faces.indices.end());
      faces.end_face();
    }
  }
  triangulate_faces(faces, source, mesh);
  if (mesh.triangles.empty()) mesh.vertices.clear();
  return mesh;
}

}  // namespace

PointFile parse_collada(std::string_view bytes, const std::string& source, bool apply_up_axis) {
  const std::string xml = normalize_collada(bytes, source);
  // Read from memory, a file cannot make Assimp open others.
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, !apply_up_axis);
  const aiScene* scene =
      importer.ReadFileFromMemory(xml.data(), xml.size(), aiProcess_ValidateDataStructure, "dae");
  if (scene == nullptr)
    throw InputError("{}: invalid COLLADA: {:.200}", source, importer.GetErrorString());
  // Assimp rotates the file's up axis to y.
  const aiMatrix4x4 y_to_z(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1);
  return {.mesh = merge_instances(collect_instances(*scene, apply_up_axis ? y_to_z : aiMatrix4x4()),
                                  source)};
}

}  // namespace grouser
