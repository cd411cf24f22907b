#include "app/report/manifest.hpp"
#include "app/simulation/simulation.hpp"
#include "gui/model/opening.hpp"
#include "gui/panels/text_table.hpp"
#include "tests/app/workspace.hpp"
#include "tests/gui/driver.hpp"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QMessageBox>
#include <QSignalSpy>
#include <QTabWidget>
#include <QTextBrowser>
#include <QTimer>
#include <random>

namespace boldscope::gui {
namespace {

class Window : public Workspace, public Driver {
protected:
    Index survivors() { return session().shown()->thresholded->survivors; }
    void openRun() {
        drop(writeRun());
        type("contrast", "c=tap");
    }
};

TEST_F(Window, LeftIsOnTheLeftOfTheScreenForAll48StorageOrientations) {
    const auto warmShareOnLeft = [&] {
        const QImage axial = slices().grab().toImage().copy(slices().figure().panes[2].pixels);
        std::array<double, 2> warm{};
        for (int i = 0; i < axial.width() * axial.height(); ++i) {
            const QRgb pixel = axial.pixel(i % axial.width(), i / axial.width());
            if (qRed(pixel) > qBlue(pixel) + 60) ++warm.at(i % axial.width() < axial.width() / 2 ? 0 : 1);
        }
        return warm[0] / (warm[0] + warm[1]);
    };
    int count = 0;
    for (const Eigen::Matrix3d& storage : storageOrientations()) {
        session().document.start(settingsOf({writeRun("run-" + std::to_string(count++), storage)},
                                            {{"contrast", "c=tap"}, {"threshold", "z:4"}}));
        settle();
        EXPECT_GT(warmShareOnLeft(), 0.95) << storage;
        EXPECT_EQ(slices().figure().panes[2].plane.edgeLetters(), (std::array{'L', 'R', 'A', 'P'}));
    }
    QTest::keySequence(&slices(), Qt::CTRL | Qt::Key_R);
    settle();
    EXPECT_LT(warmShareOnLeft(), 0.05);
    EXPECT_EQ(slices().figure().panes[2].plane.edgeLetters()[0], 'R');
}

TEST_F(Window, TheGlassBrainShowsEachSurvivorAndNothingElse) {
    session().document.start(
        settingsOf({writeRun("turned", storageOrientations()[29])}, {{"contrast", "c=tap"}, {"threshold", "z:5"}}));
    settle();
    QTest::keySequence(&slices(), Qt::CTRL | Qt::Key_4);
    settle();
    const Overlay& overlay = *view().scene().overlay;
    ASSERT_GT(overlay.survivors.size(), 5);
    for (const Pane& pane : slices().figure().panes) {
        std::vector<Eigen::Vector2d> centres;
        for (const int slot : overlay.survivors)
            centres.push_back(pane.plane.pixelOf(overlay.grid().worldOf(overlay.analysed->domain->voxels[slot])));
        for (int i = 0; i < std::ssize(pane.picture.pixels); i += 7) {
            const int row = i / pane.picture.width;
            const Eigen::Vector2d pixel(i % pane.picture.width + 0.5, row + 0.5);
            double nearestMm = INFINITY;
            for (const auto& centre : centres)
                nearestMm = std::min(nearestMm, (centre - pixel).cwiseAbs().maxCoeff() * pane.plane.right.norm());
            // Voxels reach 2 mm from their centres, and the picture is right to a quarter of one.
            if (std::abs(nearestMm - 2) < 1) continue;
            ASSERT_EQ(pane.picture.pixels[i].red != pane.picture.pixels[i].blue, nearestMm < 2) << pane.plane.axis;
        }
    }
}

TEST_F(Window, OpenChangeThresholdExportAndReopen) {
    openRun();
    EXPECT_LT((view().cursor().millimetres - activeAt).norm(), 6);
    type("fwhm", "9");
    EXPECT_EQ(session().analysis()->settings.of<SmoothRuns>().fwhmMm, 9);
    const Index before = survivors();
    QWidget* histogram = find("histogram");
    QTest::mouseClick(histogram, Qt::LeftButton, {}, {histogram->width() * 9 / 10, 20});
    settle();
    EXPECT_LT(survivors(), before);
    QTest::keySequence(&slices(), QKeySequence::Undo);
    settle();
    EXPECT_EQ(survivors(), before);
    QTest::mouseClick(&slices(), Qt::LeftButton, {}, onScreen({10, -8, 0}, 2));
    EXPECT_LT((view().cursor().millimetres.head<2>() - Eigen::Vector2d(10, -8)).norm(), 1);
    QTest::keySequence(&slices(), Qt::CTRL | Qt::Key_3);
    pressAndName(Qt::CTRL | Qt::Key_E, path("out"));
    pressAndName(Qt::CTRL | Qt::SHIFT | Qt::Key_E, path("figure.png"));
    EXPECT_EQ(QImage(text(path("figure.png"))).width(), 2126);
    window().activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&window()));
    QTest::keySequence(&slices(), Qt::CTRL | Qt::SHIFT | Qt::Key_C);
    settle();
    EXPECT_EQ(QGuiApplication::clipboard()->image().width(), 2000);
    EXPECT_EQ(session().shown()->domain->pack(readImage(fileEnding("out", "c_stat-z_statmap.nii.gz")).values),
              session().shown()->map->z);

    EXPECT_TRUE(mentions(readText(path("out/report.html")), "read and inflate"));

    ASSERT_EQ(cli({"analyze", "--settings", path("out/analysis.json"), "--out", path("again")}).status, 0);
    EXPECT_EQ(readImage(fileEnding("again", "c_stat-z_statmap.nii.gz")).values,
              readImage(fileEnding("out", "c_stat-z_statmap.nii.gz")).values);

    Driver second;
    second.drop(path("out/analysis.json"));
    EXPECT_EQ(second.session().shown()->map->z, session().shown()->map->z);
    EXPECT_EQ(second.view().cursor().millimetres, view().cursor().millimetres);
    EXPECT_GE(second.slices().figure().panes.size(), 20);
}

TEST_F(Window, AProblemShowsBesideItsControlAndTheLastResultStays) {
    openRun();
    const Shared<Analysis> before = session().analysis();
    type("contrast", "d=nosuch");
    EXPECT_TRUE(mentions(find<QLabel>("problem")->text().toStdString(), "nosuch"));
    EXPECT_TRUE(find("problem")->isVisible());
    openFiles(session(), {text(write("bad.nii", "no image"))});
    settle();
    EXPECT_TRUE(mentions(find<QLabel>("banner")->text().toStdString(), "bad.nii"));
    EXPECT_EQ(session().analysis(), before);
}

TEST_F(Window, ARunWithoutEventsShowsTransientsUntilBlocksAreMade) {
    const std::string run = writeRun();
    std::filesystem::remove(path("sub-01_task-a_events.tsv"));
    drop(run);
    EXPECT_TRUE(session().shown()->isTransients());
    QTest::mouseClick(find("event-table"), Qt::LeftButton);
    QTest::mouseClick(find("Make blocks"), Qt::LeftButton);
    settle();
    EXPECT_EQ(session().shown()->map->name, "task");
    EXPECT_EQ(session().part<ModelledSeries>()->designs->events[0].size(), 3);
}

TEST_F(Window, TablesPlotsAndThe3dViewLeadToTheirPlaces) {
    openRun();
    settle(300);
    const Point peak = view().cursor().millimetres;
    view().setCursor({20, 0, 0});
    auto* clusters = find<QTableView>("clusters");
    QTest::mouseClick(clusters->viewport(), Qt::LeftButton, {}, {30, 8});
    EXPECT_EQ(view().cursor().millimetres, peak);
    EXPECT_EQ(view().selectedCluster(), 1);
    QTest::keyClick(&slices(), Qt::Key_PageUp);
    EXPECT_EQ(view().cursor().millimetres, peak + Point(0, 0, 4));

    view().setCursor({20, 0, 0});
    settle(200);
    QWidget* brain = find("brain");
    for (int y = 0; y < brain->height() && view().cursor().millimetres.x() == 20; y += 8) {
        QTest::mouseClick(brain, Qt::LeftButton, {}, {brain->width() / 2 - 10, y});
        settle();
    }
    EXPECT_LT((view().cursor().millimetres - activeAt).norm(), 18);

    chooseTab("bottom", 2);
    QTest::mouseClick(find("motion"), Qt::LeftButton, {}, {find("motion")->width() - 1, 20});
    settle();
    EXPECT_TRUE(slices().figure().shot.title.startsWith("Scan 59"));
    chooseTab("bottom", 3);
    EXPECT_TRUE(session().shown()->isTransients());
    chooseTab("bottom", 0);
    EXPECT_EQ(session().shown()->map->name, "c");
}

TEST_F(Window, AStudyIsSteppedThroughWithItsSettingsKept) {
    for (const std::string subject : {"01", "02"})
        writeSimulation(simulate({{32, 32, 22}, 60, std::stoul(subject)}), path("study"), subject, false);
    drop(path("study"));
    type("contrast", "c=motor-visual");
    type("fwhm", "9");
    const Shared<Analysis> first = session().analysis();
    QTest::keyClick(&slices(), Qt::Key_F4);
    settle();
    EXPECT_EQ(session().analysis()->inputs->stem, "sub-02_task-demo");
    EXPECT_EQ(session().analysis()->settings.of<SmoothRuns>().fwhmMm, 9);
    EXPECT_EQ(session().shown()->map->name, "c");
    QTest::keyClick(&slices(), Qt::Key_F4, Qt::ShiftModifier);
    settle();
    EXPECT_EQ(session().shown()->map->z, first->maps[0].map->z);
}

TEST_F(Window, UndoAfterSteppingToAnotherSubjectKeepsNameAndMapTogether) {
    writeRun("study/sub-01/func/sub-01_task-a");
    writeRun("study/sub-02/func/sub-02_task-a", Eigen::Matrix3d::Identity(), 2);
    drop(path("study"));
    const auto expectSubject = [&](const std::string& name) {
        settle();
        EXPECT_EQ(session().analysis()->inputs->stem, name);
        EXPECT_EQ(find<QComboBox>("subject")->currentText().toStdString(), name);
    };
    QTest::keyClick(&slices(), Qt::Key_F4);
    expectSubject("sub-02_task-a");
    QTest::keySequence(&slices(), QKeySequence::Undo);
    expectSubject("sub-01_task-a");
    QTest::keyClick(&slices(), Qt::Key_F4);
    expectSubject("sub-02_task-a");
    drop(writeRun("other"));
    EXPECT_FALSE(find("subject")->isVisible());
    QTest::keySequence(&slices(), QKeySequence::Undo);
    expectSubject("sub-02_task-a");
}

/// Opens a run, and has ways to correct its events and to see which of them an export was made with.
class CorrectedEvents : public Window {
protected:
    void correct() const { write("sub-01_task-a_events.tsv", "onset,duration,trial_type\n20,12,tap\n70,9,tap\n"); }
    void expectScreenAndExportToFollow() {
        EXPECT_TRUE(haveSameMaps(*session().analysis(), *fresh(onSameBackend(session().settings()))));
        session().exporter.exportTo(path("out"), "");
        settle();
        EXPECT_EQ(session().shown()->domain->pack(readImage(fileEnding("out", "c_stat-z_statmap.nii.gz")).values),
                  session().shown()->map->z);
        EXPECT_TRUE(readManifest(path("out/analysis.json")).changes().empty());
    }
    Settings onSameBackend(const Settings& settings) {
        return with(settings, {{"backend", session().analysis()->provenance.backendKind}});
    }
};

TEST_F(CorrectedEvents, ReopeningTheRunGivesTheirMap) {
    openRun();
    correct();
    openFiles(session(), {text(path("sub-01_task-a_bold.nii"))});
    settle();
    type("contrast", "c=tap");
    expectScreenAndExportToFollow();
}

TEST_F(CorrectedEvents, DroppingThemAgainGivesTheirMap) {
    openRun();
    drop(path("sub-01_task-a_events.tsv"));
    correct();
    drop(path("sub-01_task-a_events.tsv"));
    expectScreenAndExportToFollow();
}

TEST_F(CorrectedEvents, TheMapFollowsByItselfAlsoThroughAFileThatIsBrokenForAWhile) {
    openRun();
    QSignalSpy problems(&session().messages, &Messages::problem);
    write("sub-01_task-a_events.tsv", "onset,duration\nsoon,9\n");
    ASSERT_TRUE(problems.wait(60'000));
    EXPECT_TRUE(mentions(problems.last()[0].toString().toStdString(), "soon"));

    session().exporter.exportTo(path("out"), "");
    settle();
    EXPECT_TRUE(mentions(find<QLabel>("banner")->text().toStdString(), "nothing was exported"));
    EXPECT_FALSE(std::filesystem::exists(path("out")));

    QSignalSpy analyses(&session().tasks, &Tasks::analysisChanged);
    correct();
    ASSERT_TRUE(analyses.wait(60'000));
    expectScreenAndExportToFollow();
}

TEST_F(Window, ClosingWaitsForExportsAndIsCalledOffIfOneFails) {
    drop(writeRun());
    const Path events = path("sub-01_task-a_events.tsv");
    const std::string before = readText(events);
    session().exporter.write(events, [] { return "lost"; });
    EXPECT_FALSE(window().close());
    settle();
    EXPECT_TRUE(mentions(find<QLabel>("banner")->text().toStdString(), "is an input"));
    EXPECT_TRUE(find("banner")->isVisible());
    EXPECT_EQ(readText(events), before);

    session().exporter.exportTo(path("out"), "");
    session().exporter.write(path("figure.png"),
                             [shot = view().shot()] { return pngOf(renderFigure(shot, 900, 300, true)); });
    EXPECT_FALSE(window().close());
    settle();
    EXPECT_FALSE(window().isVisible());
    EXPECT_FALSE(readManifest(path("out/analysis.json")).outputs.empty());
    EXPECT_EQ(QImage(text(path("figure.png"))).width(), 900);
}

TEST_F(Window, ClosingWithUnsavedChangesAsksFirst) {
    openRun();
    QTimer::singleShot(0, &window(), [] {
        qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(QMessageBox::Cancel)->click();
    });
    EXPECT_FALSE(window().close());
    pressAndName(QKeySequence::Save, path("analysis.json"));
    EXPECT_EQ(readManifest(path("analysis.json")).settings.of<ModelContrasts>().tContrasts, Settings::List{"c=tap"});
    EXPECT_TRUE(window().close());
}

TEST_F(Window, ACheckLeadsToItsControl) {
    session().document.start(settingsOf({writeRun()}, {{"high-pass", "20"}}));
    settle();
    chooseTab("right", 1);
    EXPECT_TRUE(find<QTabWidget>("right")->tabText(1).startsWith("Checks ("));
    auto* list = find<QTextBrowser>("checks");
    ASSERT_TRUE(QTest::qWaitFor([&] { return list->toPlainText().contains("mostly absorbed"); }));
    chooseTab("left", 2);
    Q_EMIT list->anchorClicked(QUrl("high-pass"));
    EXPECT_TRUE(QTest::qWaitFor([&] { return window().focusWidget() == find<QWidget>("high-pass"); }));
    Q_EMIT list->anchorClicked(QUrl("#quality"));
    EXPECT_EQ(find<QTabWidget>("bottom")->currentIndex(), 2);
}

TEST_F(Window, ARegistrationCanBeSeenByFlickerOnTheSubjectsT1AndByItsJacobian) {
    const Path run = writeSimulation(simulate({{48, 48, 36}, 70, 2, true}), path("raw"), "01", false);
    session().document.start(
        settingsOf({run}, {{"anat", path("raw/sub-01/anat/sub-01_T1w.nii")}, {"space", "mni"}, {"contrast", "motor"}}));
    settle();
    const auto choose = [&](const char* control, const char* item) {
        auto* box = find<QComboBox>(control);
        box->setCurrentText(item);
        ASSERT_EQ(box->currentText(), item);
        Q_EMIT box->activated(box->currentIndex());
        Q_EMIT box->textActivated(item);
        settle();
    };
    for (const char* underlay : {"Jacobian, log2", "Subject's T1"}) {
        const QImage before = slices().grab().toImage();
        choose("underlay", underlay);
        EXPECT_NE(slices().grab().toImage(), before);
    }
    choose("atlas", "brodmann");
    EXPECT_TRUE(mentions(session().shown()->regionAt(view().cursor()), "Left Brodmann area"));
    EXPECT_EQ(view().scene().layers[0].name, "Subject's T1");

    auto* showing = find<QComboBox>("showing");
    for (auto* tabs : window().findChildren<QTabWidget*>())
        tabs->setCurrentWidget(tabs->indexOf(showing->parentWidget()) < 0 ? tabs->currentWidget()
                                                                          : showing->parentWidget());
    settle(200);
    choose("showing", "Check: T1 to template");
    EXPECT_EQ(view().scene().layers.at(1).name, "White matter");
    const Shared<Image> first = view().scene().layers[0].image;
    find<QAbstractButton>("play")->click();
    EXPECT_TRUE(QTest::qWaitFor([&] { return view().scene().layers[0].image != first; }, 60000));
}

TEST_F(Window, AnyOrderOfOpeningChangingCancellingAndClosingEndsOnTheRightMap) {
    const QStringList files{
        text(writeRun("one")), text(writeRun("two", storageOrientations()[9], 2)), text(write("bad.nii", "no image")),
        text(write("map.nii",
                   encodeNifti(NiftiHeader::of({{2, 2, 1}}), std::vector{1.F, 5.F, -4.F, 2.F}, {"", Distribution{}})))};
    const std::vector<std::pair<std::string, std::string>> edits{{"fwhm", "0"},
                                                                 {"fwhm", "9"},
                                                                 {"hrf", "fir"},
                                                                 {"noise", "ols"},
                                                                 {"contrast", "c=nosuch"},
                                                                 {"contrast", "c=tap"},
                                                                 {"threshold", "perm-tfce:0.05"},
                                                                 {"threshold", "rft:0.05"},
                                                                 {"threshold", "none"},
                                                                 {"realign", "off"},
                                                                 {"drop", "58"},
                                                                 {"threads", "1"}};
    for (unsigned seed = 1; seed <= 3; ++seed) {
        std::mt19937 random(seed);
        auto other = std::make_unique<Driver>();
        for (int step = 0; step < 60; ++step) {
            Session& work = other->session();
            const auto& [name, value] = edits[random() % edits.size()];
            switch (random() % 12) {
            case 0:
            case 1: openFiles(work, {files[static_cast<int>(random() % 4)]}); break;
            case 2: work.cancel(); break;
            case 3: work.document.undo(); break;
            case 4: other->find<QTabWidget>("bottom")->setCurrentIndex(static_cast<int>(random() % 4)); break;
            case 5:
                QTest::mouseClick(&other->slices(), Qt::LeftButton, {}, {static_cast<int>(random() % 400), 100});
                break;
            case 6:
                other->view().frame(
                    [&](ViewState::Framing& framing) { framing.layout = static_cast<Layout>(random() % 4); });
                break;
            case 7: other = random() % 4 == 0 ? std::make_unique<Driver>() : std::move(other); break;
            default: work.document.set(name, {value});
            }
            QTest::qWait(static_cast<int>(random() % 40));
        }
        const Settings last = settingsOf({files[0].toStdString()}, {{"contrast", "c=tap"}, {"backend", "cpu"}});
        other->session().document.start(last);
        other->session().view.showMap("c");
        other->settle();
        EXPECT_EQ(other->session().shown()->map->z, fresh(last)->maps[0].map->z);
    }
}

} // namespace
} // namespace boldscope::gui

int main(int count, char** arguments) {
    testing::InitGoogleTest(&count, arguments);
    return boldscope::gui::withApplication(count, arguments, [] { return RUN_ALL_TESTS(); });
}
