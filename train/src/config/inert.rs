//! Settings that other settings leave without effect.

use serde_json::Value as Json;

use super::{Config, RootSearch};

/// A dotted key or table that has no effect, and what it would need to have one.
pub type Inert = (&'static str, &'static str);

impl Config {
    /// The settings that have no effect in this config.
    pub fn inert_settings(&self) -> Vec<Inert> {
        let play = &self.selfplay;
        let has_starts = !play.starts.is_empty();
        let all = [
            (self.network.patterns || !self.network.has_kernel(), "network.parts", "network.patterns"),
            (play.search == RootSearch::Classic, "selfplay.classic", "selfplay.search = \"classic\""),
            (play.search == RootSearch::Gumbel, "selfplay.gumbel", "selfplay.search = \"gumbel\""),
            (play.classic.noise_share > 0.0, "selfplay.classic.dirichlet_alpha", "a noise_share above 0"),
            (play.classic.temperature_plies > 0, "selfplay.classic.temperature", "temperature_plies above 0"),
            (has_starts, "selfplay.starts_share", "selfplay.starts"),
            (play.starts_share > 0.0, "selfplay.starts", "a starts_share above 0"),
            (!play.opponent.is_empty(), "selfplay.opponent_share", "selfplay.opponent"),
            (play.opponent_share > 0.0, "selfplay.opponent", "an opponent_share above 0"),
            (!has_starts || play.starts_share < 1.0, "selfplay.random_plies", "a starts_share below 1"),
            (!has_starts || play.starts_share < 1.0, "selfplay.random_endings", "a starts_share below 1"),
            (play.early_stop_share > 0.0, "selfplay.early_stop_value", "an early_stop_share above 0"),
            (play.early_stop_share > 0.0, "selfplay.early_stop_draw", "an early_stop_share above 0"),
            (play.endgame_pieces > 0, "selfplay.endgame_share", "selfplay.endgame_pieces"),
            (play.td_lambda < 1.0, "selfplay.td_lambda_warmup", "a td_lambda below 1"),
            (play.games_growth > 0.0, "selfplay.games_max", "a games_growth above 0"),
            (play.games < play.games_max, "selfplay.games_growth", "a games_max above games"),
            (play.simulations_growth > 0.0, "selfplay.simulations_max", "a simulations_growth above 0"),
            (
                play.simulations < play.simulations_max,
                "selfplay.simulations_growth",
                "a simulations_max above simulations",
            ),
        ];
        all.into_iter().filter(|(has_effect, ..)| !has_effect).map(|(_, key, need)| (key, need)).collect()
    }

    /// Its [`recipe`](Self::recipe), with these settings blanked out.
    pub fn recipe_without(&self, settings: &[Inert]) -> Json {
        let mut recipe = self.recipe();
        for (key, _) in settings {
            if let Some(value) = recipe.pointer_mut(&pointer(key)) {
                *value = Json::Null;
            }
        }
        recipe
    }

    /// A sentence on each of these settings that `other` has another value for.
    pub fn changes_in_vain(&self, other: &Self, settings: &[Inert]) -> Vec<String> {
        let (own, other) = (self.recipe(), other.recipe());
        let changed = settings.iter().filter(|(key, _)| own.pointer(&pointer(key)) != other.pointer(&pointer(key)));
        changed.map(|(key, need)| format!("{key} has no effect without {need}")).collect()
    }
}

fn pointer(key: &str) -> String {
    format!("/{}", key.replace('.', "/"))
}
