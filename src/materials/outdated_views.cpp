#include <materials/detail/outdated_views.hpp>
#include <trowel/fields/fill.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace trowel::detail {
namespace {
constexpr unsigned char all_bits = 0xff;

Span<unsigned char> bytes_of(FieldStorage const& field, FieldBuffer const& buffer) {
  return Span<unsigned char>(reinterpret_cast<unsigned char*>(buffer.data),
                             buffer.capacity * field.slot_bytes());
}
}  // namespace

void retire_buffer(Queue const& queue, FieldStorage& field, FieldBuffer const& buffer) {
  if (!buffer.is_lent()) return;
  fill(queue, {{bytes_of(field, buffer), all_bits}});
  if (field.checks_views) field.retired.push_back(buffer);
}

void require_outdated_views_unwritten(Queue const& queue, MapState const& map) {
  for (auto const& field : map.live_fields()) {
    auto& retired = field->retired;
    for (auto buffer = retired.begin(); buffer != retired.end();) {
      auto const bytes = to_host(queue, bytes_of(*field, *buffer));
      bool const is_written = std::any_of(bytes.begin(), bytes.end(), [](auto b) { return b != all_bits; });
      buffer = is_written || !buffer->is_lent() ? retired.erase(buffer) : buffer + 1;
      if (is_written) {
        throw InvalidArgument(
            fmt::format("trowel::MaterialMap: an outdated View of field '{}' was written; {}", field->label,
                        "take cell_values() and values() anew after each update"));
      }
    }
  }
}
}  // namespace trowel::detail
