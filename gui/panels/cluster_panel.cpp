#include "gui/panels/cluster_panel.hpp"

#include "app/workflows/null_check.hpp"

#include <QMessageBox>
#include <QPushButton>

namespace boldscope::gui {
namespace {

constexpr std::size_t mostListed = 1000;

} // namespace

ClusterPanel::ClusterPanel(Session& session, ViewState& view) : Panel(session, view, ResultsOnly) {
    table_->setObjectName("clusters");
    auto* check = new QPushButton("Check false positives");
    check->setObjectName("null-check");
    check->setToolTip(
        tip("Tests 200 made-up designs on this data, with these settings and the real task in the model."));
    setLayout(stack(Qt::Vertical, {{table_, 1}, {stack(Qt::Horizontal, {{summary_, 1}, {check, 0}}, 4), 0}}));
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) { view_.selectCluster(index.row() + 1); });
    connect(table_, &QTableView::clicked, this,
            [this](const QModelIndex& index) { view_.selectCluster(index.row() + 1); });
    connect(&view, &ViewState::cursorMoved, this, [this] {
        if (view_.selectedCluster() > 0) table_->selectRow(view_.selectedCluster() - 1);
        else table_->clearSelection();
    });
    check->setEnabled(false);
    connect(&session.tasks, &Tasks::analysisChanged, this,
            [=, this] { check->setEnabled(session_.analysis()->part<PreparedRuns>() != nullptr); });
    connect(check, &QPushButton::clicked, this, [this] {
        session_.tasks.runWithExecutor(
            [this, settings = session_.analysis()->settings](Executor& executor, const Monitor& monitor) {
                return [this, summary = nullCheck(executor, settings, 200, monitor).summary()] {
                    auto* box = new QMessageBox(QMessageBox::Information, "False positives", text(summary),
                                                QMessageBox::Close, this);
                    box->setAttribute(Qt::WA_DeleteOnClose);
                    box->open();
                };
            });
    });
}

void ClusterPanel::refresh(const Analysis& /*analysis*/, const ThresholdedMap& shown) {
    table_->display(shortClusterTable(shown, mostListed));
    table_->resizeColumnsToContents();
    const std::size_t count = shown.thresholded->clusters.size();
    summary_->setText(count == 0 ? "Nothing survives"
                                 : QString("%1 voxels in %2 cluster%3%4")
                                       .arg(shown.thresholded->survivors)
                                       .arg(count)
                                       .arg(count == 1 ? "" : "s")
                                       .arg(count > mostListed ? "; export lists all" : ""));
}

} // namespace boldscope::gui
