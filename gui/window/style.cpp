#include "gui/window/main_window.hpp"

#include <QApplication>
#include <QFile>
#include <QPalette>

namespace boldscope::gui {

void styleApplication() {
    QApplication::setOrganizationName("Boldscope");
    QApplication::setApplicationName("Boldscope");
    QApplication::setDesktopFileName("boldscope");
    QApplication::setWindowIcon(QIcon(":/boldscope.png"));
    QApplication::setStyle("Fusion");
    QFont font = QApplication::font();
    font.setPixelSize(12);
    QApplication::setFont(font);
    QPalette palette(QColor(0x2B2F37), QColor(0x1E2127));
    palette.setColor(QPalette::Base, QColor(0x14161A));
    palette.setColor(QPalette::Highlight, QColor(0x2C5F96));
    palette.setColor(QPalette::PlaceholderText, QColor(0x8D95A3));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, QColor(0xDDE1E8));
        palette.setColor(QPalette::Disabled, role, QColor(0x626A77));
    }
    QApplication::setPalette(palette);
    if (QFile sheet(":/style.qss"); sheet.open(QIODevice::ReadOnly)) qApp->setStyleSheet(sheet.readAll());
}

} // namespace boldscope::gui
