use damzero_train::health::MIN_GENERATIONS;
use html_escape::encode_text;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::contents::Report;
use super::figures::{Figure, figures};
use super::tables::{Rows, differing_settings, summary};
use crate::charts::{MAX_POINTS, css_colour};

/// What a data URL escapes. Sparing the commonest marks keeps the page small.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b',').remove(b'=').remove(b'/');

impl Report {
    /// A page that needs no other file, no script and no network.
    pub fn html(&self) -> String {
        let runs = &self.runs;
        let mut columns: Vec<String> = runs
            .iter()
            .enumerate()
            .map(|(style, history)| {
                format!("<i style=\"background:{}\"></i>{}", css_colour(style), encode_text(&history.label))
            })
            .collect();
        let summary = table("Summary", &columns, &summary(runs));
        let (title, settings_title) = if let [only] = runs.as_slice() {
            columns.push("default".into());
            (format!("Training report: {}", encode_text(&only.label)), "Changed settings")
        } else {
            (format!("Training report: {} runs", runs.len()), "Settings that differ")
        };
        let settings = table(settings_title, &columns, &differing_settings(runs));

        let warnings = self.warnings();
        let mut remarks = paragraphs("warning", &warnings) + &paragraphs("note", &self.notes());
        if warnings.is_empty() && runs.iter().all(|history| history.lines.len() >= MIN_GENERATIONS) {
            remarks += "<p>No sign of a stall, collapsed openings or overfitting so far.</p>\n";
        }
        let findings = format!("{remarks}<div class=\"tables\">\n{summary}\n{settings}\n</div>");
        page(&title, &findings, &figures(runs, self.x_axis))
    }
}

/// `title` and `findings` are HTML.
pub(crate) fn page(title: &str, findings: &str, figures: &[Figure]) -> String {
    let mut thinning = String::new();
    if figures.iter().flat_map(|figure| &figure.chart.series).any(|series| series.points.len() > MAX_POINTS) {
        thinning = format!(
            "Curves of more than {MAX_POINTS} generations show means of neighbouring ones, and so do their CSV links. \
             <code>damzero report --charts DIR</code> saves every generation. "
        );
    }
    format!(
        include_str!("page.html"),
        title = title,
        style = include_str!("page.css"),
        findings = findings,
        figures = figures.iter().map(figure).collect::<String>(),
        thinning = thinning,
        version = env!("CARGO_PKG_VERSION"),
    )
}

fn paragraphs(class: &str, messages: &[String]) -> String {
    messages.iter().map(|message| format!("<p class=\"{class}\">{}</p>\n", with_code(message))).collect()
}

/// Text in which commands stand between backticks.
fn with_code(text: &str) -> String {
    let part = |(index, part): (usize, &str)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part.into() };
    encode_text(text).split('`').enumerate().map(part).collect()
}

/// `columns` are HTML, and `rows` are text.
pub(crate) fn table(title: &str, columns: &[String], rows: &Rows) -> String {
    if rows.is_empty() {
        return format!("<section><h2>{title}</h2><p>None.</p></section>");
    }
    let head: String = columns.iter().map(|column| format!("<th scope=\"col\">{column}</th>")).collect();
    let row = |(name, cells): &(String, Vec<String>)| {
        let cells: String = cells.iter().map(|cell| format!("<td>{}</td>", encode_text(cell))).collect();
        format!("<tr><th scope=\"row\">{}</th>{cells}</tr>\n", encode_text(name))
    };
    let body: String = rows.iter().map(row).collect();
    format!(
        "<section><h2>{title}</h2><div class=\"scroll\" tabindex=\"0\"><table>\n\
         <thead><tr><td></td>{head}</tr></thead>\n<tbody>\n{body}</tbody></table></div></section>"
    )
}

fn figure(Figure { name, chart, caption }: &Figure) -> String {
    let svg = chart.svg();
    let csv = chart.thinned().csv();
    let link = |extension: &str, kind: &str, text: &str| {
        let label = extension.to_uppercase();
        let data = utf8_percent_encode(text, ESCAPED);
        format!("<a download=\"{name}.{extension}\" href=\"data:{kind};charset=utf-8,{data}\">{label}</a>")
    };
    let links = [link("svg", "image/svg+xml", &svg), link("csv", "text/csv", &csv)].join(" ");
    format!(
        "<figure id=\"{name}\">\n{svg}<figcaption>{}\n<span>{links}</span></figcaption>\n</figure>\n",
        with_code(caption)
    )
}
