#include "gui/panels/threshold_bar.hpp"

#include "gui/panels/editors.hpp"
#include "gui/panels/histogram_slider.hpp"

#include <QComboBox>
#include <QLineEdit>

namespace boldscope::gui {

ThresholdBar::ThresholdBar(Session& session)
    : session_(session), slider_(new HistogramSlider), method_(new QComboBox), level_(new QLineEdit) {
    method_->setObjectName("method");
    method_->setAccessibleName("Threshold method");
    method_->addItems({"None", "z, uncorrected", "t, uncorrected", "p, uncorrected", "FDR", "FWE, Bonferroni",
                       "FWE, random field", "FWE, permuted voxel", "FWE, cluster extent", "FWE, cluster mass",
                       "FWE, TFCE"});
    method_->setMaxVisibleItems(method_->count());
    method_->setToolTip(
        tip("How the many tests are corrected for. The last four draw a null distribution by permutation."));
    level_->setObjectName("level");
    level_->setAccessibleName("Threshold level");
    level_->setToolTip(tip("The z, t, p or q to threshold at."));
    level_->setFixedWidth(74);
    QWidget* sided = editorFor(session, parameterNamed("sided"));
    setLayout(stack(
        Qt::Horizontal,
        {{slider_, 1}, {stack(Qt::Vertical, {{method_, 0}, {stack(Qt::Horizontal, {{level_, 0}, {sided, 1}}), 0}}), 0}},
        4));

    connect(method_, &QComboBox::activated, this, &ThresholdBar::chooseMethod);
    connect(level_, &QLineEdit::editingFinished, this, [this] {
        if (level_->isModified())
            session_.document.set("threshold", {methodNames.at(method_->currentIndex()) +
                                                (":" + level_->text().replace(',', '.').toStdString())});
    });
    connect(slider_, &HistogramSlider::dragged, this, &ThresholdBar::dragTo);
    connect(&session.document, &Document::settingsChanged, this, &ThresholdBar::showSettings);
    connect(&session.tasks, &Tasks::analysisChanged, this, &ThresholdBar::showResults);
    connect(&session.tasks, &Tasks::nullGrew, this, [this](const std::vector<float>& maxima, qint64 planned) {
        slider_->display(maxima, quantile(maxima, 1 - criterion().level), false,
                         QString("null maxima, %1 of %2").arg(maxima.size()).arg(planned));
        showsUnfinishedNull_ = true;
    });
    connect(&session.tasks, &Tasks::idle, this, [this] {
        if (showsUnfinishedNull_ && session_.analysis()) showResults(); // it was cancelled
    });
    showSettings();
}

Criterion ThresholdBar::criterion() const { return session_.settings().of<ThresholdOptions>().criterion; }

void ThresholdBar::showSettings() {
    const Criterion threshold = criterion();
    method_->setCurrentIndex(static_cast<int>(threshold.method));
    level_->setEnabled(threshold.method != Method::None);
    level_->setText(threshold.method == Method::None ? "" : QString::number(threshold.level, 'g', 4));
    level_->setCursorPosition(0);
}

void ThresholdBar::showResults() {
    showsUnfinishedNull_ = false;
    const ThresholdedMap& shown = *session_.shown();
    if (shown.permutation) {
        const auto& maxima = shown.permutation->null.maxima;
        slider_->display(maxima, quantile(maxima, 1 - shown.thresholded->threshold.level), false,
                         QString("null maxima of %1 shuffles").arg(maxima.size() + 1));
    } else {
        slider_->display(shown.map->z, shown.thresholded->criticalZ, shown.map->distribution.kind != StatisticKind::F,
                         "z");
    }
}

void ThresholdBar::chooseMethod(int index) {
    const auto method = static_cast<Method>(index);
    session_.document.set("threshold",
                          {Criterion{method, method == Method::P ? 0.001 : (method < Method::P ? 3.1 : 0.05)}.text()});
}

void ThresholdBar::dragTo(double value) {
    const ThresholdedMap* shown = session_.shown();
    Method method = criterion().method;
    if (shown == nullptr || method != shown->thresholded->threshold.method) return;
    double level = shown->permutation ? shown->permutation->null.pOf(static_cast<float>(value))
                                      : levelAt(*shown->map, *shown->thresholded, value);
    if (method >= Method::P) level = std::clamp(level, 1e-300, 0.99);
    // The level is cut to the digits that the field beside the slider shows.
    level = QString::number(level, 'g', 4).toDouble();
    session_.document.set("threshold", {Criterion{method == Method::None ? Method::Z : method, level}.text()});
}

} // namespace boldscope::gui
