#include "base/error.hpp"
#include "commands.hpp"
#include "import/course_import.hpp"
#include "robot_import/robot_import.hpp"

namespace grouser {
namespace {

const std::string& only(const std::vector<std::string>& files) {
  if (files.size() != 1) throw InputError("give one file to import, not {}", files.size());
  return files[0];
}

class ImportRobotCommand final : public CliCommand {
 public:
  void declare(Flags& flags) override {
    flags.add_list("file", files_, "a URDF, SDF or xacro file", true);
    flags.add(request_.fields());
    for (const auto& [key, words, help] : request_.lists())
      flags.add_list("--" + key, *words, help, false);
  }

  int run(const Flags& flags) override {
    apply(flags.given(request_.fields()), request_.fields(), "");
    fmt::print("{}", run_robot_import(only(files_), request_));
    return 0;
  }

 private:
  std::vector<std::string> files_;
  RobotRequest request_;
};

class ImportCourseCommand final : public CliCommand {
 public:
  void declare(Flags& flags) override {
    flags.add_list("file", files_,
                   "a mesh (STL, OBJ, DAE, PLY), a cloud (PCD, PLY, OBJ) or a PNG height map",
                   true);
    flags.add(import_.fields());
  }

  int run(const Flags& flags) override {
    apply(flags.given(import_.fields()), import_.fields(), "");
    fmt::print("{}", import_.run(only(files_)));
    return 0;
  }

 private:
  std::vector<std::string> files_;
  CourseImport import_;
};

}  // namespace

std::unique_ptr<CliCommand> make_import_robot_command() {
  return std::make_unique<ImportRobotCommand>();
}

std::unique_ptr<CliCommand> make_import_course_command() {
  return std::make_unique<ImportCourseCommand>();
}

}  // namespace grouser
