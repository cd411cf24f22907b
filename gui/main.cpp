#include "app/cli/options.hpp"
#include "app/report/manifest.hpp"
#include "app/workflows/loading.hpp"
#include "compute/core/error.hpp"
#include "gui/model/opening.hpp"
#include "gui/window/main_window.hpp"

#include <QApplication>
#include <QTimer>

namespace {

using namespace boldscope;

/// Saves the window once the work has ended and the panels have caught up, and exits: with 2 if there was a problem.
void screenshotWhenDone(gui::MainWindow& window, const QString& file) {
    auto* settled = new QTimer(&window);
    QObject::connect(&window.session().messages, &gui::Messages::problem, settled, [=](const QString& message) {
        settled->setProperty("status", message.isEmpty() ? 0 : 2);
        if (!message.isEmpty()) fmt::print(stderr, "boldscope: {}\n", message.toStdString());
    });
    QObject::connect(settled, &QTimer::timeout, &window, [=, &window, calm = 0]() mutable {
        calm = window.busy() ? 0 : calm + 1;
        if (calm == 8) QApplication::exit(window.grab().save(file) ? settled->property("status").toInt() : 1);
    });
    settled->start(50);
}

int run(int count, char** arguments) {
    CLI::App program("Boldscope: from an fMRI run to an activation map, live.", "boldscope");
    program.set_version_flag("--version", std::string("boldscope ") + programVersion);
    std::vector<std::string> files;
    std::string screenshot;
    program.add_option("FILE", files,
                       "Runs, a statistic map, subjects' effect maps, a BIDS folder or an analysis.json.");
    const CLI::Option* demo = program.add_flag("--demo")->description("Opens a simulated run.");
    program.add_option("--screenshot", screenshot, "Waits for the analysis, saves the whole window and exits.")
        ->type_name("PNG");
    const SettingsOptions options(program, workflows());
    try {
        program.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? 0 : 2;
    }
    const Settings settings = gui::withMap(options.settings({}));
    if (settings.of<ComputeOptions>().processor != Processor::Cpu) cudaStarted(); // while the window opens

    int ownCount = 1;
    const QApplication application(ownCount, arguments);
    gui::styleApplication();
    gui::MainWindow window;
    if (!screenshot.empty()) screenshotWhenDone(window, gui::text(screenshot));
    gui::Session& session = window.session();
    Settings blank = settings;
    if (!files.empty()) blank.inputs.clear();
    session.document.start(blank);
    QStringList paths;
    for (const std::string& file : files) paths << gui::text(file);
    if (demo->count() > 0) openDemo(session, settings);
    else openFiles(session, paths);
    if (!options.savedFile().empty() && files.empty())
        window.view().restore(gui::text(readManifest(options.savedFile()).view));
    window.show();
    return QApplication::exec();
}

} // namespace

int main(int count, char** arguments) {
    try {
        return run(count, arguments);
    } catch (const std::exception& error) {
        fmt::print(stderr, "boldscope: {}\n", error.what());
        return dynamic_cast<const boldscope::InputError*>(&error) != nullptr ? 2 : 1;
    }
}
