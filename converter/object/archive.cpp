#include "converter/object/archive.hpp"

#include <charconv>
#include <map>

#include "converter/support/error.hpp"

namespace alvis {
namespace {

constexpr std::string_view plain_magic = "!<arch>\n";
constexpr std::string_view thin_magic = "!<thin>\n";
constexpr std::string_view what = "an archive member";
constexpr std::size_t header_size = 60;

uint64_t decimal(std::string_view text) {
    uint64_t value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) fail_cut_short(what);
    return value;
}

std::string_view trimmed(std::string_view name) {
    return name.substr(0, name.find_last_not_of(std::string_view(" /\0", 3)) + 1);
}

class MemberReader {
public:
    explicit MemberReader(FilePart archive) : archive_(std::move(archive)) {}

    // Each member, by the offset of its header.
    std::map<uint64_t, FilePart> read() {
        const bool is_thin = as_text(archive_.bytes).starts_with(thin_magic);
        std::map<uint64_t, FilePart> members;
        for (uint64_t offset = plain_magic.size(), next = 0; offset < archive_.bytes.size(); offset = next) {
            const std::string_view header = as_text(slice(archive_.bytes, offset, header_size, what));
            const std::string_view field = header.substr(0, 16);
            const bool is_table = field[0] == '/' && !is_long_name(field);
            const uint64_t size = is_thin && !is_table ? 0 : decimal(header.substr(48, 10));
            Bytes contents = slice(archive_.bytes, offset + header_size, size, what);
            next = align_up(offset + header_size + size, 2);
            if (field.starts_with("// ")) long_names_ = contents;
            const std::string_view name = trimmed(take_name(field, contents));
            if (is_table || name.starts_with("__.SYMDEF")) continue;
            members[offset] =
                is_thin ? open_outside(field, name)
                        : FilePart{archive_.path, fmt::format("{}({})", archive_.name, name), archive_.file, contents};
        }
        return members;
    }

private:
    static bool is_long_name(std::string_view field) { return field[0] == '/' && field[1] >= '0' && field[1] <= '9'; }

    // GNU keeps a long name in a table, and BSD in front of the contents.
    std::string_view take_name(std::string_view field, Bytes &contents) const {
        if (is_long_name(field)) {
            const std::string_view rest = string_at(long_names_, decimal(field.substr(1)), what);
            return rest.substr(0, rest.find('\n'));
        }
        if (!field.starts_with("#1/")) return field;
        const Bytes name = slice(contents, 0, decimal(field.substr(3)), what);
        contents = contents.subspan(name.size());
        return as_text(name);
    }

    // A thin archive's member is a file, or with `/name:offset` a member of a plain archive.
    FilePart open_outside(std::string_view field, std::string_view name) {
        const std::filesystem::path path = archive_.path.parent_path() / name;
        const std::size_t colon = field.find(':');
        if (!is_long_name(field) || colon == std::string_view::npos) return FilePart::open(path);
        const auto [inner, is_new] = inner_archives_.try_emplace(name);
        if (is_new)
            if (FilePart file = FilePart::open(path); as_text(file.bytes).starts_with(plain_magic))
                inner->second = MemberReader(std::move(file)).read();
        const auto member = inner->second.find(decimal(field.substr(colon + 1)));
        if (member == inner->second.end()) fail("its member {} has changed; make the archive again", name);
        return member->second;
    }

    FilePart archive_;
    Bytes long_names_;
    std::map<std::string_view, std::map<uint64_t, FilePart>> inner_archives_;
};

} // namespace

bool is_archive(Bytes bytes) {
    return as_text(bytes).starts_with(plain_magic) || as_text(bytes).starts_with(thin_magic);
}

std::vector<FilePart> archive_members(const FilePart &archive) {
    std::vector<FilePart> members;
    for (auto &[offset, member] : MemberReader(archive).read()) members.push_back(std::move(member));
    return members;
}

} // namespace alvis
