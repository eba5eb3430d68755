/// Rows of equal length, of which the first is the header.
pub struct Table(pub(crate) Vec<Vec<String>>);

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(vec![header.into_iter().map(Into::into).collect()])
    }

    pub fn add(&mut self, row: impl IntoIterator<Item = String>) {
        self.0.push(row.into_iter().collect());
    }

    /// Its cells, without the columns that are empty below the header.
    fn filled(&self) -> Vec<Vec<String>> {
        let is_used = |column: &usize| self.0[1..].iter().any(|row| !row[*column].is_empty());
        let columns: Vec<usize> = (0..self.0[0].len()).filter(is_used).collect();
        self.0.iter().map(|row| columns.iter().map(|&column| row[column].clone()).collect()).collect()
    }

    /// For a terminal.
    pub fn plain(&self) -> String {
        padded(&self.filled()).iter().map(|row| row.join("   ").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }

    pub fn markdown(&self) -> String {
        let mut rows = self.filled();
        rows.iter_mut().flatten().for_each(|cell| *cell = escape_markdown(cell));
        rows.insert(1, vec!["---".into(); rows[0].len()]);
        padded(&rows).iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
    }

    /// A `tabular` that needs no package. The first column is text, and the others hold numbers.
    pub fn latex(&self) -> String {
        let line = |row: &Vec<String>| {
            let figures = row[1..].iter().map(|cell| escape_latex(cell).replace('-', "$-$").replace('+', "$+$"));
            // The braces keep a first `[` or `*` from being read as an option of the line before.
            figures.fold(format!("{{{}}}", escape_latex(&row[0])), |line, cell| line + " & " + &cell) + " \\\\\n"
        };
        let (header, rows) = (line(&self.0[0]), self.0[1..].iter().map(line).collect::<String>());
        let columns = "r".repeat(self.0[0].len() - 1);
        format!("\\begin{{tabular}}{{l{columns}}}\n\\hline\n{header}\\hline\n{rows}\\hline\n\\end{{tabular}}")
    }
}

fn padded(rows: &[Vec<String>]) -> Vec<Vec<String>> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    rows.iter().map(|row| row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect()).collect()
}

fn escape_latex(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}

/// Text that Markdown shows as it is.
pub(crate) fn escape_markdown(text: &str) -> String {
    let is_markup = |letter: char| "\\`*_~[]<>|&#$".contains(letter);
    text.chars().flat_map(|letter| is_markup(letter).then_some('\\').into_iter().chain([letter])).collect()
}

/// Three digits and a suffix, as in `1.25M`.
pub fn short(number: f64) -> String {
    let (unit, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|unit| number >= unit.0).unwrap_or((1.0, ""));
    let decimals = if unit == 1.0 { 0 } else { 2usize.saturating_sub((number / unit).log10() as usize) };
    format!("{:.decimals$}{suffix}", number / unit)
}
