//! Networks of convolutions and dense layers on a GPU, through our own kernels on wgpu.
//!
//! A batch is one tall matrix, with a row for each cell of each board and a column for each channel. Every board has an
//! extra row and column of zeros, which it shares with its neighbours as padding. A 3x3 convolution is then nine matrix
//! products over shifted rows, so one kernel serves all layers in both directions, and another their gradients.
//!
//! Nothing is tuned by timing and no sum depends on scheduling. So a position gets the same answer in any batch, and a
//! step the same result every time.

mod kernels;
mod learner;
mod network;
mod packet;
mod passes;
mod plan;
mod source;
#[cfg(test)]
mod tests;

pub(super) use self::learner::GpuLearner;
pub(super) use self::network::SharedNetwork;
