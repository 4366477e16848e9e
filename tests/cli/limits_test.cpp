// Past a limit of size or nesting comes a refusal, within a cap on memory and on processor time.
#include "program.hpp"

namespace grouser {
namespace {

std::string repeated(std::string_view part, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += part;
  return text;
}

std::string many_keys() {
  std::string text = "{";
  for (int i = 0; i < 500'000; ++i) text += fmt::format("\"{}\":1,", i);
  return text + "\"last\":1}";
}

std::string collada(const std::string& library, const std::string& scene) {
  return fmt::format(
      R"(<?xml version="1.0"?><COLLADA version="1.4.1"><library_nodes>{}</library_nodes>)"
      R"(<library_visual_scenes><visual_scene id="s">{}</visual_scene></library_visual_scenes>)"
      R"(<scene><instance_visual_scene url="#s"/></scene></COLLADA>)",
      library, scene);
}

std::string doubling_nodes() {
  std::string nodes = R"(<node id="n0"/>)";
  for (int i = 0; i < 30; ++i) {
    nodes += fmt::format(
        R"(<node id="n{0}"><instance_node url="#n{1}"/><instance_node url="#n{1}"/></node>)", i + 1,
        i);
  }
  return collada(nodes, R"(<node><instance_node url="#n30"/></node>)");
}

#ifdef GROUSER_SANITIZED
const std::string capped;  // A sanitizer reserves more addresses than any cap allows.
#else
const std::string capped = "prlimit --as=1000000000 --cpu=5";
#endif

struct Excess {
  std::string words;  ///< With {} for the file.
  std::string file;
  std::string contents;
  std::string complaint;
  std::uintmax_t size = 0;  ///< To which the file is stretched, with no disk used.
};

void expect_refusals(const std::vector<Excess>& cases) {
  for (const auto& [words, file, contents, complaint, size] : cases) {
    const Scratch folder;
    const std::string path = folder.write(file, contents);
    if (size > 0) std::filesystem::resize_file(path, size);
    const Exit exit = Program(folder, replaced(words, "{}", file), "", capped).wait();
    EXPECT_EQ(exit.status, 2) << words << " " << complaint;
    EXPECT_THAT(exit.err, AllOf(HasSubstr(file), HasSubstr(complaint))) << words;
  }
}

TEST(Limits, AFileThatIsTooLargeIsNotRead) {
  const auto larger = [](const char* words, const char* file, std::uintmax_t limit) {
    return Excess{words, file, "", fmt::format("limit of {} MiB", limit), limit * mebibyte + 1};
  };
  expect_refusals(
      {larger("eval fixed --robot {}", "robot.toml", 1),
       larger("train --settings {}", "settings.toml", 1), larger("eval {}", "policy.json", 32),
       larger("export {} --onnx out.onnx", "policy.json", 32),
       larger("eval fixed --reflex {}", "reflex.json", 64),
       larger("eval fixed --course {}", "course.csv", 256),
       larger("train --course {}", "course.csv", 256), larger("reflex train {}", "log.csv", 1024),
       larger("drive --robot nubot --replay {}", "record.csv", 4096),
       larger("import course {} --out out.csv", "mesh.stl", 512),
       larger("import course {} --out out.csv", "cloud.pcd", 1024),
       larger("import robot {} --out out.toml", "robot.urdf", 16)});
}

TEST(Limits, NestingIsBounded) {
  const std::string nested = repeated("[", 400'000);
  const std::string nodes = repeated("<node>", 200'000) + repeated("</node>", 200'000);
  const std::string import = "import course {} --out out.csv";
  expect_refusals(
      {{"eval fixed --robot {}", "robot.toml", repeated("a.", 400'000) + "a = 1", "5000 dots"},
       {"eval fixed --robot {}", "robot.toml", "a = " + nested, "nested"},
       {"eval fixed --robot {}", "robot.toml", "[" + repeated("a", 400'000) + "]\nb = 1",
        "500 bytes"},
       {"eval {}", "policy.json", nested, "deeper than 16"},
       {"export {} --onnx out.onnx", "policy.json", nested, "deeper than 16"},
       {"eval fixed --reflex {}", "reflex.json", nested, "deeper than 16"},
       {"import robot {} --out out.toml", "robot.urdf", "<robot>" + nodes + "</robot>",
        "limit of 100 levels"},
       {import, "deep.dae", collada("", nodes), "nested too deeply"},
       {import, "loop.dae",
        collada(R"(<node id="a"><instance_node url="#a"/></node>)",
                R"(<node><instance_node url="#a"/></node>)"),
        "holds itself"},
       {import, "doubling.dae", doubling_nodes(), "limit of 2000000 elements"}});
}

TEST(Limits, CountsAreBounded) {
  const std::string import = "import course {} --out out.csv";
  const std::string cloud = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS ";
  expect_refusals(
      {{"eval {}", "policy.json", many_keys(), "1000 keys"},
       {"export {} --onnx out.onnx", "policy.json", many_keys(), "1000 keys"},
       {"eval {}", "policy.json", "[" + repeated("{},", 500'000) + "{}]", "not a Grouser policy"},
       {"eval fixed --course {}", "course.csv", repeated(",", 2'000'000), "limit of 1 MiB"},
       {"eval fixed --course {}", "course.csv", repeated("a title\n", 2'000'000),
        "first 1000 lines"},
       {"reflex eval {}", "log.csv", "t,pitch\n" + repeated("0,0\n", 10'000'001),
        "10 million rows"},
       {import, "cloud.pcd", cloud + "400000000\nDATA ascii\n", "limit of 2048 MiB"},
       {import, "cloud.pcd", cloud + "100000000\nDATA binary\n", "ends before"},
       {import, "cloud.pcd",
        cloud + "100000000\nDATA binary_compressed\n" + std::string("\1\0\0\0\0\x8c\x86\x47?", 9),
        "damaged"},
       {import, "cloud.ply",
        "ply\nformat ascii 1.0\nelement vertex 4000000000\nproperty float x\nproperty float y\n"
        "property float z\nend_header\n",
        "ends before"}});
}

TEST(Limits, NoLineHoldsUpADrive) {
  const std::string lines = R"({"t": 0, "other": [)" + repeated("{},", 300'000) + "{}]}\n" +
                            repeated("[", 900'000) + "\n" + repeated("x", 50'000'000) + "\n";
  const Scratch folder;
  const Exit exit =
      Program(folder, "drive --robot nubot --stdio --record none", lines, capped).wait();
  EXPECT_EQ(exit.status, 0);
  EXPECT_THAT(exit.out, AllOf(HasSubstr("no_operator"), HasSubstr("nested deeper"),
                              HasSubstr("longer than 1 MiB")));
}

}  // namespace
}  // namespace grouser
