#include "app/study/labels.hpp"

#include "app/io/nifti.hpp"

#include <algorithm>
#include <climits>
#include <regex>

namespace boldscope {
namespace {

/// Groups 1 to 3 are sub, ses and run. Only BIDS's own form may have letters in its label.
const std::regex& labelPattern() {
    static const std::regex pattern("(?:^|[-_ .])(?:sub(?:-|(?:ject|j)?[-_ ]?(?=[0-9]))([a-z0-9]+)|"
                                    "ses(?:-|(?:sion|s)?[-_ ]?(?=[0-9]))([a-z0-9]+)|run[-_ ]?([0-9]+)(?![a-z0-9]))",
                                    std::regex::icase);
    return pattern;
}

/// Each path from the first part that not all share, its name at least, without the extension.
std::vector<Path> distinctParts(const std::vector<Path>& files) {
    std::vector<Path> paths;
    for (const Path& file : files) {
        const Path whole = std::filesystem::absolute(file).lexically_normal();
        paths.push_back(whole.parent_path() / (isImagePath(file) ? stemOf(file) : file.stem().string()));
    }
    Path shared = paths.empty() ? "" : paths[0].parent_path();
    for (const Path& path : paths) {
        while (*path.parent_path().lexically_relative(shared).begin() == "..") shared = shared.parent_path();
    }
    for (Path& path : paths) path = path.lexically_relative(shared);
    return paths;
}

/// Its runs of letters and its numbers, each between spaces: "P_007b" is " p 7 b ".
std::string wordsOf(const std::string& text) {
    static const std::regex word("0*([0-9]+)|([^-_ ./0-9]+)");
    return " " +
           lowered(std::regex_replace(text.substr(0, PATH_MAX), word, "$1$2 ", std::regex_constants::format_no_copy));
}

Index occurrences(const std::string& words, const std::string& in) {
    Index count = 0;
    for (auto at = in.find(words); at != std::string::npos; at = in.find(words, at + 1)) ++count;
    return count;
}

/// An identifier belongs to the paths that have it more often than some other does: the 1 of con_0001 is nobody's.
std::vector<Index> matchWords(const std::vector<Path>& files, const std::vector<std::string>& identifiers) {
    std::vector<std::string> paths;
    for (const Path& part : distinctParts(files)) paths.push_back(wordsOf(part));
    std::vector<Index> found(paths.size(), -1);
    std::vector<int> candidates(paths.size());
    std::vector<Index> counts(paths.size());
    for (Index row = 0; row < std::ssize(identifiers); ++row) {
        if (identifiers[row] == " ") continue;
        std::ranges::transform(paths, counts.begin(),
                               [&](const std::string& path) { return occurrences(identifiers[row], path); });
        const Index fewest = std::ranges::min(counts);
        for (std::size_t i = 0; i < paths.size(); ++i) {
            if (counts[i] > fewest) found[i] = ++candidates[i] == 1 ? row : -1;
        }
    }
    return found;
}

} // namespace

std::vector<BidsName> labelsOf(const std::vector<Path>& files) {
    constexpr std::array keys{"sub", "ses", "run"};
    std::vector<BidsName> all;
    for (const Path& path : distinctParts(files)) {
        BidsName& labels = all.emplace_back("");
        for (const std::string part : path) {
            for (std::sregex_iterator match(part.begin(), part.end(), labelPattern()), end; match != end; ++match) {
                for (std::size_t key = 0; key < keys.size(); ++key) {
                    if ((*match)[key + 1].matched)
                        labels.parts.emplace(labels.parts.begin(), keys.at(key), (*match)[key + 1]);
                }
            }
        }
    }
    return all;
}

Path shortNameOf(const Path& file, const std::vector<Path>& files) {
    const Path whole = absoluteOf(file / ".").parent_path();
    Path name = whole.filename();
    const auto endsAlike = [&](const Path& other) {
        return other.native().ends_with("/" + name.native()) && absoluteOf(other) != whole;
    };
    for (Path rest = whole.parent_path(); rest.has_relative_path() && std::ranges::any_of(files, endsAlike);
         rest = rest.parent_path())
        name = rest.filename() / name;
    return name;
}

std::string withoutLabels(const std::string& name) { return std::regex_replace(name, labelPattern(), ""); }

std::vector<Index> identify(const std::vector<Path>& files, const std::vector<std::string>& identifiers) {
    static const std::regex prefix("^ (sub|subj|subject) ");
    std::vector<std::string> words;
    for (const std::string& identifier : identifiers)
        words.push_back(std::regex_replace(wordsOf(identifier), prefix, " "));
    const auto labels = labelsOf(files);
    if (std::ranges::any_of(labels, [](const BidsName& one) { return one.value("sub").empty(); }))
        return matchWords(files, words);
    std::vector<Index> found;
    for (const BidsName& one : labels) {
        const std::string label = wordsOf(one.value("sub"));
        found.push_back(std::ranges::count(words, label) == 1 ? std::ranges::find(words, label) - words.begin() : -1);
    }
    return found;
}

} // namespace boldscope
