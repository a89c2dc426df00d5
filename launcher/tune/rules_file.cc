#include "launcher/tune/rules_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "runtime/error.h"
#include "runtime/owned.h"

namespace halyard::tune {
namespace {

namespace fs = std::filesystem;
using tuned::Distribution;
using tuned::RuleBlock;

bool is_for_same_communicators(const RuleBlock& one, const RuleBlock& other) {
  return one.ranks.min == other.ranks.min && one.ranks.max == other.ranks.max && one.distribution == other.distribution;
}

/// False, with `errno` set, if it fails.
bool write_new_file(const std::string& path, const std::string& text, const std::string& like) {
  const Owned<std::FILE, std::fclose> file(std::fopen(path.c_str(), "wx"));
  if (!file) return false;
  struct stat old {};
  if (::stat(like.c_str(), &old) == 0 && ::fchmod(fileno(file.get()), old.st_mode & ACCESSPERMS) != 0) return false;
  return std::fputs(text.c_str(), file.get()) >= 0 && std::fflush(file.get()) == 0 && ::fsync(fileno(file.get())) == 0;
}

}  // namespace

// A link is followed, as a plain write would follow it.
RulesFile::RulesFile(const Options& options) : path_(fs::weakly_canonical(fs::current_path() / options.output)) {
  const bool exists = fs::exists(path_);
  if (exists && !fs::is_regular_file(path_)) throw Error("cannot write {}: it is not a regular file", path_);
  if (::access(fs::path(path_).parent_path().c_str(), W_OK | X_OK) != 0 ||
      (exists && ::access(path_.c_str(), W_OK) != 0)) {
    throw system_error(format("write {}", path_));
  }
  if (exists && options.updates) rules_ = tuned::read_rules(path_);
}

// The first block that matches decides, and a call that none of its rules matches gets the default.
void RulesFile::set(tuned::Collective collective, const RuleBlock& block) {
  std::vector<RuleBlock>& blocks = rules_[collective];
  std::erase_if(blocks, [&](const RuleBlock& old) { return is_for_same_communicators(old, block); });
  if (blocks.empty() && block.rules.empty()) return;

  const tuned::Rule default_everywhere{{}, {}};
  blocks.insert(blocks.begin(), block);
  if (block.rules.empty()) blocks.front().rules = {default_everywhere};
  if (block.distribution != Distribution::any) return;
  // Ranks that lie otherwise were not timed, so blocks for them go ahead: those that there are, or the default.
  for (const Distribution other : {Distribution::one_per_node, Distribution::single_node}) {
    RuleBlock ahead{block.ranks, other, {default_everywhere}};
    const auto old =
        std::ranges::find_if(blocks, [&](const RuleBlock& it) { return is_for_same_communicators(it, ahead); });
    if (old != blocks.end()) {
      ahead = *old;
      blocks.erase(old);
    }
    blocks.insert(blocks.begin(), ahead);
  }
}

void RulesFile::write() const {
  const std::string draft = format("{}.{}.new", path_, ::getpid());
  if (write_new_file(draft, to_json(rules_), path_) && std::rename(draft.c_str(), path_.c_str()) == 0) return;
  const int reason = errno;
  ::unlink(draft.c_str());
  errno = reason;
  throw system_error(format("write {}", path_));
}

void append_rule(std::vector<tuned::Rule>& rules, const tuned::Rule& rule) {
  const auto settings = [](const tuned::Method& it) { return std::tuple(it.algorithm.number, it.fanout, it.segment); };
  if (!rules.empty() && rules.back().bytes.max == rule.bytes.min - 1 &&
      settings(rules.back().method) == settings(rule.method)) {
    rules.back().bytes.max = rule.bytes.max;
  } else {
    rules.push_back(rule);
  }
}

}  // namespace halyard::tune
