#include "gui/panels/analysis_panel.hpp"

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
    connect(&session, &Session::settingsChanged, this, &AnalysisPanel::showRelevantRows);
    connect(&session, &Session::problem, this, &AnalysisPanel::showProblem);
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
    kind->setObjectName("job");
    kind->setToolTip(tip("What the open files are. Several 3-D files may be one run, or a group's effect maps."));
    for (const auto& [label, job] :
         {std::pair("runs", Job::Analyze), {"a statistic map", Job::Threshold}, {"a group's maps", Job::Group}})
        kind->addItem(label, static_cast<int>(job));
    auto* subjects = new QComboBox;
    subjects->setObjectName("subject");
    subjects->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    form.addRow("Subject", subjects);
    form.addRow("Treat as", kind);
    form.setRowVisible(subjects, false);
    connect(kind, &QComboBox::activated, this,
            [=, this] { session_.setJob(static_cast<Job>(kind->currentData().toInt())); });
    connect(subjects, &QComboBox::activated, &session_, &Session::openStudyUnit);
    connect(&session_, &Session::settingsChanged, this, [=, this, &form] {
        kind->setCurrentIndex(std::max(0, kind->findData(static_cast<int>(session_.settings().job))));
        if (subjects->count() == 0 && session_.study().empty()) return;
        subjects->clear();
        for (const StudyUnit& unit : session_.study()) subjects->addItem(text(unit.name));
        subjects->setCurrentIndex(session_.studyIndex());
        form.setRowVisible(subjects, !session_.study().empty());
    });
}

void AnalysisPanel::showRelevantRows() {
    const Settings& settings = session_.settings();
    std::map<QToolButton*, bool> used;
    for (const Row& row : rows_) {
        const std::string& name = row.parameter->name;
        const bool relevant = row.parameter->appliesTo(settings.job) && (name != "fir-bins" || settings.hrf == "fir") &&
                              (name != "split" || settings.test == "two-sample");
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
