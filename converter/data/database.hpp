// Alvis data as the converter's tools read it: through the loader, like any program.
#pragma once

#include <optional>
#include <ranges>
#include <string>

#include <alvis/alvis.h>

#include "converter/support/mapped_file.hpp"

namespace alvis {

class Database {
public:
    // From an .alvis file or a binary. Empty if it has no data; throws if the data is damaged or too new.
    static std::unique_ptr<Database> try_open(const FilePart &part);
    static std::unique_ptr<Database> open(const FilePart &part);
    explicit Database(ByteVector data);
    explicit Database(FilePart part) : part_(std::move(part)) {}
    Database(const Database &) = delete;
    Database &operator=(const Database &) = delete;
    ~Database() { alvis_close(&db_); }

    [[nodiscard]] const alvis_db *get() const { return &db_; }
    [[nodiscard]] Bytes bytes() const { return {static_cast<const uint8_t *>(db_.data), db_.size}; }
    // Compressed only if it was given so to the constructor. Data from a file is unpacked.
    [[nodiscard]] Bytes bytes_to_store() const { return owned_.empty() ? bytes() : owned_; }
    // Less than the size of `bytes` if it is stored compressed.
    [[nodiscard]] uint64_t stored_size() const;
    [[nodiscard]] alvis_target target() const;
    [[nodiscard]] Bytes build_id() const;

    [[nodiscard]] auto types() const {
        return std::views::iota(0U, alvis_type_count(&db_)) |
               std::views::transform([this](uint32_t id) { return alvis_type{db_.data, id}; });
    }
    [[nodiscard]] auto symbols() const {
        return std::views::iota(0U, alvis_symbol_count(&db_)) |
               std::views::transform([this](uint32_t id) { return alvis_symbol{db_.data, id}; });
    }
    // By ALVIS_KEEP or ALVIS_TYPE_OF.
    [[nodiscard]] std::vector<alvis_type> marked_types() const;
    [[nodiscard]] std::vector<alvis_type> find_types(const std::string &name) const;
    [[nodiscard]] std::vector<alvis_symbol> find_symbols(const std::string &name) const;

private:
    FilePart part_;
    ByteVector owned_;
    alvis_db db_{};
};

// Throws the status's text, with a remedy.
void require(alvis_status status);

} // namespace alvis
