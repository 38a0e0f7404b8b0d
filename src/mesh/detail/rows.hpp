#pragma once
#include <trowel/mesh/mesh.hpp>

#include <algorithm>
#include <vector>

namespace trowel::detail::mesh {
struct Row {
  int const *first, *last;

  int const* begin() const { return first; }
  int const* end() const { return last; }
  int size() const { return static_cast<int>(last - first); }
};

/// Finds an element's nodes, or other points, by its number through several blocks. Refers to their arrays.
class Rows {
 public:
  Rows() = default;
  explicit Rows(std::vector<ElementBlock> const& blocks) {
    for (ElementBlock const& block : blocks) add_block(block.nodes, block.size());
  }

  void add_block(std::vector<int> const& points, int elements) {
    blocks_.push_back({points.data(), points.size() / elements});
    firsts_.push_back(size() + elements);
  }

  int size() const { return firsts_.back(); }
  int first_of(int block) const { return firsts_[block]; }
  int block_of(int element) const {
    return static_cast<int>(std::upper_bound(firsts_.begin(), firsts_.end(), element) - firsts_.begin()) - 1;
  }

  Row operator[](int element) const {
    int const block = block_of(element);
    auto const [points, width] = blocks_[block];
    int const* const first = points + (element - firsts_[block]) * width;
    return {first, first + width};
  }

 private:
  struct Block {
    int const* points;
    std::size_t width;
  };
  std::vector<Block> blocks_;
  std::vector<int> firsts_ = {0};
};

/// Calls `visit(cell, its vertices)` for each cell of `mesh`.
template <class Visit>
void for_each_cell(Mesh const& mesh, Visit const& visit) {
  int cell = 0;
  for (ElementBlock const& block : mesh.cells()) {
    basis::ReferenceCell const& type = basis::reference_cell(block.type);
    for (std::size_t k = 0; k < block.nodes.size(); k += type.nodes.size()) {
      visit(cell++, Row{&block.nodes[k], &block.nodes[k] + type.vertex_count});
    }
  }
}
}  // namespace trowel::detail::mesh
