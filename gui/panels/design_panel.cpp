#include "gui/panels/design_panel.hpp"

#include "app/report/matrices.hpp"
#include "app/workflows/modelled_series.hpp"

#include <QComboBox>
#include <fmt/core.h>

namespace boldscope::gui {

DesignPanel::DesignPanel(Session& session, ViewState& view) : Panel(session, view, ResultsOnly), run_(new QComboBox) {
    run_->setAccessibleName("Run");
    inflation_->setToolTip(
        tip("How many times the other columns inflate the variance of a column's estimate. Over 5 is a concern."));
    setLayout(stack(Qt::Horizontal,
                    {{matrix_, 6}, {correlations_, 2}, {stack(Qt::Vertical, {{run_, 0}, {inflation_, 1}}), 2}}));
    connect(run_, &QComboBox::activated, this, [this] { invalidate(); });
}

void DesignPanel::refresh(const Analysis& analysis, const ThresholdedMap& /*shown*/) {
    const auto* modelled = analysis.part<ModelledSeries>();
    const int runs = modelled != nullptr ? static_cast<int>(modelled->designs->runs.size()) : 0;
    while (run_->count() > runs) run_->removeItem(runs);
    while (run_->count() < runs) run_->addItem(QString("Run %1").arg(run_->count() + 1));
    run_->setVisible(runs > 1);
    const Design design = runs > 0 ? modelled->designs->runs[run_->currentIndex()] : Design();
    const Vector inflation = runs > 0 ? varianceInflation(design) : Vector();
    QStringList names;
    TextTable rows{{"Column", "Variance inflation"}};
    for (Index column = 0; column < inflation.size(); ++column) {
        names << text(design.names[column]);
        if (design.roles[column] == Role::Constant) continue;
        rows.push_back({design.names[column],
                        std::isfinite(inflation[column]) ? fmt::format("{:.2f}", inflation[column]) : "dependent"});
    }
    const Matrix correlations = columnCorrelations(design);
    const int count = static_cast<int>(names.size());
    matrix_->display(designPicture(design), names, analysis.part<PreparedRuns>() != nullptr ? "scans" : "subjects");
    correlations_->display(heatMap(count, count, ColourMap::named("diverging"), -1, 1, correlations), {},
                           "correlations, −1 (blue) to 1 (yellow)");
    inflation_->display(rows);
}

} // namespace boldscope::gui
