#include "gui/panels/analysis_panel.hpp"

#include "app/workflows/first_level.hpp"
#include "app/workflows/group.hpp"
#include "app/workflows/threshold.hpp"
#include "gui/panels/contrast_editor.hpp"
#include "gui/panels/editors.hpp"

#include <QComboBox>
#include <QToolButton>

namespace boldscope::gui {

AnalysisPanel::AnalysisPanel(Session& session) : session_(session), problem_(plainLabel("problem")) {
    auto* content = new QWidget;
    QBoxLayout* column = stack(Qt::Vertical, {}, 6);
    content->setLayout(column);
    problem_->setParent(content);
    problem_->setObjectName("problem");
    problem_->hide();
    addSection(*column, Section::Data, "Data", true);
    addSection(*column, Section::Contrast, "Contrast", true);
    addSection(*column, Section::Preprocess, "Preprocess", false);
    addSection(*column, Section::Model, "Model", true);
    addSection(*column, Section::Anatomy, "Anatomy", false);
    addSection(*column, Section::Threshold, "Clusters and permutations", false);
    addSection(*column, Section::Compute, "Computing", false);
    column->addStretch();
    setWidget(content);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(270);
    connect(&session.document, &Document::settingsChanged, this, &AnalysisPanel::showRelevantRows);
    connect(&session.messages, &Messages::problem, this, &AnalysisPanel::showProblem);
    showRelevantRows();
}

void AnalysisPanel::addSection(QBoxLayout& column, Section section, const QString& title, bool open) {
    auto* header = new QToolButton;
    header->setObjectName(title);
    header->setProperty("role", "section");
    header->setCheckable(true);
    header->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    header->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    header->setText(title);
    auto* body = new QWidget;
    auto* form = new Form;
    body->setLayout(form);
    form->setContentsMargins(4, 0, 0, 4);
    column.addWidget(header);
    column.addWidget(body);
    const auto unfold = [=](bool unfolded) {
        header->setArrowType(unfolded ? Qt::DownArrow : Qt::RightArrow);
        body->setVisible(unfolded);
    };
    header->setChecked(open);
    unfold(open);
    connect(header, &QToolButton::toggled, this, unfold);
    if (section == Section::Data) addInputRows(*form);
    for (const Parameter& parameter : parameters()) {
        // The threshold bar has these two, and the contrast editor takes both kinds.
        if (parameter.section != section || parameter.name == "threshold" || parameter.name == "sided" ||
            parameter.name == "f-contrast")
            continue;
        QWidget* editor = section == Section::Contrast ? new ContrastEditor(session_) : editorFor(session_, parameter);
        form->addRow(section == Section::Contrast ? "" : text(parameter.label), editor);
        rows_.push_back({&parameter, editor, form, header});
    }
}

void AnalysisPanel::addInputRows(Form& form) {
    auto* kind = new QComboBox;
    kind->setObjectName("workflow");
    kind->setToolTip(tip("What the open files are. Several 3-D files may be one run, or a group's effect maps."));
    kind->addItems({"runs", "a statistic map", "a group's maps"});
    const std::array offered{&firstLevelWorkflow(), &thresholdWorkflow(), &groupWorkflow()};
    auto* subjects = new QComboBox;
    subjects->setObjectName("subject");
    subjects->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    form.addRow("Subject", subjects);
    form.addRow("Treat as", kind);
    form.setRowVisible(subjects, false);
    connect(kind, &QComboBox::activated, this,
            [=, this](int index) { session_.document.setWorkflow(*offered.at(index)); });
    connect(subjects, &QComboBox::activated, &session_.document, &Document::goToUnit);
    connect(&session_.document, &Document::settingsChanged, this, [=, this, &form] {
        const auto* const current = std::ranges::find(offered, workflowOf(session_.settings()).input, &Workflow::input);
        kind->setCurrentIndex(static_cast<int>(current - offered.begin()));
        if (subjects->count() == 0 && session_.document.study().empty()) return;
        subjects->clear();
        for (const StudyUnit& unit : session_.document.study()) subjects->addItem(text(unit.name));
        subjects->setCurrentIndex(session_.document.openUnit());
        form.setRowVisible(subjects, session_.document.openUnit() >= 0);
    });
}

void AnalysisPanel::showRelevantRows() {
    const Settings& settings = session_.settings();
    std::map<QToolButton*, bool> used;
    for (const Row& row : rows_) {
        const std::string& name = row.parameter->name;
        const bool relevant = workflowOf(settings).has(name) &&
                              (name != "fir-bins" || settings.of<DesignRuns>().hrf.shape == HrfShape::Fir) &&
                              (name != "split" || settings.of<DesignGroup>().test == GroupTest::TwoSample);
        if (row.editor->isHidden() == relevant) row.form->setRowVisible(row.editor, relevant);
        used[row.header] = used[row.header] || relevant;
    }
    for (const auto& [header, any] : used) header->setVisible(any);
}

const AnalysisPanel::Row* AnalysisPanel::rowFor(const QString& parameter) const {
    const std::string name = parameter == "f-contrast" ? "contrast" : parameter.toStdString();
    const auto found = std::ranges::find_if(
        rows_, [&](const Row& row) { return row.parameter->name == name && !row.editor->isHidden(); });
    return found == rows_.end() ? nullptr : &*found;
}

bool AnalysisPanel::hasControlFor(const QString& parameter) const { return rowFor(parameter) != nullptr; }

bool AnalysisPanel::reveal(const QString& parameter) {
    const Row* row = rowFor(parameter);
    if (row == nullptr) return false;
    row->header->setChecked(true);
    QTimer::singleShot(0, this, [this, editor = row->editor] {
        ensureWidgetVisible(editor);
        editor->setFocus();
    });
    return true;
}

void AnalysisPanel::showProblem(const QString& message, const QString& parameter) {
    problem_->hide();
    const Row* row = rowFor(parameter);
    if (message.isEmpty() || row == nullptr) return;
    row->form->placeUnder(row->editor, problem_);
    problem_->setText(QString(message).replace("/", "/\u200B").replace("_", "_\u200B")); // so that paths can wrap
    problem_->show();
    row->header->setChecked(true);
    QTimer::singleShot(0, this, [this] { ensureWidgetVisible(problem_); });
}

} // namespace boldscope::gui
