#include "gui/panels/events_dialog.hpp"

#include "app/io/events.hpp"
#include "app/workflows/modelled_series.hpp"
#include "gui/panels/panel.hpp"

#include <QComboBox>
#include <QDialog>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTableWidget>

namespace boldscope::gui {
namespace {

class EventsDialog : public QDialog {
public:
    EventsDialog(Session& session, QWidget* parent)
        : QDialog(parent), session_(session), analysis_(session.analysis()) {
        setWindowTitle("Events");
        setObjectName("events-dialog");
        setAttribute(Qt::WA_DeleteOnClose);
        events_ = analysis_->part<ModelledSeries>()->designs->events;
        for (const Run& run : analysis_->inputs->runs) runs_->addItem(text(run.name()));
        table_->setHorizontalHeaderLabels({"Onset (s)", "Duration (s)", "Condition", "Amplitude"});
        table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
        table_->setSelectionBehavior(QAbstractItemView::SelectRows);
        auto* edits =
            stack(Qt::Horizontal,
                  {{button("Add row",
                           [this] { events().push_back(events().empty() ? Event{"task", 0, 1} : events().back()); }),
                    0},
                   {button("Remove rows", [this] { removeSelected(); }), 0},
                   {nullptr, 1}});
        setLayout(stack(Qt::Vertical, {{runs_, 0}, {table_, 1}, {edits, 0}, {blocksRow(), 0}}, 8));
        resize(620, 440);
        connect(runs_, &QComboBox::currentIndexChanged, this, [this] { fill(); });
        connect(table_, &QTableWidget::itemChanged, this, [this](QTableWidgetItem* item) { take(*item); });
        fill();
    }

private:
    std::vector<Event>& events() { return events_[runs_->currentIndex()]; }

    QPushButton* button(const QString& label, const std::function<void()>& edit) {
        auto* made = new QPushButton(label);
        made->setObjectName(label);
        made->setAutoDefault(false);
        connect(made, &QPushButton::clicked, this, [this, edit] {
            edit();
            fill();
            apply();
        });
        return made;
    }

    QLayout* blocksRow() {
        const auto seconds = [](const QString& prefix, double least, double value) {
            auto* box = new QDoubleSpinBox;
            box->setPrefix(prefix);
            box->setSuffix(" s");
            box->setRange(least, 9999);
            box->setDecimals(1);
            box->setValue(value);
            return box;
        };
        auto* name = new QLineEdit("task");
        QDoubleSpinBox* start = seconds("from ", 0, 0);
        QDoubleSpinBox* on = seconds("on for ", 0, 20);
        QDoubleSpinBox* off = seconds("off for ", 0.5, 20);
        QPushButton* make = button("Make blocks", [=, this] {
            const double runSeconds = analysis_->part<PreparedRuns>()->seconds(runs_->currentIndex());
            const std::string condition = name->text().trimmed().toStdString();
            std::erase_if(events(), [&](const Event& event) { return event.condition == condition; });
            std::ranges::copy(blockEvents(condition, start->value(), on->value(), off->value(), runSeconds),
                              std::back_inserter(events()));
        });
        return stack(Qt::Horizontal, {{name, 1}, {start, 0}, {on, 0}, {off, 0}, {make, 0}});
    }

    void removeSelected() {
        std::erase_if(events(), [&, row = 0](const Event&) mutable { return table_->item(row++, 0)->isSelected(); });
    }

    void fill() {
        const QSignalBlocker quiet(table_);
        table_->setRowCount(static_cast<int>(events().size()));
        for (int row = 0; row < table_->rowCount(); ++row) {
            const Event& event = events()[row];
            const QStringList cells{QString::number(event.onsetSeconds), QString::number(event.durationSeconds),
                                    text(event.condition), QString::number(event.amplitude)};
            for (int column = 0; column < cells.size(); ++column)
                table_->setItem(row, column, new QTableWidgetItem(cells[column]));
        }
    }

    void take(QTableWidgetItem& item) {
        Event& event = events()[item.row()];
        const std::string typed = item.text().trimmed().toStdString();
        if (item.column() == 2) {
            event.condition = typed;
        } else {
            double& number = item.column() == 0 ? event.onsetSeconds
                                                : (item.column() == 1 ? event.durationSeconds : event.amplitude);
            number = parseNumber(item.text().trimmed().replace(',', '.').toStdString()).value_or(number);
            const QSignalBlocker quiet(table_);
            item.setText(QString::number(number));
        }
        apply();
    }

    void apply() {
        auto tables = session_.settings().of<ReadEvents>().editedTables;
        tables.resize(events_.size());
        tables[runs_->currentIndex()] = formatEvents(events());
        session_.document.set("event-table", tables);
    }

    Session& session_;
    Shared<Analysis> analysis_;
    std::vector<std::vector<Event>> events_;
    QComboBox* runs_ = new QComboBox;
    QTableWidget* table_ = new QTableWidget(0, 4);
};

} // namespace

void openEventsDialog(Session& session, QWidget* parent) {
    const auto* modelled = session.part<ModelledSeries>();
    if (modelled == nullptr || modelled->designs->events.empty()) {
        Q_EMIT session.messages.notice("Events can be edited once a run is open, and has no design matrix of its own");
        return;
    }
    (new EventsDialog(session, parent))->open();
}

} // namespace boldscope::gui
