// One small mesh in each of Gmsh's encodings: the rectangle [0, 2] x [0, 1] at z = 0.5, as a quadrilateral
// and two triangles. The quadrilateral is in two groups. Node 5 is used by a point alone.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace trowel::test {
struct GmshEncoding {
  int major_version;
  bool is_binary = false, is_swapped = false, is_parametric = false;
  int size_bytes = 8;
};

class GmshSample {
 public:
  explicit GmshSample(GmshEncoding encoding) : encoding_(encoding) {
    text_ = std::string("$MeshFormat\n") + (encoding.major_version == 2 ? "2.2 " : "4.1 ") +
            (encoding.is_binary ? "1 " : "0 ") + std::to_string(encoding.size_bytes) + "\n";
    if (encoding.is_binary) ints({1});
    close("MeshFormat");
    text_ += "$PhysicalNames\n2\n1 3 \"left wall\"\n2 3 \"béton armé\"\n$EndPhysicalNames\n";
    text_ += "$Notes\nnot $EndNotes yet\n$Nodes\n$EndNotes\n";
    encoding.major_version == 2 ? write_v2() : write_v4();
    close("Elements");
  }

  std::string const& text() const { return text_; }

 private:
  struct Node {
    int tag;
    double x, y;
  };
  static constexpr Node nodes[] = {{30, 0, 0},   {5, 9, 9}, {2000000000, 1.25, 0}, {7, 2, 0}, {8, 0, 1},
                                   {9, 1.25, 1}, {11, 2, 1}};

  template <class T>
  GmshSample& put(std::vector<T> const& values) {
    for (T value : values) {
      std::string bytes(sizeof(T), 0);
      std::memcpy(bytes.data(), &value, sizeof(T));
      if (encoding_.is_swapped) std::reverse(bytes.begin(), bytes.end());
      text_ += encoding_.is_binary ? bytes : std::to_string(value) + " ";
    }
    return *this;
  }
  GmshSample& ints(std::vector<int> const& values) { return put(values); }
  GmshSample& reals(std::vector<double> const& values) { return put(values); }
  GmshSample& sizes(std::vector<std::int64_t> const& values) {
    return encoding_.size_bytes == 8 ? put(values) : ints({values.begin(), values.end()});
  }
  void line() {
    if (!encoding_.is_binary) text_.back() = '\n';
  }
  void close(std::string const& section) {
    text_ += (encoding_.is_binary ? "\n$End" : "$End") + section + "\n";
  }

  void write_v2() {
    std::string const section = encoding_.is_parametric ? "ParametricNodes" : "Nodes";
    text_ += "$" + section + "\n7\n";
    for (Node const& node : nodes) {
      ints({node.tag}).reals({node.x, node.y, 0.5});
      if (encoding_.is_parametric) ints({2, 1}).reals({0.75, 0.75});
      line();
    }
    close(section);
    text_ += "$Elements\n6\n";
    auto const element = [&](int tag, int type, int group, std::vector<int> const& node_tags) {
      encoding_.is_binary ? ints({type, 1, 2, tag}) : ints({tag, type, 2});
      ints({group, 1}).ints(node_tags).line();
    };
    element(1, 15, 0, {5});
    element(2, 1, 3, {30, 8});
    element(3, 3, 3, {30, 2000000000, 9, 8});
    element(40, 2, 4, {2000000000, 7, 11});
    element(41, 2, 4, {2000000000, 11, 9});
    element(42, 3, 4, {30, 2000000000, 9, 8});
  }

  void write_v4() {
    text_ += "$Entities\n";
    sizes({1, 1, 2, 0}).line();
    ints({1}).reals({9, 9, 0.5}).sizes({0}).line();
    ints({1}).reals({0, 0, 0, 0, 1, 1}).sizes({1}).ints({-3}).sizes({0}).line();
    ints({1}).reals({0, 0, 0, 2, 1, 1}).sizes({2}).ints({3, 4}).sizes({1}).ints({-1}).line();
    ints({2}).reals({0, 0, 0, 2, 1, 1}).sizes({1}).ints({4}).sizes({0}).line();
    close("Entities");
    text_ += "$Nodes\n";
    sizes({2, 7, 5, 2000000000}).line();
    ints({0, 1, 0}).sizes({0}).line();
    ints({2, 1, encoding_.is_parametric}).sizes({7}).line();
    for (Node const& node : nodes) sizes({node.tag}).line();
    for (Node const& node : nodes) {
      reals({node.x, node.y, 0.5}).reals(std::vector<double>(encoding_.is_parametric ? 2 : 0, 0.75)).line();
    }
    close("Nodes");
    text_ += "$Elements\n";
    sizes({4, 5, 1, 41}).line();
    auto const block = [&](std::vector<int> const& header,
                           std::vector<std::vector<std::int64_t>> const& elements) {
      ints(header).sizes({static_cast<std::int64_t>(elements.size())}).line();
      for (auto const& element : elements) sizes(element).line();
    };
    block({0, 1, 15}, {{1, 5}});
    block({1, 1, 1}, {{2, 30, 8}});
    block({2, 1, 3}, {{3, 30, 2000000000, 9, 8}});
    block({2, 2, 2}, {{40, 2000000000, 7, 11}, {41, 2000000000, 11, 9}});
  }

  GmshEncoding encoding_;
  std::string text_;
};
}  // namespace trowel::test
