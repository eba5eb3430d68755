use damzero_env::{Move, Position};

/// A forecast for the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evaluation {
    /// The chance of a win less the chance of a loss.
    pub value: f32,
    /// The chance of a draw.
    pub draw: f32,
}

impl Evaluation {
    /// The chances of a win, a draw and a loss. They sum to 1; the draw gives way if the value leaves it no room.
    pub fn chances(self) -> [f32; 3] {
        let draw = self.draw.min(1.0 - self.value.abs());
        [(1.0 - draw + self.value) / 2.0, draw, (1.0 - draw - self.value) / 2.0].map(|chance| chance.max(0.0))
    }

    /// The same forecast for the other side.
    #[must_use]
    pub fn flipped(self) -> Self {
        Self { value: -self.value, ..self }
    }

    /// A broken network must not break the search.
    #[inline]
    pub(crate) fn sanitised(self) -> Self {
        if (self.value + self.draw).is_finite() {
            Self { value: self.value.clamp(-1.0, 1.0), draw: self.draw.clamp(0.0, 1.0) }
        } else {
            Self::default()
        }
    }
}

/// A position that a search wants evaluated.
#[derive(Debug)]
pub struct Request<'a> {
    /// The position.
    pub position: &'a Position,
    /// Its legal moves, or none if only the value is wanted.
    pub moves: &'a [Move],
    /// To be filled with one logit for each move.
    pub logits: &'a mut [f32],
}

/// Scores positions and moves.
pub trait Evaluator {
    /// Fills in the request's logits and returns the forecast.
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation;

    /// Only fills in the logits. An evaluator that can do so for less than a whole evaluation overrides this.
    fn rate_moves(&mut self, request: Request<'_>) {
        self.evaluate(request);
    }

    /// The size of the batches that it gathers from the threads of all its clones, as a GPU does. A thread then mostly
    /// waits, so many searches should run at once. `None` if each thread does its own work.
    fn shared_batch(&self) -> Option<usize> {
        None
    }

    /// Why its answers have become worthless, as when a GPU is lost. Nothing that rests on them may be kept.
    fn failure(&self) -> Option<String> {
        None
    }
}

impl<F: FnMut(Request<'_>) -> Evaluation> Evaluator for F {
    fn evaluate(&mut self, request: Request<'_>) -> Evaluation {
        self(request)
    }
}

#[inline]
pub(crate) fn forecast(evaluator: &mut dyn Evaluator, position: &Position) -> Evaluation {
    evaluator.evaluate(Request { position, moves: &[], logits: &mut [] }).sanitised()
}
