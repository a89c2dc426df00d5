// mpicc, and under its other names the C++ wrapper: runs the compiler with Halyard's flags added, or prints them.

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <optional>

#include "launcher/command.h"
#include "launcher/installation.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

struct Language {
  const char* name;
  const char* compiler_variable;
  const char* flags_variable;
  const char* Configured::*compiler;
};
constexpr Language c{"C", "OMPI_CC", "OMPI_CFLAGS", &Configured::c_compiler};
constexpr Language cxx{"C++", "OMPI_CXX", "OMPI_CXXFLAGS", &Configured::cxx_compiler};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Words from_environment(const char* variable, const Words& otherwise) {
  const char* value = std::getenv(variable);
  if (value == nullptr) return otherwise;
  if (std::optional<Words> words = split_quoted(value)) return *words;
  throw Error("{} has a quotation that is never closed: {}", variable, value);
}

/// A compiler cache, or options, that served Halyard's own build are not imposed on its users.
std::string plain_compiler(const Language& language) {
  for (const std::string_view word : split(configured.*language.compiler, blanks)) {
    if (!is_one_of(file_name(word), {"", "ccache", "sccache", "distcc"})) return std::string(word);
  }
  throw Error("Halyard was configured with no {} compiler", language.name).note("set {}", language.compiler_variable);
}

/// The parts of a compiler's command line that the wrapper supplies.
struct Toolchain {
  explicit Toolchain(const Language& language) {
    const Installation installation = Installation::find();
    compiler = from_environment(language.compiler_variable, {});
    if (compiler.empty()) compiler = {plain_compiler(language)};
    compile_flags = from_environment("OMPI_CPPFLAGS", {"-I" + installation.include}) +
                    from_environment(language.flags_variable, {});
    link_flags = from_environment("OMPI_LDFLAGS", {"-L" + installation.lib, "-Wl,-rpath," + installation.lib}) +
                 from_environment("OMPI_LIBS", {"-lmpi_abi"});
  }

  /// Halyard's folders come first, so that another MPI's header or library in one of the user's is passed over.
  Words command(const Words& arguments, bool links) const {
    if (!links) return compiler + compile_flags + arguments;
    Words folders;
    Words rest;
    for (const std::string& flag : link_flags) {
      const bool is_folder = (flag.starts_with("-L") && flag.size() > 2) || flag.starts_with("-Wl,-rpath,");
      (is_folder ? folders : rest).push_back(flag);
    }
    return compiler + compile_flags + folders + arguments + rest;
  }

  Words compiler;
  Words compile_flags;
  Words link_flags;
};

bool will_link(const Words& arguments) {
  const auto stops_early = [](const std::string& word) {
    return is_one_of(word, {"-c", "-E", "-S", "-M", "-MM", "-fsyntax-only"});
  };
  // With a library to link, `mpicc -v` would complain of a missing main().
  const auto is_input = [](const std::string& word) {
    return !word.starts_with('-') || word == "-" || word.starts_with("-l") || word.starts_with("-Wl,");
  };
  return std::none_of(arguments.begin(), arguments.end(), stops_early) &&
         std::any_of(arguments.begin(), arguments.end(), is_input);
}

Words values_of(std::string_view option, const Words& flags) {
  Words values;
  for (const std::string& flag : flags) {
    if (flag.starts_with(option)) values.push_back(flag.substr(option.size()));
  }
  return values;
}

/// Removes `-showme:TOPIC` or one of its kin from `arguments` and returns the topic, which may be empty.
std::optional<std::string> take_query(Words& arguments) {
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const std::size_t colon = std::min(word->find(':'), word->size());
    if (!is_one_of(std::string_view(*word).substr(0, colon), {"-show", "--show", "-showme", "--showme"})) continue;
    std::string topic = word->substr(std::min(colon + 1, word->size()));
    arguments.erase(word);
    return topic;
  }
  return std::nullopt;
}

Words answer(std::string_view topic, const Toolchain& tools, const Words& arguments) {
  if (topic.empty()) return tools.command(arguments, arguments.empty() || will_link(arguments));
  if (topic == "command") return tools.compiler;
  if (topic == "compile") return tools.compile_flags;
  if (topic == "link") return tools.link_flags;
  if (topic == "incdirs") return values_of("-I", tools.compile_flags);
  if (topic == "libdirs") return values_of("-L", tools.link_flags);
  if (topic == "libs") return values_of("-l", tools.link_flags);
  throw Error("unknown query --showme:{}", topic)
      .note("the queries are command, compile, link, incdirs, libdirs, libs and version");
}

/// The compiler may lead back here by any route, such as a link, a script or a cache, so it is given a mark to carry.
void refuse_circle(const Language& language, const Toolchain& tools) {
  const std::string variable = format("HALYARD_RUNNING_{}", language.compiler_variable);
  const std::string compiler = quote_command(tools.compiler);
  if (const char* running = std::getenv(variable.c_str()); running != nullptr && running == compiler) {
    throw Error("the compiler '{}' runs this wrapper again", compiler)
        .note("set {} to a real compiler", language.compiler_variable);
  }
  ::setenv(variable.c_str(), compiler.c_str(), 1);
}

void run(const std::string& name, Words arguments) {
  const bool is_cxx = name.find("cxx") != name.npos || name.find("++") != name.npos || name.find("CC") != name.npos;
  const Language& language = is_cxx ? cxx : c;
  const Toolchain tools(language);
  if (const std::optional<std::string> topic = take_query(arguments)) {
    const std::string line = *topic == "version"
                                 ? format("{}: Halyard {} (Language: {})", name, configured.version, language.name)
                                 : quote_command(answer(*topic, tools, arguments));
    if (std::puts(line.c_str()) < 0 || std::fflush(stdout) != 0) throw system_error("write to standard output");
    return;
  }
  refuse_circle(language, tools);
  const Words command = tools.command(arguments, will_link(arguments));
  ::execvp(command[0].c_str(), exec_array(command).data());
  throw system_error(format("run the compiler '{}'", command[0]))
      .note("install it, or name another in {}", language.compiler_variable);
}

}  // namespace
}  // namespace halyard::launcher

int main(int count, char** words) {
  try {
    halyard::launcher::run(program_invocation_short_name, {words + 1, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return 1;
  }
}
