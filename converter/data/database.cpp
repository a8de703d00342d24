#include "converter/data/database.hpp"

#include <alvis/zstd.h>

#include "converter/object/object_file.hpp"
#include "converter/support/error.hpp"
#include "loader/core/data.hpp"

namespace alvis {
namespace {

template <class Handle>
std::vector<Handle> matches(const alvis_db *db, const std::string &name,
                            alvis_status (*find)(const alvis_db *, const char *, Handle *, size_t, size_t *)) {
    std::size_t count = 0;
    find(db, name.c_str(), nullptr, 0, &count);
    std::vector<Handle> found(count);
    find(db, name.c_str(), found.data(), found.size(), &count);
    return found;
}

} // namespace

void require(alvis_status status) {
    if (status == ALVIS_DAMAGED) fail("its type data is cut short or damaged; convert or embed it again");
    if (status == ALVIS_TOO_DEEP)
        fail("a type in it is nested too deeply (over {} levels) or too large to write out; leave it out with "
             "`alvis convert --exclude`",
             loader::max_depth);
    if (status != ALVIS_OK) fail("{}", alvis_status_text(status));
}

Database::Database(ByteVector data) : owned_(std::move(data)) {
    require(alvis_open_memory(&db_, owned_.data(), owned_.size()));
}

std::unique_ptr<Database> Database::try_open(const FilePart &part) {
    auto database = std::make_unique<Database>(part);
    const alvis_status status = alvis_open_memory(&database->db_, part.bytes.data(), part.bytes.size());
    if (status == ALVIS_NOT_EMBEDDED) return nullptr;
    in_file(part.name, [&] {
        require(status);
        require(alvis_verify(database->get()));
    });
    return database;
}

std::unique_ptr<Database> Database::open(const FilePart &part) {
    std::unique_ptr<Database> database = try_open(part);
    if (database) return database;
    const bool is_binary = try_open_object(part) != nullptr;
    throw FileError(
        part.name,
        is_binary ? "it has no Alvis data; run `alvis embed` on it"
                  : "neither Alvis data nor a binary; give an .alvis file, or a binary that `alvis embed` has seen");
}

alvis_target Database::target() const {
    alvis_target target;
    require(alvis_db_target(&db_, &target));
    return target;
}

uint64_t Database::stored_size() const { return db_.stored_size_; }

Bytes Database::build_id() const { return {target().build_id, target().build_id_size}; }

std::vector<alvis_type> Database::marked_types() const {
    std::vector<alvis_type> marked(loader::rows(db_.data, format::Table::marked));
    for (uint32_t row = 0; row < marked.size(); row++)
        require(alvis_type_status(marked[row] = loader::type_cell(db_.data, format::marked::type, row)));
    return marked;
}

std::vector<alvis_type> Database::find_types(const std::string &name) const {
    return matches(&db_, name, alvis_find_types);
}
std::vector<alvis_symbol> Database::find_symbols(const std::string &name) const {
    return matches(&db_, name, alvis_find_symbols);
}

} // namespace alvis
