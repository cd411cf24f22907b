#include "gui/panels/transients_panel.hpp"

#include "app/report/transient_times.hpp"
#include "gui/panels/editors.hpp"

#include <QComboBox>
#include <QFormLayout>
#include <QPushButton>
#include <QShowEvent>

namespace boldscope::gui {

TransientsPanel::TransientsPanel(Session& session, ViewState& view)
    : Panel(session, view, CursorToo), colourBy_(new QComboBox) {
    counts_->setObjectName("transient-counts");
    counts_->setToolTip(tip("Voxels with a surviving transient at each moment. Click to see where they are."));
    colourBy_->addItems({"z", "score", "onset, s", "duration, s", "−log₁₀ p"});
    auto* all = new QPushButton("Show all times");
    auto* form = new QFormLayout;
    form->setContentsMargins(6, 6, 0, 0);
    for (const Parameter& parameter : parameters()) {
        if (parameter.section == Section::Transients)
            form->addRow(text(parameter.label), editorFor(session, parameter));
    }
    form->addRow("Colour by", colourBy_);
    form->addRow(all);
    setLayout(stack(Qt::Horizontal, {{form, 0}, {counts_, 1}, {bank_, 1}}));
    const auto choose = [this](std::optional<double> seconds) {
        chosenSeconds_ = seconds;
        invalidate();
    };
    connect(counts_, &Plot::clicked, this, choose);
    connect(all, &QPushButton::clicked, this, [=] { choose(std::nullopt); });
    connect(colourBy_, &QComboBox::activated, this, [this] { invalidate(); });
}

void TransientsPanel::showEvent(QShowEvent* event) {
    Panel::showEvent(event);
    if (!event->spontaneous()) view_.showTransients(true);
}

void TransientsPanel::hideEvent(QHideEvent* event) {
    if (event->spontaneous() || !window()->isVisible()) return;
    view_.preview({}, std::nullopt);
    view_.showTransients(false);
}

void TransientsPanel::refresh(const Analysis& analysis, const ThresholdedMap& shown) {
    if (!shown.isTransients()) {
        view_.preview({}, std::nullopt);
        return;
    }
    const PreparedRuns& runs = *analysis.part<PreparedRuns>();
    const auto seconds = searchedScanSeconds(runs);
    counts_->display({"seconds", "voxels", {{"", seconds, transientCounts(shown), seriesColour(1)}}, chosenSeconds_});
    drawBank(shown);
    showInViewer(runs, shown.search->transients);
}

void TransientsPanel::drawBank(const ThresholdedMap& shown) {
    const Index slot = shown.domain->slotAt(view_.cursor());
    if (slot < 0) {
        bank_->display({}, {}, "the cursor is outside the mask");
        return;
    }
    const auto scales = shown.search->transients.scales.readColumn(slot);
    const int widths = static_cast<int>(scales.size());
    const auto bank = boxcarBank(session_.tasks.guiBackend(), shown.search->series.readColumn(slot), widths);
    QStringList labels;
    for (int width = widths; width > 0; --width) labels << QString::number(width);
    const auto score = [&](int scan, int row) {
        return bank[scan * widths + widths - 1 - row] * std::sqrt(widths - row) * scales[widths - 1 - row];
    };
    bank_->display(
        heatMap(static_cast<int>(shown.search->series.rows), widths, ColourMap::named("diverging"), -6, 6, score),
        labels, "this voxel's score (±6) by last scan and width");
}

void TransientsPanel::showInViewer(const PreparedRuns& runs, const Transients& transients) {
    if (!chosenSeconds_ && colourBy_->currentIndex() == 0) {
        view_.preview({}, std::nullopt);
        return;
    }
    const auto times = transientTimes(runs, transients);
    auto overlay = std::make_shared<Overlay>(*view_.ownScene().overlay);
    if (chosenSeconds_) {
        const double moment = *chosenSeconds_ + runs.timings[0].trSeconds / 2;
        overlay->limitTo([&](int slot) {
            return moment >= times.onsets[slot] && moment < times.onsets[slot] + times.durations[slot];
        });
    }
    auto surprise = transients.p;
    for (float& p : surprise) p = -std::log10(std::max(p, 1e-38F));
    const std::array<const std::vector<float>*, 5> values{nullptr, &transients.score, &times.onsets, &times.durations,
                                                          &surprise};
    if (const int kind = colourBy_->currentIndex(); kind > 0)
        overlay->colourBy(*values.at(kind), colourBy_->currentText().toStdString(), kind == 1);
    Scene scene = view_.ownScene();
    scene.overlay = overlay;
    view_.preview(chosenSeconds_ ? QString("Transients at %1 s").arg(qRound(*chosenSeconds_)) : "Transients", scene);
}

} // namespace boldscope::gui
