use std::sync::Arc;
use std::time::Duration;

use damzero_env::Rules;
use damzero_env::endgame::Tables;

use crate::{BotPlayer, Result};

/// The things that take a disk or a terminal. A host with neither can keep every default.
pub trait Host: Send + Sync {
    /// The endgame tables of [`Tables::usual_pieces`] pieces, if they are ready within `patience`. A call
    /// with no patience asks the host to start on them.
    fn usual_tables(&self, _rules: &Rules, _patience: Duration) -> Option<Arc<Tables>> {
        None
    }

    /// The house rules that go by this name, which [`Rules::named`] does not know.
    fn house_rules(&self, _name: &str) -> Option<Rules> {
        None
    }

    /// Tells a person why they have to wait.
    fn note(&self, _message: &str) {}
}

impl Host for () {}

/// A bot as a user names it, with options, before the rule set is chosen.
pub trait NamedBot: Send + Sync {
    fn name(&self) -> &str;

    /// The rules that it was trained under, or `None` if it has a network for every named rule set.
    fn own_rules(&self) -> Option<&Rules>;

    /// The player that it is under `rules`.
    fn bot(&self, rules: &Rules) -> Result<BotPlayer>;

    /// The same bot with one option, such as `level`, added or replaced.
    fn with_option(&self, key: &str, value: &str) -> Result<Box<dyn NamedBot>>;

    /// The value of an option, if it was given.
    fn option(&self, key: &str) -> Option<&str>;

    fn generations(&self) -> Vec<u32> {
        Vec::new()
    }

    /// The same bot at another checkpoint, or `None` if it offers no choice.
    fn checkpoint(&self, _generation: u32) -> Option<Result<Box<dyn NamedBot>>> {
        None
    }
}
