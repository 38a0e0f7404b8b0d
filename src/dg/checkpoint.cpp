// A checkpoint is a Header, the note, a byte with each element's level, the state, and a checksum of all
// these. Numbers are in the machine's byte order; in the other, the version does not match.
#include <trowel/core/memory.hpp>
#include <trowel/core/output_file.hpp>
#include <trowel/dg/checkpoint.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace trowel::dg {
namespace {
struct Header {
  char signature[8] = {'T', 'r', 'o', 'w', 'e', 'l', 'D', 'G'};
  std::uint64_t version = 1;
  std::int32_t dimension = 0, periodic[3] = {};
  Real3 lower;
  double edge = 0, time = 0;
  std::int64_t steps = 0;
  std::uint64_t note_bytes = 0, elements = 0, nodes = 0, variables = 0;
};
static_assert(sizeof(Header) == 112, "the header has no padding");

/// The state passes through the host in pieces, so that it need not fit there.
constexpr std::size_t piece_values = std::size_t{1} << 20;

/// Each step is a bijection, so a change within any one word changes the value.
struct Checksum {
  std::uint64_t value = 0;

  void add(void const* data, std::size_t bytes) {
    for (std::size_t i = 0; i < bytes; i += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, static_cast<char const*>(data) + i, std::min<std::size_t>(8, bytes - i));
      value = (value ^ word) * 0x9e3779b97f4a7c15;
      value ^= value >> 32;
    }
  }
};

class CheckpointReader {
 public:
  explicit CheckpointReader(std::string const& path) : path_(path) {
    std::error_code error;
    left_ = std::filesystem::file_size(path, error);
    if (!error) file_.open(path, std::ios::binary);
    if (!file_.is_open()) {
      throw Error(fmt::format("cannot read {}: {}", path, error ? error.message() : std::strerror(errno)));
    }
  }

  ParseError fault(std::string const& cause) const { return {path_, 0, cause}; }
  std::uint64_t left() const { return left_; }
  std::uint64_t checksum() const { return checksum_.value; }

  void read(void* data, std::size_t bytes) {
    if (!file_.read(static_cast<char*>(data), static_cast<std::streamsize>(bytes))) {
      throw fault("the file is cut short, or is no checkpoint");
    }
    left_ -= bytes;
    checksum_.add(data, bytes);
  }

 private:
  std::string path_;
  std::ifstream file_;
  std::uint64_t left_;
  Checksum checksum_;
};

/// Nothing is allocated on the header's word until it agrees with the file's size.
Header read_header(CheckpointReader& file) {
  Header header;
  file.read(&header, sizeof(header));
  if (std::memcmp(header.signature, Header().signature, sizeof(header.signature)) != 0) {
    throw file.fault("the file is no checkpoint of trowel::dg");
  }
  if (header.version != Header().version) {
    throw file.fault(
        fmt::format("the format has version {}, and only {} can be read", header.version, Header().version));
  }
  // In doubles, which are exact at any real size and do not overflow.
  double const expected =
      1.0 * header.note_bytes + header.elements * (1 + 8.0 * header.nodes * header.variables) + 8;
  if (expected != static_cast<double>(file.left()) || header.elements == 0 || header.nodes == 0 ||
      header.variables == 0) {
    throw file.fault(fmt::format(
        "the file is cut short or damaged: its header announces {} elements in {} more bytes, but {} follow",
        header.elements, expected, file.left()));
  }
  return header;
}
}  // namespace

void write_checkpoint(Queue const& queue, std::string const& path, Checkpoint const& checkpoint) {
  auto const& [tree, u, time, steps, note] = checkpoint;
  if (u.extent(0) != static_cast<std::size_t>(tree.element_count()) || u.size() == 0) {
    throw InvalidArgument(
        fmt::format("trowel::dg::write_checkpoint: '{}' is {} x {} x {}, need values for {} elements",
                    u.label(), u.extent(0), u.extent(1), u.extent(2), tree.element_count()));
  }
  Header header;
  header.dimension = tree.dimension();
  std::copy_n(tree.domain().periodic, 3, header.periodic);
  header.lower = tree.domain().lower;
  header.edge = tree.domain().edge;
  header.time = time;
  header.steps = steps;
  header.note_bytes = note.size();
  header.elements = u.extent(0);
  header.nodes = u.extent(1);
  header.variables = u.extent(2);

  OutputFile file(path);
  Checksum checksum;
  auto const write = [&](void const* data, std::size_t bytes) {
    file.write(data, bytes);
    checksum.add(data, bytes);
  };
  write(&header, sizeof(header));
  write(note.data(), note.size());
  write(tree.levels(queue).data(), header.elements);
  for (std::size_t done = 0; done < u.size(); done += piece_values) {
    auto const piece =
        to_host(queue, Span<double const>(u.data() + done, std::min(piece_values, u.size() - done)));
    write(piece.data(), piece.size() * sizeof(double));
  }
  file.write(&checksum.value, sizeof(checksum.value));
  file.commit();
}

Checkpoint read_checkpoint(Queue const& queue, std::string const& path) {
  CheckpointReader file(path);
  Header const header = read_header(file);
  std::string note(header.note_bytes, ' ');
  file.read(note.data(), note.size());
  std::vector<std::uint8_t> levels(header.elements);
  file.read(levels.data(), levels.size());

  auto const u =
      allocate_view<State>(queue, "trowel::dg::state", header.elements, header.nodes, header.variables);
  std::vector<double> piece(std::min(piece_values, u.size()));
  for (std::size_t done = 0; done < u.size(); done += piece_values) {
    std::size_t const bytes = std::min(piece_values, u.size() - done) * sizeof(double);
    file.read(piece.data(), bytes);
    detail::copy_bytes_to_device(queue, piece.data(), u.data() + done, bytes);
    queue.fence("trowel::dg::read_checkpoint");
  }
  std::uint64_t const computed = file.checksum();
  std::uint64_t stored = 0;
  file.read(&stored, sizeof(stored));
  if (stored != computed) throw file.fault("the file is damaged: its checksum does not match");

  Domain domain{header.dimension, header.lower, header.edge};
  std::copy_n(header.periodic, 3, domain.periodic);
  try {
    return {Tree::from_levels(queue, domain, levels), u, header.time, header.steps, std::move(note)};
  } catch (InvalidArgument const& error) {
    throw file.fault(error.what());
  }
}
}  // namespace trowel::dg
