pub struct Table<const N: usize>(Vec<[String; N]>);

impl<const N: usize> Table<N> {
    pub fn new(header: [&str; N]) -> Self {
        Self(vec![header.map(str::to_owned)])
    }

    pub fn add(&mut self, row: [String; N]) {
        self.0.push(row);
    }

    /// For a terminal. Columns that are empty below the header are left out.
    pub fn plain(&self) -> String {
        let is_used = |column: &usize| self.0[1..].iter().any(|row| !row[*column].is_empty());
        let columns: Vec<usize> = (0..N).filter(is_used).collect();
        let rows = padded(&self.0);
        let line =
            |row: &[String; N]| columns.iter().map(|&column| row[column].as_str()).collect::<Vec<_>>().join("   ");
        rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }

    pub fn markdown(&self) -> String {
        let mut rows: Vec<_> = self.0.iter().map(|row| row.each_ref().map(|cell| escape_markdown(cell))).collect();
        rows.insert(1, [(); N].map(|()| "---".into()));
        padded(&rows).iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
    }

    /// A `tabular` that needs no package. The first column is text, and the others hold numbers.
    pub fn latex(&self) -> String {
        let line = |row: &[String; N]| {
            let figures = row[1..].iter().map(|cell| escape_latex(cell).replace('-', "$-$").replace('+', "$+$"));
            // The braces keep a first `[` or `*` from being read as an option of the line before.
            figures.fold(format!("{{{}}}", escape_latex(&row[0])), |line, cell| line + " & " + &cell) + " \\\\\n"
        };
        let (header, rows) = (line(&self.0[0]), self.0[1..].iter().map(line).collect::<String>());
        format!(
            "\\begin{{tabular}}{{l{}}}\n\\hline\n{header}\\hline\n{rows}\\hline\n\\end{{tabular}}",
            "r".repeat(N - 1)
        )
    }
}

fn padded<const N: usize>(rows: &[[String; N]]) -> Vec<[String; N]> {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let pad = |cell: &str, width: usize| cell.to_owned() + &" ".repeat(width - cell.chars().count());
    rows.iter().map(|row| std::array::from_fn(|column| pad(&row[column], widths[column]))).collect()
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
