#include "app/report/tables.hpp"

#include "app/io/confounds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope {

namespace {

TextTable clusterRows(const ThresholdedMap& result, std::size_t most, bool rounded) {
    const StatMap& map = *result.map;
    const Geometry& grid = result.domain->geometry;
    const auto worldOf = [&](int slot) { return grid.worldOf(result.domain->voxels[slot]); };
    const auto millimetres = [=](double value) {
        return rounded ? std::to_string(std::lround(value)) : fmt::format("{:.1f}", std::round(value * 10) / 10 + 0.0);
    };
    TextTable table{{"cluster", "voxels", "volume_mm3", "peak_z", "x", "y", "z", "peak_statistic", "mass",
                     "mean_effect", "p_fwe", "region", "sub_peaks"}};
    if (result.toMni) table[0].append_range(std::array{"mni_x", "mni_y", "mni_z"});
    for (const Cluster& cluster : result.thresholded->clusters) {
        if (table.size() > most) break;
        const int peak = cluster.peaks[0];
        double effect = 0;
        for (const int slot : cluster.slots) effect += map.effect.empty() ? 0 : map.effect[slot];
        std::vector<std::string> others;
        for (const int slot : std::span(cluster.peaks).subspan(1)) {
            others.push_back(fmt::format("z {:.2f} at ({:.0f}, {:.0f}, {:.0f})", map.z[slot], worldOf(slot).x(),
                                         worldOf(slot).y(), worldOf(slot).z()));
        }
        const auto size = static_cast<double>(cluster.slots.size());
        const std::string region = result.regionAt(result.domain->positionOf(peak));
        table.push_back(
            {std::to_string(table.size()), std::to_string(cluster.slots.size()),
             fmt::format("{:.0f}", size * grid.voxelVolume()), fmt::format("{:.{}f}", map.z[peak], rounded ? 2 : 3),
             millimetres(worldOf(peak).x()), millimetres(worldOf(peak).y()), millimetres(worldOf(peak).z()),
             fmt::format("{:.3f}", map.statistic[peak]), fmt::format("{:.1f}", cluster.mass),
             map.effect.empty() ? "n/a" : fmt::format("{:.4g}", effect / size),
             cluster.familywiseP.transform([](double p) { return fmt::format("{:.3g}", p); }).value_or("n/a"),
             region.empty() ? "n/a" : region, others.empty() ? "n/a" : fmt::to_string(fmt::join(others, "; "))});
        if (!result.toMni) continue;
        const Position inMni = (*result.toMni)(result.domain->positionOf(peak));
        for (const double coordinate : inMni.millimetres) table.back().push_back(millimetres(coordinate));
    }
    return table;
}

} // namespace

TextTable clusterTable(const ThresholdedMap& result) { return clusterRows(result, SIZE_MAX, false); }

TextTable shortClusterTable(const ThresholdedMap& result, std::size_t most) {
    const TextTable full = clusterRows(result, most, true);
    constexpr std::array names{"cluster", "voxels", "peak_z",      "x",    "y",        "z",
                               "p_fwe",   "region", "mean_effect", "mass", "sub_peaks"};
    constexpr std::array titles{"#", "Voxels", "Peak", "x", "y", "z", "FWE p", "Region", "Effect", "Mass", "Sub-peaks"};
    TextTable rows(full.size());
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto column = std::ranges::find(full[0], names.at(i)) - full[0].begin();
        if (full.size() > 1 &&
            std::all_of(full.begin() + 1, full.end(), [&](const auto& row) { return row[column] == "n/a"; }))
            continue;
        for (std::size_t row = 0; row < full.size(); ++row)
            rows[row].push_back(row == 0 ? titles.at(i) : full[row][column]);
    }
    return rows;
}

TextTable timingTable(const Provenance& provenance) {
    TextTable table{{"stage", "work", "kind", "calls", "milliseconds"}};
    for (const Timing& timing : totalsOf(provenance.asIfNothingWereCached().timings)) {
        if (timing.activity == Activity::Step) continue;
        table.push_back({timing.step, timing.name, nameOf(timing.activity), std::to_string(timing.calls),
                         fmt::format("{:.3f}", timing.durationUs / 1e3)});
    }
    return table;
}

std::string designTable(const Design& design) {
    Design whole = design;
    for (const int row : design.censored)
        whole.add(fmt::format("censored_{}", row), Role::Confound, Vector::Unit(design.matrix.rows(), row));
    return formatTable(whole.names, whole.matrix);
}

std::string confoundsTable(const PreparedRuns& runs, std::size_t run) {
    const RunConfounds& confounds = runs.confounds[run];
    const Index scans = runs.selections[run].scans;
    const GlobalSignals& signals = runs.quality[run].signals;
    const auto withoutFirst = [](Vector values) {
        values[0] = std::numeric_limits<double>::quiet_NaN();
        return values;
    };
    Design table(scans);
    for (Index column = 0; column < confounds.motion.cols(); ++column)
        table.add(motionColumns.at(column), Role::Confound, confounds.motion.col(column));
    if (confounds.displacement.size() > 0)
        table.add("framewise_displacement", Role::Confound, withoutFirst(confounds.displacement));
    table.add("dvars", Role::Confound, withoutFirst(Vector::Map(signals.dvars.data(), scans)));
    table.add("global_signal", Role::Confound, Vector::Map(signals.mean.data(), scans));
    for (int scan = 0; scan < runs.surveys[run].unsteady; ++scan) {
        table.add(fmt::format("non_steady_state_outlier{:02}", scan), Role::Confound, Vector::Unit(scans, scan));
    }
    return formatTable(table.names, table.matrix);
}

} // namespace boldscope
