//! Settings that most runs leave alone. They are stored only when they are changed, so they alter no other run's bytes.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::Config;

pub(super) fn is_off<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! usual_values {
    ($($name:ident, $is_usual:ident = $value:expr;)*) => {$(
        pub(super) const fn $name() -> f32 {
            $value
        }

        pub(super) fn $is_usual(value: &f32) -> bool {
            *value == $name()
        }
    )*};
}

usual_values! {
    usual_starts_share, is_usual_starts_share = 0.5;
    usual_epochs, is_usual_epochs = 2.0;
    usual_held_out, is_usual_held_out = 0.05;
}

/// A config that is written with all its keys, since only a key that is there can be changed or compared.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct SpelledOut(pub(super) Config);

impl SpelledOut {
    pub(super) fn to_json(&self) -> Json {
        let Config { network, selfplay, learner, rating, storage, .. } = &self.0;
        // By way of text, so that `0.05f32` stays `0.05`.
        let number = |value: f32| value.to_string().parse::<f64>().map_or(Json::Null, Json::from);
        let mut all = self.0.to_json();
        for (table, key, value) in [
            ("network", "mirrored", json!(network.mirrored)),
            ("network", "phases", json!(network.phases)),
            ("selfplay", "starts", json!(selfplay.starts)),
            ("selfplay", "starts_share", number(selfplay.starts_share)),
            ("learner", "epochs", number(learner.epochs)),
            ("learner", "held_out", number(learner.held_out)),
            ("rating", "exam", json!(rating.exam)),
            ("storage", "keep_rows", json!(storage.keep_rows)),
            ("storage", "curve_checkpoints", json!(storage.curve_checkpoints)),
        ] {
            all[table][key] = value;
        }
        all
    }
}

impl Serialize for SpelledOut {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}
