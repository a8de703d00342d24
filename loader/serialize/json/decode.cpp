#include "loader/object/allocation_graph.hpp"
#include "loader/operations/root_value.hpp"
#include "loader/serialize/decode_containers.hpp"
#include "loader/serialize/decode_holders.hpp"
#include "loader/serialize/decode_records.hpp"
#include "loader/serialize/json/json_reader.hpp"
#include "loader/serialize/json/options.hpp"

namespace alvis::runtime::json {
namespace {

// A few bytes of input may stand for a large element, so the limit is generous.
size_t get_memory_limit(const alvis_json_options &options, size_t input_size) {
    constexpr size_t base_size = size_t{64} << 20;
    constexpr size_t size_per_input_byte = 256;
    return options.max_memory != 0
               ? options.max_memory
               : base_size + (min(input_size, (PTRDIFF_MAX - base_size) / size_per_input_byte) * size_per_input_byte);
}

[[gnu::noinline]] bool decode_document(ObjectBuilder &builder, ValueCursor root, unsigned value_flags, Text text,
                                       const alvis_json_options &options) {
    const DecoderOptions decoder_options{get_allocator(options.allocator), DepthLimit(options.max_depth),
                                         get_key_style(options),           options.ignore_unknown != 0,
                                         options.require_all != 0,         options.omit_empty_optionals != 0};
    const unsigned flags = (is_writable(value_flags) ? 0 : target::is_const) |
                           ((value_flags & ALVIS_VALUE_REDACTED) != 0 ? target::is_redacted : 0) |
                           ((value_flags & ALVIS_VALUE_UNLOCKED) != 0 ? target::is_unlocked : 0);
    return Decoder<JsonReader>(builder, decoder_options, text, options).decode_root(root, flags);
}

// What was replaced is what the object owned before and does not own after. So nothing that is still shared is freed.
[[gnu::noinline]] alvis_status free_replaced(AllocationGraph &before, ObjectBuilder &builder, ValueCursor root,
                                             const alvis_allocator &allocator) {
    AllocationGraph after(allocator, AllocationGraph::Purpose::clear);
    if (const alvis_status status = after.collect_allocations(root, builder.get_error())) return status;
    builder.commit();
    const Span<AllocationGraph::Region> kept = after.get_regions();
    before.free_regions([&](const AllocationGraph::Region &region) {
        const auto *next = std::partition_point(kept.begin(), kept.end(), [&](const AllocationGraph::Region &each) {
            return to_integer(each.end) <= to_integer(region.start) && each.start != region.start;
        });
        return next == kept.end() || (to_integer(next->start) >= to_integer(region.end) && next->start != region.start);
    });
    return report_success(builder.get_error());
}

[[gnu::noinline]] alvis_status decode_and_release(ObjectBuilder &builder, ValueCursor root, unsigned value_flags,
                                                  Text text, const alvis_json_options &options) {
    const alvis_allocator &allocator = get_allocator(options.allocator);
    AllocationGraph before(allocator, AllocationGraph::Purpose::clear);
    if (const alvis_status status = before.collect_allocations(root, builder.get_error())) return status;
    return decode_document(builder, root, value_flags, text, options) ? free_replaced(before, builder, root, allocator)
                                                                      : builder.get_status();
}

} // namespace
} // namespace alvis::runtime::json

using namespace alvis::runtime;

alvis_status alvis_from_json(alvis_value value, const char *text, size_t size,
                             const alvis_json_options *options_or_null, alvis_error *error) {
    const alvis_json_options &options = json::get_options(options_or_null);
    ValueCursor root;
    if (const alvis_status status = open_root(value, root, error)) return status;
    if (value.end_ != nullptr && root.plan->has(property::has_flexible_array))
        return report_error(error, ALVIS_UNSAFE, {"reading into a view that has a flexible array is not supported"});
    if (size == 0) text = "";
    ObjectBuilder builder(get_allocator(options.allocator), *root.plan,
                          {json::get_memory_limit(options, size), options.release_replaced != 0}, error);
    if (options.release_replaced != 0)
        return json::decode_and_release(builder, root, value.flags, {text, text + size}, options);
    if (!json::decode_document(builder, root, value.flags, {text, text + size}, options)) return builder.get_status();
    builder.commit();
    return report_success(error);
}
