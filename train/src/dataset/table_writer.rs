use std::fmt::Write as _;
use std::io::{self, Write};
use std::mem::take;

use damzero_env::{Piece, Position, Rules};
use damzero_models::Sample;

const COLUMNS: &str =
    "variant generation game ply fen board move moves policy search_value result adjudicated value draw";

/// Writes rows as a dataset in CSV.
pub struct TableWriter<'a, W: Write> {
    rules: &'a Rules,
    variant: String,
    /// The next cell of a last column, in which the first row spells out house rules.
    house_rules: Option<String>,
    table: csv::Writer<W>,
}

impl<'a, W: Write> TableWriter<'a, W> {
    pub fn new(rules: &'a Rules, out: W) -> io::Result<Self> {
        let mut table = csv::Writer::from_writer(out);
        let variant = super::variant_cell(rules);
        let house_rules = (variant != rules.name()).then(|| serde_json::to_string(rules)).transpose()?;
        table.write_record(COLUMNS.split(' ').chain(house_rules.as_ref().map(|_| "rules")))?;
        Ok(Self { rules, variant, house_rules, table })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.table.flush()
    }

    pub fn add(&mut self, row: Sample<'_>) -> io::Result<()> {
        let (rules, position) = (self.rules, &row.position);
        let mut moves = rules.legal_moves(position);
        moves.sort_unstable();
        let moves: Vec<String> = moves.into_iter().map(|legal| rules.canonical_move(legal)).collect();
        let mut policy = String::new();
        row.probabilities().for_each(|share| _ = write!(policy, "{share:.5} "));
        let [game, ply, played, search_value, result, adjudicated] = row.note.map_or_else(Default::default, |note| {
            [
                note.game.to_string(),
                note.ply.to_string(),
                moves.get(note.played as usize).cloned().unwrap_or_default(),
                format!("{:.4}", note.search_value),
                note.result.to_string(),
                u8::from(note.is_adjudicated).to_string(),
            ]
        });
        let [win, draw, loss] = row.chances;
        let cells = [
            &self.variant,
            &row.generation.to_string(),
            &game,
            &ply,
            &rules.fen(position),
            &board(rules, position),
            &played,
            &moves.join(" "),
            policy.trim_end(),
            &search_value,
            &result,
            &adjudicated,
            &format!("{:.4}", win - loss),
            &format!("{draw:.4}"),
        ];
        Ok(self.table.write_record(cells.into_iter().chain(self.house_rules.as_mut().map(take).as_deref()))?)
    }
}

/// A letter for each square, by its number.
fn board(rules: &Rules, position: &Position) -> String {
    let letter = |Piece { side, king }| if king { side.letter() } else { side.letter().to_ascii_lowercase() };
    let squares = (1..).map_while(|number| rules.board().numbered(number));
    squares.map(|square| position.piece_at(square).map_or('.', letter)).collect()
}
