#include <support/support.hpp>
#include <trowel/core/detail/cache_hints.hpp>

namespace trowel::test {
TEST(StreamCopy, copies_its_bytes_and_no_others_at_any_length_and_alignment) {
  std::vector<char> source(1 << 18);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<char>(1 + i % 113);
  for (int const around : {0, 1 << 10, 1 << 16, 1 << 17}) {
    for (int bytes = std::max(0, around - 70); bytes < around + 200; bytes += 7) {
      int const from = bytes % 19, to = bytes % 67;
      std::vector<char> found(bytes + 200), expected = found;
      std::copy_n(source.begin() + from, bytes, expected.begin() + to);
      detail::stream_copy(found.data() + to, source.data() + from, bytes, true);
      ASSERT_TRUE(found == expected) << bytes << " bytes";
    }
  }
}
}  // namespace trowel::test
