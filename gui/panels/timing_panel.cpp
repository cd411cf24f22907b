#include "gui/panels/timing_panel.hpp"

#include "app/io/table.hpp"
#include "app/report/manifest.hpp"
#include "gui/views/figure.hpp"

#include <QFileDialog>
#include <QPushButton>
#include <QTabBar>
#include <fmt/core.h>

namespace boldscope::gui {
namespace {

/// On a log scale from 1 µs to the longest.
double barLength(double microseconds, double longestUs) {
    return std::log10(std::max(microseconds, 1.1)) / std::log10(std::max(longestUs, 10.0));
}

std::string factorText(std::optional<double> factor) {
    return factor ? fmt::format("{:.{}f}×", *factor, *factor < 9.95 ? 1 : 0) : "";
}

} // namespace

TimingPanel::TimingPanel(Session& session, ViewState& view) : Panel(session, view, ResultsOnly), pages_(new QTabBar) {
    pages_->setObjectName("timing-pages");
    pages_->setDrawBase(false);
    pages_->setExpanding(false);
    for (const char* title : {"Last run", "Compare", "Sweep"}) pages_->addTab(title);
    pages_->setTabToolTip(Compared, tip("Runs this analysis on one CPU thread, on all, and on the GPU."));
    pages_->setTabToolTip(Swept, tip("Finds the size at which the GPU overtakes the CPU."));
    table_->setObjectName("timings");
    auto* save = new QPushButton("Export…");
    setLayout(stack(Qt::Vertical,
                    {{stack(Qt::Horizontal, {{pages_, 1}, {save, 0}}), 0},
                     {headline_, 0},
                     {timeline_, 0},
                     {table_, 1},
                     {stack(Qt::Horizontal, {{plots_[0], 1}, {plots_[1], 1}}), 0},
                     {detail_, 0}},
                    4));
    for (Plot* plot : plots_) {
        plot->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
        plot->hide();
    }
    connect(pages_, &QTabBar::currentChanged, this, [this](int page) {
        Q_EMIT pageChanged();
        measure(static_cast<Page>(page));
        invalidate();
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) { describeLaunches(index.row()); });
    connect(save, &QPushButton::clicked, this, [this] {
        const QString file = QFileDialog::getSaveFileName(this, "Export timings", "timings.csv",
                                                          "CSV, JSON or PNG (*.csv *.json *.png)");
        if (!file.isEmpty()) exportTo(file.toStdString());
    });
}

bool TimingPanel::wantsRoom() const { return pages_->currentIndex() != LastRun; }

bool TimingPanel::isComparedAlready(const Analysis& analysis) const {
    return compared_ == analysis.settings && !comparedSources_->firstChange();
}

void TimingPanel::measure(Page page) {
    const Shared<Analysis> analysis = session_.analysis();
    if (page == Compared && analysis && !isComparedAlready(*analysis)) {
        comparison_.reset();
        session_.tasks.runWithExecutor([this, analysis](Executor&, const Monitor& monitor) {
            return [this, analysis, comparison = compareBackends(analysis->settings, monitor)] {
                comparison_ = comparison;
                compared_ = analysis->settings;
                comparedSources_ = analysis->provenance.sources;
                invalidate();
            };
        });
    }
    if (page != Swept || !sweeps_.empty()) return;
    session_.tasks.runWithExecutor([this](Executor&, const Monitor& monitor) {
        return [this, sweeps = sweepSizes(monitor)] {
            sweeps_ = sweeps;
            invalidate();
        };
    });
}

void TimingPanel::refresh(const Analysis& analysis, const ThresholdedMap& /*shown*/) {
    const int page = pages_->currentIndex();
    timeline_->setVisible(page == LastRun);
    table_->setVisible(page != Swept || sweeps_.empty());
    for (Plot* plot : plots_) plot->setVisible(page == Swept && !sweeps_.empty());
    rowKernels_.clear();
    detail_->clear();
    table_->display({{}});
    headline_->setText("Measuring…");
    if (page == LastRun) showLastRun(analysis);
    if (page == Compared && comparison_) showComparison();
    if (page == Swept && !sweeps_.empty()) showSweeps();
}

void TimingPanel::showLastRun(const Analysis& analysis) {
    headline_->setText(text(durationText(analysis.provenance.totalUs) + " on " + analysis.provenance.backend));
    timeline_->display(analysis.provenance.timings, analysis.provenance.totalUs);
    TextTable rows{{"Step", "Work", "Time", "log scale"}};
    std::vector<std::pair<double, QColor>> bars;
    for (const Timing& timing : totalsOf(analysis.provenance.timings)) {
        if (timing.activity == Activity::Step) continue;
        const bool cached = timing.activity == Activity::Cached;
        rows.push_back(
            {timing.step, cached ? "cached" : timing.name, cached ? "" : durationText(timing.durationUs), ""});
        bars.emplace_back(cached ? 0 : barLength(timing.durationUs, analysis.provenance.totalUs),
                          colourOf(timing.activity));
        rowKernels_.push_back(timing.name);
    }
    table_->display(rows, 3, bars);
    table_->setWidths({66, 128, 62, 40});
    detail_->setText(analysis.provenance.launches.empty() ? text("Chosen because: " + analysis.provenance.backendReason)
                                                          : "Select a kernel to see how it is launched.");
}

void TimingPanel::showComparison() {
    if (!comparison_) return;
    const Comparison& comparison = *comparison_;
    const std::size_t last = comparison.contenders.size() - 1;
    const Measurement& whole = *comparison.find(comparison.rows[0].name, last);
    const bool hasGpu = comparison.whyNoGpu.empty();
    headline_->setText(text(fmt::format("{} on {}: {} the speed of {}", durationText(whole.time.medianUs),
                                        comparison.contenders[last].description,
                                        factorText(comparison.speedUp(whole, false).value_or(1)),
                                        hasGpu ? "the CPU on all its threads" : comparison.contenders[0].description)));
    detail_->setText(hasGpu ? "Speed-ups are the GPU's over the fastest CPU, and the CPU's over one thread. \"With "
                              "transfer\" adds the measured time to move one call's "
                              "data over the bus. Select a kernel to see how it is launched."
                            : "There is no GPU row: " + text(comparison.whyNoGpu) + ".");
    const double longest =
        std::ranges::max(comparison.rows, {}, [](const Measurement& row) { return row.time.medianUs; }).time.medianUs;
    TextTable rows{{"Kernel", "Back end", "log scale", "Median", "Spread", "Speed-up", "With transfer", "GB/s",
                    "Of bandwidth", "Difference"}};
    std::vector<std::pair<double, QColor>> bars;
    auto names = comparison.names();
    const auto slowest = [&](const std::string& name) {
        return comparison.find(name, 0) != nullptr ? comparison.find(name, 0)->time.medianUs : 0;
    };
    std::ranges::stable_sort(names, std::greater<>(), slowest);
    for (const std::string& name : names) {
        for (std::size_t index = 0; index <= last; ++index) {
            const Measurement* row = comparison.find(name, index);
            if (row == nullptr) continue;
            const Contender& on = comparison.contenders[index];
            const double rate = static_cast<double>(row->bytes) / row->time.medianUs;
            rows.push_back({!rowKernels_.empty() && rowKernels_.back() == name ? "" : name, on.description, "",
                            durationText(row->time.medianUs),
                            durationText(row->time.leastUs) + " – " + durationText(row->time.mostUs),
                            factorText(comparison.speedUp(*row, false)), factorText(comparison.speedUp(*row, true)),
                            rate > 0 ? fmt::format("{:.1f}", rate / 1e3) : "",
                            rate > 0 ? fmt::format("{:.0f}%", 100 * rate / on.bytesPerUs) : "",
                            row->difference ? fmt::format("{:.1g}", *row->difference) : ""});
            bars.emplace_back(barLength(row->time.medianUs, longest),
                              on.kind == "cuda" ? seriesColour(2)
                                                : seriesColour(0).darker(static_cast<int>(100 + 35 * (last - index))));
            rowKernels_.push_back(name);
        }
    }
    table_->display(rows, 2, bars);
    table_->setWidths({170, 170, std::max(120, width() - 970), 70, 130, 70, 92, 60, 92, 60});
}

void TimingPanel::showSweeps() {
    headline_->setText(text(sweeps_[0].verdict() + "\n" + sweeps_[1].verdict()));
    for (std::size_t i = 0; i < plots_.size(); ++i) {
        Plot::Content content{
            .xTitle = sweeps_[i].kernel + ", values", .yTitle = "microseconds", .logX = true, .logY = true};
        for (const Sweep::Line& line : sweeps_[i].lines)
            content.lines.push_back(
                {line.name, sweeps_[i].values, line.microseconds, seriesColour(content.lines.size())});
        plots_.at(i)->display(content);
    }
}

void TimingPanel::describeLaunches(int row) {
    if (row < 0 || row >= std::ssize(rowKernels_)) return;
    QStringList lines;
    for (const Launch& launch : pages_->currentIndex() == Compared && comparison_
                                    ? comparison_->launches
                                    : session_.analysis()->provenance.launches) {
        if (launch.kernel != rowKernels_[row]) continue;
        lines << text(fmt::format(
            "{}: {}×{}×{} blocks of {}×{} threads, {} registers, {} B shared, {} B local, {:.0f}% occupancy",
            launch.kernel, launch.grid.x, launch.grid.y, launch.grid.z, launch.block.x, launch.block.y,
            launch.registers, launch.sharedBytes, launch.localBytes, 100 * launch.occupancy));
    }
    if (!lines.empty()) detail_->setText(lines.join('\n'));
}

TextTable TimingPanel::currentTable() const {
    if (pages_->currentIndex() == Swept) return sweepTable(sweeps_);
    return pages_->currentIndex() == Compared && comparison_ ? comparison_->table()
                                                             : timingTable(session_.analysis()->provenance);
}

void TimingPanel::exportTo(const Path& file) {
    if (!session_.analysis()) return;
    std::string bytes = formatTable(currentTable(), ',');
    if (file.extension() == ".json")
        bytes = pages_->currentIndex() == Compared && comparison_
                    ? comparison_->json()
                    : (pages_->currentIndex() == Swept ? sweepJson(sweeps_)
                                                       : formatTimings(session_.analysis()->provenance));
    if (file.extension() == ".png") session_.exporter.write(file, [image = grab().toImage()] { return pngOf(image); });
    else session_.exporter.write(file, [bytes] { return bytes; });
}

} // namespace boldscope::gui
