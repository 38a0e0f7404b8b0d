#include <dg/checkpoint_format.hpp>
#include <dg/view_checks.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/core/output_file.hpp>
#include <trowel/dg/checkpoint.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>

namespace trowel::dg::detail::checkpoint {
namespace {
/// One rank's way into the file that rank 0 has begun.
class PartWriter {
 public:
  PartWriter(std::string const& path, std::string const& staging_path)
      : path_(path), file_(std::fopen(staging_path.c_str(), "r+b"), std::fclose) {
    if (!file_) throw failure("; all ranks must see its folder");
  }

  template <class Word>
  void write(std::uint64_t offset, Word const* words, std::size_t count) {
    if (count == 0) return;
    if (offset != position_ && fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0)
      throw failure();
    if (std::fwrite(words, sizeof(Word), count, file_.get()) != count) throw failure();
    position_ = offset + count * sizeof(Word);
    checksum_.add(offset, words, count);
  }

  /// Waits until the data is on the disk, if the file is on one.
  void flush() {
    if (std::fflush(file_.get()) != 0 || (fsync(fileno(file_.get())) != 0 && errno != EINVAL))
      throw failure();
  }

  Checksum const& checksum() const { return checksum_; }

 private:
  Error failure(char const* advice = "") const {
    return Error(fmt::format("{}: cannot be written: {}{}", path_, std::strerror(errno), advice));
  }

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t position_ = 0;
  Checksum checksum_;
};

/// The sizes are rank 0's. Collective.
Header header_of(Checkpoint const& checkpoint) {
  auto const& [tree, u, time, steps, note] = checkpoint;
  Header header;
  header.dimension = tree.dimension();
  std::copy_n(tree.domain().periodic, 3, header.periodic);
  header.lower = tree.domain().lower;
  header.edge = tree.domain().edge;
  header.time = time;
  header.steps = steps;
  header.elements = tree.global_element_count();
  Communicator const& ranks = tree.communicator();
  auto const of_first_rank = [&](std::size_t size) {
    return distributed::sum(ranks, ranks.rank() == 0 ? size : 0);
  };
  header.note_bytes = of_first_rank(note.size());
  header.nodes = of_first_rank(u.extent(1));
  header.variables = of_first_rank(u.extent(2));
  return header;
}

void write_elements(Queue const& queue, Header const& header, Tree const& tree, ConstState const& u,
                    PartWriter& part) {
  part.write(header.level_of(tree.first_element()), tree.levels(queue).data(), u.extent(0));
  for (std::size_t done = 0; done < u.size(); done += piece_values) {
    auto const piece =
        to_host(queue, Span<double const>(u.data() + done, std::min(piece_values, u.size() - done)));
    part.write(header.state_of(tree.first_element()) + done * sizeof(double), piece.data(), piece.size());
  }
}
}  // namespace
}  // namespace trowel::dg::detail::checkpoint

namespace trowel::dg {
void write_checkpoint(Queue const& queue, std::string const& path, Checkpoint const& checkpoint) {
  namespace format = detail::checkpoint;
  Tree const& tree = checkpoint.tree;
  State const& u = checkpoint.u;
  Communicator const& ranks = tree.communicator();
  auto const together = [&](auto const& work) {
    detail::distributed::all_or_none(ranks, "trowel::dg::write_checkpoint", work);
  };
  format::Header const header = format::header_of(checkpoint);

  std::optional<OutputFile> file;
  together([&] {
    if (u.extent(0) != static_cast<std::size_t>(tree.element_count()) || u.extent(1) != header.nodes ||
        u.extent(2) != header.variables || header.nodes == 0 || header.variables == 0) {
      throw InvalidArgument(
          fmt::format("trowel::dg::write_checkpoint: '{}' is {} x {} x {}, need values for {} elements, "
                      "alike on all ranks",
                      u.label(), u.extent(0), u.extent(1), u.extent(2), tree.element_count()));
    }
    detail::check_unpadded("write_checkpoint", u);
    if (ranks.rank() != 0) return;
    // The parts go to fixed places, and would overwrite a log behind /dev/stdout.
    std::string const& staged = file.emplace(path).staging_path();
    if (std::filesystem::is_regular_file(staged) && !std::filesystem::is_empty(staged))
      throw Error(path + ": cannot be written: a checkpoint cannot follow other data in a file");
  });
  std::string const staging_path = detail::distributed::first_text(ranks, file ? file->staging_path() : "");

  std::optional<format::PartWriter> part;
  together([&] {
    part.emplace(path, staging_path);
    if (file) {
      part->write(0, reinterpret_cast<char const*>(&header), sizeof(header));
      part->write(sizeof(header), checkpoint.note.data(), checkpoint.note.size());
    }
    format::write_elements(queue, header, tree, u, *part);
    part->flush();
  });
  // Only now that every rank's part is on the disk does the file take the place of an earlier one.
  std::uint64_t const checksum = part->checksum().total(ranks);
  together([&] {
    if (!file) return;
    part->write(header.checksum(), &checksum, 1);
    part->flush();
    file->commit();
  });
}
}  // namespace trowel::dg
