#include "app/io/table.hpp"
#include "app/report/export.hpp"
#include "app/report/manifest.hpp"
#include "app/report/tables.hpp"
#include "app/report/time_course.hpp"
#include "compute/core/error.hpp"
#include "gui/model/opening.hpp"
#include "gui/panels/menus.hpp"
#include "gui/views/figure.hpp"

#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QGuiApplication>
#include <QMainWindow>
#include <QMenuBar>
#include <QPushButton>
#include <QSettings>
#include <QSpinBox>

namespace boldscope::gui {
namespace {

constexpr int recentCount = 8;

void addRecentMenu(QMenu& file, Session& session, const std::function<bool()>& mayLeave) {
    QMenu* recent = file.addMenu("Open &recent");
    QObject::connect(&session, &Session::opened, recent, [](QStringList paths) {
        for (QString& path : paths) path = QFileInfo(path).absoluteFilePath();
        QSettings store;
        QVariantList all = store.value("recent").toList();
        all.removeAll(paths);
        all.prepend(paths);
        store.setValue("recent", all.mid(0, recentCount));
    });
    QObject::connect(recent, &QMenu::aboutToShow, recent, [=, &session] {
        recent->clear();
        for (const QVariant& entry : QSettings().value("recent").toList()) {
            const QStringList paths = entry.toStringList();
            recent->addAction(paths.value(0).replace("&", "&&") +
                                  (paths.size() > 1 ? QString(" and %1 more").arg(paths.size() - 1) : ""),
                              recent, [=, &session] {
                                  if (mayLeave()) openFiles(session, paths);
                              });
        }
    });
}

void exportFigure(QWidget& window, Session& session, const ViewState& view) {
    QDialog dialog(&window);
    dialog.setWindowTitle("Export figure");
    auto* form = new QFormLayout(&dialog);
    const auto number = [&](const char* label, const char* unit, int least, int most, int value) {
        auto* box = new QSpinBox;
        box->setRange(least, most);
        box->setValue(value);
        box->setSuffix(unit);
        form->addRow(label, box);
        return box;
    };
    const QSpinBox* width = number("Width", " mm", 40, 400, 180);
    const QSpinBox* resolution = number("Resolution", " dpi", 150, 600, 300);
    auto* background = new QComboBox;
    background->addItems({"black", "white"});
    form->addRow("Background", background);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    if (dialog.exec() == 0) return;
    const QString file = QFileDialog::getSaveFileName(&window, "Export figure", "figure.png", "PNG (*.png)");
    if (file.isEmpty()) return;
    const int pixels = qRound(width->value() / 25.4 * resolution->value());
    session.exporter.write(file.toStdString(), [pixels, shot = view.shot(), dots = resolution->value(),
                                                onWhite = background->currentIndex() == 1] {
        return pngOf(renderFigure(shot, pixels, dots, onWhite));
    });
}

void addExports(QMenu& file, QMainWindow& window, Session& session, ViewState& view) {
    const auto add = [&](const QString& title, const QKeySequence& keys, const std::function<void()>& action) {
        QAction* made = file.addAction(title, keys, &window, action);
        made->setEnabled(false);
        QObject::connect(&session.tasks, &Tasks::analysisChanged, made, [=] { made->setEnabled(true); });
    };
    const auto toFile = [&](const QString& title, const QString& name, const std::function<void(const Path&)>& write) {
        add(title, {}, [=, &window] {
            if (const QString chosen = QFileDialog::getSaveFileName(&window, "Export", name); !chosen.isEmpty())
                write(chosen.toStdString());
        });
    };
    add("&Save analysis…", QKeySequence::Save, [&] { saveAnalysisAs(window, session, view); });
    add("&Export maps, tables and report…", Qt::CTRL | Qt::Key_E, [&] {
        const QString folder = QFileDialog::getSaveFileName(&window, "Export to a new folder",
                                                            text(session.analysis()->inputs->stem) + "_results", {},
                                                            nullptr, QFileDialog::DontConfirmOverwrite);
        if (!folder.isEmpty()) session.exporter.exportTo(folder.toStdString(), view.saved());
    });
    add("Export &figure…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, [&] { exportFigure(window, session, view); });
    toFile("Export the cursor's cluster as a &mask…", "cluster_mask.nii.gz", [&](const Path& path) {
        const Index slot = session.shown()->domain->slotAt(view.cursor());
        const int cluster = slot < 0 ? 0 : session.shown()->thresholded->labels[slot];
        if (cluster == 0) {
            Q_EMIT session.messages.problem("The cursor is in no cluster, so there is no mask to export.", "");
            return;
        }
        session.exporter.write(path, [path, cluster, analysis = session.analysis()] {
            return clusterMaskFile(analysis->maps[0], cluster, path.extension() == ".gz");
        });
    });
    toFile("Export cluster &table…", "clusters.tsv", [&](const Path& path) {
        session.exporter.write(path, [path, analysis = session.analysis()] {
            return formatTable(clusterTable(analysis->maps[0]), path.extension() == ".csv" ? ',' : '\t');
        });
    });
    toFile("Export time &course…", "time_course.tsv", [&](const Path& path) {
        session.exporter.write(
            path, [analysis = session.analysis(), cluster = view.selectedCluster(), cursor = view.cursor()] {
                const TimeCourse course = timeCourseOf(*analysis, analysis->maps[0], cluster, cursor);
                if (course.raw.empty())
                    refuse("No series was fitted at the cursor, so there is no time course to export.");
                return course.table();
            });
    });
    file.addSeparator();
    add("Copy fi&gure", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [&] {
        session.tasks.runInLane(Tasks::Lane::Export, [&session, shot = view.shot()] {
            return [&session, image = renderFigure(shot, 2000, 300, false)] {
                QGuiApplication::clipboard()->setImage(image);
                Q_EMIT session.messages.notice("Copied the figure");
            };
        });
    });
    add("Copy as comman&d", {}, [&] {
        QGuiApplication::clipboard()->setText(
            text(commandLineOf(withAbsolutePaths(session.analysis()->settings), "results")));
    });
}

} // namespace

bool saveAnalysisAs(QWidget& window, Session& session, const ViewState& view) {
    const QString file = QFileDialog::getSaveFileName(&window, "Save analysis", "analysis.json", "Analysis (*.json)");
    if (!file.isEmpty()) session.exporter.save(file.toStdString(), view.saved());
    return !file.isEmpty();
}

void addFileMenu(QMainWindow& window, Session& session, ViewState& view, const std::function<bool()>& mayLeave) {
    QMenu& file = *window.menuBar()->addMenu("&File");
    file.addAction("&Open…", QKeySequence::Open, &window, [&, mayLeave] {
        if (mayLeave())
            openFiles(session, QFileDialog::getOpenFileNames(
                                   &window, "Open", {},
                                   "Images and analyses (*.nii *.nii.gz *.hdr *.img *.json);;All files (*)"));
    });
    file.addAction("Open fo&lder…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, &window, [&, mayLeave] {
        const QString folder =
            mayLeave() ? QFileDialog::getExistingDirectory(&window, "Open a BIDS study, results, or a run's 3-D files")
                       : "";
        if (!folder.isEmpty()) openFiles(session, {folder});
    });
    addRecentMenu(file, session, mayLeave);
    file.addAction("Open dem&o", &window, [&, mayLeave] {
        if (mayLeave()) openDemo(session, {});
    });
    file.addSeparator();
    addExports(file, window, session, view);
    file.addSeparator();
    file.addAction("&Quit", Qt::CTRL | Qt::Key_Q, &window, &QWidget::close);
}

} // namespace boldscope::gui
