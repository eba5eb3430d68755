use damzero_env::{Game, Rules};
use damzero_search::{Algorithm, Engine, EngineSettings, Evaluation, Evaluator, Request};

pub const ALGORITHMS: [Algorithm; 2] = [Algorithm::Mcts, Algorithm::AlphaBeta];

pub fn clueless(_: Request<'_>) -> Evaluation {
    Evaluation::default()
}

pub fn engine<E: Evaluator>(evaluator: E, algorithm: Algorithm) -> Engine<E> {
    Engine::new(evaluator, EngineSettings { algorithm, ..EngineSettings::default() })
}

pub fn game_at(name: &str, fen: &str) -> Game {
    let rules = Rules::named(name).unwrap();
    Game::new(&rules, rules.parse_fen(fen).unwrap())
}

pub fn after(mut game: Game, moves: &str) -> Game {
    moves.split_whitespace().for_each(|text| _ = game.play_text(text).unwrap());
    game
}

/// A game from the start position.
pub fn game(name: &str, moves: &str) -> Game {
    let rules = Rules::named(name).unwrap();
    after(Game::new(&rules, rules.start()), moves)
}

/// 23-29 and 17-22 give two men to win four.
pub fn haarlem_shot() -> Game {
    game("international", "32-28 18-23 37-32")
}
