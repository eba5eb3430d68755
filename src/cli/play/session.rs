//! One sitting at the terminal.

use std::path::PathBuf;

use damzero::{Error, Result};
use damzero_env::pdn::{GameResult, Record};
use damzero_env::{Game, Goal, Random, Rules, Side, input, seeded};
use damzero_play::casual::parse_level;
use damzero_play::{line_names, move_number, verdict};
use rand::Rng;

use super::opponent::Opponent;
use crate::cli::console::print_in_colour;
use crate::cli::diagram::diagram;
use damzero::shared::output::{Kind, Output};

pub(super) const HELP: &str = "\
Type a move, such as 32-28, 28x19 or c3-d4, or a command:
  hint               the best moves, with their chances
  moves              the legal moves
  undo               take back your last move
  level [1-10]       show or change the bot's level
  new [white|black]  start another game
  board, flip        show the board again, or from the other side
  fen                the position as FEN
  save [FILE]        save the game as PDN; save! FILE replaces a file
  resign, help, quit
Without colours, w and b are men, W and B are kings, and brackets mark the last move.";

const WORDS: [&str; 12] =
    ["hint", "moves", "undo", "level", "new", "board", "flip", "fen", "save", "resign", "help", "quit"];

pub(super) struct Session {
    game: Game,
    /// The set-up that each game starts from, if there is one.
    start: Option<Game>,
    /// The plies of a ballot or a set-up, which cannot be taken back.
    fixed_plies: usize,
    person: Side,
    is_flipped: bool,
    has_resigned: bool,
    opponent: Opponent,
    /// The opponent at each of the levels that have moved in this game.
    titles: Vec<String>,
    random: Random,
}

impl Session {
    pub(super) fn start(
        rules: &Rules,
        start: Option<Game>,
        person: Side,
        opponent: Opponent,
        seed: u64,
    ) -> Result<Self> {
        let (game, random, titles) = (Game::new(rules, rules.start()), seeded(&[seed]), Vec::new());
        let (fixed_plies, is_flipped, has_resigned) = (0, false, false);
        let mut session = Self { game, start, fixed_plies, person, is_flipped, has_resigned, opponent, titles, random };
        session.new_game()?;
        Ok(session)
    }

    /// Carries out a typed move or command.
    pub(super) fn obey(&mut self, line: &str) -> Result<()> {
        let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let word = word.to_lowercase();
        let is_move = word.contains(|letter: char| letter.is_ascii_digit());
        match (word.as_str(), Some(rest.trim()).filter(|rest| !rest.is_empty())) {
            ("", _) => Ok(()),
            (word, _) if (is_move || ["hint", "moves", "resign"].contains(&word)) && self.ending().is_some() => {
                say!("The game is over. Type undo, save, new or quit.")
            }
            _ if is_move => {
                self.game.play_text(line.trim())?;
                let plies = self.game.moves().len() - 1;
                // If an outside engine fails, the person keeps the turn, and can save the game or try again.
                self.go_on().inspect_err(|_| self.game.truncate(plies))
            }
            ("hint", None) => say!("{}", self.opponent.hint(&self.game)?),
            ("moves", None) => say!("{}", self.legal_names().join(" ")),
            ("undo", None) => self.undo(),
            ("level", level) => {
                level.map(|level| self.opponent.set_level(parse_level(level)?)).transpose()?;
                say!("You play against {}.", self.opponent.title())
            }
            ("new", side) => {
                self.person = side.map_or(Ok(self.person), parse_side).map_err(Error::BadInput)?;
                self.new_game()
            }
            ("board" | "flip", None) => {
                self.is_flipped ^= word == "flip";
                self.show()
            }
            ("fen", None) => say!("{}", self.game.rules().fen(self.game.position())),
            ("save" | "save!", path) => self.save(path.map(|it| it.trim_matches(['"', '\'']).into()), word == "save!"),
            ("resign", None) => {
                self.has_resigned = true;
                self.prompt()
            }
            ("help" | "?", _) => say!("{HELP}"),
            (word, _) if WORDS.contains(&word) => say!("Type {word} alone, with nothing after it."),
            (word, _) => {
                let (shown, suggestion) = (input::excerpt(word), input::suggestion(word, WORDS));
                say!("{shown} is neither a move nor a command.{suggestion} Type help for the list.")
            }
        }
    }

    fn new_game(&mut self) -> Result<()> {
        let rules = self.game.rules().clone();
        self.opponent.new_game(self.random.next_u64())?;
        self.game = self.start.clone().unwrap_or_else(|| rules.new_game(&mut self.random));
        self.fixed_plies = self.game.moves().len();
        self.has_resigned = false;
        self.titles.clear();
        let person = self.person;
        let opponent = self.opponent.title();
        say!("You play {person} against {opponent}, by {} rules. Type help for the commands.", rules.name())?;
        if rules.is_giveaway() {
            say!("You win by losing every piece, or by having no move.")?;
        } else if rules.spec().goal == Goal::Breakthrough {
            say!("The first side to crown a man wins.")?;
        }
        if self.fixed_plies > 0 && self.start.is_none() {
            say!("The ballot is {}.", line_names(&rules, self.game.start(), self.game.moves()).join(" "))?;
        }
        self.go_on()
    }

    /// Lets the opponent move if it is its turn, and shows the board.
    fn go_on(&mut self) -> Result<()> {
        let rules = self.game.rules().clone();
        let position = *self.game.position();
        if position.turn() != self.person && self.ending().is_none() {
            let played = self.opponent.choose(&self.game, self.random.next_u64())?;
            let victims: Vec<String> = played.victims().map(|victim| rules.square_name(victim)).collect();
            let taking = if victims.is_empty() { String::new() } else { format!(", taking {}", victims.join(" ")) };
            say!("{} plays {}{taking}.", position.turn(), rules.customary_move(&position, played))?;
            self.game.play(played);
            self.titles.extend(Some(self.opponent.title()).filter(|title| !self.titles.contains(title)));
        }
        self.show()
    }

    fn show(&self) -> Result<()> {
        let bottom = if self.is_flipped { !self.person } else { self.person };
        print_in_colour(&format!("\n{}\n", diagram(&self.game, bottom)))?;
        self.prompt()
    }

    fn prompt(&self) -> Result<()> {
        if let Some(ending) = self.ending() {
            return say!("{ending} Type undo, save, new or quit.");
        }
        let (number, _) = move_number(self.game.rules(), self.game.start(), self.game.moves().len());
        let must_capture = self.game.rules().spec().must_capture && self.game.legal_moves()[0].is_capture();
        let duty =
            if must_capture { format!(" You must capture: {}", self.legal_names().join(" ")) } else { "".into() };
        say!("Move {number}, {} to play.{duty}", self.game.position().turn())
    }

    fn ending(&self) -> Option<String> {
        if self.has_resigned { Some(format!("{} wins: you resigned.", !self.person)) } else { verdict(&self.game) }
    }

    fn legal_names(&self) -> Vec<String> {
        self.game.rules().customary_moves(self.game.position()).into_iter().map(|named| named.1).collect()
    }

    fn undo(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.has_resigned) {
            let own = self.game.history().enumerate().filter(|(_, (position, _))| position.turn() == self.person);
            match own.map(|(ply, _)| ply).last().filter(|&ply| ply >= self.fixed_plies) {
                Some(ply) => self.game.truncate(ply),
                None => return say!("You have no move to take back."),
            }
        }
        self.show()
    }

    fn save(&self, path: Option<PathBuf>, may_replace: bool) -> Result<()> {
        let mut unused =
            (1u64..).map(|number| PathBuf::from(format!("game-{number}.pdn"))).filter(|path| !path.exists());
        let path = path.or_else(|| unused.next()).unwrap_or_default();
        // Even a game that damzero saved is kept, since no command can play it again.
        let output = Output::check("save", &path, Kind::CasualGame, true)?;
        if path.exists() && !may_replace {
            let name = path.display();
            return Err(Error::BadInput(format!(
                "{name} exists: choose another name, or replace it with: save! {name}"
            )));
        }
        let mut record = Record::new(self.game.clone());
        record.set_tag("Event", "Casual game");
        let opponent = if self.titles.is_empty() { self.opponent.title() } else { self.titles.join(" and ") };
        for side in [Side::White, Side::Black] {
            record.set_tag(&side.to_string(), if side == self.person { "Human" } else { &opponent });
        }
        if self.has_resigned {
            record.result = Some(GameResult::Win(!self.person));
        }
        output.write(record.to_string().as_bytes())?;
        say!("Saved to {}.", path.display())
    }
}

pub(super) fn parse_side(text: &str) -> Result<Side, String> {
    match text.to_lowercase().as_str() {
        "white" | "w" => Ok(Side::White),
        "black" | "b" => Ok(Side::Black),
        _ => Err(format!("{} is not a side: use white or black", input::excerpt(text))),
    }
}
