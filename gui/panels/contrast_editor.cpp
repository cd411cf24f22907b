#include "gui/panels/contrast_editor.hpp"

#include "app/io/contrast_parser.hpp"
#include "app/workflows/modelled_series.hpp"
#include "compute/core/error.hpp"

#include <QAbstractItemView>
#include <QAction>
#include <QCompleter>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QStringListModel>

namespace boldscope::gui {
namespace {

constexpr int mostRowsShown = 8;

std::string contrastName(const std::string& definition) { return trimmed(definition.substr(0, definition.find('='))); }

} // namespace

ContrastEditor::ContrastEditor(Session& session)
    : session_(session), list_(new QListWidget), line_(new QLineEdit), completer_(new QCompleter(this)) {
    list_->setObjectName("contrasts");
    list_->hide();
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list_->setToolTip(tip("Click to show, double-click to edit, Delete to remove."));
    line_->setObjectName("contrast");
    line_->setAccessibleName("New contrast");
    line_->setPlaceholderText("name=a-b    or for F: a;b");
    line_->setToolTip(tip(text(parameterNamed("contrast").help + " With semicolons it is an F contrast.")));
    setLayout(stack(Qt::Vertical, {{list_, 0}, {line_, 0}}));
    setFocusProxy(line_);
    completer_->setWidget(line_);
    completer_->setModel(new QStringListModel(this));
    completer_->setCaseSensitivity(Qt::CaseInsensitive);

    auto* remove = new QAction("Remove", list_);
    remove->setShortcut(QKeySequence::Delete);
    remove->setShortcutContext(Qt::WidgetShortcut);
    list_->addAction(remove);
    list_->setContextMenuPolicy(Qt::ActionsContextMenu);
    const auto nameOfItem = [](const QListWidgetItem* item) {
        return item == nullptr ? "" : item->data(Qt::UserRole).toString().toStdString();
    };
    connect(remove, &QAction::triggered, this, [=, this] { store(without(nameOfItem(list_->currentItem()))); });
    connect(list_, &QListWidget::currentItemChanged, this,
            [=, this](QListWidgetItem* item) { session_.view.showMap(nameOfItem(item)); });
    connect(list_, &QListWidget::itemActivated, this, [this](QListWidgetItem* item) {
        line_->setText(item->text());
        line_->setFocus();
    });
    connect(line_, &QLineEdit::textEdited, this, &ContrastEditor::complete);
    connect(line_, &QLineEdit::returnPressed, this, &ContrastEditor::add);
    connect(completer_, qOverload<const QString&>(&QCompleter::activated), this, [this](const QString& name) {
        line_->cursorBackward(true, static_cast<int>(completer_->completionPrefix().size()));
        line_->insert(name);
    });
    connect(&session.tasks, &Tasks::analysisChanged, this, &ContrastEditor::refresh);
    connect(&session.messages, &Messages::problem, this, &ContrastEditor::refresh);
}

void ContrastEditor::refresh() {
    QList<std::pair<QString, QString>> rows;
    const auto& typed = session_.settings().of<ModelContrasts>();
    for (const auto* definitions : {&typed.tContrasts, &typed.fContrasts}) {
        for (const std::string& definition : *definitions)
            rows.append({text(definition), text(contrastName(definition))});
    }
    if (const auto* modelled = session_.part<ModelledSeries>(); rows.empty() && modelled != nullptr) {
        for (const Contrast& contrast : modelled->model->contrasts)
            rows.append({text(contrast.name), text(contrast.name)});
    }
    const QSignalBlocker quiet(list_);
    while (list_->count() > rows.size()) delete list_->takeItem(list_->count() - 1);
    while (list_->count() < rows.size()) list_->addItem("");
    for (int row = 0; row < rows.size(); ++row) {
        list_->item(row)->setText(rows[row].first);
        list_->item(row)->setData(Qt::UserRole, rows[row].second);
        if (session_.shown() != nullptr && rows[row].second == text(session_.shown()->map->name))
            list_->setCurrentRow(row);
    }
    list_->setFixedHeight(std::min(list_->count(), mostRowsShown) * list_->sizeHintForRow(0) + 4 * list_->frameWidth());
    list_->setVisible(list_->count() > 0);
}

void ContrastEditor::complete() {
    const auto* modelled = session_.part<ModelledSeries>();
    if (modelled == nullptr) return;
    QStringList names;
    for (const std::string& name : modelled->designs->columnNames()) names << text(name);
    static_cast<QStringListModel*>(completer_->model())->setStringList(names);
    static const QRegularExpression lastWord("[^-+*/();=\" ]*$");
    const QString word = lastWord.match(line_->text().left(line_->cursorPosition())).captured();
    completer_->setCompletionPrefix(word);
    if (word.isEmpty() || names.contains(word)) completer_->popup()->hide();
    else completer_->complete();
}

std::pair<Settings::List, Settings::List> ContrastEditor::without(const std::string& name) const {
    const auto& typed = session_.settings().of<ModelContrasts>();
    std::pair lists(typed.tContrasts, typed.fContrasts);
    for (auto* list : {&lists.first, &lists.second})
        std::erase_if(*list, [&](const std::string& definition) { return contrastName(definition) == name; });
    return lists;
}

void ContrastEditor::store(const std::pair<Settings::List, Settings::List>& lists) {
    session_.document.set("contrast", lists.first);
    session_.document.set("f-contrast", lists.second);
}

void ContrastEditor::add() {
    const std::string definition = line_->text().trimmed().toStdString();
    if (definition.empty() || (completer_->popup()->isVisible() && completer_->popup()->currentIndex().isValid()))
        return;
    const bool isF = definition.find(';') != std::string::npos;
    try {
        // A typing error stays in the line, to be mended, and out of the list.
        if (const auto* modelled = session_.part<ModelledSeries>())
            parseContrast(definition, modelled->designs->columnNames(), isF);
    } catch (const InputError& error) {
        Q_EMIT session_.messages.problem(error.what(), "contrast");
        return;
    }
    auto lists = without(contrastName(definition));
    (isF ? lists.second : lists.first).push_back(definition);
    line_->clear();
    store(lists);
    session_.view.showMap(contrastName(definition));
}

} // namespace boldscope::gui
