#include "converter/convert.hpp"

#include "converter/annotations/annotate.hpp"
#include "converter/assemble.hpp"
#include "converter/prune/vtables.hpp"
#include "converter/read_inputs.hpp"
#include "converter/support/error.hpp"
#include "converter/warnings.hpp"

namespace alvis {

Conversion convert(std::span<const FilePart> files, const ConvertOptions &options) {
    const std::string name =
        files.size() == 1 ? files[0].name : fmt::format("{} and {} more", files[0].name, files.size() - 1);
    return in_file(name, [&] {
        Program program;
        ReadInputs read = read_inputs(*program.graph, files, options);
        assemble(program, read.inputs, options.jobs);
        annotate(program, options.jobs);
        find_vtables(program, read.inputs);
        prune(program, options.selection, options.jobs);
        std::vector<std::string> warnings = warnings_about(program, read, name);
        return Conversion{std::move(program), std::move(warnings)};
    });
}

} // namespace alvis
