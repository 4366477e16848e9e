#include "base/error.hpp"
#include "base/files.hpp"
#include "commands.hpp"
#include "io/described_policy.hpp"
#include "onnx/policy_model.hpp"

namespace grouser {
namespace {

class ExportCommand final : public CliCommand {
 public:
  void declare(Flags& flags) override {
    flags.add_list("policy", policies_, "a policy file, or default", true);
    flags.add(fields());
  }

  int run(const Flags& flags) override {
    apply(flags.given(fields()), fields(), "");
    if (policies_.size() > 1) throw InputError("an ONNX file holds one policy");
    const Policy policy = load_described_policy(policies_.front(), robot_);
    check_free(file_, overwrite_, std::array{policies_.front(), robot_});
    write_file(file_, policy_to_onnx(policy));
    fmt::print(stderr, "Wrote {}. It has none of the runtime's failsafes, and no reflex.\n", file_);
    return 0;
  }

 private:
  std::vector<Field> fields() {
    return {{.key = "onnx", .target = &file_, .help = "the file to write", .required = true},
            {"robot", &robot_, "whose default policy; a policy file knows its own robot"},
            {"overwrite", &overwrite_, "replace the file"}};
  }

  std::vector<std::string> policies_;
  std::string file_;
  std::string robot_;
  bool overwrite_ = false;
};

}  // namespace

std::unique_ptr<CliCommand> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace grouser
