#include "gui/window/main_window.hpp"

#include "gui/model/opening.hpp"
#include "gui/panels/analysis_panel.hpp"
#include "gui/panels/checks_panel.hpp"
#include "gui/panels/cluster_panel.hpp"
#include "gui/panels/design_panel.hpp"
#include "gui/panels/facts_panel.hpp"
#include "gui/panels/layers_panel.hpp"
#include "gui/panels/menus.hpp"
#include "gui/panels/quality_panel.hpp"
#include "gui/panels/status_bar.hpp"
#include "gui/panels/threshold_bar.hpp"
#include "gui/panels/time_course_panel.hpp"
#include "gui/panels/timing_panel.hpp"
#include "gui/panels/transients_panel.hpp"
#include "gui/views/slice_view.hpp"

#include <QApplication>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QSplitter>
#include <QTabWidget>
#include <QToolBar>

namespace boldscope::gui {
namespace {

QTabWidget* tabs(const char* name, std::initializer_list<std::pair<const char*, QWidget*>> pages) {
    auto* widget = new QTabWidget;
    widget->setObjectName(name);
    for (const auto& [title, page] : pages) widget->addTab(page, title);
    return widget;
}

} // namespace

MainWindow::MainWindow() : columns_(new QSplitter), rows_(new QSplitter(Qt::Vertical)) {
    setWindowTitle("Boldscope");
    setAcceptDrops(true);
    addFileMenu(*this, session_, view_, [this] { return mayLeave(); });
    addOtherMenus(*this, session_, view_);
    composePanels();
    setStatusBar(new StatusBar(session_, view_));
    connect(&session_.tasks, &Tasks::analysisChanged, this,
            [this] { setWindowTitle(text(session_.analysis()->inputs->stem) + " – Boldscope"); });

    connect(&session_.exporter, &Exporter::writeEnded, this, [this](bool whole) {
        closesWhenWritten_ = closesWhenWritten_ && whole;
        if (!session_.exporter.writing() && std::exchange(closesWhenWritten_, false)) close();
    });

    constexpr QSize roomy(1560, 980);
    resize(roomy.boundedTo(screen()->availableSize()));
    if (size() != roomy) setWindowState(Qt::WindowMaximized); // or its title bar would push it off a small screen
    const QSettings store;
    restoreGeometry(store.value("geometry").toByteArray());
    columns_->restoreState(store.value("columns").toByteArray());
    rows_->restoreState(store.value("rows").toByteArray());
    view_.frame([&](ViewState::Framing& framing) {
        framing.layout = static_cast<Layout>(std::clamp(store.value("layout").toInt(), 0, 3));
    });
    view_.edit([&](Scene& scene) { scene.radiological = store.value("radiological").toBool(); });
}

// The panels use the session, so they must go before it.
MainWindow::~MainWindow() {
    hide();
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void MainWindow::composePanels() {
    auto* analysis = new AnalysisPanel(session_);
    auto* timings = new TimingPanel(session_, view_);
    auto* facts = new FactsPanel(session_, view_);
    QTabWidget* left =
        tabs("left", {{"Analysis", analysis}, {"Layers", new LayersPanel(session_, view_)}, {"Data", facts}});
    QTabWidget* right = tabs("right", {{"Clusters", new ClusterPanel(session_, view_)}, {"Timings", timings}});
    QTabWidget* bottom = tabs("bottom", {{"Time course", new TimeCoursePanel(session_, view_)},
                                         {"Design", new DesignPanel(session_, view_)},
                                         {"Quality", new QualityPanel(session_, view_)},
                                         {"Transients", new TransientsPanel(session_, view_)}});
    auto* checks = new ChecksPanel(session_, view_, [=](const QString& link) {
        if (const Index picture = QStringList{"#course", "#design", "#quality"}.indexOf(link); picture >= 0)
            bottom->setCurrentIndex(static_cast<int>(picture));
        else left->setCurrentWidget(analysis->reveal(link) ? static_cast<QWidget*>(analysis) : facts);
    });
    right->insertTab(1, checks, "Checks");
    connect(&session_.tasks, &Tasks::analysisChanged, this, [=, this] {
        const auto count = std::ranges::count(session_.analysis()->provenance.facts, true, &Fact::warning);
        right->setTabText(right->indexOf(checks), count == 0 ? "Checks" : QString("Checks (%1)").arg(count));
    });
    QLabel* banner = plainLabel("problem");
    banner->setObjectName("banner");
    auto* centre = new QWidget;
    centre->setLayout(stack(Qt::Vertical, {{findChild<QToolBar*>(), 0},
                                           {banner, 0},
                                           {new SliceView(session_, view_), 1},
                                           {new ThresholdBar(session_), 0}}));
    centre->layout()->setSpacing(0);
    banner->hide();

    for (QWidget* column : std::initializer_list<QWidget*>{left, centre, right}) columns_->addWidget(column);
    columns_->setStretchFactor(1, 1);
    columns_->setSizes({280, 800, 340});
    rows_->addWidget(columns_);
    rows_->addWidget(bottom);
    rows_->setStretchFactor(0, 1);
    rows_->setSizes({700, 190});
    setCentralWidget(rows_);

    connect(&session_.messages, &Messages::problem, this, [=](const QString& message, const QString& parameter) {
        banner->setText(message);
        banner->setVisible(!message.isEmpty() && !analysis->hasControlFor(parameter));
        if (!message.isEmpty() && analysis->hasControlFor(parameter)) left->setCurrentWidget(analysis);
    });
    connect(&session_.exporter, &Exporter::writeEnded, this, [=, failure = QString()](bool whole) mutable {
        if (!whole) failure = banner->text();
        else if (banner->text() == failure) banner->hide();
    });
    // A comparison is for an audience, and gets the whole window.
    const auto giveRoom = [=] {
        for (QWidget* other : std::initializer_list<QWidget*>{left, centre, bottom})
            other->setVisible(!timings->wantsRoom() || right->currentWidget() != timings);
    };
    connect(timings, &TimingPanel::pageChanged, this, giveRoom);
    connect(right, &QTabWidget::currentChanged, this, giveRoom);
}

bool MainWindow::busy() const {
    return session_.tasks.busy() || std::ranges::any_of(findChildren<VtkWidget*>(), &VtkWidget::drawing);
}

bool MainWindow::mayLeave() {
    if (!session_.unsaved()) return true;
    const auto answer = QMessageBox::question(this, "Boldscope", "The settings have changed. Save the analysis first?",
                                              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    if (answer != QMessageBox::Save) return answer == QMessageBox::Discard;
    if (!saveAnalysisAs(*this, session_, view_)) return false;
    while (session_.exporter.writing())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents | QEventLoop::ExcludeUserInputEvents);
    return !session_.unsaved();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    closesWhenWritten_ = session_.exporter.writing();
    if (closesWhenWritten_) Q_EMIT session_.messages.notice("Closing once the files are written");
    event->setAccepted(!closesWhenWritten_ && mayLeave());
    QSettings store;
    store.setValue("geometry", saveGeometry());
    store.setValue("columns", columns_->saveState());
    store.setValue("rows", rows_->saveState());
    store.setValue("layout", static_cast<int>(view_.framing().layout));
    store.setValue("radiological", view_.ownScene().radiological);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) { event->setAccepted(event->mimeData()->hasUrls()); }

void MainWindow::dropEvent(QDropEvent* event) {
    QStringList paths;
    for (const QUrl& url : event->mimeData()->urls()) paths << url.toLocalFile();
    paths.sort();
    // Later, so that the program the files came from is not kept waiting on a question.
    QTimer::singleShot(0, this, [=, this] {
        if (joinsOpenData(paths) || mayLeave()) openFiles(session_, paths);
    });
}

} // namespace boldscope::gui
