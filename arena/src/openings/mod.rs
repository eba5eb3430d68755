mod generate;

use std::sync::Arc;

use damzero_env::{Game, Rules, seeded};
use rand::seq::SliceRandom;

use self::generate::{Balance, Generator, Verdicts};

/// An endless supply of openings for one rule set.
#[derive(Clone, Debug)]
pub struct Openings {
    rules: Rules,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    Generated(Balance, Arc<Verdicts>),
    Given(Vec<Game>),
}

impl Openings {
    /// Distinct positions after four random plies, or more once those run short, in which a search of six plies finds
    /// no gain of material. On 8x8, the first 1,000 are searched for ten. A rule set with ballots deals those first,
    /// and then extends them by random plies.
    pub fn balanced(rules: &Rules) -> Self {
        Self { rules: rules.clone(), source: Source::Generated(Balance::Level, Arc::default()) }
    }

    /// Distinct positions after a longer random line, in which a shallow search puts one side a man ahead. Use them
    /// where level openings give almost nothing but draws. Elsewhere they separate players no better, and their Elo is
    /// not comparable with that from level ones.
    pub fn unbalanced(rules: &Rules) -> Self {
        Self { rules: rules.clone(), source: Source::Generated(Balance::Uneven, Arc::default()) }
    }

    /// The three-move ballots, shuffled by the seed. In english they are the tournament deck. Elsewhere they are all
    /// distinct positions after three plies in which a search of four more finds no loss of material for either side.
    /// Cramped house rules may have none.
    pub fn ballots(rules: &Rules) -> Option<Self> {
        Self::given(generate::ballots(rules))
    }

    /// These games, shuffled by the seed, and again in the same order when all are used.
    /// They must be unfinished games of one rule set. It is `None` if there are no games.
    pub fn given(games: Vec<Game>) -> Option<Self> {
        Some(Self { rules: games.first()?.rules().clone(), source: Source::Given(games) })
    }

    /// The first edition of [`balanced`](Self::balanced), which looks only one ply ahead and so costs far less. Games
    /// that were stored with it go on with it.
    pub fn roughly_balanced(rules: &Rules) -> Self {
        Self { rules: rules.clone(), source: Source::Generated(Balance::RoughlyLevel, Arc::default()) }
    }

    /// What an earlier release dealt under the same name, if that differs.
    pub(crate) fn earlier_edition(&self) -> Option<Self> {
        matches!(self.source, Source::Generated(Balance::Level, _)).then(|| Self::roughly_balanced(&self.rules))
    }

    /// The games that the caller gave, if any.
    pub(crate) fn listed(&self) -> &[Game] {
        if let Source::Given(games) = &self.source { games } else { &[] }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The openings that a match with this seed plays, in order. It never ends.
    pub fn deal(&self, seed: u64) -> Box<dyn Iterator<Item = Game> + Send + '_> {
        let mut random = seeded(&[seed]);
        match &self.source {
            Source::Generated(balance, verdicts) => Box::new(Generator::new(&self.rules, *balance, verdicts, random)),
            Source::Given(games) => {
                let mut order: Vec<&Game> = games.iter().collect();
                order.shuffle(&mut random);
                Box::new(order.into_iter().cycle().cloned())
            }
        }
    }

    /// A hash of the rules and the source. Supplies with the same one deal the same openings for each seed.
    pub fn identity(&self) -> String {
        let source = match &self.source {
            Source::Generated(balance, _) => vec![balance.label().to_owned()],
            Source::Given(games) => games.iter().map(transcript).collect(),
        };
        crate::short_hash(serde_json::json!([self.rules, source]).to_string())
    }
}

/// The first position and the moves, in canonical form with spaces between.
pub(crate) fn transcript(game: &Game) -> String {
    let rules = game.rules();
    game.moves().iter().fold(rules.fen(game.start()), |text, &played| text + " " + &rules.canonical_move(played))
}
