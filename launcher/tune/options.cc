#include "launcher/tune/options.h"

#include <getopt.h>

#include <algorithm>

#include "runtime/error.h"
#include "runtime/param/value.h"
#include "runtime/words.h"

namespace halyard::tune {
namespace {

/// Read as a parameter's value is.
std::int64_t number_in(const char* text, const char* name, Parameter::Type type, std::int64_t min, std::int64_t max) {
  const Parameter::Description option{name, "", type, {}, min, max, {}, 1, Scope::startup, {}, nullptr};
  return parse_value(option, text, {Source::command_line}).number;
}

/// In the catalogue's order. "all" names every one.
std::vector<tuned::Collective> collectives_in(std::string_view list) {
  std::vector<std::string_view> unknown = split(list, ",");
  const bool wants_all = std::erase(unknown, "all") != 0;
  std::vector<tuned::Collective> chosen;
  std::vector<std::string> known;
  for (const tuned::CollectiveEntry& collective : tuned::collectives()) {
    if (collective.algorithms.empty()) continue;
    known.emplace_back(collective.name);
    if (std::erase(unknown, collective.name) != 0 || wants_all) chosen.push_back(collective.id);
  }
  if (unknown.empty()) return chosen;
  throw Error("{} is no collective with a choice of algorithms", quote(unknown.front()))
      .note("allowed: {}", join(known));
}

}  // namespace

const char* const usage = R"(Usage: mpirun [PLACEMENT] halyard_tune [OPTION]...
Times the collectives' algorithms on these ranks, and writes rules for the calls in which one beats the default.

  -o, --output FILE       the rules file to write (halyard-rules.json)
  -u, --update            keep the rules that FILE has for other collectives and communicators
  -t, --seconds N         the time to spend, at most (60)
  -c, --collectives LIST  such as bcast,allreduce (all)
  -m, --max-size SIZE     the largest buffer to try (4m)
  -h, --help              this text
)";

Options read_options(int argc, char** argv) {
  constexpr option known[] = {{"output", required_argument, nullptr, 'o'},
                              {"update", no_argument, nullptr, 'u'},
                              {"seconds", required_argument, nullptr, 't'},
                              {"collectives", required_argument, nullptr, 'c'},
                              {"max-size", required_argument, nullptr, 'm'},
                              {"help", no_argument, nullptr, 'h'},
                              {}};
  Options options{.collectives = collectives_in("all")};
  while (optind < argc) {
    const char* const typed = argv[optind];
    switch (getopt_long(argc, argv, "+:o:ut:c:m:h", known, nullptr)) {
      case 'o':
        options.output = optarg;
        break;
      case 'u':
        options.updates = true;
        break;
      case 't':
        options.seconds = number_in(optarg, "--seconds", Parameter::Type::integer, 1, 1'000'000);
        break;
      case 'c':
        options.collectives = collectives_in(optarg);
        break;
      case 'm':
        options.max_size = number_in(optarg, "--max-size", Parameter::Type::size, sizeof(double), 1 * GiB);
        break;
      case 'h':
        options.wants_help = true;
        break;
      case ':':
        throw Error("{} needs a value", typed);
      default:
        throw Error("unknown option {}", quote(typed)).note("halyard_tune --help lists the options");
    }
  }
  return options;
}

}  // namespace halyard::tune
