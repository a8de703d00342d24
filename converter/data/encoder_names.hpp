// The strings and scopes of the data that is being encoded.
#pragma once

#include "converter/data/numbering.hpp"
#include "format/image_writer.hpp"

namespace alvis {

class EncoderNames {
public:
    // Writes the string pool and the scopes.
    EncoderNames(const Program &program, const Numbering &numbering, format::ImageWriter &image);

    // The offset of a name's leaf in the pool.
    [[nodiscard]] uint64_t string(NameId name) const { return offsets_[index_of(name)]; }
    [[nodiscard]] uint64_t scope_id(NameId scope) const { return scope_ids_[index_of(scope)]; }

private:
    void use(NameId name);
    void use_items(NodeId node, std::initializer_list<Role> roles);
    void use_scope(NameId innermost);

    const Graph &graph_;
    std::vector<uint32_t> offsets_;   // by name
    std::vector<uint32_t> scope_ids_; // likewise
    std::vector<NameId> used_;
    std::vector<NameId> scopes_;
    std::vector<unsigned> depths_{0}; // by a scope's number
};

} // namespace alvis
