// The checksum finds changed bytes. This finds data that was wrong when it was written.
#include <algorithm>
#include <utility>

#include "converter/data/queries.hpp"
#include "converter/data/texts.hpp"
#include "converter/report/reports.hpp"
#include "converter/support/error.hpp"
#include "format/view.hpp"
#include "loader/support/enumerator_index.hpp"

namespace alvis {
namespace {

using format::Table;

// A column that holds rows of another table.
struct Reference {
    format::Column column;
    Table target;
    // from_one: 0 is none. or_zero: the target may have no rows, since it would hold only zeros.
    enum class Form : uint8_t { exact, from_one, or_zero } form = Form::exact;
};

constexpr auto references = [] {
    using enum Reference::Form;
    using namespace format;
    return std::to_array<Reference>({
        {types::traits, Table::traits, or_zero},
        {type_names::name, Table::strings, or_zero},
        {type_names::scope, Table::scopes, from_one},
        {members::name, Table::strings, or_zero},
        {members::place, Table::places, or_zero},
        {symbols::type, Table::types},
        {symbols::scope, Table::scopes, from_one},
        {parameter_names::name, Table::strings, or_zero},
        {extents::symbol, Table::symbols},
        {markers::type, Table::types},
        {marked::type, Table::types},
        {enumerators::name, Table::strings, or_zero},
        {enumerators::value, Table::values, or_zero},
        {scopes::name, Table::strings, or_zero},
        {annotations::text, Table::strings, or_zero},
        {annotations::type, Table::types},
        {sections::name, Table::strings, or_zero},
        {placements::section, Table::sections},
        {placements::symbol, Table::symbols},
    });
}();

void check_references(const Database &database) {
    const format::View view(database.get()->data);
    for (const auto [column, target, form] : references) {
        uint64_t limit = uint64_t{view.rows(target)} + (form == Reference::Form::from_one ? 1 : 0);
        if (form == Reference::Form::or_zero) limit = std::max<uint64_t>(limit, 1);
        for (uint32_t row = 0; row < view.rows(column.table); row++)
            if (view.cell(column, row) >= limit) require(ALVIS_DAMAGED);
    }
    for (uint32_t row = 0; row < view.rows(Table::scopes); row++)
        if (view.cell(format::scopes::parent, row) > row) require(ALVIS_DAMAGED);
    // What a type's link means depends on its kind. The queries throw if it leads nowhere.
    for (const alvis_type type : database.types()) {
        for_each_reference(type, [](alvis_type) {});
        if (alvis_type_kind(type) == ALVIS_KIND_ENUM) enumerators_of(type);
    }
}

template <class Range, class Key>
bool is_sorted_by(const Range &range, Key key) {
    std::optional<decltype(key(*range.begin()))> last;
    return std::ranges::all_of(range, [&](const auto &element) {
        const auto before = std::exchange(last, key(element));
        return !before || before <= last;
    });
}

void check_column_order(const void *data, format::Column column, std::string_view table) {
    if (!is_sorted_by(std::views::iota(0U, loader::rows(data, column.table)),
                      [&](uint32_t row) { return loader::cell(data, column, row); }))
        fail("damaged: its {} are out of order; convert or embed it again", table);
}

void check_name_index(const Database &database) {
    const void *data = database.get()->data;
    const uint32_t slots = loader::rows(data, Table::name_index);
    const auto named = database.types() | std::views::drop(1) | std::views::take(loader::rows(data, Table::type_names));
    if (!is_sorted_by(named, [](alvis_type type) { return std::string_view(alvis_type_name(type)); }))
        fail("damaged: its types are out of order; convert or embed it again");
    for (const alvis_type type : named) {
        const std::string_view leaf = alvis_type_name(type);
        if (leaf.data() == alvis_type_name({data, type.id - 1})) continue;
        uint64_t found = 0;
        for (uint64_t probes = 0, slot = format::first_slot(leaf.data(), leaf.size(), slots); probes < slots; probes++)
            if (found = loader::cell(data, format::name_index::type, (slot + probes) % slots);
                found == 0 || found == type.id)
                break;
        if (found != type.id) fail("damaged: its name index lacks '{}'; convert or embed it again", leaf);
    }
}

// The loader must find each enumerator of a large enum, or an earlier one that is as good.
void check_enumerator_order(const Database &database) {
    for (const alvis_type type : database.types()) {
        if (alvis_type_kind(type) != ALVIS_KIND_ENUM) continue;
        const runtime::EnumeratorIndex all(type);
        for (uint32_t index = 0; runtime::EnumeratorIndex::exists_for(all.size()) && index < all.size(); index++)
            if (const alvis_enumerator each = all[index];
                all.find_value(runtime::get_bits(each)) > index || all.find_name(format::Text::of(each.name)) > index)
                fail("damaged: its index of enumerators lacks '{}'; convert or embed it again", each.name);
    }
}

} // namespace

void check_data(const Database &database) {
    check_references(database);
    check_name_index(database);
    check_enumerator_order(database);
    const void *data = database.get()->data;
    check_column_order(data, format::extents::start, "addresses");
    check_column_order(data, format::markers::address, "markers");
    check_column_order(data, format::annotations::owner, "annotations");
    if (Texts texts;
        !is_sorted_by(database.symbols(), [&](alvis_symbol symbol) { return std::string(texts.leaf_of(symbol)); }))
        fail("damaged: its functions and variables are out of order; convert or embed it again");
}

} // namespace alvis
