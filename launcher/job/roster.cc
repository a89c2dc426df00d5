#include "launcher/job/roster.h"

#include <algorithm>

#include "launcher/signals.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

constexpr int command_not_found = 127;
constexpr std::size_t hosts_shown = 8;

std::string describe_output(const AgentEnded& agent) {
  std::string text;
  for (const std::string_view line : split(agent.last_output, "\n")) {
    if (!line.empty()) text += format("\n  stderr: {}", line);
  }
  return text;
}

std::string describe_end(const AgentEnded& agent) {
  const Exit exit = agent.exit;
  return format("\n  status: {}{}", exit.by_signal ? describe_signal(exit.code) : std::to_string(exit.code),
                describe_output(agent));
}

}  // namespace

Roster::Roster(std::string own_name, Tree tree, bool tree_spawn, Send send)
    : tree_(tree), tree_spawn_(tree_spawn), send_(std::move(send)) {
  entries_.push_back({.name = std::move(own_name), .command = {}, .is_ready = true});
}

void Roster::start(Muster muster) {
  send_(Tree::root, std::move(muster.welcome));
  shared_command_ = std::move(muster.shared_command);
  for (RemoteHost& host : muster.hosts) {
    const int node = static_cast<int>(entries_.size());
    const int starter = tree_spawn_ && !has_shared_agent() ? tree_.parent_of(node) : Tree::root;
    entries_.push_back({.name = std::move(host.name), .command = std::move(host.command), .starter = starter});
    ++starting_;
    // A parent that is not there yet gets these when it calls in.
    send_(tree_.parent_of(node), ExpectChild{node});
    if (!has_shared_agent()) send_(starter, RunAgent{node, entries_.back().command});
  }
  if (has_shared_agent()) send_(Tree::root, RunAgent{Ticket::from_slurm, shared_command_});
}

void Roster::ready(int node) {
  if (!std::exchange(entry(node).is_ready, true)) --starting_;
}

std::optional<Failure> Roster::agent_ended(AgentEnded news) {
  Entry& host = entry(news.node);
  const bool is_shared = news.node == Ticket::from_slurm;
  if (is_shared ? all_ready() : host.is_ready) {
    remember(std::move(news));
    return std::nullopt;
  }
  if (host.starter != Tree::root && news.exit.code == AgentEnded::no_login) {
    // Many clusters allow ssh from the login node only.
    host.starter = Tree::root;
    send_(Tree::root, RunAgent{news.node, host.command});
    return std::nullopt;
  }
  std::string text =
      format("cannot start the daemon on {}{}{}", is_shared ? hosts_with(&Entry::is_ready, false) : host.name,
             command_line(host), describe_end(news));
  if (news.exit.code == command_not_found) {
    text += "\n  install Halyard at the same path on every host, or give this one a prefix= in the hostfile";
  }
  return Failure{1, text};
}

void Roster::remember(AgentEnded news) { entry(news.node).agent = std::move(news); }

Failure Roster::timed_out(std::chrono::seconds limit) {
  // Those after the first may only be waiting for it.
  const auto first = std::ranges::find(entries_, false, &Entry::is_ready);
  first_late_ = static_cast<int>(first - entries_.begin());
  return {1, format("no daemon has called in for {} s (orte_startup_timeout); still missing: {}{}", limit.count(),
                    hosts_with(&Entry::is_ready, false), command_line(*first))};
}

void Roster::set_busy(int node, bool busy) {
  if (std::exchange(entry(node).is_busy, busy) != busy) busy_ += busy ? 1 : -1;
}

std::string Roster::busy_hosts() const { return hosts_with(&Entry::is_busy, true); }

Failure Roster::lost(const Lost& news) {
  Failure failure{1, format("lost host {}: {}", name(news.node), news.reason)};
  if (!first_lost_) first_lost_ = news.node;
  // A daemon that loses its parent kills its ranks, and goes.
  for (int node = news.node; node < std::ssize(entries_); ++node) {
    if (tree_.contains(news.node, node)) set_busy(node, false);
  }
  return failure;
}

std::string Roster::last_words() const {
  const std::optional<int> node = first_late_ ? first_late_ : first_lost_;
  if (!node) return "";
  const Entry& host = entry(has_shared_agent() ? Tree::root : *node);
  if (!host.agent) return "";
  // The agent of a late node has been ended from here, so its status says nothing.
  return first_late_ ? describe_output(*host.agent) : command_line(host) + describe_end(*host.agent);
}

const Roster::Entry& Roster::entry(int node) const {
  if (node < 0 || node >= std::ssize(entries_)) throw Error("a daemon speaks of node {}, which the job lacks", node);
  return entries_[node];
}

std::string Roster::hosts_with(bool Entry::*state, bool value) const {
  Words names;
  for (const Entry& each : entries_) {
    if (each.*state == value) names.push_back(each.name);
  }
  return join(names, ", ", hosts_shown);
}

std::string Roster::command_line(const Entry& entry) const {
  const std::string place = entry.starter == Tree::root ? "" : " on " + name(entry.starter);
  return format("\n  command{}: {}", place, quote_command(has_shared_agent() ? shared_command_ : entry.command));
}

}  // namespace halyard::launcher
