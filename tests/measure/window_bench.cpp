#include "app/analysis/info.hpp"
#include "tests/gui/driver.hpp"

#include <QAbstractEventDispatcher>
#include <QApplication>
#include <QTableView>
#include <QTimer>
#include <fmt/core.h>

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

void timeAction(Driver& driver, const char* name, const std::function<void(int)>& act, bool anyFrame = false) {
    std::vector<double> times;
    const StallMeter meter;
    for (int round = 0; round < 9; ++round) {
        QEventLoop loop;
        bool changed = anyFrame;
        QObject::connect(&driver.view(), &ViewState::cursorMoved, &loop, [&] { changed = true; });
        QObject::connect(&driver.slices(), &QOpenGLWidget::frameSwapped, &loop, [&] {
            if (changed) loop.quit();
        });
        const Stopwatch watch;
        act(round);
        loop.exec();
        times.push_back(watch.microseconds() / 1e3);
        QTimer::singleShot(400, &loop, &QEventLoop::quit);
        changed = false;
        QObject::disconnect(&driver.view(), nullptr, &loop, nullptr);
        loop.exec();
    }
    fmt::print("{:<12} median {:6.1f} ms   longest stall {:5.1f} ms\n", name, quantile(times, 0.5), meter.longestMs);
}

void timeActions(Driver& driver) {
    Session& session = driver.session();
    const auto alternate = [&](const char* parameter, const std::vector<std::string>& values) {
        const auto before = parameterNamed(parameter).read(session.settings());
        timeAction(driver, parameter, [&](int round) { session.set(parameter, {values[round % values.size()]}); });
        session.set(parameter, before);
        driver.settle(300);
    };
    const auto names = session.results()->designs->runs[0].names;
    // What any frame costs this display, with nothing to compute.
    timeAction(
        driver, "bare frame", [&](int) { driver.slices().update(); }, true);
    timeAction(driver, "cursor", [&](int round) { driver.view().stepSlice(round % 3, round % 2 == 0 ? 1 : -1); });
    alternate("threshold", {"fdr:0.01", "fdr:0.1"});
    alternate("contrast", {"c=" + names[0], "c=" + names[0] + "-" + names[1]});
    alternate("hrf-delay", {"1", "-1"});
    alternate("confound-columns", {"motion12", "motion"});
    alternate("noise", {"ar1", "auto"});
    alternate("fwhm", {"8", "5"});
}

void saveScreenshots(Driver& driver, const QString& folder) {
    const auto save = [&](const char* name) {
        driver.settle(500);
        driver.window().grab().save(folder + "/" + name + ".png");
    };
    driver.view().selectCluster(qEnvironmentVariableIntValue("BOLDSCOPE_CLUSTER")); // unset: the strongest peak
    save("window");
    driver.chooseTab("right", 1);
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
        std::fputs("usage: boldscope-window-bench BOLD auto|cuda|cpu [SCREENSHOT_FOLDER [CONTRAST [T1]]]\n", stderr);
        return 2;
    }
    const Stopwatch start;
    const std::vector<std::string> words(arguments, arguments + count);
    return gui::withApplication(count, arguments, [&] {
        Settings settings{.inputs = {words[1]}, .backend = words[2]};
        if (words.size() > 4) settings.contrasts = {words[4]};
        if (words.size() > 5) settings.anat = words[5];
        if (settings.backend != "cpu") cudaStarted();
        gui::Driver driver;
        fmt::print("first frame  {:.0f} ms\n", start.microseconds() / 1e3);
        const Stopwatch opening;
        driver.session().start(settings);
        driver.settle();
        if (!driver.session().results()) return 1;
        fmt::print("first map    {:.0f} ms on {}\n", opening.microseconds() / 1e3, driver.session().results()->backend);
        driver.settle(800);
        if (words.size() > 3) gui::saveScreenshots(driver, gui::text(words[3]));
        else gui::timeActions(driver);
        return 0;
    });
}
