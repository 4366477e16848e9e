// Xacro expansion, with a mock program, and the protection of input files.
#include "cli/program.hpp"
#include "fixtures.hpp"

namespace grouser {
namespace {

/// The PATH of each run has only the directory `bin`.
class ImportInputs : public testing::Test {
 protected:
  ImportInputs() {
    std::filesystem::create_directory(directory_ / "bin");
    write_file(directory_ / "expanded.urdf", read_base_urdf());
    write_file(directory_ / "r.xacro", "<robot>\n<xacro:include filename='body.xacro'/></robot>");
  }

  /// The mock logs its arguments. It answers --deps, and otherwise runs the shell code `body`.
  void install_mock_xacro(const std::string& body = "/bin/cat expanded.urdf") const {
    const std::string script = R"(#!/bin/sh
printf '[%s]' "$@" >> arguments.log
if [ "$1" = --deps ]; then echo "$PWD/my parts/a.xacro $PWD/body.xacro"; exit; fi
)";
    std::filesystem::permissions(directory_.write("bin/xacro", script + body),
                                 std::filesystem::perms::owner_all);
  }

  [[nodiscard]] Exit run_import(const std::string& arguments) const {
    return Program(directory_, "import robot " + arguments, "", "env PATH=" + directory_ / "bin")
        .wait();
  }

  void expect_input_is_kept(const std::string& description, const std::string& input) const {
    const std::string contents = directory_.read(input);
    for (const char* flag : {"--out", "--out r.toml --picture", "--out r.toml --ros2"}) {
      const Exit exit = run_import(fmt::format("{} --overwrite {} {}", description, flag, input));
      EXPECT_EQ(exit.status, 2) << flag << " " << input;
      EXPECT_THAT(exit.err, HasSubstr(input + " is also an input"));
      EXPECT_EQ(directory_.read(input), contents);
      EXPECT_FALSE(is_present(directory_ / "r.toml"));
    }
  }

  Scratch directory_;
};

TEST_F(ImportInputs, XacroReceivesPathAndArgumentsWithoutShell) {
  install_mock_xacro();
  const std::string name = "a;b$(c)'.xacro";
  std::filesystem::rename(directory_ / "r.xacro", directory_ / name);
  const Exit exit =
      run_import(name + " --out r.toml --json --xacro-arg arm=$HOME --xacro-arg lidar:=true");
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(exit.json()["mass_kg"], 24);
  EXPECT_THAT(directory_.read("arguments.log"),
              HasSubstr("/" + name + "][arm:=$HOME][lidar:=true][--deps]"));
}

TEST_F(ImportInputs, XacroIsNotRunForPlainUrdf) {
  install_mock_xacro();
  EXPECT_EQ(run_import("expanded.urdf --out r.toml").status, 0);
  EXPECT_FALSE(is_present(directory_ / "arguments.log"));
}

TEST_F(ImportInputs, XacroFailuresNameTheirCause) {
  const auto get_error = [&](const std::string& arguments = "r.xacro") {
    const Exit exit = run_import(arguments + " --out r.toml");
    EXPECT_EQ(exit.status, 2);
    return exit.err;
  };
  EXPECT_THAT(get_error(), HasSubstr("r.xacro:2: this is xacro, and xacro is not on the PATH"));
  write_file(directory_ / "r.urdf", replaced(read_base_urdf(), "\"20\"", "\"${mass}\""));
  EXPECT_THAT(get_error("r.urdf"), HasSubstr("r.urdf:1: this is xacro"));
  EXPECT_THAT(get_error("expanded.urdf --xacro-arg a=1"), HasSubstr("not on the PATH"));
  install_mock_xacro(
      "/bin/cat expanded.urdf; echo 'Undefined substitution argument arm' >&2; exit 2");
  EXPECT_THAT(get_error(), HasSubstr("xacro failed: Undefined substitution argument arm"));
  install_mock_xacro("echo '<robot>'");
  EXPECT_THAT(get_error(), HasSubstr("r.xacro (expanded by xacro):1: not well-formed XML"));
  install_mock_xacro("exec /usr/bin/yes");
  EXPECT_THAT(get_error(), HasSubstr("limit of 16 MiB"));
}

TEST_F(ImportInputs, XacroInUnusedContentNeedsNoExpansion) {
  const std::string plugin =
      "<gazebo><plugin><parameters>$(find mine)/a.yaml</parameters><xacro:if/></plugin></gazebo>";
  write_file(directory_ / "r.urdf", append_elements(read_base_urdf(), plugin));
  EXPECT_EQ(run_import("r.urdf --out r.toml").status, 0);
  install_mock_xacro("exit 2");
  EXPECT_EQ(run_import("r.urdf --out r.toml").status, 0);
}

TEST_F(ImportInputs, NoOutputReplacesFileThatXacroIncluded) {
  install_mock_xacro();
  std::filesystem::create_directory(directory_ / "my parts");
  write_file(directory_ / "my parts/a.xacro", "<robot/>");
  std::filesystem::create_symlink("my parts/a.xacro", directory_ / "alias");
  write_file(directory_ / "body.xacro", "<robot/>");
  for (const char* input : {"r.xacro", "body.xacro", "alias"})
    expect_input_is_kept("r.xacro", input);
}

TEST_F(ImportInputs, NoOutputReplacesIncludeOrMesh) {
  std::filesystem::create_directory(directory_ / "mine");
  write_file(directory_ / "world.sdf",
             "<sdf version='1.9'><world><include><uri>model://mine</uri></include></world></sdf>");
  write_file(directory_ / "mine/model.config", "<model><sdf version='1.8'>robot.sdf</sdf></model>");
  const std::string shapes =
      "<collision><geometry><mesh><uri>hull.obj</uri></mesh></geometry></collision>"
      "<visual><geometry><mesh><uri>paint.glb</uri></mesh></geometry></visual></link>";
  write_file(directory_ / "mine/robot.sdf", replaced(read_base_sdf(), "</link>", shapes));
  write_file(directory_ / "mine/hull.obj", "v 0 0 0\nv 0.1 0 0\nv 0 0 0.1\nf 1 2 3\n");
  write_file(directory_ / "mine/paint.glb", "glTF");
  for (const char* input :
       {"world.sdf", "mine/model.config", "mine/robot.sdf", "mine/hull.obj", "mine/paint.glb"})
    expect_input_is_kept("world.sdf", input);
  EXPECT_EQ(run_import("world.sdf --out r.toml").status, 0);
}

}  // namespace
}  // namespace grouser
