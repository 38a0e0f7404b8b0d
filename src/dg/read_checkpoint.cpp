#include <dg/checkpoint_format.hpp>
#include <dg/partition.hpp>
#include <trowel/core/memory.hpp>
#include <trowel/dg/checkpoint.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

namespace trowel::dg::detail::checkpoint {
namespace {
/// What one rank finds wrong with the file, for all to throw as a ParseError.
struct Damage : Error {
  using Error::Error;
};

class Reader {
 public:
  explicit Reader(std::string const& path) {
    std::error_code error;
    size_ = std::filesystem::file_size(path, error);
    if (!error) file_.open(path, std::ios::binary);
    if (!file_.is_open()) {
      throw Damage(fmt::format("cannot be read: {}", error ? error.message() : std::strerror(errno)));
    }
  }

  std::uint64_t size() const { return size_; }

  template <class Word>
  void read(std::uint64_t offset, Word* words, std::size_t count) {
    file_.seekg(static_cast<std::streamoff>(offset));
    if (!file_.read(reinterpret_cast<char*>(words), static_cast<std::streamsize>(count * sizeof(Word)))) {
      throw Damage("the file is cut short, or is no checkpoint");
    }
  }

 private:
  std::ifstream file_;
  std::uint64_t size_;
};

/// Nothing is allocated on the header's word until it agrees with the file's size.
Header read_header(Reader& file) {
  Header header;
  file.read(0, &header, 1);
  if (std::memcmp(header.signature, Header().signature, sizeof(header.signature)) != 0) {
    throw Damage("the file is no checkpoint of trowel::dg");
  }
  if (header.version < 1 || header.version > Header().version) {
    throw Damage(fmt::format("the format has version {}, and only 1 to {} can be read", header.version,
                             Header().version));
  }
  // In doubles, which are exact at any real size and do not overflow.
  double const expected =
      1.0 * header.note_bytes + header.elements * (1 + 8.0 * header.nodes * header.variables) + 8;
  std::uint64_t const left = file.size() - sizeof(header);
  if (expected != static_cast<double>(left) || header.elements == 0 || header.nodes == 0 ||
      header.variables == 0) {
    throw Damage(fmt::format(
        "the file is cut short or damaged: its header announces {} elements in {} more bytes, but {} follow",
        header.elements, expected, left));
  }
  return header;
}

/// A chain through the words of each section, the last of which is padded with zeros.
std::uint64_t checksum_of_version_1(Reader& file, Header const& header) {
  std::uint64_t chain = 0, offset = 0;
  for (std::uint64_t const end :
       {std::uint64_t{sizeof(header)}, header.level_of(0), header.state_of(0), header.checksum()}) {
    while (offset < end) {
      std::uint64_t const bytes = std::min<std::uint64_t>(8 * piece_values, end - offset);
      std::vector<std::uint64_t> words((bytes + 7) / 8);
      file.read(offset, reinterpret_cast<char*>(words.data()), bytes);
      for (std::uint64_t const word : words) chain = scrambled(chain ^ word);
      offset += bytes;
    }
  }
  return chain;
}

Tree tree_from(Queue const& queue, Communicator const& communicator, std::string const& path,
               Header const& header, std::vector<std::uint8_t> const& levels) {
  Domain domain{header.dimension, header.lower, header.edge};
  std::copy_n(header.periodic, 3, domain.periodic);
  try {
    return Tree::from_levels(queue, communicator, domain, levels);
  } catch (InvalidArgument const& error) {
    throw ParseError(path, 0, fmt::format("the file is damaged: {}", error.what()));
  }
}

State read_state(Queue const& queue, Reader& file, Header const& header, Tree const& tree,
                 Checksum& checksum) {
  auto u =
      allocate_view<State>(queue, "trowel::dg::state", tree.element_count(), header.nodes, header.variables);
  std::vector<double> piece(std::min(piece_values, u.size()));
  for (std::size_t done = 0; done < u.size(); done += piece_values) {
    std::size_t const count = std::min(piece_values, u.size() - done);
    std::uint64_t const offset = header.state_of(tree.first_element()) + done * sizeof(double);
    file.read(offset, piece.data(), count);
    checksum.add(offset, piece.data(), count);
    copy_bytes_to_device(queue, piece.data(), u.data() + done, count * sizeof(double));
    queue.fence("trowel::dg::read_checkpoint");
  }
  return u;
}
}  // namespace
}  // namespace trowel::dg::detail::checkpoint

namespace trowel::dg {
Checkpoint read_checkpoint(Queue const& queue, Communicator const& communicator, std::string const& path) {
  namespace format = detail::checkpoint;
  auto const together = [&](auto const& work) {
    std::string cause;
    detail::distributed::all_or_none(communicator, "trowel::dg::read_checkpoint", [&] {
      try {
        work();
      } catch (format::Damage const& damage) {
        cause = damage.what();
      }
    });
    cause = detail::distributed::first_text(communicator, cause);
    if (!cause.empty()) throw ParseError(path, 0, cause);
  };
  int const rank = communicator.rank();
  std::optional<format::Reader> file;
  format::Header header;
  format::Checksum checksum;
  std::string note;
  std::vector<std::uint8_t> levels;
  together([&] {
    header = format::read_header(file.emplace(path));
    note.resize(header.note_bytes);
    file->read(sizeof(header), note.data(), note.size());
    if (rank == 0) {
      checksum.add(0, reinterpret_cast<char const*>(&header), sizeof(header));
      checksum.add(sizeof(header), note.data(), note.size());
    }
    auto const total = static_cast<std::int64_t>(header.elements);
    std::int64_t const first = detail::even_start(total, rank, communicator.size());
    levels.resize(detail::even_start(total, rank + 1, communicator.size()) - first);
    file->read(header.level_of(first), levels.data(), levels.size());
    checksum.add(header.level_of(first), levels.data(), levels.size());
  });

  Tree const tree = format::tree_from(queue, communicator, path, header, levels);
  State u;
  together([&] { u = format::read_state(queue, *file, header, tree, checksum); });
  std::uint64_t const sum = checksum.total(communicator);
  together([&] {
    if (rank > 0) return;
    std::uint64_t stored = 0;
    file->read(header.checksum(), &stored, 1);
    if (stored != (header.version == 1 ? format::checksum_of_version_1(*file, header) : sum)) {
      throw format::Damage("the file is damaged: its checksum does not match");
    }
  });
  return {tree, u, header.time, header.steps, std::move(note)};
}
}  // namespace trowel::dg
