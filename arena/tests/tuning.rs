//! SPSA, on players whose best constants are known.

use damzero_arena::*;
use damzero_env::{Game, Move, Random, Rules, seeded};
use rand::RngExt;

/// It resigns a game with this chance, and otherwise plays its first move.
#[derive(Clone)]
struct Flawed(f64, Random);

impl Player for Flawed {
    fn new_game(&mut self, seed: u64) -> Result<(), Fault> {
        self.1 = seeded(&[seed]);
        Ok(())
    }

    fn choose(&mut self, game: &Game) -> Result<Move, Fault> {
        if self.1.random_bool(self.0) { Err(Fault::new("it resigns")) } else { Ok(game.legal_moves()[0]) }
    }
}

impl Entrant for Flawed {
    fn name(&self) -> String {
        self.0.to_string()
    }

    fn identity(&self) -> String {
        self.name()
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        Ok(Box::new(self.clone()))
    }
}

#[test]
fn constants_reach_their_best_values_or_their_limits() {
    let rules = Rules::from_toml("base = 'english'\ndraws.no_progress = 2", "short").unwrap();
    let openings = Openings::given(vec![Game::new(&rules, rules.parse_fen("W:WK32:BK1").unwrap())]).unwrap();
    let constants =
        [Constant::new(1.0, 0.1..=10.0, 0.0), Constant::new(0.0, 0.0..=1.0, 0.1), Constant::new(1.0, 0.5..=1.5, 0.0)];
    let entrant = |values: &[f64]| -> Box<dyn Entrant> {
        let flaw = (values[0] / 3.0).ln().powi(2) + 9.0 * (values[1] - 0.3).powi(2) + (2.0 - values[2]);
        Box::new(Flawed((flaw / 5.0).min(1.0), seeded(&[])))
    };
    let tuned = Tuning::new(&constants, &openings, 6000).tune(entrant, |_, _| ()).unwrap();
    assert!((2.5..3.6).contains(&tuned[0]) && (0.22..0.38).contains(&tuned[1]) && tuned[2] > 1.4, "{tuned:?}");
}
