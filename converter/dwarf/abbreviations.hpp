// Abbreviations, compiled so that an entry is stepped over, and any attribute found, mostly by one addition.
#pragma once

#include <deque>

#include <tsl/robin_map.h>

#include "converter/dwarf/libdw.hpp"

namespace alvis::dwarf {

// The attributes that Alvis reads. Old and vendor names of one meaning share a value.
enum class Attribute : uint8_t {
    name,
    type,
    data_member_location,
    byte_size,
    sibling,
    const_value,
    declaration,
    bit_size,
    data_bit_offset,
    bit_offset,
    count,
    upper_bound,
    lower_bound,
    encoding,
    endianity,
    alignment,
    external,
    artificial,
    prototyped,
    accessibility,
    virtuality,
    specification,
    abstract_origin,
    signature,
    linkage_name,
    low_pc,
    high_pc,
    ranges,
    location,
    inlined,
    containing_type,
    enum_class,
    export_symbols,
    default_value,
    vector,
    template_name,
    calling_convention,
    decl_file,
    import,
    reference,
    rvalue_reference,
    annotation,
    // Of a unit.
    language,
    producer,
    comp_dir,
    dwo_name,
    dwo_id,
    str_offsets_base,
    addr_base,
    rnglists_base,
    ranges_base,
    unused,
};
constexpr auto attribute_count = static_cast<std::size_t>(Attribute::unused);

enum class Language : uint8_t {
    unstated = 0, // a partial unit has the language of the unit that imports it
    c = 1,
    cxx = 2,
    assembly = 4,
    other = 8,
};

// What the scan of a unit does with an entry.
enum class Category : uint8_t {
    other,
    base,
    type,
    enumeration,
    record, // a type and a scope
    name_space,
    function,
    variable,
    import,
    template_parameter,
};

// How a value is stored.
enum class Storage : uint8_t { fixed, implicit, uleb, sleb, string, block1, block2, block4, block, indirect };

struct Field {
    int64_t implicit_value = 0;
    uint16_t form = 0;
    uint16_t offset = 0; // from the end of the last field of variable size, or from the start
    uint8_t variables_before = 0;
    uint8_t size = 0;
    Storage storage = Storage::fixed;
};

struct FormSizes {
    uint8_t address;
    uint8_t offset;
    uint8_t reference;  // of DW_FORM_ref_addr
    bool has_shortcuts; // both the file and this machine are little-endian

    bool operator==(const FormSizes &) const = default;
};
FormSizes form_sizes_of(const UnitHeader &unit, std::endian order);
Field field_of_form(unsigned form, FormSizes sizes);

// A field of at most eight bytes that lies at a fixed distance from the start or the end of its entry. It is read as
// the top of the word that ends with it, which a unit's header keeps within bounds.
struct Shortcut {
    int32_t implicit_value = 0;
    int16_t end = 0;        // from the entry's first field if above 0, or else from its end
    uint8_t half_shift = 0; // half the bits of that word that are not the field's
    uint8_t form = 0;       // 0 if there is no shortcut
};

// The same for a field of at most four bytes, which is counted from the entry's end.
struct ShortField {
    uint8_t back = 4; // to the start of the word
    uint8_t shift = 32;
};

// Most entries are *plain*: a member, a parameter, an enumerator, a pointer or the like, which has at most a name, a
// type in its own unit and one number, in the usual forms, and nothing else that Alvis reads. plain.cpp reads those.
struct PlainLayout {
    enum class Name : uint8_t { none, text, offset, index };

    static constexpr uint8_t max_size = 48;

    uint16_t implicit_number = 0;
    uint8_t tag = 0;  // 0 if it is not plain
    uint8_t size = 0; // with its code, and without a name in place
    Name name_form = Name::none;
    ShortField name;
    ShortField type;
    ShortField number;
};

// What the scan and the loops over plain entries need of an abbreviation.
struct alignas(16) Brief {
    enum Flag : uint8_t {
        // The lowest bits are the languages in which a quick scan goes straight to its sibling.
        has_children = 0x10,
        ends_in_sibling = 0x20, // as DW_FORM_ref4
        may_be_declaration = 0x40,
        may_be_automatic = 0x80, // a variable that is in registers or on the stack, if it is in a function
    };

    PlainLayout plain;
    uint8_t size = 0; // with its code; 0 if that varies, or may be above PlainLayout::max_size
    Category category = Category::other;
    uint8_t flags = 0;
};

// What is needed for every entry comes first, in one cache line.
struct alignas(64) Abbreviation {
    [[nodiscard]] bool has(Attribute attribute) const { return (present >> static_cast<unsigned>(attribute) & 1) != 0; }
    template <class... Attributes>
    [[nodiscard]] bool has_any(Attributes... attributes) const {
        return (present & ((uint64_t{1} << static_cast<unsigned>(attributes)) | ...)) != 0;
    }
    [[nodiscard]] const Field &field(Attribute attribute) const {
        return fields[field_indexes[static_cast<std::size_t>(attribute)]];
    }

    uint64_t present = 0;
    uint16_t tag = 0;
    uint16_t tail_size = 0; // after the last field of variable size
    uint8_t variable_count = 0;
    bool has_children = false;
    Category category = Category::other;
    bool has_far_origin = false;
    bool is_fixed_after_name = false; // a name in place comes first, and is all that varies in size
    Brief brief;
    const Field *variables = nullptr; // the fields of variable size
    std::array<Shortcut, attribute_count> shortcuts;
    const Field *fields = nullptr;
    std::array<uint8_t, attribute_count> field_indexes{};
};

struct AbbreviationTable {
    // Null for code 0 and for codes that the table lacks. It has room for every code of one byte.
    std::vector<const Abbreviation *> by_code;
    // By an entry's first byte. Going from one entry to the next then waits for two loads, not three.
    std::vector<Brief> briefs;
    bool has_far_origins = false; // as DW_FORM_ref_addr
};

// Most abbreviations recur in every unit under other codes, and are compiled once. For one thread; the abbreviations
// live as long as the compiler.
class AbbreviationCompiler {
public:
    void ignore_source_files() { ignores_source_files_ = true; }
    void read_table(Bytes section, uint64_t offset, FormSizes sizes, AbbreviationTable &table);

private:
    // An abbreviation as words: the form sizes, its tag and flag for children, and each attribute with its form. The
    // two halves of an implicit value follow, if Alvis reads it. gcc makes most abbreviations differ only in lines and
    // files; without those, few enough remain to stay in the processor's cache.
    struct Meaning {
        std::span<const uint32_t> words;
        std::size_t hash;

        bool operator==(const Meaning &other) const;
    };
    struct HashOf {
        std::size_t operator()(const Meaning &meaning) const { return meaning.hash; }
    };
    static constexpr std::size_t max_attributes = 250;

    Meaning read_meaning(ByteReader &reader);
    [[nodiscard]] Attribute wanted(unsigned code) const;
    const Abbreviation *compile(std::span<const uint32_t> meaning, FormSizes sizes);

    tsl::robin_map<Meaning, const Abbreviation *, HashOf> by_meaning_;
    std::array<uint32_t, 2 + (3 * max_attributes)> meaning_{};
    bool ignores_source_files_ = false;
    std::deque<Abbreviation> abbreviations_;
    Arena arena_;
};

} // namespace alvis::dwarf
