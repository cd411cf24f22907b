#include "app/io/confounds.hpp"

#include "app/io/json.hpp"
#include "app/io/neighbours.hpp"
#include "compute/core/error.hpp"
#include "compute/registration/motion.hpp"

#include <fnmatch.h>
#include <map>

namespace boldscope {
namespace {

constexpr std::string_view derivativeSuffix = "_derivative1";
constexpr std::string_view squareSuffix = "_power2";

void nameColumns(Table& table, const Path& file) {
    const std::string name = lowered(file.filename());
    const bool fsl = name.ends_with(".par");
    if (table.header.empty() && table.width() == 6 && (fsl || name.starts_with("rp_"))) {
        table.header.assign(motionColumns.begin(), motionColumns.end());
        if (fsl) std::rotate(table.header.begin(), table.header.begin() + 3, table.header.end());
    }
    for (Index column = std::ssize(table.header); column < table.width(); ++column)
        table.header.push_back(fmt::format("confound_{}", column + 1));
    if (table.find("RotX") < 0) return;
    static const std::map<std::string, std::string> earlyFmriprep{{"X", "trans_x"},
                                                                  {"Y", "trans_y"},
                                                                  {"Z", "trans_z"},
                                                                  {"RotX", "rot_x"},
                                                                  {"RotY", "rot_y"},
                                                                  {"RotZ", "rot_z"},
                                                                  {"CSF", "csf"},
                                                                  {"WhiteMatter", "white_matter"},
                                                                  {"GlobalSignal", "global_signal"},
                                                                  {"FramewiseDisplacement", "framewise_displacement"}};
    for (std::string& column : table.header)
        column = earlyFmriprep.contains(column) ? earlyFmriprep.at(column) : column;
}

std::vector<std::string> expandPreset(const std::string& item) {
    std::vector<std::string> suffixes;
    if (item == "motion" || item == "motion6") suffixes = {""};
    if (item == "motion12") suffixes = {"", "_derivative1"};
    if (item == "motion24") suffixes = {"", "_derivative1", "_power2", "_derivative1_power2"};
    std::vector<std::string> names;
    for (const std::string& suffix : suffixes) {
        for (const char* column : motionColumns) names.push_back(column + suffix);
    }
    if (!names.empty() || item == "none") return names;
    if (item == "wm_csf") return {"white_matter", "csf"};
    if (item == "global") return {"global_signal"};
    if (item == "outliers") return {"*_outlier*"};
    return {item == "all" ? "*" : item};
}

} // namespace

Confounds::Confounds(Sources& sources, const Path& file, Matrix motion, Index scans)
    : sources_(sources), file_(file), motion_(std::move(motion)) {
    if (file.empty()) return;
    withSubject(file, [&] {
        table_ = parseTable(readText(sources, file));
        nameColumns(table_, file);
        if (table_.size() != scans) {
            refuse(
                "has {} rows for a run of {} scans; it may be another run's, or scans were removed after it was made",
                table_.size(), scans);
        }
    });
}

bool Confounds::has(const std::string& name) const {
    if (table_.find(name) >= 0 || (motion_.size() > 0 && std::ranges::count(motionColumns, name) > 0)) return true;
    return std::ranges::any_of(std::array{derivativeSuffix, squareSuffix}, [&](std::string_view suffix) {
        return name.ends_with(suffix) && has(name.substr(0, name.size() - suffix.size()));
    });
}

// Some versions of fMRIPrep number the components of three masks in one series, and only the sidecar tells them apart.
std::vector<std::string> Confounds::anatomicalComponents() const {
    constexpr std::size_t wanted = 6;
    const auto sidecar = file_.empty() ? std::nullopt : findBeside(sources_, file_, Path(file_).stem() += ".json");
    if (!sidecar) return {table_.find("aCompCor00") >= 0 ? "aCompCor0[0-5]" : "a_comp_cor_0[0-5]"};
    const Json described = readJsonObject(sources_, *sidecar);
    std::map<std::string, std::vector<std::string>> byMask;
    for (const std::string& name : table_.header) {
        const Json entry = described.value(name, Json());
        if (!entry.contains("Mask") || !entry["Mask"].is_string() || entry.value("Retained", Json()) == false) continue;
        if (auto& names = byMask[lowered(entry["Mask"])]; names.size() < wanted) names.push_back(name);
    }
    if (byMask.contains("combined")) return byMask["combined"];
    byMask["csf"].append_range(byMask["wm"]);
    return byMask["csf"].empty() ? std::vector<std::string>{"a_comp_cor_0[0-5]"} : byMask["csf"];
}

std::vector<int> Confounds::unsteadyScans() const {
    std::vector<int> scans;
    for (const std::string& name : table_.header) {
        if (!name.starts_with("non_steady_state") && !name.starts_with("NonSteadyState")) continue;
        const Vector flags = column(name);
        for (int scan = 0; scan < flags.size(); ++scan) {
            if (flags[scan] != 0) scans.push_back(scan);
        }
    }
    return scans;
}

std::vector<std::string> Confounds::select(const std::string& list) const {
    std::string wanted = list;
    if (list.empty() && has("trans_x")) wanted = "motion";
    const bool fromFmriprep = table_.find("framewise_displacement") >= 0 && table_.find("trans_x") >= 0;
    if (list.empty() && !file_.empty() && !fromFmriprep) wanted += ",all";
    std::vector<std::string> available;
    if (motion_.size() > 0) available.assign(motionColumns.begin(), motionColumns.end());
    available.insert(available.end(), table_.header.begin(), table_.header.end());
    std::erase(available, "");
    if (list.empty()) std::erase(available, "framewise_displacement"); // it is there for censoring
    std::vector<std::string> chosen;
    for (const std::string& item : splitList(wanted, ",")) {
        const auto patterns = lowered(item) == "acompcor" ? anatomicalComponents() : expandPreset(lowered(item));
        for (const std::string& pattern : patterns) {
            std::vector<std::string> matches;
            std::ranges::copy_if(available, std::back_inserter(matches), [&](const std::string& name) {
                return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
            });
            if (matches.empty() && has(pattern)) matches.push_back(pattern);
            if (matches.empty() && !list.empty() && lowered(item) != "outliers") {
                throw InputError(fmt::format("no confound matches '{}'{}", pattern,
                                             file_.empty() ? "; give a table with --confounds" : " in " + file_),
                                 "confound-columns");
            }
            for (const std::string& name : matches) {
                if (std::ranges::count(chosen, lowered(name), lowered) == 0) chosen.push_back(name);
            }
        }
    }
    return chosen;
}

Vector Confounds::column(const std::string& name) const {
    if (const int index = table_.find(name); index >= 0) {
        const std::string key = lowered(name);
        const bool isChange = key.find("derivative") != std::string::npos || key.ends_with("dvars") ||
                              key == "framewise_displacement" || key == "rmsd";
        Vector values(table_.size());
        for (Index row = 0; row < values.size(); ++row) {
            values[row] = row == 0 && isChange && table_.missing(0, index)
                              ? 0
                              : withSubject(file_, [&] { return table_.number(row, index); });
        }
        return values;
    }
    if (name.ends_with(squareSuffix)) return column(name.substr(0, name.size() - squareSuffix.size())).cwiseAbs2();
    if (!name.ends_with(derivativeSuffix))
        return motion_.col(std::ranges::find(motionColumns, name) - motionColumns.begin());
    const Vector base = column(name.substr(0, name.size() - derivativeSuffix.size()));
    Vector change = Vector::Zero(base.size());
    change.tail(base.size() - 1) = base.tail(base.size() - 1) - base.head(base.size() - 1);
    return change;
}

Matrix Confounds::motion() const {
    if (!std::ranges::all_of(motionColumns, [&](const char* name) { return has(name); })) return {};
    Matrix parameters = column(motionColumns[0]);
    for (std::size_t i = 1; i < motionColumns.size(); ++i)
        parameters = sideBySide(parameters, column(motionColumns[i]));
    return parameters;
}

std::optional<Vector> Confounds::displacement(double headScale) const {
    if (has("framewise_displacement")) return column("framewise_displacement");
    if (const Matrix parameters = motion(); parameters.size() > 0) return framewiseDisplacement(parameters, headScale);
    return std::nullopt;
}

} // namespace boldscope
