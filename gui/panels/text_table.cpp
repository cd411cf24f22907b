#include "gui/panels/text_table.hpp"

#include "gui/panels/panel.hpp"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

namespace boldscope::gui {

namespace {

bool startsWithNumber(const std::string& cell) {
    return cell.empty() || cell == "n/a" || cell.find_first_of("-0123456789") == 0;
}

} // namespace

class TextTableView::Model : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(rows.size()) - 1; }
    int columnCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(rows[0].size()); }
    QVariant data(const QModelIndex& index, int role) const override {
        const std::string& cell = rows[index.row() + 1][index.column()];
        if (role == Qt::TextAlignmentRole)
            return static_cast<int>(Qt::AlignVCenter | (startsWithNumber(cell) ? Qt::AlignRight : Qt::AlignLeft));
        if (role == Qt::ToolTipRole && cell.size() > 10) return tip(text(cell));
        return role == Qt::DisplayRole && cell != "n/a" ? text(cell) : QVariant();
    }
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (role == Qt::TextAlignmentRole && rows.size() > 1) return data(index(rowCount({}) - 1, section), role);
        return role == Qt::DisplayRole && orientation == Qt::Horizontal ? text(rows[0][section]) : QVariant();
    }
    void replace(TextTable next) {
        beginResetModel();
        rows = std::move(next);
        endResetModel();
    }

    TextTable rows{{}};
    int barColumn = -1;
    std::vector<std::pair<double, QColor>> bars;
};

class TextTableView::BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const auto& model = *static_cast<const Model*>(index.model());
        QStyledItemDelegate::paint(painter, option, index);
        if (index.column() != model.barColumn) return;
        const auto& [length, colour] = model.bars[index.row()];
        QRectF bar = option.rect.adjusted(4, 4, -4, -4);
        bar.setWidth(bar.width() * std::clamp(length, 0.0, 1.0));
        painter->fillRect(bar, colour);
    }
};

TextTableView::TextTableView() : model_(new Model(this)) {
    setModel(model_);
    setItemDelegate(new BarDelegate(this));
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setWordWrap(false);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(16);
    verticalHeader()->setDefaultSectionSize(19);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setMinimumSectionSize(24);
    horizontalHeader()->setResizeContentsPrecision(40);
}

void TextTableView::display(TextTable rows, int barColumn, std::vector<std::pair<double, QColor>> bars) {
    model_->barColumn = barColumn;
    model_->bars = std::move(bars);
    model_->replace(std::move(rows));
}

void TextTableView::setWidths(std::initializer_list<int> widths) {
    int column = 0;
    for (const int width : widths) setColumnWidth(column++, width);
}

} // namespace boldscope::gui
