#include "app/steps/designs.hpp"

#include <set>

namespace boldscope {

std::vector<std::string> Designs::columnNames() const {
    std::vector<std::string> names;
    std::set<std::string> seen;
    for (const Design& design : runs) {
        std::ranges::copy_if(design.names, std::back_inserter(names),
                             [&](const std::string& name) { return seen.insert(name).second; });
    }
    return names;
}

Footprint Designs::footprint() const {
    Footprint footprint;
    for (const Design& design : runs) footprint.add(design.matrix);
    return footprint;
}

ParameterTable GivenDesigns::table() {
    return {{.name = "design",
             .label = "Design",
             .field = fieldOf(&GivenDesigns::files),
             .section = Section::Model,
             .unit = "FILE",
             .help = "A complete matrix with a header row, or FSL's design.mat; once per run, or one for all."}};
}

} // namespace boldscope
