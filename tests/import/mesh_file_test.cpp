#include "import/mesh_file.hpp"

#include <fmt/format.h>

#include "import/terrain.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace grouser {
namespace {

Mesh read_mesh(const std::string& path, const MeshFrame& frame) {
  Terrain terrain = read_terrain(path, frame, {});
  check_plausible(terrain, frame, false);
  return std::move(terrain.mesh);
}

using testing::ElementsAre;
using testing::FloatNear;

/// A square with sides of `side`, one corner of which is lifted along y by half of that.
std::string square(double side) {
  return fmt::format("v 0 0 0\nv {0} 0 0\nv {0} {1} -{0}\nv 0 0 -{0}\nf 1 2 3\nf 1 3 4\n", side,
                     side / 2);
}

std::string collada(const std::string& up) {
  return fmt::format(R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>{}</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 100 0 0 100 200 50</float_array>
<technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node name="part"><instance_node url="#part"/></node>
</visual_scene></library_visual_scenes>
<library_nodes><node id="part"><instance_geometry url="#g"/></node></library_nodes>
<scene><instance_visual_scene url="#s"/></scene>
</COLLADA>)",
                     up);
}

auto is_at(float x, float y, float z) {
  return ElementsAre(FloatNear(x, 1e-5), FloatNear(y, 1e-5), FloatNear(z, 1e-5));
}

TEST(MeshFile, ComesInMetresWithZUpAndSharedVertices) {
  const Scratch folder;
  const Mesh mesh = read_mesh(folder.write("ramp.OBJ", square(2000)), {"mm", "y"});
  EXPECT_THAT(mesh.vertices,
              ElementsAre(is_at(0, 0, 0), is_at(2, 0, 0), is_at(2, 2, 1), is_at(0, 2, 0)));
  EXPECT_THAT(mesh.triangles, ElementsAre(ElementsAre(0, 1, 2), ElementsAre(0, 2, 3)));
}

TEST(MeshFile, ColladaStatesItsOwnUnitsAndUpAxis) {
  const Scratch folder;
  EXPECT_THAT(read_mesh(folder.write("z.dae", collada("Z_UP")), {}).vertices[2], is_at(1, 2, 0.5));
  const std::string y_up = folder.write("y.dae", collada("Y_UP"));
  EXPECT_THAT(read_triangles(y_up, {}).vertices[2], is_at(1, -0.5, 2));
  EXPECT_THAT(read_mesh(y_up, {.up = "z"}).vertices[2], is_at(1, 2, 0.5));
}

TEST(MeshFile, ColladaIgnoresWhitespaceLetterCaseAndUnusedElements) {
  const Scratch directory;
  const std::string clean = collada("Z_UP");
  const Mesh expected = read_triangles(directory.write("a.dae", clean), {});
  const std::string empty_primitives =
      R"(<tristrips count="0"><p/></tristrips><polylist count="0"><vcount/><p> </p></polylist>)";
  for (const std::string& variant :
       {collada("\n  Z_UP\n"), collada("z_up"), "\xEF\xBB\xBF\r\n" + clean,
        replaced(clean, "\"0.01\"", "\" 0.01 \""), replaced(clean, "count=\"3\"", "count=\"9\""),
        replaced(clean, "0 0 0 100", "0 0<!-- a -->0 100"),
        replaced(clean, "<p>0 1 2", "<p>\r\n\t0  1\r\n2 "),
        replaced(replaced(clean, "\"Y\"", "\"y\""), "POSITION", "position"),
        replaced(clean, "<triangles", empty_primitives + "<triangles"),
        replaced(clean, "<geometry", R"(<geometry id="none"><mesh/></geometry><geometry)"),
        replaced(clean, "<instance_node", R"(<instance_light url="#absent"/><instance_node)"),
        replaced(clean, "<scene>", R"(<library_images><image id="i"/></library_images><scene>)")}) {
    SCOPED_TRACE(variant);
    EXPECT_EQ(read_triangles(directory.write("a.dae", variant), {}).vertices, expected.vertices);
  }
}

TEST(MeshFile, ColladaErrorsNameTheirCause) {
  const Scratch directory;
  const std::string clean = collada("Z_UP");
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {collada("Z"), "a.dae:3: <up_axis> is Z; expected X_UP"},
           {replaced(clean, "0.01", "cm"), "meter=\"cm\""},
           {replaced(clean, "0 1 2<", "0,1,2<"), "<p> has a value that is not an integer"},
           {replaced(clean, "<p>0 1 2</p>", "<p/>"), "count=\"1\" and no indices"},
           {replaced(clean, "<p>0 1 2</p>", "<ph/>"), "polygon with holes"},
           {replaced(clean, "count=\"9\"", "count=\"12\""), "has count=\"12\" and 9 values"},
           {replaced(clean, "stride=\"3\"", "stride=\"100000\""), "Invalid data index"},
           {replaced(clean, "count=\"9\"", "count=\"6\""), "Invalid data index"},
           {replaced(clean, "offset=\"0\"", "offset=\"-1\""), "expected a non-negative integer"},
           {replaced(clean, "\"VERTEX\"", "\"NORMAL\""), "has no <input>"},
           {replaced(replaced(clean, "<triangles", "<polylist"), "</triangles", "</polylist"),
            "0 values in <vcount>"},
           {clean.substr(0, 600), "not well-formed XML"}}) {
    EXPECT_THAT(error_of([&] { read_triangles(directory.write("a.dae", text), {}); }),
                HasSubstr(message));
  }
}

TEST(MeshFile, ConcaveFaceHasItsAreaInEveryFormat) {
  const Scratch directory;
  // An L of 3 square metres, whose reflex vertex lies on the diagonal of its first corner.
  const std::string dae = replaced(
      replaced(replaced(replaced(collada("Z_UP"), "\"9\">0 0 0 100 0 0 100 200 50",
                                 "\"18\">0 0 0 200 0 0 200 100 0 100 100 0 100 200 0 0 200 0"),
                        "count=\"3\"", "count=\"6\""),
               "<triangles", "<polygons"),
      "2</p></triangles>", "2 3 4 5</p></polygons>");
  for (const auto& [name, text] : std::vector<std::pair<std::string, std::string>>{
           {"l.dae", dae},
           {"l.obj", "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nf 1 2 3 4 5 6\n"},
           {"l.ply",
            "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\n"
            "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
            "0 0 0\n2 0 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n6 2 3 4 5 0 1\n"}}) {
    const Mesh mesh = read_triangles(directory.write(name, text), {});
    float area = 0;
    for (const auto& triangle : mesh.triangles) {
      const auto corner = [&](int i) { return vector_of(mesh.vertices[triangle[i]]); };
      area += length(cross(corner(1) - corner(0), corner(2) - corner(0))) / 2;
    }
    EXPECT_NEAR(area, 3, 1e-5) << name;
  }
}

TEST(MeshFile, AbsurdSizesAreRefusedWithTheFlagToTry) {
  const Scratch folder;
  EXPECT_THAT(error_of([&] { read_mesh(folder.write("big.obj", square(1200)), {}); }),
              HasSubstr("try --units mm"));
  EXPECT_THAT(error_of([&] { read_mesh(folder.write("small.obj", square(2)), {"mm"}); }),
              testing::EndsWith("try --units m"));
}

TEST(MeshFile, WhatIsNoMeshIsRefusedByName) {
  const Scratch folder;
  for (const char* name : {"a.stl", "a.obj", "a.dae", "a.ply", "a.step"}) {
    for (const char* contents : {"", "just some words, long enough to be taken for a header"}) {
      EXPECT_THAT(error_of([&] { read_mesh(folder.write(name, contents), {}); }), HasSubstr(name));
    }
  }
}

}  // namespace
}  // namespace grouser
