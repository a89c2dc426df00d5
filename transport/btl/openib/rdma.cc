#include "transport/btl/openib/rdma.h"

#include <algorithm>

#include "transport/btl/openib/rc_rail.h"

namespace halyard::btl::openib {
namespace {

using Use = Registrations::Use;

constexpr std::size_t largest_piece = 1 * MiB;
constexpr std::size_t most_pieces = 16;
constexpr std::size_t most_pieces_when_registering = 4;

Use use_in(ibv_wr_opcode opcode) { return opcode == IBV_WR_RDMA_READ ? Use::local_target : Use::local_source; }

}  // namespace

Rdma::Rdma(const Adapter& adapter, ibv_pd* domain, Registrations& registrations, SendQueue& queue)
    : domain_(domain),
      registrations_(registrations),
      queue_(queue),
      piece_size_(std::min<std::size_t>(largest_piece, adapter.port.max_msg_sz)) {}

Region Rdma::expose(Bytes local) { return lend(local, registrations_.cached(domain_, local, Use::remote_source)); }

Region Rdma::expose_for_put(MutableBytes local) {
  Registration registration = registrations_.cached(domain_, local, Use::remote_target);
  return lend(local, registration ? std::move(registration) : registrations_.fresh(domain_, local, Use::remote_target));
}

Region Rdma::lend(Bytes local, Registration registration) {
  if (!registration) return {};
  const Region region{reinterpret_cast<std::uintptr_t>(local.data()), registration->rkey};
  exposed_.emplace(region.key, std::move(registration));
  return region;
}

void Rdma::withdraw(const Region& local) {
  if (const auto found = exposed_.find(local.key); found != exposed_.end()) exposed_.erase(found);
}

// Neither needs to look at its token: the only one there is stands for this very queue.
void Rdma::get(MutableBytes local, const Region& remote, std::size_t offset, Order /*after*/, Transfer& transfer) {
  add(IBV_WR_RDMA_READ, local, remote, offset, transfer);
}

void Rdma::put(Bytes local, const Region& remote, std::size_t offset, Order /*after*/, Transfer& transfer) {
  add(IBV_WR_RDMA_WRITE, local, remote, offset, transfer);
}

void Rdma::add(ibv_wr_opcode opcode, Bytes local, const Region& remote, std::size_t offset, Transfer& transfer) {
  if (has_failed_) return transfer.on_done(false, Order::none);
  queue_.rail().open();
  jobs_.push_back({opcode, local, remote.address + offset, static_cast<std::uint32_t>(remote.key), &transfer,
                   registrations_.cached(domain_, local, use_in(opcode))});
  advance();
}

/// False if it has to wait.
bool Rdma::post_piece(Job& job) {
  // Half of the queue is left for the fragments that follow writes.
  const std::size_t window =
      std::min<std::size_t>(job.whole ? most_pieces : most_pieces_when_registering, (queue_.depth() + 1) / 2);
  if (pieces_.size() >= window || !queue_.has_room()) return false;
  const Bytes piece = job.rest.first(std::min(job.rest.size(), piece_size_));
  Registration registration = job.whole ? job.whole : registrations_.fresh(domain_, piece, use_in(job.opcode));
  if (!registration) {
    // Those under way may be what uses up the limit on locked memory.
    if (!pieces_.empty()) return false;
    job.succeeded = false;
    job.rest = {};
    return true;
  }
  const ibv_sge local = segment_of(piece.data(), piece.size(), registration->lkey);
  if (!queue_.transfer(job.opcode, local, job.remote_address, job.remote_key)) {
    queue_.rail().lose("the device refuses a transfer");
    return false;
  }
  pieces_.push_back(std::move(registration));
  ++job.pieces;
  job.rest = job.rest.subspan(piece.size());
  job.remote_address += piece.size();
  return true;
}

void Rdma::advance() {
  while (jobs_posted_ < jobs_.size()) {
    Job& job = jobs_[jobs_posted_];
    if (job.rest.empty()) {
      ++jobs_posted_;
    } else if (!post_piece(job)) {
      break;
    }
  }
  report_finished();
}

void Rdma::complete_piece() {
  pieces_.pop_front();
  const auto job = std::ranges::find_if(jobs_, [](const Job& each) { return each.pieces != 0; });
  if (job != jobs_.end()) --job->pieces;
}

void Rdma::report_finished() {
  while (jobs_posted_ != 0 && jobs_.front().pieces == 0) {
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    --jobs_posted_;
    // A read that is over has nothing left to overtake.
    job.transfer->on_done(job.succeeded, job.opcode == IBV_WR_RDMA_WRITE ? behind_bulk : Order::none);
  }
}

void Rdma::abandon() {
  jobs_.clear();
  jobs_posted_ = 0;
}

void Rdma::fail_all() {
  has_failed_ = true;
  pieces_.clear();
  jobs_posted_ = 0;
  for (const Job& job : std::exchange(jobs_, {})) job.transfer->on_done(false, Order::none);
}

}  // namespace halyard::btl::openib
