#include "mpi/coll/tuned/forcing.h"

#include <algorithm>
#include <optional>

#include "runtime/text.h"
#include "runtime/words.h"

namespace halyard::mpi::coll::tuned {
namespace {

enum class Number : int {};

constexpr int tuner_level = 5;

bool is_knomial(const Algorithm& algorithm) { return algorithm.name == "knomial"; }

/// One collective's parameters. A setting has one only if some algorithm takes it.
class Forcing {
 public:
  void declare(const CollectiveEntry& collective) {
    collective_ = &collective;
    if (collective.algorithms.empty()) return;
    declare_algorithm();
    declare_setting(segment_, "segmentsize", "Bytes in a segment (0: the whole message)", std::size_t{0},
                    std::size_t{0}, [](const Algorithm& it) { return it.takes.segment; });
    declare_setting(chains_, "chain_fanout", "Number of chains", 4, 1,
                    [](const Algorithm& it) { return it.takes.fanout && !is_knomial(it); });
    declare_setting(radix_, collective.id == Collective::bcast ? "knomial_radix" : "tree_fanout", "Radix of the tree",
                    4, 2, is_knomial);
    declare_setting(requests_, "max_requests", "Most sends under way at once (0: the algorithm's own limit)", 0, 0,
                    [](const Algorithm& it) { return it.takes.requests; });
  }

  const std::optional<Param<Number>>& algorithm() const { return algorithm_; }

  Method with_settings(int algorithm) const {
    const auto& fanout = is_knomial(*collective_->find(algorithm)) ? radix_ : chains_;
    return {algorithm, fanout ? fanout->get() : 0, segment_ ? static_cast<std::int64_t>(segment_->get()) : 0,
            requests_ ? requests_->get() : 0};
  }

 private:
  void declare_algorithm() {
    std::vector<ParamDeclaration<Number>::Choice> choices{{"ignore", Number{0}}};
    for (const auto name : {&Algorithm::name, &Algorithm::other_name}) {
      for (const Algorithm& it : collective_->algorithms) {
        if (!(it.*name).empty()) choices.push_back({it.*name, Number{it.number.number}});
      }
    }
    algorithm_.emplace(ParamDeclaration<Number>{
        .name = forcing_name(*collective_),
        .help = format("The algorithm for every {} that it can serve; ignore leaves the choice to the rules file, and "
                       "then to Halyard",
                       collective_->name),
        .choices = choices,
        .level = tuner_level,
        .scope = Scope::same_on_all_ranks,
    });
  }

  template <class T>
  void declare_setting(std::optional<Param<T>>& parameter, std::string_view suffix, std::string_view help,
                       T default_value, T least, bool (*is_taken_by)(const Algorithm&)) {
    std::vector<std::string> takers;
    for (const Algorithm& it : collective_->algorithms) {
      if (is_taken_by(it)) takers.emplace_back(it.name);
    }
    if (takers.empty()) return;
    parameter.emplace(ParamDeclaration<T>{
        .name = format("{}_{}", forcing_name(*collective_), suffix),
        .help = format("{}, where {} is forced to use {}", help, collective_->name, join(takers)),
        .default_value = default_value,
        .range = {.min = least},
        .level = tuner_level,
        .scope = Scope::same_on_all_ranks,
    });
  }

  const CollectiveEntry* collective_ = nullptr;
  std::optional<Param<Number>> algorithm_;
  std::optional<Param<std::size_t>> segment_;
  std::optional<Param<int>> chains_;
  std::optional<Param<int>> radix_;
  std::optional<Param<int>> requests_;
};

const struct Forcings : std::array<Forcing, collective_count> {
  Forcings() {
    for (const CollectiveEntry& collective : collectives())
      (*this)[static_cast<std::size_t>(collective.id)].declare(collective);
  }
  const Forcing& of(Collective collective) const { return (*this)[static_cast<std::size_t>(collective)]; }
} forcings;

}  // namespace

std::string forcing_name(const CollectiveEntry& collective) {
  return format("coll_tuned_{}_algorithm", collective.name);
}

int forced_algorithm(Collective collective) {
  const auto& parameter = forcings.of(collective).algorithm();
  return parameter ? static_cast<int>(parameter->get()) : 0;
}

Method with_forced_settings(Collective collective, int algorithm) {
  return forcings.of(collective).with_settings(algorithm);
}

std::vector<Watch> on_forcing(const std::function<void()>& callback) {
  std::vector<Watch> watches;
  for (const Forcing& forcing : forcings) {
    if (forcing.algorithm()) watches.push_back(forcing.algorithm()->on_change(callback));
  }
  return watches;
}

}  // namespace halyard::mpi::coll::tuned
