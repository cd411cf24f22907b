#include "app/io/installed_data.hpp"
#include "app/report/manifest.hpp"
#include "gui/panels/menus.hpp"

#include <QInputDialog>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QToolBar>

namespace boldscope::gui {
namespace {

using Framing = ViewState::Framing;

constexpr const char* gestures = R"(<table cellspacing="5">
<tr><td>Left drag, arrow keys</td><td>Move the cursor</td></tr>
<tr><td>Wheel, PgUp, PgDn</td><td>Change slice</td></tr>
<tr><td>Ctrl+wheel, Ctrl++, Ctrl+−</td><td>Zoom; Ctrl+0 resets</td></tr>
<tr><td>Middle drag</td><td>Pan</td></tr>
<tr><td>Right drag</td><td>Brightness and contrast</td></tr>
<tr><td>Double click</td><td>One large slice, and back</td></tr>
<tr><td>Ctrl+1 to Ctrl+4</td><td>Layouts; Ctrl+T turns to the next axis</td></tr>
<tr><td>F3, Shift+F3, Ctrl+G</td><td>Next peak, previous peak, a coordinate</td></tr>
<tr><td>F4, Shift+F4</td><td>Next and previous subject of a study</td></tr>
<tr><td>In 3-D: drag, arrow keys</td><td>Turn; a click on a cluster goes there</td></tr>
<tr><td>Esc</td><td>Cancel the work that runs</td></tr></table>)";

void addViewMenu(QMainWindow& window, ViewState& view) {
    QMenu& menu = *window.menuBar()->addMenu("&View");
    QToolBar& bar = *window.addToolBar("View");
    bar.setObjectName("view-bar");
    bar.setMovable(false);
    bar.toggleViewAction()->setVisible(false);
    const auto toggle = [&](const QString& title, const QKeySequence& keys, const std::function<bool()>& state,
                            const std::function<void()>& change) {
        QAction* action = menu.addAction(title, keys, &window, change);
        action->setCheckable(true);
        action->setChecked(state());
        QObject::connect(&view, &ViewState::sceneChanged, action, [=] { action->setChecked(state()); });
        bar.addAction(action);
        return action;
    };
    constexpr std::array layouts{"Slices and &3-D", "&One slice", "&Lightbox", "&Glass brain"};
    constexpr std::array shortNames{"Three", "One", "Lightbox", "Glass"}; // the bar must fit a small screen
    for (int index = 0; index < std::ssize(layouts); ++index) {
        const auto layout = static_cast<Layout>(index);
        toggle(
            layouts.at(index), QString("Ctrl+%1").arg(index + 1),
            [=, &view] { return view.framing().layout == layout; },
            [=, &view] { view.frame([=](Framing& framing) { framing.layout = layout; }); })
            ->setIconText(shortNames.at(index));
    }
    bar.addAction(menu.addAction("Next &axis", Qt::CTRL | Qt::Key_T, &window,
                                 [&] { view.frame([](Framing& framing) { framing.axis = (framing.axis + 1) % 3; }); }));
    menu.addSeparator();
    bar.addSeparator();
    toggle(
        "&Transparent", Qt::CTRL | Qt::Key_F, [&] { return view.ownScene().style.transparent; },
        [&] { view.edit([](Scene& scene) { scene.style.transparent = !scene.style.transparent; }); });
    toggle(
        "&Smooth", Qt::CTRL | Qt::Key_I, [&] { return view.ownScene().style.smooth; },
        [&] { view.edit([](Scene& scene) { scene.style.smooth = !scene.style.smooth; }); });
    toggle(
        "&Crosshair", Qt::CTRL | Qt::Key_H, [&] { return view.framing().crosshair; },
        [&] { view.frame([](Framing& framing) { framing.crosshair = !framing.crosshair; }); });
    toggle(
        "&Radiological", Qt::CTRL | Qt::Key_R, [&] { return view.ownScene().radiological; },
        [&] { view.edit([](Scene& scene) { scene.radiological = !scene.radiological; }); });
    menu.addSeparator();
    menu.addAction("Zoom &in", QKeySequence::ZoomIn, &window,
                   [&] { view.frame([](Framing& framing) { framing.zoom *= 1.25; }); });
    menu.addAction("Zoom o&ut", QKeySequence::ZoomOut, &window,
                   [&] { view.frame([](Framing& framing) { framing.zoom /= 1.25; }); });
    menu.addAction("R&eset zoom", Qt::CTRL | Qt::Key_0, &window, [&] {
        view.frame(
            [](Framing& framing) { framing = {framing.layout, framing.axis, 1, Point::Zero(), framing.crosshair}; });
    });
}

void goToCoordinate(QWidget& window, Session& session, ViewState& view) {
    const std::string typed = QInputDialog::getText(&window, "Go to", "x, y, z in millimetres").toStdString();
    std::vector<double> numbers;
    for (const std::string& part : splitList(typed, " ,;()[]\t")) numbers.push_back(parseNumber(part).value_or(NAN));
    if (numbers.size() == 3 && Point(numbers.data()).allFinite()) view.setCursor(Point(numbers.data()));
    else if (!typed.empty()) Q_EMIT session.messages.notice("A coordinate is three numbers, such as -42, -20, 56");
}

} // namespace

void addOtherMenus(QMainWindow& window, Session& session, ViewState& view) {
    QMenu& edit = *window.menuBar()->addMenu("&Edit");
    QAction* undo = edit.addAction("&Undo", QKeySequence::Undo, &session.document, &Document::undo);
    QAction* redo = edit.addAction("&Redo", Qt::CTRL | Qt::SHIFT | Qt::Key_Z, &session.document, &Document::redo);
    QObject::connect(&session.document, &Document::settingsChanged, &edit, [=, &session] {
        undo->setEnabled(session.document.canUndo());
        redo->setEnabled(session.document.canRedo());
    });
    addViewMenu(window, view);
    QMenu& go = *window.menuBar()->addMenu("&Go");
    go.addAction("To a &coordinate…", Qt::CTRL | Qt::Key_G, &window, [&] { goToCoordinate(window, session, view); });
    go.addAction("&Next peak", Qt::Key_F3, &window, [&] { view.goToNextPeak(1); });
    go.addAction("&Previous peak", Qt::SHIFT | Qt::Key_F3, &window, [&] { view.goToNextPeak(-1); });
    go.addAction("Next &subject", Qt::Key_F4, &window,
                 [&] { session.document.goToUnit(session.document.openUnit() + 1); });
    go.addAction("Previous s&ubject", Qt::SHIFT | Qt::Key_F4, &window,
                 [&] { session.document.goToUnit(session.document.openUnit() - 1); });
    QMenu& help = *window.menuBar()->addMenu("&Help");
    help.addAction("&Keys and gestures", Qt::Key_F1, &window,
                   [&] { QMessageBox::about(&window, "Keys and gestures", gestures); });
    help.addAction("&About", &window, [&] {
        session.messages.reportingFailure([&] {
            Sources unrecorded;
            QMessageBox::about(&window, "Boldscope",
                               QString("Boldscope %1\nFrom an fMRI run to an activation map, live.\n\n%2")
                                   .arg(programVersion, text(readText(unrecorded, installedFile("CREDITS")))));
        });
    });
}

} // namespace boldscope::gui
