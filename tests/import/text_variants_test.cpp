// Sound files as different programs and people save them, and files that really are invalid.
#include <ranges>

#include "base/text.hpp"
#include "import_fixture.hpp"

namespace grouser {
namespace {

std::string format_obj(const Points& corners, bool with_faces = true) {
  std::string text = "o part\n";
  for (const Position& corner : corners)
    text += fmt::format("v {} {} {}\n", corner.x, corner.y, corner.z);
  for (std::size_t i = 1; with_faces && i < corners.size(); i += 3)
    text += fmt::format("f {} {} {}\n", i, i + 1, i + 2);
  return text;
}

std::string format_text_stl(const Points& corners) {
  std::string text = "solid part\n";
  for (const auto triangle : corners | std::views::chunk(3)) {
    text += "facet normal 0 0 1\nouter loop\n";
    for (const Position& corner : triangle)
      text += fmt::format("vertex {} {} {}\n", corner.x, corner.y, corner.z);
    text += "endloop\nendfacet\n";
  }
  return text + "endsolid part\n";
}

/// Changes the separators, line ends, letter case, indentation and blank lines at random.
std::string reformat_text(const std::string& text, Random& random) {
  const char* line_end = std::array{"\n", "\r\n", "\r", " \r\n\r\n", "\n \t"}[random.below(5)];
  const char* separator = std::array{" ", "\t", "   "}[random.below(3)];
  const bool use_upper_case = random.chance(0.5);
  std::string result = random.chance(0.5) ? "\xEF\xBB\xBF" : "";
  if (random.chance(0.5)) result += line_end;
  for (const char letter : lower_case(text)) {
    if (letter == '\n' || letter == ' ') {
      result += letter == '\n' ? line_end : separator;
    } else if (letter != '\r') {
      result += use_upper_case ? static_cast<char>(std::toupper(letter)) : letter;
    }
  }
  if (random.chance(0.5)) result.erase(result.find_last_not_of(" \t\r\n") + 1);
  return result;
}

Mesh read_bytes(const std::string& name, const std::string& bytes) {
  const Scratch directory;
  return read_point_file(directory.write(name, bytes), {}).mesh;
}

void expect_same_mesh(const std::string& name, const std::string& clean,
                      const std::vector<std::string>& variants) {
  const Mesh expected = read_bytes(name, clean);
  for (const std::string& variant : variants) {
    SCOPED_TRACE(variant.substr(0, 300));
    const Mesh actual = read_bytes(name, variant);
    EXPECT_EQ(actual.vertices, expected.vertices);
    EXPECT_EQ(actual.triangles, expected.triangles);
  }
}

RC_GTEST_PROP(TextVariants, ReformattedFileGivesSameMesh, (std::uint64_t seed)) {
  Random random(seed);
  Points corners;
  add_box(corners, {-1, -0.5, 1e-7}, {random.uniform(0, 3), 0.5, 0.2});
  for (const auto& [format, parse, text] : {std::tuple{"obj", &parse_obj, format_obj(corners)},
                                            {"stl", &parse_stl, format_text_stl(corners)},
                                            {"ply", &parse_ply, ply_of(corners, "ascii", true)},
                                            {"pcd", &parse_pcd, pcd_of(corners, "ascii")}}) {
    const Mesh mesh = parse(reformat_text(text, random), format).mesh;
    RC_ASSERT(mesh.vertices.size() == corners.size());
    RC_ASSERT(mesh.triangles.size() == (parse == &parse_pcd ? 0 : corners.size() / 3));
    for (std::size_t i = 0; i < corners.size(); ++i)
      RC_ASSERT(length(vector_of(mesh.vertices[i]).as<double>() - corners[i]) < 1e-6);
  }
}

RC_GTEST_PROP(TextVariants, CorruptFileIsRejectedOrHasValidTriangles, (std::uint64_t seed)) {
  Random random(seed);
  Points corners;
  add_box(corners, {0, 0, 0}, {1, 1, 0.2});
  for (auto [parse, bytes] : {std::pair{&parse_obj, format_obj(corners) + "f 1 2 9 14 20 27 33\n"},
                              {&parse_stl, format_text_stl(corners)},
                              {&parse_stl, stl_of(corners)}}) {
    constexpr std::string_view replacements = "019-e/\\# \n\xFF";
    for (int i = 0; i < 3; ++i)
      bytes[random.below(bytes.size())] = replacements[random.below(replacements.size())];
    Mesh mesh;
    error_of([&] { mesh = parse(bytes, "file").mesh; });
    for (const auto& triangle : mesh.triangles) {
      for (const std::uint32_t index : triangle)
        RC_ASSERT(
            std::ranges::all_of(mesh.vertices.at(index), [](float x) { return std::isfinite(x); }));
    }
  }
}

TEST(ObjFile, IgnoresEverythingButPositionsAndFaces) {
  const std::string vertices = "v 0 0 0\nv 1 0 0.5\nv 0 1 0\n";
  expect_same_mesh(
      "a.obj", vertices + "f 1 2 3\n",
      {"Field survey, lane 2\nmtllib absent.mtl\no empty\ng\nusemtl a\n" + vertices + "f 1 2 3",
       "v 0 0 0 1 1 1 1\nv +1. 0 .5 # 2 3\nv 0 1e0 0#c\nf 1 2 3 # 4\n",
       "v 0 0 0\nv 1,0 0 0,5\nv 0 1 0\nf -3 -2 -1\n",
       vertices + "v nan nan nan\nvt 0 0\nvn 0 0 1\nf\nl 1 2\nf 1/1/1 \\\r\n2//1\\\n3/1\n",
       "f 1 2 3\n" + vertices + std::string(3, '\0')});
}

TEST(ObjFile, WithoutFacesIsCloudAndKeepsMapCoordinates) {
  const std::string text = format_obj(stair_cloud(20'000, {513748, 5403161, 290}), false);
  const Course course = import("a.obj", text, line("513748,5403161", "513751,5403161")).course;
  EXPECT_LT(error_from_stairs(course, 0.04), 0.012);
}

TEST(StlFile, AcceptsEmptySolidsInvalidNormalsAndPadding) {
  const Points corners = stair_mesh();
  const std::string text = format_text_stl(corners);
  const std::string binary = stl_of(corners);
  expect_same_mesh("a.stl", binary,
                   {text, "solid empty\nendsolid empty\n" + text + "solid\nendsolid\n",
                    "Vertex list of lane 2\n" + replaced(text, "part", "vertex Stufenh\xC3\xB6he"),
                    replaced(text, "0 0 1", "-1.#IND -1.#IND -1.#IND"),
                    replaced(replaced(text, "endsolid", "end solid"), "endloop", "end loop"),
                    "solid" + binary.substr(5), binary + "\r\n", binary + std::string(500, '\0')});
}

TEST(PlyFile, IgnoresUnusedInvalidVertexAndEmptyElement) {
  const std::string clean = ply_of(stair_mesh(), "ascii", true);
  const std::string extra_vertex = replaced(replaced(clean, "vertex 216", "vertex 217"),
                                            "3 0 1 2\r", "9 nan nan nan\n3 0 1 2\r");
  expect_same_mesh(
      "a.ply", clean,
      {extra_vertex, replaced(clean, "end_header", "element edge 0\nproperty int a\nend_header")});
}

TEST(TextVariants, ErrorNamesItsCause) {
  const Points corners = stair_mesh();
  const std::string stl = format_text_stl(corners);
  const std::string ply = ply_of(corners, "ascii", true);
  const std::string triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  for (const auto& [name, bytes, message] : std::vector<std::array<std::string, 3>>{
           {"a.obj", "v 0 0 0\r\nv 1 0\r\n", "a.obj:2: a vertex has fewer than 3 coordinates"},
           {"a.obj", "v 0 0 0\rv 1 0 x\r", "a.obj:2: \"x\" is not a number"},
           {"a.obj", triangle + "v,1,1,1\nf 1 2 3", "a.obj:4: \"v,1,1,1\" is not a statement"},
           {"a.obj", triangle + "f 0 1 2", "a.obj:4: \"0\" is not a vertex index"},
           {"a.obj", triangle + "f 1 2 4", "face 1 of 1 has a vertex index beyond the 3 vertices"},
           {"a.obj", triangle + "v nan 0 0\nf 1 2 4", "not a finite number"},
           {"a.obj", triangle + "surf 0 1 0 1 1 2 3", "free-form surfaces"},
           {"a.obj",
            std::string("\xFF\xFEv\0 \0"
                        "1\0",
                        8),
            "UTF-8"},
           {"a.stl", stl.substr(0, stl.rfind("facet normal")), "ends without endsolid"},
           {"a.stl", replaced(stl, "vertex", "vertx"), "a.stl:7: a facet has 2 vertices"},
           {"a.stl", stl_of(corners) + stl_of(corners), "is too long: its header declares 72"},
           {"a.stl", "solid a\nendsolid a\n", "has no faces"},
           {"a.stl", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
           {"a.ply", replaced(ply, "face 72", "face 71"), "more records than its header declares"},
           {"a.ply", replaced(ply, "element face", "element\u00A0face"), "the malformed line"},
           {"a.ply", replaced(ply, "ascii", "binary"), "unknown format binary"},
           {"a.ply", replaced(ply, "element face", "element tristrips"), "tristrips"},
           {"a.pcd", pcd_of(corners, "ascii") + "1 1 0 0 0 1\n", "more records than its header"},
           {"a.pcd", pcd_of({}, "binary_compressed"), "has no points"}}) {
    EXPECT_THAT(error_of([&] { read_bytes(name, bytes); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace grouser
