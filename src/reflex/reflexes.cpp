#include "reflex/reflexes.hpp"

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "reflex/reflex_file.hpp"

namespace grouser {

std::unique_ptr<Reflex> make_reflex(const std::string& file_default_or_none, const Robot& robot) {
  const std::string& name = file_default_or_none;
  if (name == "none") return nullptr;
  if (name != "default") {
    if (!is_present(name))
      throw InputError("reflex {} is neither a file nor default or none", name);
    return parse_reflex(read_file(name, 64 * mebibyte), name, robot);
  }
  for (const EmbeddedFile& file : built_in_reflexes()) {
    if (file.name == robot.name) return parse_reflex(file.text, "the default reflex", robot);
  }
  throw InputError(
      "no reflex is shipped for the robot {}; make one with `grouser reflex train --robot`, "
      "or go without by `--reflex none`",
      robot.name);
}

}  // namespace grouser
