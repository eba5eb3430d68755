//! A bot's network as an ONNX model.

use damzero_env::Side;
use prost::Message;
use serde_json::json;

use crate::export::onnx;
use crate::export::onnx::proto::{Entry, Model, OperatorSet};
use crate::{Bot, ModelError};

/// Old enough for runtimes since 2021.
const IR_VERSION: i64 = 7;
const OPERATOR_SET: i64 = 13;
/// Stored as the model's version. It changes if an input or output changes its meaning.
const INTERFACE_VERSION: i64 = 1;

impl Bot {
    /// The bytes of an ONNX file with its network, in 32-bit floats. The same bot always gives the same bytes.
    ///
    /// The input `planes` is `[batch, 4, squares]`, as [`BatchEnv::observe`](damzero_env::BatchEnv::observe) fills it.
    /// The output `wdl` is `[batch, 3]`. A quiet move's logit is `step[from, to]`, and a capture's is
    /// `capture[from, to]` plus `victim[square]` for each piece that it takes.
    ///
    /// # Errors
    /// If its kind of network has no ONNX export.
    pub fn to_onnx(&self) -> Result<Vec<u8>, ModelError> {
        let Some(graph) = onnx::graph(self.model()) else {
            let (kind, remedy) = (&self.architecture().kind, "teach a sparse one with `damzero train --from`");
            return Err(ModelError::Unavailable(format!("a {kind} network has no ONNX export: {remedy}")));
        };
        let model = Model {
            ir_version: IR_VERSION,
            producer_name: "damzero".into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            model_version: INTERFACE_VERSION,
            doc_string: format!("A network for {} draughts, trained by self-play", self.rules().name()),
            graph: Some(graph),
            opset_import: vec![OperatorSet { domain: Some(String::new()), version: OPERATOR_SET }],
            metadata_props: metadata(self),
        };
        Ok(model.encode_to_vec())
    }
}

fn metadata(bot: &Bot) -> Vec<Entry> {
    let board = bot.rules().board();
    let numbers = |turn| board.squares().map(|square| board.number(board.seen_by(turn, square))).collect::<Vec<_>>();
    let entries = [
        ("variant", bot.rules().name().to_owned()),
        ("rules", json!(bot.rules()).to_string()),
        ("squares", json!({ "W": numbers(Side::White), "B": numbers(Side::Black) }).to_string()),
        ("network", json!(bot.architecture()).to_string()),
        ("origin", json!(bot.origin()).to_string()),
        ("bot_sha256", bot.id().to_owned()),
    ];
    entries.map(|(key, value)| Entry { key: key.into(), value }).into()
}
