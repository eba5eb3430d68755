//! A user's model in Python. Its checkpoints are bot files that hold the name of its class, and the bytes that it saved.
//!
//! No file can make code run: the class is looked for only among those that the running program has defined.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use damzero_env::Rules;
use serde_json::Value as Json;

use crate::archive::BYTES;
use crate::{Array, BatchEvaluator, ModelError, NetworkKind, Rows, Weights};

/// An instance of the user's class.
pub trait PythonModel: BatchEvaluator {
    /// Takes one step, and returns its own metrics.
    fn learn(&self, batch: Rows, learning_rate: f32) -> Result<BTreeMap<String, f32>, ModelError>;

    /// All that it needs to play and to go on learning.
    fn save(&self) -> Result<Vec<u8>, ModelError>;
}

/// Makes an instance of the class of this name, for these rules and settings, and loads any state into it.
pub type Open = fn(&str, &Rules, Json, Option<Vec<u8>>) -> Result<Arc<dyn PythonModel>, ModelError>;

/// The Python package sets this as it is imported.
pub static OPEN: OnceLock<Open> = OnceLock::new();

/// Refuses a model in Python, unless this program is Python.
pub fn check(kind: &NetworkKind) -> Result<(), ModelError> {
    if !matches!(kind, NetworkKind::Python(_)) || OPEN.get().is_some() {
        return Ok(());
    }
    Err(ModelError::Unavailable(format!(
        "{kind} runs only in a Python program that defines that class. Use it there, or let it teach a sparse network \
         with damzero.train(start_from=...)"
    )))
}

/// The model with these `weights`, or a new one if they are empty. `None` for any other kind of network.
pub fn open(
    kind: &NetworkKind,
    rules: &Rules,
    (recipe, seed): (&Json, u64),
    weights: &Weights,
) -> Result<Option<Arc<dyn PythonModel>>, ModelError> {
    check(kind)?;
    let (NetworkKind::Python(class), Some(open)) = (kind, OPEN.get()) else { return Ok(None) };
    let mut config = recipe.as_object().cloned().unwrap_or_default();
    config.insert("seed".into(), seed.into());
    let state = weights.get(BYTES).map(|array| array.values.iter().map(|&byte| byte as u8).collect());
    open(class, rules, config.into(), state).map(Some)
}

/// What a model has saved, as the weights of a bot.
pub fn weights(state: Vec<u8>) -> Weights {
    [(BYTES.into(), Array { shape: vec![state.len()], values: state.into_iter().map(f32::from).collect() })].into()
}
