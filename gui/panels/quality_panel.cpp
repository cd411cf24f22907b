#include "gui/panels/quality_panel.hpp"

#include "app/report/matrices.hpp"
#include "app/workflows/anatomy.hpp"

#include <QComboBox>
#include <QPushButton>
#include <QSlider>

namespace boldscope::gui {
namespace {

constexpr int scanMilliseconds = 70;
constexpr int flickerMilliseconds = 600;

std::span<const RegistrationCheck> checksOf(const Analysis& analysis) {
    const auto* anatomy = analysis.part<Anatomy>();
    return anatomy != nullptr ? std::span(anatomy->checks) : std::span<const RegistrationCheck>();
}

} // namespace

QualityPanel::QualityPanel(Session& session, ViewState& view)
    : Panel(session, view, ResultsOnly), showing_(new QComboBox), play_(new QPushButton("Play")),
      scan_(new QSlider(Qt::Horizontal)) {
    showing_->setObjectName("showing");
    showing_->setAccessibleName("What the viewer shows");
    showing_->addItems({"Show the map", "Show tSNR", "Show scans as acquired", "Show scans realigned"});
    scan_->setObjectName("scan");
    scan_->setAccessibleName("Scan");
    motion_->setObjectName("motion");
    play_->setCheckable(true);
    setLayout(stack(Qt::Vertical, {{stack(Qt::Horizontal, {{motion_, 1}, {displacement_, 1}, {carpet_, 1}}), 1},
                                   {stack(Qt::Horizontal, {{showing_, 0}, {play_, 0}, {scan_, 1}}, 2), 0}}));
    play_->setObjectName("play");
    connect(&movie_, &QTimer::timeout, this, [this] {
        if (showing_->currentIndex() < FirstRegistration) {
            goToScan((scan_->value() + 1) % (scan_->maximum() + 1));
            return;
        }
        showsTarget_ = !showsTarget_;
        showInViewer();
    });
    connect(play_, &QPushButton::toggled, this, [this](bool playing) {
        playing ? movie_.start() : movie_.stop();
        showsTarget_ = false;
        invalidate();
    });
    connect(scan_, &QSlider::valueChanged, this, &QualityPanel::goToScan);
    connect(showing_, &QComboBox::activated, this, &QualityPanel::showInViewer);
    connect(carpet_, &PictureView::clicked, this, &QualityPanel::goToScan);
    for (Plot* chart : {motion_, displacement_})
        connect(chart, &Plot::clicked, this, [this](double x) { goToScan(qRound(x)); });
}

void QualityPanel::hideEvent(QHideEvent* /*event*/) {
    play_->setChecked(false);
    showing_->setCurrentIndex(Map);
    view_.preview({}, std::nullopt);
}

void QualityPanel::refresh(const Analysis& analysis, const ThresholdedMap& /*shown*/) {
    const auto* runs = analysis.part<PreparedRuns>();
    setEnabled(runs != nullptr);
    const auto checks = checksOf(analysis);
    const auto* anatomy = analysis.part<Anatomy>();
    const RegistrationCheck* failed = anatomy != nullptr ? anatomy->failed() : nullptr;
    const int chosen = failed != nullptr && showing_->currentIndex() == Map
                           ? FirstRegistration + static_cast<int>(failed - checks.data())
                           : showing_->currentIndex();
    while (showing_->count() > FirstRegistration) showing_->removeItem(FirstRegistration);
    for (const RegistrationCheck& check : checks) showing_->addItem(QString("Check: ") + titleOf(check.link));
    showing_->setCurrentIndex(chosen < showing_->count() ? chosen : Map);
    carpet_->display(runs != nullptr ? carpetPicture(*runs->quality) : Picture(), {}, "voxels by scans");
    if (runs != nullptr) plot(*runs);
    showInViewer();
}

void QualityPanel::plot(const PreparedRuns& runs) {
    std::vector<Plot::Line> motion;
    for (const char* name : {"x", "y", "z", "pitch", "roll", "yaw"})
        motion.push_back({name, {}, {}, seriesColour(motion.size())});
    std::vector<Plot::Line> change{{"displacement, mm", {}, {}, seriesColour(1)},
                                   {"DVARS, %", {}, {}, seriesColour(0)}};
    int total = 0;
    const auto append = [&](Plot::Line& line, double value) {
        line.x.push_back(total);
        line.y.push_back(value);
    };
    for (std::size_t run = 0; run < runs.count(); ++run) {
        const RunConfounds& confounds = runs.confounds[run];
        for (Index scan = 0; scan < runs.selections[run].scans; ++scan, ++total) {
            for (Index i = 0; i < confounds.motion.cols(); ++i)
                append(motion[i], confounds.motion(scan, i) * (i < 3 ? 1 : 180 / M_PI));
            if (confounds.displacement.size() > 0) append(change[0], confounds.displacement[scan]);
            if (scan > 0) append(change[1], runs.quality[run].signals.dvars[scan] / 10);
        }
    }
    const QSignalBlocker quiet(scan_);
    scan_->setMaximum(total - 1);
    const bool onScan = showing_->currentIndex() == Before || showing_->currentIndex() == After;
    const auto marker = onScan ? std::optional<double>(scan_->value()) : std::nullopt;
    motion_->display({"scan", motion[0].x.empty() ? "not realigned" : "mm, degrees", motion, marker});
    displacement_->display({"scan", "", change, marker});
}

void QualityPanel::goToScan(int scan) {
    const QSignalBlocker quiet(scan_);
    scan_->setValue(scan);
    if (showing_->currentIndex() != Before) showing_->setCurrentIndex(After);
    showInViewer();
    if (!movie_.isActive()) invalidate();
}

std::optional<Scene> QualityPanel::scanScene(const PreparedRuns& runs, bool realigned) const {
    Index scan = scan_->value();
    for (std::size_t run = 0; run < runs.count(); scan -= runs.selections[run++].scans) {
        if (scan >= runs.selections[run].scans) continue;
        const Volumes& volumes = realigned ? runs.resampled[run] : runs.acquired[run];
        // All scans share one range, and each lies where the scanner had it, so that changes and motion show.
        Layer layer = Layer::of("Scan", runs.mask->mean);
        const Space& common = runs.mask->domain.geometry.space;
        layer.image = std::make_shared<const Image>(volumes.geometry, volumes.scans.readRow(scan));
        layer.fromScene = Mapping::byHeaders(common, volumes.geometry.space);
        return Scene{.layers = {layer}, .space = common};
    }
    return std::nullopt;
}

// A scene of the runs is drawn in the map's space, so that the cursor stays on the same anatomy.
void QualityPanel::placeWithMap(Scene& scene) const {
    const Mapping& toData = session_.shown()->toData;
    // Beside a native map, a check against the template is drawn where the runs have that anatomy.
    const auto& toMni = session_.shown()->toMni;
    const Mapping& toScene = toMni && scene.space == toMni->to() ? *toMni : toData;
    if (scene.space != toScene.to()) return;
    scene.brain = view_.ownScene().brain;
    for (Layer& layer : scene.layers) layer.fromScene = toScene.then(layer.fromScene.value_or(Mapping(scene.space)));
    scene.space = toScene.from();
}

void QualityPanel::showInViewer() {
    const auto* runs = session_.part<PreparedRuns>();
    const int chosen = runs != nullptr ? showing_->currentIndex() : Map;
    std::optional<Scene> scene;
    QString title;
    if (chosen == Tsnr) {
        const AnalysisMask& mask = *runs->mask;
        scene = Scene{.layers = {Layer::of("Mean", mask.mean), Layer::of("tSNR", mask.tsnr, "ember")},
                      .space = mask.domain.geometry.space};
        title = QString("tSNR, 0 (black) to %1 (yellow); median %2")
                    .arg(qRound(scene->layers[1].high))
                    .arg(qRound(quantile(mask.domain.pack(mask.tsnr->values), 0.5)));
    } else if (chosen == Before || chosen == After) {
        scene = scanScene(*runs, chosen == After);
        title = QString("Scan %1, %2")
                    .arg(scan_->value())
                    .arg(chosen == After && runs->motion->applied() ? "realigned" : "as acquired");
    } else if (chosen >= FirstRegistration && chosen - FirstRegistration < std::ssize(checksOf(*runs))) {
        const RegistrationCheck& check = checksOf(*runs)[chosen - FirstRegistration];
        scene = sceneOf(check, showsTarget_);
        title = QString("%1: %2, %3")
                    .arg(titleOf(check.link), text(figuresOf(check.match)), check.isGood() ? "good" : "too poor");
    }
    play_->setText(chosen >= FirstRegistration ? "Flicker" : "Play");
    if (const int wanted = chosen >= FirstRegistration ? flickerMilliseconds : scanMilliseconds;
        movie_.interval() != wanted)
        movie_.setInterval(wanted);
    if (scene) placeWithMap(*scene);
    view_.preview(title, scene);
}

} // namespace boldscope::gui
