#include "gui/panels/editors.hpp"

#include "gui/panels/events_dialog.hpp"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>
#include <QWheelEvent>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace boldscope::gui {
namespace {

/// Scrolling past a control must not change the analysis.
template <class Control> class Unscrolled : public Control {
public:
    Unscrolled() { this->setFocusPolicy(Qt::StrongFocus); }

protected:
    void wheelEvent(QWheelEvent* event) override {
        if (this->hasFocus()) Control::wheelEvent(event);
        else event->ignore();
    }
};

/// Shows the parameter's value in `control` now and after every change, without that counting as an edit.
void follow(Session& session, const Parameter& parameter, QWidget* control,
            const std::function<void(const Settings::List&)>& show) {
    const auto update = [&session, &parameter, control, show,
                         last = std::make_shared<std::optional<Settings::List>>()] {
        const auto values = parameter.read(session.settings());
        if (std::exchange(*last, values) == values) return;
        const QSignalBlocker quiet(control);
        show(values);
    };
    QObject::connect(&session.document, &Document::settingsChanged, control, update);
    update();
}

QWidget* holding(QLayout* layout, QWidget* focus) {
    auto* holder = new QWidget;
    holder->setLayout(layout);
    holder->setFocusProxy(focus);
    return holder;
}

QWidget* choiceEditor(Session& session, const Parameter& parameter) {
    auto* box = new Unscrolled<QComboBox>;
    for (const std::string& choice : parameter.field.choices) box->addItem(text(choice));
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(5);
    follow(session, parameter, box, [=](const auto& values) { box->setCurrentText(text(values[0])); });
    QObject::connect(box, &QComboBox::currentTextChanged, box,
                     [&](const QString& choice) { session.document.set(parameter.name, {choice.toStdString()}); });
    return box;
}

QDoubleSpinBox* spinBox(double least, double most, double step) {
    auto* box = new Unscrolled<QDoubleSpinBox>;
    box->setLocale(QLocale::c());
    box->setRange(least, most);
    box->setSingleStep(step);
    box->setDecimals(0);
    box->setKeyboardTracking(false);
    box->setMinimumWidth(44);
    return box;
}

QWidget* numberEditor(Session& session, const Parameter& parameter) {
    const auto [least, most, step] = parameter.range;
    QDoubleSpinBox* box = spinBox(least, most, step);
    if (parameter.field.kind == Field::Kind::Real) box->setDecimals(step < 0.01 ? 5 : 1);
    box->setMinimum(std::max(least, least > 0 ? std::pow(10, -box->decimals()) : least));
    if (parameter.unit.size() > 1 || parameter.unit == "s") box->setSuffix(" " + text(parameter.unit));
    follow(session, parameter, box, [=](const auto& values) {
        if (!values.empty()) box->setValue(parseNumber(values[0]).value_or(0));
    });
    // While it is unset, it shows what the analysis has chosen.
    QObject::connect(&session.tasks, &Tasks::analysisChanged, box, [&, box] {
        if (!parameter.read(session.settings()).empty()) return;
        const Facts& facts = session.analysis()->provenance.facts;
        const QSignalBlocker quiet(box);
        if (const auto used = std::ranges::find(facts, parameter.label, &Fact::name); used != facts.end())
            box->setValue(text(used->value).section(' ', 0, 0).toDouble());
    });
    QObject::connect(box, &QDoubleSpinBox::valueChanged, box,
                     [&](double value) { session.document.set(parameter.name, {fmt::format("{:.10g}", value)}); });
    if (least >= 0) return box;
    auto* slider = new Unscrolled<QSlider>;
    slider->setObjectName(text(parameter.name) + "-slider");
    slider->setOrientation(Qt::Horizontal);
    slider->setRange(qRound(least / step), qRound(most / step));
    follow(session, parameter, slider, [=, step = step](const auto& values) {
        slider->setValue(qRound(parseNumber(values[0]).value_or(0) / step));
    });
    QObject::connect(slider, &QSlider::valueChanged, box, [=, step = step](int ticks) { box->setValue(ticks * step); });
    return holding(stack(Qt::Horizontal, {{slider, 1}, {box, 0}}), slider);
}

QWidget* textEditor(Session& session, const Parameter& parameter) {
    auto* line = new QLineEdit;
    const bool hasDefault = parameter.help.find("Unset") != std::string::npos;
    const QString unset = hasDefault ? "auto" : "none";
    const bool hasUnit = parameter.unit == "s" || parameter.unit == "mm";
    line->setPlaceholderText(unset + (hasUnit ? " (" + text(parameter.unit) + ")" : ""));
    QObject::connect(&session.tasks, &Tasks::analysisChanged, line, [&, line, unset] {
        const Facts& facts = session.analysis()->provenance.facts;
        if (const auto used = std::ranges::find(facts, parameter.label, &Fact::name);
            used != facts.end() && line->text().isEmpty())
            line->setPlaceholderText(unset + ": " + text(used->value));
    });
    follow(session, parameter, line,
           [=](const auto& values) { line->setText(text(fmt::to_string(fmt::join(values, ", ")))); });
    QObject::connect(line, &QLineEdit::editingFinished, line, [&, line] {
        const std::string typed = line->text().trimmed().toStdString();
        session.document.set(parameter.name, parameter.isList() ? splitList(typed, ",") : Settings::List{typed});
    });
    return line;
}

QWidget* fileEditor(Session& session, const Parameter& parameter) {
    auto* choose = new QPushButton;
    choose->setProperty("role", "file");
    choose->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* clear = new QToolButton;
    clear->setText("×");
    clear->setAccessibleName("Clear " + text(parameter.label));
    auto* holder = holding(stack(Qt::Horizontal, {{choose, 1}, {clear, 0}}), choose);
    follow(session, parameter, choose, [=, &parameter](const auto& files) {
        const QString unset = parameter.help.find("Unset") != std::string::npos ? "auto…" : "none…";
        choose->setText(files.empty() ? unset
                                      : (files.size() > 1 ? QString("%1 files").arg(files.size())
                                                          : text(Path(files[0]).filename()).replace("&", "&&")));
        clear->setVisible(!files.empty());
    });
    QObject::connect(clear, &QToolButton::clicked, clear, [&] { session.document.set(parameter.name, {}); });
    QObject::connect(choose, &QPushButton::clicked, choose, [&, choose] {
        QFileDialog dialog(choose, text(parameter.label),
                           session.settings().inputs.empty() ? ""
                                                             : text(Path(session.settings().inputs[0]).parent_path()));
        dialog.setFileMode(parameter.isList() ? QFileDialog::ExistingFiles : QFileDialog::ExistingFile);
        if (dialog.exec() == 0) return;
        Settings::List files;
        for (const QString& file : dialog.selectedFiles()) files.push_back(file.toStdString());
        std::ranges::sort(files, naturallyBefore);
        session.document.set(parameter.name, files);
    });
    return holder;
}

/// Offers a parameter's choices, of which the first stands for unset, and a file in their place.
QWidget* choiceOrFileEditor(Session& session, const Parameter& parameter) {
    auto* box = new Unscrolled<QComboBox>;
    for (const std::string& choice : parameter.field.choices) box->addItem(text(choice));
    const int fileItem = box->count();
    box->addItem({});
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    const auto show = [=](const Settings::List& values) {
        const int choice = values.empty() ? 0 : box->findText(text(lowered(values[0])));
        const bool isFile = choice < 0 || choice == fileItem;
        box->setItemText(fileItem, isFile ? text(Path(values[0]).filename()) : "a file…");
        box->setCurrentIndex(isFile ? fileItem : choice);
    };
    follow(session, parameter, box, show);
    QObject::connect(box, &QComboBox::activated, box, [&, box, fileItem, show](int item) {
        const QString value =
            item == fileItem ? QFileDialog::getOpenFileName(box, text(parameter.label)) : box->itemText(item);
        if (!value.isEmpty()) session.document.set(parameter.name, {item == 0 ? "" : value.toStdString()});
        show(parameter.read(session.settings()));
    });
    return box;
}

QWidget* nudgeEditor(Session& session, const Parameter& parameter) {
    auto* grid = new QGridLayout;
    grid->setContentsMargins({});
    grid->setSpacing(2);
    std::array<QDoubleSpinBox*, 6> boxes{};
    for (int i = 0; i < 6; ++i) {
        grid->addWidget(boxes.at(i) = spinBox(-150, 150, 5), i / 3, i % 3);
        boxes.at(i)->setToolTip(QString(i < 3 ? "Shift along %1, mm" : "Turn about %1, degrees").arg("xyz"[i % 3]));
        boxes.at(i)->setButtonSymbols(QAbstractSpinBox::NoButtons);
    }
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        follow(session, parameter, boxes.at(i), [=](const auto& values) {
            const auto parts = splitList(values.empty() ? "" : values[0], ", ");
            boxes.at(i)->setValue(i < parts.size() ? parseNumber(parts[i]).value_or(0) : 0);
        });
        QObject::connect(boxes.at(i), &QDoubleSpinBox::valueChanged, grid, [&, boxes] {
            std::array<double, 6> values{};
            std::ranges::transform(boxes, values.begin(), &QDoubleSpinBox::value);
            session.document.set(parameter.name,
                                 {values == decltype(values){} ? "" : fmt::to_string(fmt::join(values, ","))});
        });
    }
    return holding(grid, boxes[0]);
}

QWidget* eventsButton(Session& session, const Parameter& parameter) {
    auto* button = new QPushButton;
    follow(session, parameter, button,
           [=](const auto& tables) { button->setText(tables.empty() ? "Edit…" : "Edited…"); });
    QObject::connect(button, &QPushButton::clicked, button, [&, button] { openEventsDialog(session, button); });
    return button;
}

} // namespace

QWidget* editorFor(Session& session, const Parameter& parameter) {
    auto make = textEditor;
    if ((parameter.field.kind == Field::Kind::Real || parameter.field.kind == Field::Kind::Whole) &&
        (!parameter.field.mayBeUnset || parameter.name == "fwhm"))
        make = numberEditor;
    if (!parameter.field.choices.empty()) make = parameter.mayBeFile() ? choiceOrFileEditor : choiceEditor;
    if (parameter.isFile()) make = fileEditor;
    if (parameter.name == "anat-start") make = nudgeEditor;
    if (parameter.name == "event-table") make = eventsButton;
    QWidget* editor = make(session, parameter);
    editor->setObjectName(text(parameter.name));
    editor->setAccessibleName(text(parameter.label));
    editor->setToolTip(tip(text(parameter.help)));
    return editor;
}

} // namespace boldscope::gui
