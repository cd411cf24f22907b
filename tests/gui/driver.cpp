#include "tests/gui/driver.hpp"

#include <QApplication>
#include <QDialog>
#include <QDropEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QSettings>
#include <QTabBar>
#include <QTabWidget>
#include <QTemporaryDir>
#include <QTimer>

namespace boldscope::gui {
namespace {

/// QTest's wait sleeps between events, which would count as a stall.
void runEvents(int milliseconds) {
    QEventLoop loop;
    QTimer::singleShot(milliseconds, Qt::PreciseTimer, &loop, &QEventLoop::quit);
    loop.exec();
}

} // namespace

Driver::Driver() {
    window_->show();
    window_->activateWindow();
    if (!QTest::qWaitForWindowActive(window_.get())) throw std::runtime_error("the window did not open");
}

void Driver::settle(int pauseMs) {
    do {
        runEvents(1);
    } while (window_->busy());
    runEvents(pauseMs);
    if (window_->busy()) settle(pauseMs);
}

void Driver::drop(const std::string& path) {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(text(path))});
    QDragEnterEvent enter({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release({400, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window_.get(), &enter);
    QApplication::sendEvent(window_.get(), &release);
    settle();
}

void Driver::type(const QString& control, const QString& words) {
    QWidget* widget = find(control);
    widget->setFocus();
    QTest::keySequence(widget, QKeySequence::SelectAll);
    QTest::keyClicks(widget, words);
    QTest::keyClick(widget, Qt::Key_Return);
    settle();
}

void Driver::chooseTab(const QString& group, int index) {
    auto* tabs = qobject_cast<QTabWidget*>(find(group));
    QTabBar* bar = tabs != nullptr ? tabs->tabBar() : find<QTabBar>(group);
    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(index).center());
    settle(120);
}

void Driver::pressAndName(const QKeySequence& keys, const std::string& path) {
    QTimer answer;
    QObject::connect(&answer, &QTimer::timeout, &answer, [&] {
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        if (dialog == nullptr) return;
        if (auto* name = dialog->findChild<QLineEdit*>("fileNameEdit")) name->setText(text(path));
        QMetaObject::invokeMethod(dialog, "accept", Qt::QueuedConnection);
    });
    answer.start(30);
    window_->activateWindow();
    if (QTest::qWaitForWindowActive(window_.get())) QTest::keySequence(&slices(), keys);
    settle();
}

QPoint Driver::onScreen(const Point& world, int axis) {
    const Figure& figure = slices().figure();
    const Pane& pane = *std::ranges::find(figure.panes, axis, [](const Pane& one) { return one.plane.axis; });
    const Eigen::Vector2d pixel = pane.plane.pixelOf(world);
    return ((pane.pixels.topLeft() + QPointF(pixel.x(), pixel.y())) / figure.unit).toPoint();
}

int withApplication(int count, char** arguments, const std::function<int()>& body) {
    const QTemporaryDir home;
    qputenv("XDG_CONFIG_HOME", home.path().toUtf8());
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const QApplication application(count, arguments);
    styleApplication();
    return body();
}

} // namespace boldscope::gui
