#include "gui/panels/status_bar.hpp"

#include <QProgressBar>
#include <QPushButton>
#include <fmt/core.h>

namespace boldscope::gui {
namespace {

std::string readout(const ThresholdedMap& shown, const Position& cursor) {
    const Geometry& grid = shown.domain->geometry;
    const Eigen::Vector3i mm =
        cursor.millimetres.array().round().cast<int>(); // halves as on the slices and in the table
    std::string line = fmt::format("{}({}, {}, {}) mm", grid.space.isMni() ? "MNI " : "", mm.x(), mm.y(), mm.z());
    if (const Index voxel = grid.voxelAt(cursor); voxel >= 0)
        line +=
            fmt::format("    voxel {}, {}, {}", grid.place(voxel).x(), grid.place(voxel).y(), grid.place(voxel).z());
    if (const Index slot = shown.domain->slotAt(cursor); slot >= 0) {
        const StatMap& map = *shown.map;
        line += fmt::format("    z {:.2f}", map.z[slot]);
        if (map.distribution.kind != StatisticKind::Z)
            line += fmt::format("    {} {:.2f}", map.distribution.kind == StatisticKind::T ? "t" : "F",
                                map.statistic[slot]);
        if (!map.effect.empty())
            line += fmt::format("    effect {:.3g}{}", map.effect[slot], shown.inPercent ? "%" : "");
        if (shown.permutation) line += fmt::format("    FWE p {:.3g}", shown.permutation->familywiseP[slot]);
        if (shown.isTransients())
            line += fmt::format("    score {:.1f} at width {}", shown.search->transients.score[slot],
                                shown.search->transients.scans[slot]);
    }
    if (shown.toMni) {
        const Point inMni = (*shown.toMni)(cursor).millimetres;
        line +=
            fmt::format("    MNI {}, {}, {}", std::lround(inMni.x()), std::lround(inMni.y()), std::lround(inMni.z()));
    }
    return shown.atlas ? line + "    " + shown.regionAt(cursor) : line;
}

} // namespace

StatusBar::StatusBar(Session& session, ViewState& view) {
    QLabel* cursor = plainLabel();
    QLabel* warnings = plainLabel("warning");
    QLabel* backend = plainLabel("hint");
    cursor->setObjectName("readout");
    for (QLabel* label : {cursor, warnings, backend}) label->setWordWrap(false);
    auto* progress = new QProgressBar;
    progress->setFixedSize(170, 16);
    auto* cancel = new QPushButton("Cancel");
    cancel->setObjectName("cancel");
    cancel->setShortcut(Qt::Key_Escape);
    cancel->setFixedHeight(18);
    addWidget(cursor, 1);
    for (QWidget* widget : std::initializer_list<QWidget*>{progress, cancel, warnings, backend})
        addPermanentWidget(widget);
    setSizeGripEnabled(false);
    setFixedHeight(25);

    const auto working = [=](bool visible) {
        progress->setVisible(visible);
        cancel->setVisible(visible);
    };
    working(false);
    connect(cancel, &QPushButton::clicked, &session, &Session::cancel);
    connect(&session.tasks, &Tasks::idle, this, [=] { working(false); });
    connect(&session.messages, &Messages::progressed, this, [=](const QString& activity, double fraction) {
        progress->setFormat(activity);
        progress->setValue(qRound(100 * fraction));
        working(true);
    });
    connect(&session.messages, &Messages::notice, this, [this](const QString& message) { showMessage(message, 6000); });
    connect(&view, &ViewState::cursorMoved, this,
            [=, &session, &view] { cursor->setText(text(readout(*session.shown(), view.cursor()))); });
    connect(&session.tasks, &Tasks::analysisChanged, this, [=, &session] {
        const Facts checks = checksIn(session.analysis()->provenance.facts);
        const bool matters = !checks.empty() && checks[0].urgency > Urgency::Note;
        warnings->setText(matters ? "See Checks: " + text(checks[0].name).left(50) : "");
        backend->setToolTip(tip(text(session.analysis()->provenance.backendReason)));
        backend->setText(text(session.analysis()->provenance.backend));
    });
}

} // namespace boldscope::gui
