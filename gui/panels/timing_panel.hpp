#pragma once

#include "app/bench/comparison.hpp"
#include "gui/panels/panel.hpp"
#include "gui/panels/text_table.hpp"
#include "gui/panels/timeline.hpp"
#include "gui/views/plot.hpp"

class QTabBar;

namespace boldscope::gui {

/// What the last analysis cost, and the back ends side by side. It shows only what was measured.
class TimingPanel : public Panel {
    Q_OBJECT
public:
    TimingPanel(Session& session, ViewState& view);
    /// As CSV, JSON or PNG, by the name's ending.
    void exportTo(const Path& file);

    bool wantsRoom() const;

Q_SIGNALS:
    void pageChanged();

protected:
    void refresh(const Analysis& analysis, const ThresholdedMap& shown) override;

private:
    enum Page { LastRun, Compared, Swept };

    bool isComparedAlready(const Analysis& analysis) const;
    void measure(Page page);
    void showLastRun(const Analysis& analysis);
    void showComparison();
    void showSweeps();
    void describeLaunches(int row);
    TextTable currentTable() const;

    QTabBar* pages_;
    QLabel* headline_ = plainLabel("headline");
    QLabel* detail_ = plainLabel("hint");
    Timeline* timeline_ = new Timeline;
    TextTableView* table_ = new TextTableView;
    std::array<Plot*, 2> plots_{new Plot, new Plot};
    std::vector<std::string> rowKernels_;
    std::optional<Comparison> comparison_;
    std::optional<Settings> compared_;
    Shared<Sources> comparedSources_;
    std::vector<Sweep> sweeps_;
};

} // namespace boldscope::gui
