#include "gui/panels/quality_panel.hpp"

#include "app/figure/matrices.hpp"

#include <QComboBox>
#include <QPushButton>
#include <QSlider>

namespace boldscope::gui {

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
    movie_.setInterval(70);
    connect(&movie_, &QTimer::timeout, this, [this] { goToScan((scan_->value() + 1) % (scan_->maximum() + 1)); });
    connect(play_, &QPushButton::toggled, this, [this](bool playing) {
        playing ? movie_.start() : movie_.stop();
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

void QualityPanel::refresh(const Results& results, const MapResult& /*shown*/) {
    setEnabled(results.plans != nullptr);
    const int steps = results.anatomy ? static_cast<int>(results.anatomy->steps.size()) : 0;
    const int chosen = steps > 0 && !results.anatomy->failure.empty() && showing_->currentIndex() == Map
                           ? FirstRegistration + steps - 1
                           : showing_->currentIndex();
    while (showing_->count() > FirstRegistration) showing_->removeItem(FirstRegistration);
    for (int step = 0; step < steps; ++step) showing_->addItem("Check: " + text(results.anatomy->steps[step].title));
    showing_->setCurrentIndex(chosen < showing_->count() ? chosen : Map);
    carpet_->display(results.quality ? carpetPicture(*results.quality) : Picture(), {}, "voxels by scans");
    if (results.plans) plot(results);
    showInViewer();
}

void QualityPanel::plot(const Results& results) {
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
    for (std::size_t run = 0; run < results.plans->runs.size(); ++run) {
        const ScanPlan& plan = results.plans->runs[run];
        for (Index scan = 0; scan < plan.scans(); ++scan, ++total) {
            for (Index i = 0; i < plan.motion.cols(); ++i)
                append(motion[i], plan.motion(scan, i) * (i < 3 ? 1 : 180 / M_PI));
            if (plan.displacement.size() > 0) append(change[0], plan.displacement[scan]);
            if (scan > 0) append(change[1], (*results.quality)[run].signals.dvars[scan] / 10);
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

std::optional<Scene> QualityPanel::scanScene(const Results& results, bool realigned) const {
    Index scan = scan_->value();
    for (std::size_t run = 0; run < results.loaded->runs.size(); scan -= results.loaded->runs[run++].scans) {
        if (scan >= results.loaded->runs[run].scans) continue;
        const Volumes& volumes = realigned ? (*results.resampled)[run] : results.loaded->runs[run].volumes;
        Layer layer = Layer::of("Scan", results.masked->mean); // one range for all scans, so that changes show
        layer.image = std::make_shared<const Image>(Image{volumes.geometry, volumes.scans.readRow(scan)});
        return Scene{{layer}};
    }
    return std::nullopt;
}

// So that the cursor stays on the same anatomy when the map is in MNI space.
void QualityPanel::placeWithMap(Scene& scene, const Results& results) const {
    scene.oriented = view_.ownScene().oriented;
    if (scene.layers[0].image->geometry.space == Space::Mni && !scene.brain.isEmpty()) return;
    scene.brain = view_.ownScene().brain;
    for (Layer& layer : scene.layers) layer.fromWorld = results.toRuns(*session_.shown());
}

void QualityPanel::showInViewer() {
    const Shared<Results> results = session_.results();
    const int chosen = results && results->plans ? showing_->currentIndex() : Map;
    std::optional<Scene> scene;
    QString title;
    if (chosen == Tsnr) {
        scene = Scene{{Layer::of("Mean", results->masked->mean), Layer::of("tSNR", results->masked->tsnr, "ember")}};
        title = QString("tSNR, 0 (black) to %1 (yellow); median %2")
                    .arg(qRound(scene->layers[1].high))
                    .arg(qRound(quantile(results->masked->mask.pack(results->masked->tsnr->values), 0.5)));
    } else if (chosen == Before || chosen == After) {
        scene = scanScene(*results, chosen == After);
        title = QString("Scan %1, %2")
                    .arg(scan_->value())
                    .arg(chosen == After && results->motion->applied() ? "realigned" : "as acquired");
    } else if (chosen >= FirstRegistration && results->anatomy &&
               chosen - FirstRegistration < std::ssize(results->anatomy->steps)) {
        const Registered& step = results->anatomy->steps[chosen - FirstRegistration];
        scene = sceneOf(step);
        title = QString("%1: phase agreement %2, %3")
                    .arg(text(step.title))
                    .arg(step.agreement, 0, 'f', 2)
                    .arg(step.good ? "good" : "too poor");
    }
    if (scene) placeWithMap(*scene, *results);
    view_.preview(title, scene);
}

} // namespace boldscope::gui
