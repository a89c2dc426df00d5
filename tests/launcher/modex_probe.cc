// A rank that uses the modex as the MPI library does, and goes wrong on request:
//   modex_probe [MISTAKE RANK [CODE]]
// With no arguments it checks every rank's data and prints what it knows of the job. Otherwise RANK makes the mistake
// and the others wait for ever. If MISTAKE is "outlast", the others finish, and RANK then reads all their data.
// PROBE_RUN changes the data, and PROBE_WARNING is a topic to warn of.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/modex/modex.h"

namespace halyard {
namespace {

/// Of a different length on each rank, with zeros in it.
std::vector<std::byte> card_of(std::uint32_t rank) {
  const char* run = std::getenv("PROBE_RUN");
  std::vector<std::byte> card(40 + rank + (run != nullptr ? std::stoi(run) : 0));
  for (std::size_t i = 0; i < card.size(); ++i) card[i] = static_cast<std::byte>(i * rank);
  return card;
}

void check_cards(Modex& modex, bool all) {
  const JobInfo& job = modex.job();
  for (std::uint32_t rank = 0; rank < static_cast<std::uint32_t>(job.size); ++rank) {
    if (!all && rank != 0 && rank != job.self.rank) continue;
    if (modex.get({job.self.job, rank}, "card") != card_of(rank)) throw Error("rank {}'s card is wrong", rank);
  }
  if (modex.get({job.self.job, 0}, "absent")) throw Error("a key that nobody put was found");
  std::printf("rank %u of %d, program %d, %zu local, universe %d, job %u\n", job.self.rank, job.size, job.app_number,
              job.local_ranks.size(), job.universe_size, job.self.job);
}

int run(const std::vector<std::string>& arguments) {
  const char* rank = std::getenv("PMIX_RANK");
  const bool is_culprit = arguments.size() >= 2 && arguments[1] == (rank != nullptr ? rank : "0");
  const std::string mistake = is_culprit ? arguments[0] : "";
  const int code = arguments.size() >= 3 ? std::stoi(arguments[2]) : 0;

  if (mistake == "exit-before-connecting") return code;
  const std::unique_ptr<Modex> modex = Modex::connect();
  if (mistake == "signal-before-exchange") std::raise(code);
  modex->put("card", card_of(modex->job().self.rank));
  modex->exchange();
  if (mistake == "signal") std::raise(code);
  if (mistake == "exit") std::_Exit(code);
  if (mistake == "abort" || (!arguments.empty() && arguments[0] == "all-abort")) {
    std::printf("unflushed");
    modex->abort(code, "the probe gives up");
  }
  if (!arguments.empty() && !is_culprit && arguments[0] != "outlast") ::pause();
  if (mistake == "outlast") std::getchar();
  if (const char* topic = std::getenv("PROBE_WARNING")) modex->warn(topic, format("beware of {}", topic));
  check_cards(*modex, is_culprit || modex->job().self.rank == 0);
  modex->finish();
  return code;
}

}  // namespace
}  // namespace halyard

int main(int count, char** words) {
  try {
    return halyard::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "modex_probe: %s\n", error.what());
    return 70;
  }
}
