#pragma once

#include "app/report/picture.hpp"

#include <QWidget>

namespace boldscope::gui {

/// A matrix as a stretched picture, with labels for its rows.
class PictureView : public QWidget {
    Q_OBJECT
public:
    explicit PictureView(int leftMargin);
    /// The labels are spread evenly down the left, and thinned where they would collide.
    void display(Picture picture, QStringList labels, QString caption);

Q_SIGNALS:
    void clicked(int column);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QRect area() const;

    int leftMargin_;
    Picture picture_;
    QStringList labels_;
    QString caption_;
};

} // namespace boldscope::gui
