#include "gui/panels/facts_panel.hpp"

#include "app/report/methods_paragraph.hpp"

#include <QTextBrowser>

namespace boldscope::gui {

FactsPanel::FactsPanel(Session& session, ViewState& view) : Panel(session, view, ResultsOnly), page_(new QTextBrowser) {
    page_->setObjectName("facts");
    setLayout(stack(Qt::Vertical, {{page_, 1}}));
}

void FactsPanel::refresh(const Analysis& analysis, const ThresholdedMap& /*shown*/) {
    const auto safe = [](const std::string& words) { return text(words).toHtmlEscaped(); };
    QString html = "<p><b>" + safe(analysis.inputs->stem) + "</b></p>";
    for (const Fact& fact : analysis.provenance.facts) {
        html +=
            QString(
                "<p style='margin:5px 0'><b style='color:%1'>%2</b> %3<br><span style='color:#8d95a3'>%4</span></p>")
                .arg(fact.warning ? "#f5b04a" : "#e3e6ec", safe(fact.name), safe(fact.value), safe(fact.source));
    }
    page_->setHtml(html + "<p><b>Methods</b><br>" + safe(methodsParagraph(analysis)) + "</p>");
}

} // namespace boldscope::gui
