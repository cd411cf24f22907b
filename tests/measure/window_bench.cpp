#include "app/io/confounds.hpp"
#include "app/report/manifest.hpp"
#include "app/workflows/first_level.hpp"
#include "tests/gui/driver.hpp"

#include <QApplication>
#include <QTabWidget>
#include <QTableView>
#include <QTemporaryDir>
#include <QTimer>
#include <fmt/format.h>

// Times the window from a change to the frame that shows it, and saves screenshots of its panels.
namespace boldscope::gui {
namespace {

/// Keeps the longest stretch for which the GUI thread did not return to its event loop.
class StallMeter : public QObject {
public:
    StallMeter() {
        connect(&tick_, &QTimer::timeout, this,
                [this] { longestMs = std::max(longestMs, std::exchange(since_, {}).microseconds() / 1e3); });
        tick_.start(1);
    }
    double longestMs = 0;

private:
    QTimer tick_;
    Stopwatch since_;
};

/// Ends a loop when the slices are painted after `changed` was set. They reach the display before the loop returns.
class FrameWaiter : public QEventLoop {
public:
    bool changed = false;

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (changed && event->type() == QEvent::Paint) quit();
        return false;
    }
};

void timeAction(Driver& driver, const char* name, const std::function<void(int)>& act) {
    std::vector<double> times;
    const StallMeter meter;
    const Stopwatch all;
    for (int round = 0; round < 3 || (round < 9 && all.microseconds() < 5e6); ++round) {
        FrameWaiter loop;
        driver.slices().installEventFilter(&loop);
        QObject::connect(&driver.slices(), &VtkWidget::pictureChanged, &loop, [&] { loop.changed = true; });
        const Stopwatch watch;
        act(round);
        loop.exec();
        times.push_back(watch.microseconds() / 1e3);
        driver.settle(250);
    }
    fmt::print("{:<17} median {:7.1f} ms   longest stall {:5.1f} ms\n", name, quantile(times, 0.5), meter.longestMs);
}

/// For what happens once, and ends when the window has nothing left to do.
void timeTask(Driver& driver, const std::string& name, const std::function<void()>& start) {
    const StallMeter meter;
    const Stopwatch watch;
    start();
    driver.settle();
    const double milliseconds = watch.microseconds() / 1e3;
    driver.settle(400);
    fmt::print("{:<24} {:7.1f} ms   longest stall {:5.1f} ms\n", name, milliseconds, meter.longestMs);
}

void timeViews(Driver& driver) {
    const auto moveCursor = [&](int round) { driver.view().stepSlice(round % 3, round % 2 == 0 ? 1 : -1); };
    timeAction(driver, "cursor", moveCursor);
    for (const auto& [name, layout] : {std::pair("lightbox", Layout::Lightbox), {"glass brain", Layout::GlassBrain}}) {
        timeAction(driver, name, [&, layout = layout](int round) {
            driver.view().frame([=](ViewState::Framing& framing) { framing.layout = layout; });
            moveCursor(round);
        });
    }
    driver.view().frame([](ViewState::Framing& framing) { framing = {}; });
    driver.settle(300);
    timeAction(driver, "smooth, faded", [&](int round) {
        driver.view().edit([](Scene& scene) { scene.style = {.transparent = true, .smooth = true}; });
        moveCursor(round);
    });
    driver.view().edit([](Scene& scene) { scene.style = {}; });
    driver.settle(300);
    if (!driver.session().shown()->thresholded->clusters.empty())
        timeAction(driver, "next peak", [&](int) { driver.view().goToNextPeak(1); });
    for (const auto& [group, index] : {std::pair("bottom", 1), {"bottom", 2}, {"bottom", 3}, {"left", 2}}) {
        auto* tabs = driver.find<QTabWidget>(group);
        timeTask(driver, tabs->tabText(index).toStdString() + " tab",
                 [&, index = index] { tabs->setCurrentIndex(index); });
        tabs->setCurrentIndex(0);
        driver.settle(300);
    }
}

void timeSettings(Driver& driver) {
    Session& session = driver.session();
    // Every round has a value of its own, or the store would have the result already.
    const auto sweep = [&](const char* parameter, const std::function<std::string(int round)>& valueIn) {
        const auto before = parameterNamed(parameter).read(session.settings());
        timeAction(driver, parameter, [&](int round) { session.document.set(parameter, {valueIn(round)}); });
        session.document.set(parameter, before);
        driver.settle(300);
    };
    sweep("threshold", [](int round) { return fmt::format("fdr:{}", (round % 2 == 0 ? 0.01 : 0.1) + 1e-4 * round); });
    const auto* firstLevel = session.part<FirstLevel>();
    if (firstLevel == nullptr) return;
    const auto names = firstLevel->designs->runs[0].names;
    sweep("contrast", [&](int round) { return fmt::format("c={}-{}*{}", names[0], round + 1, names[1]); });
    sweep("hrf-delay", [](int round) { return fmt::to_string(0.1 * (round + 1)); });
    sweep("confound-columns", [](int round) {
        return fmt::format("motion,{}_{}", motionColumns.at(round % 6), round < 6 ? "derivative1" : "power2");
    });
    sweep("noise", [](int round) {
        return std::array{"ar1", "ar2", "ar3", "ar4", "ar6", "ar8", "ar16", "ar24", "ols"}.at(round);
    });
    sweep("fwhm", [](int round) { return fmt::to_string((round % 2 == 0 ? 8 : 5) + 0.01 * round); });
}

void saveScreenshots(Driver& driver, const QString& folder) {
    const auto save = [&](const char* name) {
        driver.settle(500);
        driver.window().grab().save(folder + "/" + name + ".png");
    };
    driver.view().selectCluster(qEnvironmentVariableIntValue("BOLDSCOPE_CLUSTER")); // unset: the strongest peak
    save("window");
    driver.chooseTab("right", 2);
    driver.chooseTab("timing-pages", 1);
    auto* table = driver.find<QTableView>("timings");
    table->setCurrentIndex(table->model()->index(5, 0));
    save("compare");
    driver.chooseTab("timing-pages", 2);
    save("sweep");
}

} // namespace
} // namespace boldscope::gui

int main(int count, char** arguments) {
    using namespace boldscope;
    if (count < 3) {
        std::fputs("usage: boldscope-window-bench BOLD|analysis.json auto|cuda|cpu [SCREENSHOT_FOLDER]\n", stderr);
        return 2;
    }
    const Stopwatch start;
    const std::vector<std::string> words(arguments, arguments + count);
    return gui::withApplication(count, arguments, [&] {
        Settings settings;
        settings.inputs = {words[1]};
        if (words[1].ends_with(".json")) settings = readManifest(words[1]).settings;
        parameterNamed("backend").write(settings, {words[2]});
        if (words[2] != "cpu") cudaStarted();
        gui::Driver driver;
        driver.settle();
        fmt::print("first frame  {:.0f} ms\n", start.microseconds() / 1e3);
        gui::timeTask(driver, "open", [&] { driver.session().document.start(settings); });
        if (!driver.session().analysis()) return 1;
        fmt::print("on {}\n", driver.session().analysis()->provenance.backend);
        if (words.size() > 3) {
            gui::saveScreenshots(driver, gui::text(words[3]));
            return 0;
        }
        gui::timeViews(driver);
        gui::timeSettings(driver);
        const QTemporaryDir folder;
        gui::timeTask(driver, "copy figure",
                      [&] { QTest::keySequence(&driver.slices(), Qt::CTRL | Qt::SHIFT | Qt::Key_C); });
        gui::timeTask(driver, "export", [&] { driver.session().exporter.exportTo(folder.path().toStdString(), ""); });
        return 0;
    });
}
