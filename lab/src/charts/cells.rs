/// A CSV file of these rows, which are equally long. Pass users' text through [`csv_text`](damzero_train::csv_text).
pub fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.write_record(row)).expect("the rows are equally long");
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}

/// A cell with about seven digits, or an empty one.
pub fn csv_number(number: Option<f64>) -> String {
    number.filter(|number| number.is_finite()).map(|number| (number as f32).to_string()).unwrap_or_default()
}
