#pragma once

#include "app/report/tables.hpp"

#include <QTableView>

namespace boldscope::gui {

/// A read-only table whose first row is its header. It stays quick with tens of thousands of rows.
class TextTableView : public QTableView {
public:
    TextTableView();
    /// `bars` gives each row's bar in `barColumn`, from 0 to 1, and its colour.
    void display(TextTable rows, int barColumn = -1, std::vector<std::pair<double, QColor>> bars = {});
    void setWidths(std::initializer_list<int> widths);

private:
    class Model;
    class BarDelegate;
    Model* model_;
};

} // namespace boldscope::gui
