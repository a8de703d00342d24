#include <algorithm>
#include <array>
#include <string>

#include <alvis/alvis.h>
#include <alvis/fingerprint.h>
#include <alvis/zstd.h>

#include "format/normal_name.hpp"
#include "tests/fuzz/targets.hpp"

namespace alvis::fuzz {
namespace {

// Each query may take time in proportion to the data, so not all of a large file is asked about.
constexpr uint32_t most = 48;
using Buffer = std::array<char, 64>;

void touch(const char *text) { [[maybe_unused]] const volatile std::size_t length = std::strlen(text); }

void query_lists(alvis_type type) {
    for (uint32_t index = 0; index < 3; index++) {
        alvis_member member;
        alvis_argument argument;
        alvis_enumerator enumerator;
        alvis_annotation annotation;
        alvis_type parameter;
        alvis_base_at(type, index, &member);
        alvis_member_at(type, alvis_member_count(type) - index, &member);
        alvis_find_member(type, (std::string(member.name) + "[1].x").c_str(), &member);
        alvis_argument_at(type, index, &argument);
        alvis_enumerator_at(type, index, &enumerator);
        alvis_find_enumerator(type, enumerator.name, &enumerator);
        alvis_find_enumerator_by_value(type, index, &enumerator);
        alvis_parameter_at(type, index, &parameter);
        alvis_type_annotation_at(type, index, &annotation);
        touch(annotation.text);
    }
}

void query_type(const alvis_db &db, alvis_type type) {
    Buffer text{};
    touch(alvis_type_name(type));
    alvis_type_alignment(alvis_type_class(type));
    alvis_type_bits(alvis_type_target(type));
    alvis_type_length(type);
    alvis_type_qualifiers(type);
    alvis_type_is_local(type);
    alvis_type_encoding(type);
    alvis_base_count(type);
    alvis_argument_count(type);
    alvis_enumerator_count(type);
    uint64_t fingerprint = 0;
    alvis_type_fingerprint(type, type.id % 2 == 0 ? ALVIS_BY_VALUE : ALVIS_THROUGH_POINTERS, &fingerprint);
    alvis_type_qualified_name(type, text.data(), text.size(), nullptr);
    alvis_spell_type(type, nullptr, text.data(), text.size(), nullptr);
    alvis_type found;
    std::size_t count = 0;
    alvis_find_type(&db, text.data(), &found);
    alvis_find_types(&db, text.data(), &found, 1, &count);
    query_lists(type);
}

void query_symbol(const alvis_db &db, alvis_symbol symbol) {
    Buffer text{};
    uint64_t address = 0;
    void *pointer = nullptr;
    alvis_annotation annotation;
    alvis_spell_symbol(symbol, text.data(), text.size(), nullptr);
    alvis_symbol_name(symbol, text.data(), text.size(), nullptr);
    touch(alvis_parameter_name(symbol, 1));
    alvis_symbol_annotation_at(symbol, 0, &annotation);
    alvis_symbol_is_local(symbol);
    alvis_symbol_value(&db, symbol);
    alvis_symbol_address(symbol, &address);
    alvis_symbol_pointer(&db, symbol, &pointer);
    alvis_find_address(&db, address, &symbol, &address);
    std::size_t count = 0;
    alvis_find_pointer(&db, &count, &symbol, nullptr);
    alvis_find_function(&db, text.data(), &symbol);
    alvis_find_variable(&db, text.data(), &symbol);
    alvis_find_symbols(&db, text.data(), &symbol, 1, &count);
}

} // namespace

void loader(Bytes bytes) {
    alvis_db db;
    alvis_target target;
    alvis_open_memory(&db, bytes.data(), bytes.size());
    alvis_verify(&db);
    alvis_db_target(&db, &target);
    for (uint32_t step = 0; step <= most; step++) {
        alvis_type type;
        alvis_symbol symbol;
        alvis_type_at(&db, static_cast<uint32_t>(uint64_t{alvis_type_count(&db)} * step / most), &type);
        query_type(db, type);
        alvis_symbol_at(&db, static_cast<uint32_t>(uint64_t{alvis_symbol_count(&db)} * step / most), &symbol);
        query_symbol(db, symbol);
    }
    alvis_close(&db);
}

void names(Bytes bytes) {
    const std::string name(as_text(bytes));
    alvis_db db;
    alvis_open_memory(&db, sample_data().data(), sample_data().size());
    std::array<alvis_type, 2> types{};
    std::array<alvis_symbol, 2> symbols{};
    std::size_t count = 0;
    alvis_find_types(&db, name.c_str(), types.data(), types.size(), &count);
    alvis_find_symbols(&db, name.c_str(), symbols.data(), symbols.size(), &count);
    alvis_find_type(&db, name.c_str(), types.data());
    alvis_find_function(&db, name.c_str(), symbols.data());
    alvis_find_variable(&db, name.c_str(), symbols.data());
    // What a C program does in place of the layer for C++ names.
    Buffer normal{};
    format::TextBuffer out(normal.data(), normal.size());
    format::normalize_name<format::Names::types>(format::Text::of(name.c_str()), out);
    for (const char *record : {"config_t", "geo::Shape"}) {
        alvis_member member;
        if (alvis_find_type(&db, record, types.data()) != ALVIS_OK) std::abort();
        alvis_find_member(types[0], name.c_str(), &member);
    }
}

} // namespace alvis::fuzz
