#include <distributed/transport.hpp>

#include <fmt/format.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <cmath>
#include <limits>

namespace trowel {
namespace detail::distributed {
namespace {
void check_mpi(int code) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  throw Error(fmt::format("trowel: MPI failed: {}", text));
}

bool mpi_is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended;
}

/// Calls `post(count, type)`. MPI's counts are `int`, so a message of 2 GiB or more is counted in records.
template <class Post>
void post_message(Message const& message, Post const& post) {
  std::int64_t const bytes = message.records * message.record_bytes;
  if (bytes <= std::numeric_limits<int>::max()) return check_mpi(post(static_cast<int>(bytes), MPI_BYTE));
  MPI_Datatype record = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(message.record_bytes), MPI_BYTE, &record));
  check_mpi(MPI_Type_commit(&record));
  int const code = post(static_cast<int>(message.records), record);
  MPI_Type_free(&record);
  check_mpi(code);
}

/// All transfers share one tag: messages do not overtake each other, and all ranks begin transfers in one
/// order.
class MpiMailbox : public Mailbox {
 public:
  explicit MpiMailbox(MPI_Comm comm) : comm_(comm) {}

  void receive(Message const& message) override {
    MPI_Request* const request =
        &posted_.emplace_back(Posted{MPI_REQUEST_NULL, message.rank, message.records * message.record_bytes})
             .request;
    post_message(message, [&](int count, MPI_Datatype type) {
      return MPI_Irecv(message.data, count, type, message.rank, 0, comm_, request);
    });
  }

  void send(Message const& message) override {
    MPI_Request* const request = &posted_.emplace_back(Posted{MPI_REQUEST_NULL, message.rank, 0}).request;
    post_message(message, [&](int count, MPI_Datatype type) {
      return MPI_Isend(message.data, count, type, message.rank, 0, comm_, request);
    });
  }

  void wait() override {
    int failure = MPI_SUCCESS, misfit = -1;
    for (Posted& posted : posted_) {
      MPI_Status status;
      int code = MPI_Wait(&posted.request, &status);
      MPI_Count bytes = 0;
      if (code != MPI_SUCCESS) {
        failure = code;
        MPI_Error_class(failure, &code);
      } else if (posted.expected_bytes > 0) {
        MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
      }
      if (code == MPI_ERR_TRUNCATE || (code == MPI_SUCCESS && bytes != posted.expected_bytes))
        misfit = posted.rank;
    }
    posted_.clear();
    if (misfit >= 0) {
      throw Error(
          fmt::format("trowel::DistributedScatter: the message from rank {} has the wrong size; all ranks "
                      "must begin the same transfers, with arrays of the same types and widths",
                      misfit));
    }
    check_mpi(failure);
  }

 private:
  struct Posted {
    MPI_Request request;
    int rank;
    std::int64_t expected_bytes;  ///< 0 for a send
  };
  MPI_Comm comm_;
  std::vector<Posted> posted_;
};

class MpiTransport : public Transport {
 public:
  explicit MpiTransport(Communicator const& communicator) : Transport(communicator) {
    check_mpi(MPI_Comm_dup(communicator.mpi(), &comm_));
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
  }
  MpiTransport(MpiTransport const&) = delete;
  MpiTransport& operator=(MpiTransport const&) = delete;
  ~MpiTransport() override {
    if (mpi_is_running()) MPI_Comm_free(&comm_);
  }

  std::int64_t sum(std::int64_t value) override { return distributed::sum(comm_, value); }
  std::int64_t sum_before(std::int64_t value) override { return distributed::sum_before(comm_, value); }
  std::string first_text(std::string text) override {
    return distributed::first_text(comm_, std::move(text));
  }

  /// The non-blocking consensus of Hoefler, Siebert and Lumsdaine (2010): a rank enters a barrier once its
  /// own mail has been received, and goes on receiving until the barrier ends.
  Mail deliver(Mail mail) override {
    // A rank that has left this round may already write for the next.
    int const tag = 1 + rounds_++ % 2;
    Mail received;
    if (auto own = mail.extract(rank())) received.insert(std::move(own));
    std::vector<MPI_Request> sends;
    for (auto const& [to, words] : mail) {
      check_mpi(MPI_Issend(words.data(), static_cast<int>(words.size()), MPI_INT64_T, to, tag, comm_,
                           &sends.emplace_back()));
    }
    MPI_Request barrier = MPI_REQUEST_NULL;
    for (int is_sent = 0, is_over = 0; !is_over;) {
      receive_if_any(tag, received);
      if (is_sent) {
        check_mpi(MPI_Test(&barrier, &is_over, MPI_STATUS_IGNORE));
      } else {
        check_mpi(MPI_Testall(static_cast<int>(sends.size()), sends.data(), &is_sent, MPI_STATUSES_IGNORE));
        if (is_sent) check_mpi(MPI_Ibarrier(comm_, &barrier));
      }
    }
    return received;
  }

  std::unique_ptr<Mailbox> make_mailbox() override { return std::make_unique<MpiMailbox>(comm_); }

  bool takes_device_memory() const override {
#if MPIX_CUDA_AWARE_SUPPORT || defined(MPIX_GPU_SUPPORT_CUDA)
    return MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
  }

 private:
  void receive_if_any(int tag, Mail& received) {
    int has_arrived = 0, count = 0;
    MPI_Status status;
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, comm_, &has_arrived, &status));
    if (!has_arrived) return;
    MPI_Get_count(&status, MPI_INT64_T, &count);
    std::vector<std::int64_t>& words = received[status.MPI_SOURCE];
    words.resize(count);
    check_mpi(MPI_Recv(words.data(), count, MPI_INT64_T, status.MPI_SOURCE, tag, comm_, MPI_STATUS_IGNORE));
  }

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rounds_ = 0;
};

void reduce_in_place(Communicator const& ranks, Reduction how, void* values, std::size_t count,
                     MPI_Datatype type) {
  MPI_Op operation = how == Reduction::sum ? MPI_SUM : how == Reduction::min ? MPI_MIN : MPI_MAX;
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, operation, ranks.mpi()));
}
}  // namespace

void all_reduce(Communicator const& ranks, Reduction how, std::int64_t* values, std::size_t count) {
  if (ranks.size() > 1) reduce_in_place(ranks, how, values, count, MPI_INT64_T);
}

void all_reduce(Communicator const& ranks, Reduction how, double* values, std::size_t count) {
  if (ranks.size() == 1) return;
  if (how == Reduction::sum) return reduce_in_place(ranks, how, values, count, MPI_DOUBLE);
  // MPI's minimum and maximum may drop a NaN, so a flag travels with each value.
  std::vector<double> flagged(values, values + count);
  double const flag = how == Reduction::min ? -1 : 1;
  for (std::size_t i = 0; i < count; ++i) flagged.push_back(std::isnan(values[i]) ? flag : 0);
  reduce_in_place(ranks, how, flagged.data(), flagged.size(), MPI_DOUBLE);
  for (std::size_t i = 0; i < count; ++i) values[i] = flagged[count + i] == 0 ? flagged[i] : std::nan("");
}

void all_gather_bytes(Communicator const& ranks, void const* mine, void* all, int bytes_each) {
  if (ranks.size() == 1) {
    std::memcpy(all, mine, bytes_each);
  } else {
    check_mpi(MPI_Allgather(mine, bytes_each, MPI_BYTE, all, bytes_each, MPI_BYTE, ranks.mpi()));
  }
}

std::int64_t sum_before(Communicator const& ranks, std::int64_t value) {
  std::int64_t through = value;
  if (ranks.size() > 1) check_mpi(MPI_Scan(&value, &through, 1, MPI_INT64_T, MPI_SUM, ranks.mpi()));
  return through - value;
}

std::string first_text(Communicator const& ranks, std::string text) {
  if (ranks.size() == 1) return text;
  int lowest[2] = {text.empty() ? ranks.size() : ranks.rank(), static_cast<int>(text.size())};
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, lowest, 1, MPI_2INT, MPI_MINLOC, ranks.mpi()));
  text.resize(lowest[1]);
  if (!text.empty()) check_mpi(MPI_Bcast(text.data(), lowest[1], MPI_CHAR, lowest[0], ranks.mpi()));
  return text;
}

std::unique_ptr<Transport> make_transport(Communicator const& communicator) {
  if (communicator.size() == 1) return std::make_unique<Transport>(communicator);
  return std::make_unique<MpiTransport>(communicator);
}
}  // namespace detail::distributed

Communicator::Communicator(MPI_Comm comm) : comm_(comm) {
  if (!detail::distributed::mpi_is_running())
    throw Error("trowel::Communicator: MPI is not running; call MPI_Init first");
  if (comm == MPI_COMM_NULL) throw InvalidArgument("trowel::Communicator: got MPI_COMM_NULL");
  int is_inter = 0;
  MPI_Comm_test_inter(comm, &is_inter);
  if (is_inter) throw InvalidArgument("trowel::Communicator: got an intercommunicator");
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &size_);
}

Communicator Communicator::world() { return MPI_COMM_WORLD; }
}  // namespace trowel
