#include "converter/dwarf/abbreviations.hpp"

#include <dwarf.h>

#include <memory>
#include <utility>

#include "converter/dwarf/shortcuts.hpp"
#include "converter/support/error.hpp"
#include "dedup/hash.hpp"

namespace alvis::dwarf {
namespace {

Attribute attribute_of(unsigned code) {
    using enum Attribute;
    constexpr unsigned gnu_annotation = 0x2139;
    switch (code) {
    case DW_AT_name: return name;
    case DW_AT_type: return type;
    case DW_AT_data_member_location: return data_member_location;
    case DW_AT_byte_size: return byte_size;
    case DW_AT_const_value: return const_value;
    case DW_AT_declaration: return declaration;
    case DW_AT_sibling: return sibling;
    case DW_AT_bit_size: return bit_size;
    case DW_AT_data_bit_offset: return data_bit_offset;
    case DW_AT_bit_offset: return bit_offset;
    case DW_AT_count: return count;
    case DW_AT_upper_bound: return upper_bound;
    case DW_AT_lower_bound: return lower_bound;
    case DW_AT_encoding: return encoding;
    case DW_AT_endianity: return endianity;
    case DW_AT_alignment: return alignment;
    case DW_AT_external: return external;
    case DW_AT_artificial: return artificial;
    case DW_AT_prototyped: return prototyped;
    case DW_AT_accessibility: return accessibility;
    case DW_AT_virtuality: return virtuality;
    case DW_AT_specification: return specification;
    case DW_AT_abstract_origin: return abstract_origin;
    case DW_AT_signature: return signature;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name: return linkage_name;
    case DW_AT_low_pc: return low_pc;
    case DW_AT_high_pc: return high_pc;
    case DW_AT_ranges: return ranges;
    case DW_AT_location: return location;
    case DW_AT_inline: return inlined;
    case DW_AT_containing_type: return containing_type;
    case DW_AT_enum_class: return enum_class;
    case DW_AT_export_symbols: return export_symbols;
    case DW_AT_default_value: return default_value;
    case DW_AT_GNU_vector: return vector;
    case DW_AT_GNU_template_name: return template_name;
    case DW_AT_calling_convention: return calling_convention;
    case DW_AT_decl_file: return decl_file;
    case DW_AT_import: return import;
    case DW_AT_reference: return reference;
    case DW_AT_rvalue_reference: return rvalue_reference;
    case gnu_annotation: return annotation;
    case DW_AT_language: return language;
    case DW_AT_producer: return producer;
    case DW_AT_comp_dir: return comp_dir;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name: return dwo_name;
    case DW_AT_GNU_dwo_id: return dwo_id;
    case DW_AT_str_offsets_base: return str_offsets_base;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base: return addr_base;
    case DW_AT_rnglists_base: return rnglists_base;
    case DW_AT_GNU_ranges_base: return ranges_base;
    default: return unused;
    }
}

Category category_of(const Abbreviation &abbreviation) {
    switch (abbreviation.tag) {
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: return Category::record;
    case DW_TAG_array_type:
    case DW_TAG_atomic_type:
    case DW_TAG_const_type:
    case DW_TAG_pointer_type:
    case DW_TAG_ptr_to_member_type:
    case DW_TAG_reference_type:
    case DW_TAG_restrict_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_subroutine_type:
    case DW_TAG_template_alias:
    case DW_TAG_typedef:
    case DW_TAG_unspecified_type:
    case DW_TAG_volatile_type: return Category::type;
    case DW_TAG_base_type: return Category::base;
    case DW_TAG_enumeration_type: return Category::enumeration;
    case DW_TAG_namespace: return Category::name_space;
    case DW_TAG_subprogram: return Category::function;
    case DW_TAG_variable: return Category::variable;
    // Before DWARF 5, a static member is a member that is only declared.
    case DW_TAG_member: return abbreviation.has(Attribute::declaration) ? Category::variable : Category::other;
    case DW_TAG_imported_unit: return Category::import;
    case DW_TAG_template_type_parameter:
    case DW_TAG_template_value_parameter:
    case DW_TAG_GNU_template_template_param:
    case DW_TAG_GNU_template_parameter_pack: return Category::template_parameter;
    default: return Category::other;
    }
}

// Below these there is nothing that only a scan would find.
uint8_t skipped_in(const Abbreviation &abbreviation) {
    constexpr auto c = static_cast<uint8_t>(Language::c);
    constexpr uint8_t both = c | static_cast<uint8_t>(Language::cxx);
    if (!abbreviation.has_children || !abbreviation.has(Attribute::sibling)) return 0;
    switch (abbreviation.tag) {
    case DW_TAG_structure_type:
    case DW_TAG_union_type: return c;
    case DW_TAG_subprogram: return abbreviation.has(Attribute::declaration) ? c : 0;
    case DW_TAG_array_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_subroutine_type:
    case DW_TAG_call_site:
    case DW_TAG_GNU_call_site: return both;
    // Only after LTO does an inlined function's static have its place here.
    case DW_TAG_inlined_subroutine:
        return abbreviation.has(Attribute::abstract_origin) &&
                       abbreviation.field(Attribute::abstract_origin).form == DW_FORM_ref4
                   ? both
                   : 0;
    default: return 0;
    }
}

uint8_t flags_of(const Abbreviation &abbreviation) {
    const bool may_be_automatic =
        abbreviation.category == Category::variable && !abbreviation.has(Attribute::external) &&
        !(abbreviation.has(Attribute::location) && abbreviation.field(Attribute::location).storage >= Storage::block1);
    return static_cast<uint8_t>(skipped_in(abbreviation) | (abbreviation.has_children ? Brief::has_children : 0) |
                                (abbreviation.has(Attribute::declaration) ? Brief::may_be_declaration : 0) |
                                (may_be_automatic ? Brief::may_be_automatic : 0));
}

// Those above are unknown anyway.
[[gnu::always_inline]] inline uint32_t read_code(ByteReader &reader) {
    return static_cast<uint32_t>(std::min<uint64_t>(reader.uleb(), UINT16_MAX));
}

} // namespace

FormSizes form_sizes_of(const UnitHeader &unit, std::endian order) {
    return {unit.address_size, unit.offset_size, unit.version == 2 ? unit.address_size : unit.offset_size,
            order == std::endian::little && order == std::endian::native};
}

Field field_of_form(unsigned form, FormSizes sizes) {
    const auto stored = [&](Storage storage, uint8_t size = 0) {
        return Field{.form = static_cast<uint16_t>(form), .size = size, .storage = storage};
    };
    const auto fixed = [&](uint8_t size) { return stored(Storage::fixed, size); };
    switch (form) {
    case DW_FORM_flag_present: return {.implicit_value = 1, .form = DW_FORM_flag_present, .storage = Storage::implicit};
    case DW_FORM_implicit_const: return stored(Storage::implicit);
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1: return fixed(1);
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2: return fixed(2);
    case DW_FORM_strx3:
    case DW_FORM_addrx3: return fixed(3);
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4: return fixed(4);
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8: return fixed(8);
    case DW_FORM_data16: return fixed(16);
    case DW_FORM_addr: return fixed(sizes.address);
    case DW_FORM_ref_addr: return fixed(sizes.reference);
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt: return fixed(sizes.offset);
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index: return stored(Storage::uleb);
    case DW_FORM_sdata: return stored(Storage::sleb);
    case DW_FORM_string: return stored(Storage::string);
    case DW_FORM_block1: return stored(Storage::block1);
    case DW_FORM_block2: return stored(Storage::block2);
    case DW_FORM_block4: return stored(Storage::block4);
    case DW_FORM_block:
    case DW_FORM_exprloc: return stored(Storage::block);
    case DW_FORM_indirect: return stored(Storage::indirect);
    default: fail("its DWARF has the unknown form {:#x}; compile with -gstrict-dwarf", form);
    }
}

// Word by word, as they were just stored: memcmp's wider loads would wait for the stores to finish.
bool AbbreviationCompiler::Meaning::operator==(const Meaning &other) const {
    return hash == other.hash && std::ranges::equal(words, other.words, [](uint32_t a, uint32_t b) { return a == b; });
}

Attribute AbbreviationCompiler::wanted(unsigned code) const {
    return code == DW_AT_decl_file && ignores_source_files_ ? Attribute::unused : attribute_of(code);
}

[[gnu::always_inline]] inline AbbreviationCompiler::Meaning AbbreviationCompiler::read_meaning(ByteReader &reader) {
    uint32_t *word = &meaning_[1];
    uint64_t hash = 0;
    const auto add = [&](uint32_t value) { hash = (hash * 0x2545'f491) + (*word++ = value); };
    const uint32_t tag = read_code(reader);
    add(tag << 16 | reader.take(1)[0]);
    for (std::size_t attributes = 0;; attributes++) {
        const uint32_t code = read_code(reader);
        const uint32_t form = read_code(reader);
        if ((code | form) == 0) return {{meaning_.data(), word}, mix(0, hash) >> 32};
        if (attributes == max_attributes) fail("damaged DWARF: an entry has more than {} attributes", max_attributes);
        add(code << 16 | form);
        if (form != DW_FORM_implicit_const) continue;
        const auto value = static_cast<uint64_t>(reader.sleb());
        if (wanted(code) == Attribute::unused) continue;
        add(static_cast<uint32_t>(value));
        add(static_cast<uint32_t>(value >> 32));
    }
}

const Abbreviation *AbbreviationCompiler::compile(std::span<const uint32_t> meaning, FormSizes sizes) {
    Abbreviation compiled{.tag = static_cast<uint16_t>(meaning[1] >> 16),
                          .has_children = (meaning[1] & 0xff) == DW_CHILDREN_yes};
    std::vector<Field> fields;
    std::vector<Field> variables;
    for (std::size_t at = 2; at < meaning.size(); at++) {
        const Attribute attribute = wanted(meaning[at] >> 16);
        Field field = field_of_form(meaning[at] & 0xffff, sizes);
        if (field.form == DW_FORM_implicit_const && attribute != Attribute::unused) {
            field.implicit_value = static_cast<int64_t>(meaning[at + 1] | uint64_t{meaning[at + 2]} << 32);
            at += 2;
        }
        field.offset = compiled.tail_size;
        field.variables_before = static_cast<uint8_t>(variables.size());
        compiled.tail_size += field.size;
        if (field.storage > Storage::implicit) {
            variables.push_back(field);
            compiled.tail_size = 0;
        }
        if (attribute == Attribute::unused) continue;
        compiled.present |= uint64_t{1} << static_cast<unsigned>(attribute);
        compiled.field_indexes[static_cast<std::size_t>(attribute)] = static_cast<uint8_t>(fields.size());
        fields.push_back(field);
    }
    compiled.category = category_of(compiled);
    compiled.fields = arena_.copy<Field>(fields).data();
    compiled.variables = arena_.copy<Field>(variables).data();
    compiled.variable_count = static_cast<uint8_t>(variables.size());
    compiled.has_far_origin =
        compiled.has(Attribute::abstract_origin) && compiled.field(Attribute::abstract_origin).form == DW_FORM_ref_addr;
    compiled.brief = {.category = compiled.category, .flags = flags_of(compiled)};
    if (sizes.has_shortcuts) add_shortcuts(compiled, sizes);
    return &abbreviations_.emplace_back(compiled);
}

void AbbreviationCompiler::read_table(Bytes section, uint64_t offset, FormSizes sizes, AbbreviationTable &table) {
    constexpr unsigned max_code = 1U << 20;
    meaning_[0] = std::bit_cast<uint32_t>(sizes);
    table.has_far_origins = false;
    table.briefs.resize(0x100);
    table.by_code.resize(0x80);
    for (std::size_t code = 0; code < 0x80; code++)
        if (std::exchange(table.by_code[code], nullptr) != nullptr)
            table.briefs[code].size = table.briefs[code].plain.tag = 0;
    for (ByteReader reader(section.subspan(std::min(offset, section.size())), std::endian::little, "an abbreviation");
         !reader.at_end();) {
        __builtin_prefetch(reader.rest().data() + 2048);
        const uint64_t code = reader.uleb();
        if (code == 0) return;
        if (code > max_code) fail("damaged DWARF: an abbreviation's code is above {}; build the file again", max_code);
        const Meaning meaning = read_meaning(reader);
        auto known = by_meaning_.find(meaning);
        if (known == by_meaning_.end())
            known =
                by_meaning_.emplace(Meaning{arena_.copy(meaning.words), meaning.hash}, compile(meaning.words, sizes))
                    .first;
        if (code >= table.by_code.size()) table.by_code.resize(code * 2);
        table.by_code[code] = known->second;
        if (code < 0x80) table.briefs[code] = known->second->brief;
        table.has_far_origins |= known->second->has_far_origin;
    }
}

} // namespace alvis::dwarf
